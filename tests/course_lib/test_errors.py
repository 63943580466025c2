"""An error names the student's line, the phase, the task and the record."""

import math
import pickle
import sys

import pytest

from course_lib import Job, JobError, run, task

RECORDS = [("a", 1), ("b", 0)]


def same(key, value):
    yield key, value


def total(key, values):
    yield key, sum(values)


def inverse(number):
    return 1 / number


def invert(key, value):
    yield key, inverse(value)


def invert_total(key, values):
    yield key, inverse(sum(values))


@task
def invert_all(records):
    for key, value in records:
        yield key, inverse(value)


def failure(job, records=RECORDS, **options):
    with pytest.raises(JobError) as caught:
        run(job, records, **{"maps": 2, "reducers": 1, **options})
    return caught.value


@pytest.mark.parametrize(
    ("job", "place"),
    [
        (Job(invert), "in the mapper of map task 1, at the record ('b', 0)"),
        (Job(invert_all), "in the mapper of map task 1, at the record ('b', 0)"),
        (Job(same, total, combiner=invert_total), "in the combiner of map task 1, at the key 'b'"),
        (Job(same, invert_total), "in the reducer of reduce task 0, at the key 'b'"),
        (
            Job(same, total, partitioner=lambda key, n: inverse(0)),
            "in the partitioner of map task 0, at the key 'a'",
        ),
        (Job(same, total, sort_key=lambda key: inverse(0)), "in the sort of map task 0"),
    ],
)
def test_a_crash_shows_the_students_line_first_and_the_place_last(job, place):
    error = failure(job)
    lines = str(error).splitlines()
    assert lines[0] == f"inverse, line {inverse.__code__.co_firstlineno + 1}:  return 1 / number"
    assert lines[-2:] == ["ZeroDivisionError: division by zero", place]
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_a_failure_in_a_chain_names_the_job():
    assert "('b', 0), in job 2 of 2" in str(failure([Job(same), Job(invert)]))


@pytest.mark.parametrize(
    ("job", "kind", "message"),
    [
        (Job(lambda k, v: (k, v)), "bare-pair", "returned one bare pair, ('a', 1)"),
        (Job(same, lambda k, vs: ("ab", "cd")), "bare-pair", "reducer returned one bare pair"),
        (Job(lambda k, v: ((k, k), v)), "bare-pair", "one bare pair"),
        (Job(lambda k, v: v), "bare-value", "returned a bare value, 1"),
        (Job(lambda k, v: {k: v}), "bare-value", "returned a bare value"),
        (Job(lambda k, v: iter(["ab"])), "bare-value", "emitted 'ab', not a (key, value) pair"),
        (Job(lambda k, v: [(k, v, v)]), "bare-value", "not a (key, value) pair"),
        (Job(lambda k, v: None), "no-output", "Write `yield key, value`"),
        (Job(lambda k, v: [([k], v)], total), "bad-key", "['a'] cannot be a key"),
        (Job(lambda k, v: [((k, {}), v)], total), "bad-key", "cannot be a key"),
        (Job(lambda k, v: [(object(), v)], total), "bad-key", "cannot be a key"),
        (Job(lambda k, v: [(math.nan, v)], total), "bad-key", "nan cannot be a key"),
        (Job(lambda k, v: [(v or k, v)], total), "incomparable-keys", "cannot be compared"),
        (
            Job(lambda k, v: [((k, None), v), ((k, "x"), v)], total),
            "incomparable-keys",
            "('a', 'x') and ('a', None)",
        ),
        (Job(same, total, partitioner=lambda k, n: n), "bad-partition", "returned 1. With 1"),
        (Job(same, total, partitioner=lambda k, n: -1), "bad-partition", "from 0 to 0"),
        (Job(same, total, partitioner=lambda k, n: 0.0), "bad-partition", "whole number"),
        (Job(same, lambda k, vs: [(k, len(vs))]), "values-not-list", "a stream, not a list"),
        (Job(same, lambda k, vs: [(k, vs[0])]), "values-not-list", "a stream, not a list"),
        (Job(same, same), "not-serializable", "Emit a list instead"),
        (Job(lambda k, v: [(k, map(str, k))]), "not-serializable", "Emit a list instead"),
        (Job(lambda records: records), "crash", "Only a @task takes one argument"),
        (Job(task(same)), "crash", "A @task takes one argument"),
        (Job(lambda k, v: sys.exit(3)), "crash", "SystemExit: 3"),
    ],
)
def test_a_slip_of_form_is_named(job, kind, message):
    error = failure(job)
    assert error.kind == kind
    assert message in str(error)


def test_a_huge_record_is_cut_short():
    assert len(str(failure(Job(invert), [("x" * 10**5, list(range(10**4)))]))) < 500
