"""`run` against a ten-line model of MapReduce, and what it does with a wrong request."""

from collections import defaultdict
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib import Job, blocks, count, run, shuffle, stable_hash, tagged, task, words
from course_lib.backends import local
from course_lib.backends.plan import Plan
from course_lib.recorder import Tracer
from course_lib.schedule import Schedule


def model(job, records, reducers):
    groups = defaultdict(list)
    for record in records:
        for key, value in job.mapper(*record):
            groups[key].append(value)
    parts = [[] for _ in range(reducers)]
    choose = job.partitioner or (lambda key, n: stable_hash(key) % n)
    for key in sorted(groups, key=job.sort_key):
        parts[choose(key, reducers)] += job.reducer(key, iter(groups[key]))
    return parts


def fan_out(key, values):
    for value in values:
        yield key, value


def gather(key, values):
    yield key, sorted(values)


def total(key, values):
    yield key, sum(values)


def two_largest(key, values):
    return [(key, value) for value in sorted(values)[-2:]]


def emit_words(_, line):
    for word in words(line):
        yield word, 1


WORD_COUNT = Job(emit_words, total, combiner=total)

small = st.integers(-3, 12)
texts = st.text("abé𝄞", max_size=2)
key_kinds = [small, texts, st.tuples(texts, small), st.lists(small, max_size=2).map(tuple)]
inputs = st.sampled_from(key_kinds).flatmap(
    lambda keys: st.lists(st.tuples(keys, st.lists(small, max_size=6)), max_size=40)
)
jobs = st.builds(
    lambda job, **options: replace(job, **options),
    st.sampled_from(
        [
            Job(fan_out, gather),
            Job(fan_out, total, combiner=total),
            Job(fan_out, two_largest, combiner=two_largest),
        ]
    ),
    partitioner=st.sampled_from([None, lambda key, n: len(repr(key)) % n]),
    sort_key=st.sampled_from([None, lambda key: repr(key)[::-1]]),
)
schedules = st.builds(
    Schedule,
    maps=st.integers(1, 6),
    reducers=st.integers(1, 4),
    combiner_passes=st.integers(0, 3),
    partial=st.booleans(),
    value_order=st.integers(0, 4),
    buffer_bytes=st.sampled_from([1, 1500, 1 << 20]),
)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@seeded
@given(jobs, inputs, st.integers(1, 6), st.integers(1, 4), st.integers(0, 3))
def test_run_equals_the_model(job, records, maps, reducers, passes):
    result = run(job, records, maps=maps, reducers=reducers, combiner_passes=passes)
    assert result.parts == model(job, records, reducers)
    emitted = sum(len(values) for _, values in records)
    assert result.counters["map_input_records"] == len(records)
    assert result.counters["map_output_records"] == emitted
    assert result.counters["reduce_input_groups"] == len({key for key, v in records if v})
    assert result.counters["reduce_output_records"] == len(list(result))
    assert result.counters["shuffle_records"] == sum(result.loads) <= emitted
    if not (job.combiner and passes):
        assert result.counters["shuffle_records"] == emitted


@seeded
@given(jobs, inputs, schedules, st.sampled_from([1, 60]), st.integers(2, 5))
def test_every_schedule_equals_the_model_when_all_spills(job, records, schedule, size, fan_in):
    records = [(key, values * 50 if len(values) == 6 else values) for key, values in records]
    with (
        patch.object(local, "MEMORY_BYTES", 0),
        patch.object(blocks, "BLOCK_BYTES", size),
        patch.object(shuffle, "FAN_IN", fan_in),
    ):
        result = local.execute(Plan([job], records[:12]), schedule, Tracer(0))
    assert result.parts == model(job, records[:12], schedule.reducers)
    assert result.counters["spilled_records"] >= result.counters["shuffle_records"]


@seeded
@given(inputs, st.integers(1, 6))
def test_a_map_only_job_keeps_the_order_and_shuffles_nothing(records, maps):
    result = run(Job(fan_out), records, maps=maps)
    assert list(result) == [pair for record in records for pair in fan_out(*record)]
    assert len(result.parts) == maps
    assert result.counters["shuffle_records"] == result.counters["shuffle_bytes"] == 0


