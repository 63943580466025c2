import os
import subprocess
import sys
from collections import Counter
from dataclasses import asdict
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib import Job, draw, run
from course_lib.draw import steps, svg
from course_lib.trace import MapTrace, ReduceTrace, Trace

LINES = [(0, "the cat"), (1, "the the dog")]


def emit(_, line):
    for word in line.split():
        yield word, 1


def total(key, values):
    yield key, sum(values)


def counted(lines=LINES, combiner=None):
    return run(Job(emit, total, combiner=combiner), lines, maps=2, reducers=2)


def test_a_run_shows_each_step_and_its_groups(texts):
    found = texts(draw.flow(counted()))
    assert {"Split", "Map", "Partition", "Shuffle", "Sort, group", "Reduce"} <= set(found)
    assert found[found.index("[1, 1, 1]") - 1] == "'the'"
    assert "Combine, partition" not in found


def test_a_combiner_shows_what_it_merged(texts):
    found = texts(draw.flow(counted(combiner=total)))
    assert "Combine, partition" in found
    assert {"[1, 2]", "[2, 1]"} & set(found)


def test_a_key_keeps_one_colour_of_its_own(shapes):
    keys = ("'the'", "'cat'", "'dog'")
    inks = {(t.text, t.get("fill")) for t in shapes(draw.flow(counted()), "text") if t.text in keys}
    assert len(inks) == len({ink for _, ink in inks}) == 3


@pytest.mark.parametrize(("combiner", "shuffled"), [(None, 5), (total, 4)])
def test_lines_join_records_of_the_same_key(combiner, shuffled):
    (trace,) = counted(combiner=combiner).traces
    links = list(steps.links(trace, steps.key_colours([trace])))
    per_step = Counter(source[0] for source, _, _ in links)
    assert per_step == {steps.SPLIT: 5, steps.MAP: 5, steps.PARTITION: shuffled, steps.GROUP: 3}
    for (step, task, i), (_, other, j), _ in links:
        if step == steps.MAP:
            assert trace.maps[task].emitted[i][0] == trace.maps[other].shuffled[j][1]
        if step == steps.PARTITION:
            assert trace.maps[task].shuffled[i][:2] == (other, trace.reduces[other].groups[j][0])


def test_a_map_only_job_has_no_shuffle(texts):
    found = texts(draw.flow(run(Job(emit), LINES, maps=1)))
    assert found.count("'the'") == 3
    assert not {"Partition", "Shuffle", "Reduce"} & set(found)


def test_a_long_box_says_how_much_is_left_out(texts):
    result = run(Job(emit), [(0, " ".join(f"w{i}" for i in range(23)))], maps=1)
    assert "… 12 more" in texts(draw.flow(result))


def test_a_long_chain_keeps_its_start_and_its_end(texts):
    found = texts(draw.flow(list(counted().traces) * 9))
    assert [t for t in found if "job" in t.lower()] == [
        *("Job 1 of 9", "Job 2 of 9", "Job 3 of 9", "… 5 more jobs", "Job 9 of 9")
    ]


def test_a_large_run_shows_counters_and_loads(texts):
    result = counted(LINES * 400)
    found = texts(draw.flow(result))
    assert found[found.index("shuffle_records") + 1] == "2,000"
    assert {f"{n:,}" for n in result.loads} <= set(found)


def test_a_large_trace_is_counted(texts):
    task = MapTrace([(0, 0)], [("k", 1)] * 500, [1] * 500, [(1, "k", 1)] * 500)
    found = texts(draw.flow(Trace([task], [ReduceTrace(), ReduceTrace([("k", [1] * 500)])])))
    assert "busiest: 500, or 2.0 × even" in found


def test_a_failed_job_is_drawn_as_far_as_it_got(texts):
    failed = MapTrace([(0, "a")], [(["list", "key"], 1 / 3)], [1])
    found = texts(draw.flow(Trace([failed, MapTrace()], [ReduceTrace()])))
    assert {"['list', 'key']", "0.3333", "nothing", "nothing sent"} <= set(found)
    assert texts(draw.flow(Trace())) == ["Split", "Map"]


def test_a_trace_from_plain_data_gives_the_same_picture():
    (trace,) = counted().traces
    assert draw.flow(Trace.from_dict(asdict(trace))) == draw.flow(trace)


def test_anything_else_is_refused():
    with pytest.raises(TypeError, match=r"result of run.*got a Job"):
        draw.flow(Job(emit))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.text(st.characters() | st.sampled_from("<&\0\ud800\uffff語"), max_size=200))
def test_any_text_gives_valid_xml_that_fits(text):
    task = MapTrace([(text, text)], [(text, text)], [1], [(0, text, text)])
    picture = draw.flow(Trace([task], [ReduceTrace([(text, [text])])]), title=text)
    tags = {one.tag.split("}")[1] for one in ElementTree.fromstring(picture.svg.encode()).iter()}
    assert tags == {"svg", "title", "g", "rect", "text", "path"}
    assert picture.width <= svg.ROOM + 2 * svg.MARGIN + 1


def test_drawing_is_repeatable_and_loads_no_heavy_library():
    script = """
import sys
from course_lib import draw
from course_lib.trace import MapTrace, Trace
sys.stdout.buffer.write(draw.flow(Trace([MapTrace([(object(), set("abcdef"))])])).svg.encode())
assert not {"matplotlib", "numpy", "networkx"} & set(sys.modules)
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert b"{'a', 'b', 'c', 'd', 'e', 'f'}" in first
