"""The budgets by which lesson 12 tells that jobs move the rank along the links, and share it out.

They are measured on `surfer.dense_web`. It has twelve links for each page, which sets work for each
link apart from work for each page. Its links all weigh the same, so a weight is a constant.
"""

from dataclasses import replace
from typing import Any

from autograder.checks import Budget, Case, Outcome, balanced
from autograder.exercises.driver_work import (
    leaves,
    numbers_handed_in,
    numbers_in,
    put_out_by,
    read_by,
    varying,
)
from autograder.exercises.surfer import Graph
from autograder.runner.plain import Opaque
from course_lib.trace import Trace

FEW = 8  # more values than a job of totals puts out, and far fewer than there are pages


def graph_of(records: list[Any]) -> Graph:
    """From records of either shape: (page, targets) or (page, (rank, targets))."""
    return {page: value[1] if isinstance(value, tuple) else value for page, value in records}


def links_in(case: Case) -> int:
    return sum(map(len, graph_of(case.records).values()))


def _adds_up_shares(job: Trace, largest_group: float, links: int) -> bool:
    """Pages have different in-links, so their sums take more values than the ranks before did.

    A job that copies the driver's sums, or only scales them, puts out no more values than it read.
    """
    read, made = list(leaves(read_by(job))), list(leaves(put_out_by(job)))
    if len({leaf for leaf in made if not isinstance(leaf, float)} - set(read)) > FEW:
        # The ranks may be inside text or objects, where no count of floats can follow them.
        return True
    sees_links = len(read) >= links or any(isinstance(leaf, Opaque) for leaf in read)
    only_sends = not job.reduces and varying(numbers_in(made), links // 2) > links // 2
    more_values = len(numbers_in(made)) - len(numbers_in(read)) > FEW
    return (sees_links or largest_group > 1) and more_values and not only_sends


def _no_job_adds_up(case: Case, outcome: Outcome) -> bool:
    jobs = zip(outcome.traces, outcome.jobs, strict=False)  # only the first steps are traced
    return not any(_adds_up_shares(t, costs["largest_group"], links_in(case)) for t, costs in jobs)


def _busiest_in_large_jobs(case: Case, outcome: Outcome) -> float:
    """A job that only totals the change or the dangling rank may well use one key."""
    large = [job for job in outcome.jobs if job["shuffle_items"] > 6 * len(case.records)]
    return max((job["busiest_share"] for job in large), default=0)


SHARED_OUT = [
    Budget(
        "shares_made_on_the_driver",
        lambda case, schedule: links_in(case) // 2,
        "the driver hands a job a few numbers for each page, and not a share for each link",
        "The driver goes through every link at every step, and it is one machine. "
        "What would a task need to be given, to work out a page's shares itself?",
        read=lambda case, outcome: numbers_handed_in(case, outcome, often=links_in(case) // 2),
        shrinks=False,
    ),
    Budget(
        "steps_done_on_the_driver",
        lambda case, schedule: 0,
        "a job adds up the shares that each page is sent, and the driver does not",
        "The driver works out what each page receives, and it is one machine. "
        "In which task could the shares of one page meet?",
        read=_no_job_adds_up,
        shrinks=False,
    ),
    replace(
        balanced(),
        rule="no reducer gets more than 75% of a shuffle, except in a job that only makes totals",
        read=_busiest_in_large_jobs,
    ),
]
