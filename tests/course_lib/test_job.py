import dataclasses
from functools import partial

import pytest

from course_lib import Job, count, run, tagged, task


def same(key, value):
    yield key, value


def test_a_job_cannot_be_changed_and_shows_its_functions():
    job = Job(same, same, combiner=same)
    assert repr(job) == "Job(mapper=same, reducer=same, combiner=same)"
    with pytest.raises(dataclasses.FrozenInstanceError):
        job.mapper = None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Job(same(1, 2)), "mapper must be a function"),
        (lambda: Job(None), "mapper must be a function"),
        (lambda: Job(same, combiner=same), "no use for a combiner"),
        (lambda: Job(same, same, combiner=task(same)), "cannot be a @task"),
        (lambda: count("shuffle_records", -1), "keeps the counter"),
        (lambda: tagged(book="book.txt"), r"book=read\.lines\(path\)"),
    ],
)
def test_a_job_of_the_wrong_form_is_refused(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_a_mapper_that_counts_can_be_tried_outside_a_job():
    def mapper(key, value):
        count("seen")
        yield key, value

    assert list(mapper(1, 2)) == [(1, 2)]
    assert run(Job(mapper), [(1, 2)]).counters["seen"] == 1


def test_a_task_may_be_a_method_or_have_arguments_bound():
    class Scaler:
        factor = 3

        @task
        def map(self, records):
            yield "sum", self.factor * sum(value for _, value in records)

    @task
    def scaled(records, factor):
        yield "sum", factor * sum(value for _, value in records)

    for mapper in Scaler().map, partial(scaled, factor=3):
        assert list(run(Job(mapper), [("a", 1), ("b", 2)], maps=1)) == [("sum", 9)]
