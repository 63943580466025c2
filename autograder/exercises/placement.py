"""How the lessons on sorting judge which part of the output a record is in."""

from collections import Counter
from typing import Any

from autograder.checks import Case, Difference, Law, Mistake, Outcome, difference

# Spark's own sort leaves an empty RDD in the partitions that it had.
PARTITION_COUNT = Law(
    "partition-count",
    "the result has the wrong number of partitions",
    lambda case, outcome: not case.records or len(outcome.parts) == case.params["partitions"],
    "The second argument says how many there must be.",
)


def is_scattered(case: Case, outcome: Outcome) -> bool:
    owners = Counter(key for part in outcome.parts for key in {key for key, _ in part})
    return any(parts > 1 for parts in owners.values())


def whole_key(thing: str) -> Mistake:
    return Mistake(
        "whole-key-partitioned",
        f"one {thing} is shared out between several partitions",
        is_scattered,
        "By default the whole of a compound key is hashed. Which part should decide where it goes?",
    )


def ascends(records: list[Any]) -> bool:
    return (keys := [key for key, _ in records]) == sorted(keys)


def keys_ascend(expected: Any, outcome: Outcome, case: Case) -> Difference | None:
    """The right records, in order of key from part to part. Equal keys may come in any order."""
    if found := difference(expected, outcome.output):
        return found
    unsorted = Difference("wrong-order", "The records are right, but their keys do not ascend.")
    return None if ascends(outcome.output) else unsorted


PARTS_OVERLAP = Mistake(
    "parts-overlap",
    "each part is sorted, but the whole is not",
    lambda case, outcome: all(map(ascends, outcome.parts)) and not ascends(outcome.output),
    "Part 0 is read first, then part 1. A larger key must never go to an earlier part.",
)
