"""Budgets that several lessons set. Each exercise brings the advice that suits it."""

from autograder.checks import Budget, Case, Schedule, per_task
from course_lib import words

HAS_COMBINER = Budget(
    "jobs_without_a_combiner",
    lambda case, schedule: 0,
    "the job has a combiner",
    "This exercise asks for the merging to be done by a function passed as `combiner=`.",
    read=lambda case, outcome: not outcome.costs["has_combiner"],
    shrinks=False,
)


def at_most_jobs(most: int, advice: str) -> Budget:
    rule = "one job" if most == 1 else f"at most {most} jobs"
    return Budget("jobs", lambda case, schedule: most, rule, advice, shrinks=False)


def at_most_shuffles(most: int, advice: str) -> Budget:
    """On Spark."""
    rule = {0: "no shuffle", 1: "one shuffle"}.get(most, f"at most {most} shuffles")
    return Budget("shuffles", lambda case, schedule: most, rule, advice, shrinks=False)


def nothing_shuffled(advice: str) -> Budget:
    return Budget("shuffle_records", lambda case, schedule: 0, "nothing is shuffled", advice)


def shuffled_once(advice: str) -> Budget:
    rule = "at most one shuffled record for each input record"
    return Budget("shuffle_records", lambda case, schedule: len(case.records), rule, advice)


def shuffled_twice(advice: str) -> Budget:
    rule = "at most two shuffled records for each input record, over all jobs"
    return Budget("shuffle_records", lambda case, schedule: 2 * len(case.records), rule, advice)


def single_values(advice: str) -> Budget:
    """All that is to be sorted is in the key."""
    return Budget("largest_group", lambda case, schedule: 1, "one value in each group", advice)


def words_per_task(case: Case, schedule: Schedule) -> int:
    """For records of (anything, text)."""
    return per_task(case, schedule, lambda record: words(record[1]))


def records_per_task(case: Case, schedule: Schedule) -> int:
    return per_task(case, schedule, lambda record: [record])
