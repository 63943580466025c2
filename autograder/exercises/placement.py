"""Judging which part of the output a record is in, and where in that part."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from autograder.checks import Case, Difference, Law, Mistake, Outcome, difference

PARTITION_COUNT = Law(
    "partition-count",
    "the result has the wrong number of partitions",
    lambda case, outcome: len(outcome.parts) == case.params["partitions"],
    "The second argument says how many. Every call that shuffles can be given that number.",
    note=lambda case, outcome: f"It has {len(outcome.parts)}.",
)
# Spark's own sort leaves an empty RDD in the partitions that it had.
PARTITION_COUNT_UNLESS_EMPTY = replace(
    PARTITION_COUNT,
    holds=lambda case, outcome: not case.records or PARTITION_COUNT.holds(case, outcome),
)


def split_up(outcome: Outcome, owner: Callable[[Any], Any] = lambda key: key) -> list[Any]:
    """The keys, or the owners of keys, that have records in more than one part."""
    homes = Counter(one for part in outcome.parts for one in {owner(key) for key, _ in part})
    return [one for one, parts in homes.items() if parts > 1]


def is_scattered(case: Case, outcome: Outcome) -> bool:
    return bool(split_up(outcome))


def whole_key(thing: str) -> Mistake:
    return Mistake(
        "whole-key-partitioned",
        f"one {thing} is shared out between several partitions",
        is_scattered,
        "By default the whole of a compound key is hashed. Which part should decide where it goes?",
    )


def ascends(records: list[Any]) -> bool:
    return (keys := [key for key, _ in records]) == sorted(keys)


def parts_ascend(case: Case, outcome: Outcome) -> bool:
    return all(map(ascends, outcome.parts))


def keys_ascend(expected: Any, outcome: Outcome, case: Case) -> Difference | None:
    """The right records, in order of key from part to part. Equal keys may come in any order."""
    if found := difference(expected, outcome.output):
        return found
    unsorted = Difference("wrong-order", "The records are right, but their keys do not ascend.")
    return None if ascends(outcome.output) else unsorted


PARTS_OVERLAP = Mistake(
    "parts-overlap",
    "each part is sorted, but the whole is not",
    lambda case, outcome: parts_ascend(case, outcome) and not ascends(outcome.output),
    "Part 0 is read first, then part 1. A larger key must never go to an earlier part.",
)
