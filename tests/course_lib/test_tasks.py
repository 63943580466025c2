"""What the combiner sees, and when a map task's buffer fills."""

import gc

import pytest

from course_lib import Job, JobError, run
from course_lib.backends import local
from course_lib.backends.plan import Plan
from course_lib.schedule import REVERSED, Schedule


def same(key, value):
    yield key, value


def wrap(key, values):
    yield key, list(values)


@pytest.mark.parametrize(("passes", "seen"), [(0, [1]), (1, [[1]]), (2, [[[1]]])])
def test_the_combiner_sees_a_lone_value_and_its_own_output(passes, seen):
    job = Job(same, wrap, combiner=wrap)
    assert dict(run(job, [("k", 1)], combiner_passes=passes)) == {"k": seen}


def test_a_key_that_the_combiner_makes_goes_to_its_own_reducer():
    job = Job(same, wrap, combiner=lambda key, values: [(key + 1, sum(values))])
    assert run(job, [(0, 5), (1, 6)], reducers=2).parts == [[(2, [6])], [(1, [5])]]


@pytest.mark.parametrize(
    ("schedule", "seen"),
    [
        (Schedule(), [[1, 2, 3]]),
        (Schedule(partial=True), [3, [1, 2]]),
        (Schedule(value_order=REVERSED), [[3, 2, 1]]),
        (Schedule(maps=2, splits=(1, 2)), [[1], [2, 3]]),
        (Schedule(buffer_bytes=1), [[1, 2], [3]]),
    ],
)
def test_a_schedule_decides_what_the_combiner_sees(schedule, seen):
    plan = Plan([Job(same, wrap, combiner=wrap)], [("k", 1), ("k", 2), ("k", 3)])
    assert dict(local.execute(plan, schedule)) == {"k": seen}


def test_the_collector_is_left_as_it_was_found():
    before = gc.get_threshold()
    with pytest.raises(JobError):
        run(Job(lambda key, value: 1 / 0), [(1, 2)])
    assert gc.get_threshold() == before
