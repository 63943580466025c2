"""What the two lessons on co-occurrence share: sentences, their pairs of words, and stripes."""

from collections import Counter
from collections.abc import Iterable
from itertools import permutations
from random import Random
from typing import Any

from autograder.checks import Budget, Case, Mistake
from autograder.exercises.inputs import Lines, prose
from autograder.exercises.limits import words_per_task
from course_lib import words

Cell = tuple[str, str]
Stripes = dict[Any, dict[str, int]]

EXAMPLE = [(1, "A cat, a hat"), (2, "cat nap"), (3, "Hello!")]
AWKWARD: list[Lines] = [
    [],
    [(1, "")],
    [(1, "alone")],
    [(1, "x x x")],
    [(1, "a b"), (2, "a b"), (3, "a c")],
    [(1, "a b b c a"), (2, "b"), (3, "c a c")],
    [(1, "The cat."), (2, "..."), (3, "the  CAT"), (4, "9 10 é мир")],
]


def cells(text: str, width: int | None = None) -> list[Cell]:
    """Each ordered pair of different positions, at most `width` apart."""
    placed = permutations(enumerate(words(text)), 2)
    return [(a, b) for (i, a), (j, b) in placed if width is None or abs(i - j) <= width]


def tally(found: Iterable[Cell]) -> dict[Cell, int]:
    return dict(sorted(Counter(found).items()))


def pair_counts(records: Lines, width: int | None = None) -> dict[Cell, int]:
    return tally(cell for _, text in records for cell in cells(text, width))


def rows(counts: dict[Any, Any]) -> Stripes:
    found: Stripes = {}
    for (a, b), n in counts.items():
        found.setdefault(a, {})[b] = n
    return found


def talk(rng: Random, size: int, **params: int) -> Case:
    """So few words that whole pairs repeat within a task."""
    return Case(prose(rng, size, vocabulary=20), params)


EMPTY_STRIPE = Mistake(
    "empty-stripe",
    "the output has an empty stripe",
    lambda case, outcome: any(stripe == {} for _, stripe in outcome.output),
    "A word that is alone in its sentence has no neighbours, so it adds no row.",
)
FEW_STRIPES = Budget(
    "shuffle_records",
    lambda case, schedule: 2 * words_per_task(case, schedule),
    "at most two shuffled records for each distinct word of each map task",
    "A task sends many records about one word. Could they leave as a single stripe?",
    shrinks=False,
)
