"""Work that a driver did itself, told from the numbers that go into its jobs and come out.

Only records are seen. What a task finds in its closure could as well be a fair broadcast.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from autograder.checks import Case, Outcome
from autograder.runner.plain import items_in
from course_lib.trace import Trace


def read_by(job: Trace) -> list[Any]:
    return [record for task in job.maps for record in task.inputs]


def put_out_by(job: Trace) -> list[Any]:
    return [record for task in job.reduces or job.maps for record in task.emitted]


def leaves(value: Any) -> Iterator[Any]:
    """The numbers, strings and other single things in `value`, however they are packed."""
    if isinstance(value, list | tuple | frozenset | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def numbers_in(value: Any, kinds: tuple[type, ...] = (float,)) -> Counter[float]:
    """Floats alone by default, as a whole number may be no more than a name."""
    return Counter(leaf for leaf in leaves(value) if type(leaf) in kinds)


def varying(numbers: Counter[float], often: int) -> int:
    """How many there are, but for any that comes `often` times: a tag, or a constant weight."""
    return sum(copies for copies in numbers.values() if copies < often)


def numbers_handed_in(
    case: Case,
    outcome: Outcome,
    often: int,
    kinds: tuple[type, ...] = (float,),
    excused: Callable[[Trace], int] = lambda job: 0,
) -> int:
    """The most `varying` numbers that a job read, and neither the input nor a job had supplied."""
    supplied, most = numbers_in(case.records, kinds), 0
    for job in outcome.traces:
        read = numbers_in(read_by(job), kinds)
        # Twice, since a job may read two results together, or one result in two ways.
        most = max(most, varying(read - supplied - supplied, often) - excused(job))
        supplied |= numbers_in(put_out_by(job), kinds)
    return most


def records_handed_in(case: Case, outcome: Outcome) -> int:
    """The most records that a job read beyond those supplied, which again may be read twice."""
    supplied, most = len(case.records), 0
    for job in outcome.traces:
        most = max(most, len(read_by(job)) - 2 * supplied)
        supplied += len(put_out_by(job))
    return most


def finished_on_driver(case: Case, outcome: Outcome) -> int:
    """The items of the result whose float a job was handed before any job had put it out."""
    made: set[float] = set()
    handed: set[float] = set()
    for job in outcome.traces:
        handed |= numbers_in(read_by(job)).keys() - made
        made |= numbers_in(put_out_by(job)).keys()
    return sum(items_in(record) for record in outcome.output if handed & numbers_in(record).keys())
