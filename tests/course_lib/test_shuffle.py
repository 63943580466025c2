"""Memory stays bounded: runs spill, and inputs, groups and results stream."""

import tracemalloc
from unittest.mock import patch

import pytest

from course_lib import Job, shuffle
from course_lib.backends import local, plan
from course_lib.backends.plan import Plan
from course_lib.blocks import Spool
from course_lib.recorder import Tracer
from course_lib.schedule import Schedule


def lengths(key, values):
    yield key, sum(map(len, values))


def peak_bytes(key, records):
    """The most memory in use, with limits so small that a small job has to stream."""
    job = Job(lambda n, text: [(key(n), text)], lengths)
    stream = ((n, f"{n:0500}") for n in range(records))
    tracemalloc.start()
    try:
        with (
            patch.object(local, "MEMORY_BYTES", 0),
            patch.object(plan, "MEMORY_BYTES", 0),
            patch.object(shuffle, "FAN_IN", 4),
        ):
            result = local.execute(Plan([job], stream), Schedule(buffer_bytes=1 << 20), Tracer(0))
        assert sum(total for _, total in result) == 500 * records
        assert result.counters["spilled_records"] > records
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "key", [lambda n: "hot", lambda n: n * 7919 % 100_003], ids=["one", "many"]
)
def test_five_times_the_records_take_hardly_more_memory(key):
    assert peak_bytes(key, 50_000) < 1.5 * peak_bytes(key, 10_000)


def test_a_huge_group_after_many_small_ones_is_cut_into_small_blocks(tmp_path):
    rows = [(n, [1]) for n in range(10_000)] + [(10_000, [1] * 500_000), (10_001, [1])]
    run = shuffle.write_run(rows, Spool(str(tmp_path), 0))
    sizes = [sum(len(values) for _, values in block.load()) for block in run.blocks]
    assert sum(sizes) == run.records == 510_001
    assert max(sizes) <= shuffle.BLOCK_VALUES


@pytest.mark.parametrize("combiner", [None, lambda key, values: [(key, max(values))]])
@pytest.mark.parametrize("repeats", [1, 3])
def test_thousands_of_keys_keep_their_own_values(combiner, repeats):
    records = [((n * 7 % 40, n), n) for n in range(2051)]
    job = Job(lambda key, n: [(key, n)], lambda key, ns: [(key, max(ns))], combiner=combiner)
    result = local.execute(Plan([job], records * repeats), Schedule(maps=2), Tracer(0))
    assert list(result) == sorted(records)


def test_what_a_reducer_leaves_of_a_huge_group_is_skipped():
    records = [(key, n) for key in "abc" for n in range(1 if key == "b" else 40_000)]
    job = Job(lambda key, n: [(key, n)], lambda key, values: [(key, next(values))])
    result = local.execute(Plan([job], records), Schedule(), Tracer(0))
    assert list(result) == [("a", 0), ("b", 0), ("c", 0)]
    assert result.counters["reduce_input_groups"] == 3
