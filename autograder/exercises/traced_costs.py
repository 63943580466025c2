"""Costs of lesson 9 that no counter shows, read from the traces of an answer's jobs."""

from collections import Counter

from autograder.checks import Case, Outcome
from autograder.runner.plain import items_in
from course_lib.trace import ReduceTrace


def _burst(task: ReduceTrace) -> int:
    # A reducer that returns a list emits it all at the end, so its timing shows nothing.
    # That it was sent more keys than it has results shows that the totals came on their own.
    if set(task.read_before) == {len(task.groups)} and len(task.groups) > len(task.emitted):
        return 0
    bursts: Counter[int] = Counter()
    for pair, read in zip(task.emitted, task.read_before, strict=True):
        bursts[read] += items_in(pair)
    return max(bursts.values(), default=0)


def largest_burst(case: Case, outcome: Outcome) -> int:
    """The most items emitted between two keys: the least that a reducer must have held."""
    return max((_burst(task) for trace in outcome.traces for task in trace.reduces), default=0)


def heaviest_share(case: Case, outcome: Outcome) -> float:
    """The busiest reducer's share, but for jobs with one result, which has to meet, or none."""
    results = (sum(len(task.emitted) for task in trace.reduces) for trace in outcome.traces)
    jobs = zip(outcome.jobs, results, strict=False)  # only the first jobs are traced
    return max((job["busiest_share"] for job, n in jobs if n > 1), default=0)