@seeded
@given(inputs, st.integers(1, 4))
def test_a_chain_equals_the_model_twice(records, reducers):
    first, second = Job(fan_out, total), Job(lambda key, n: [(n, key)], gather)
    between = [pair for part in model(first, records, reducers) for pair in part]
    expected = model(second, between, reducers)
    assert run([first, second], records, reducers=reducers).parts == expected
    assert run(second, run(first, records), reducers=reducers).parts == expected


def test_the_counters_of_a_small_word_count():
    result = run(WORD_COUNT, [(1, "a b a"), (2, "b b c")], maps=2)
    assert dict(result) == {"a": 2, "b": 3, "c": 1}
    assert result.counters.pop("shuffle_bytes") > 0
    assert result.counters == {
        "map_input_records": 2,
        "map_output_records": 6,
        "shuffle_records": 4,
        "reduce_input_groups": 3,
        "reduce_output_records": 3,
        "spilled_records": 0,
    }


def test_own_counters_add_up_over_tasks_and_jobs():
    def counting(key, value):
        count("seen")
        count("sum", value)
        yield key, value

    counters = run([Job(counting)] * 2, [("a", 1), ("b", -5), ("c", 2)], maps=3).counters
    assert (counters["seen"], counters["sum"]) == (6, -4)


def test_a_task_is_called_once_even_with_nothing_to_read():
    @task
    def size(stream):
        yield "size", sum(1 for _ in stream)

    assert list(run(Job(size), enumerate("ab"), maps=3)) == [("size", n) for n in (1, 1, 0)]
    result = run(Job(lambda k, v: [(0, v)], size), enumerate("ab"), reducers=2)
    assert result.parts == [[("size", 1)], [("size", 0)]]


def test_tagged_inputs_keep_their_items():
    records = tagged(left=[(1, "a")], right=iter([{"b": 2}]))
    assert list(run(Job(lambda k, v: [(k, v)]), records)) == [
        ("left", (1, "a")),
        ("right", {"b": 2}),
    ]


def test_a_small_run_has_a_trace_and_a_larger_one_has_none():
    (trace,) = run(WORD_COUNT, [(1, "a a"), (2, "a")], maps=2, reducers=1).traces
    assert [one.emitted for one in trace.maps] == [[("a", 1)] * 2, [("a", 1)]]
    assert [one.shuffled for one in trace.maps] == [[(0, "a", 2)], [(0, "a", 1)]]
    assert (trace.reduces[0].groups, trace.reduces[0].emitted) == ([("a", [2, 1])], [("a", 3)])
    wordy = run(WORD_COUNT, [(1, "a " * 6000)])
    assert (wordy.traces, dict(wordy)) == ([], {"a": 6000})


@pytest.mark.parametrize(
    ("job", "records", "options", "message"),
    [
        (emit_words, [], {}, "takes a Job"),
        ([], [], {}, "takes a Job"),
        (WORD_COUNT, "text.txt", {}, r"read\.lines"),
        (WORD_COUNT, {1: "a"}, {}, r"\.items\(\)"),
        (WORD_COUNT, 7, {}, "records, not 7"),
        (WORD_COUNT, ["ab"], {}, "'ab' is not a .* pair. enumerate"),
        (WORD_COUNT, [], {"maps": 0}, "maps must be a whole number from 1"),
        (WORD_COUNT, [], {"reducers": 1.5}, "reducers must be a whole number"),
        (WORD_COUNT, [], {"combiner_passes": -1}, "combiner_passes must be"),
        (WORD_COUNT, [], {"backend": "Sparc"}, "Did you mean 'spark'"),
        (WORD_COUNT, [], {"mrjob_args": ["-r", "local"]}, 'need backend="mrjob"'),
        (WORD_COUNT, [], {"backend": "mrjob", "mrjob_args": "-r local"}, "must be a list"),
    ],
)
def test_a_wrong_request_is_named(job, records, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        run(job, records, **options)


def test_none_as_the_only_key():
    job = Job(lambda _, n: [(None, n)], lambda key, values: [(key, sum(values))])
    for size, maps in ((4, 2), (3000, 70)):
        assert dict(run(job, enumerate([1] * size), maps=maps)) == {None: size}
