"""What the two lessons on matrices share: tagged entries, their product, and zeros left out."""

from collections.abc import Callable, Sequence
from math import inf
from random import Random
from typing import Any

from autograder.checks import Budget, Case, Difference, Mistake, Outcome, close, difference

Entries = list[tuple[str, tuple[int, int, float]]]
Cells = dict[tuple[int, int], float]
Shape = tuple[int, int, int]  # A is m × n, and B is n × p
Block = list[list[float]]

TAKES = '("A" or "B", (row, column, value))'
GIVES = "((row, column), value) of the product; a zero may be left out"

_VALUES = [-3, -2, -1, -1, 0, 1, 1, 2, 3, 5, 7, 0.5]


def entries(name: str, rows: Sequence[Sequence[float]]) -> Entries:
    """The non-zeros of a matrix that is written out row by row."""
    return [(name, (i, j, v)) for i, row in enumerate(rows) for j, v in enumerate(row) if v]


def scattered(rng: Random, name: str, height: int, width: int, count: int) -> Entries:
    """Up to `count` entries at different places, in any order, with an occasional stored zero."""
    places = rng.sample(range(height * width), min(count, height * width))
    return [(name, (place // width, place % width, rng.choice(_VALUES))) for place in places]


def mixed(rng: Random, shape: Shape, count: int) -> Entries:
    """Up to `count` entries of each of A and B, shuffled together."""
    m, n, p = shape
    both = scattered(rng, "A", m, n, count) + scattered(rng, "B", n, p, count)
    return rng.sample(both, len(both))


def counting(height: int, width: int) -> list[list[int]]:
    return [[1 + i * width + j for j in range(width)] for i in range(height)]


def full(shape: Shape) -> Entries:
    m, n, p = shape
    return entries("A", counting(m, n)) + entries("B", counting(n, p)[::-1])


def cut(records: list[Any], shape: tuple[int, int], size: int) -> dict[tuple[int, int], Block]:
    """The blocks that hold an entry. Those at the edges stop where the matrix does."""
    matrix = dict(records)

    def band(number: int, length: int) -> range:
        return range(length)[number * size : (number + 1) * size]

    return {
        (top, left): [
            [matrix.get((i, j), 0) for j in band(left, shape[1])] for i in band(top, shape[0])
        ]
        for top, left in sorted({(i // size, j // size) for i, j in matrix})
    }


def cells(records: Entries, name: str) -> Cells:
    return {(i, j): value for tag, (i, j, value) in records if tag == name}


def once_each(records: list[Any], **_: Any) -> bool:
    """No place of a matrix or a vector is given twice."""
    return len({(tag, entry[:-1]) for tag, entry in records}) == len(records)


def times(a: Cells, b: Cells) -> Cells:
    """The non-zeros of the product, by SciPy."""
    from scipy.sparse import csr_array  # here, since a check imports other lessons' exercises too

    if not a or not b:
        return {}
    side = 1 + max(max(place) for place in [*a, *b])
    left, right = (
        csr_array((list(m.values()), tuple(zip(*m, strict=True))), shape=(side, side))
        for m in (a, b)
    )
    found = (left @ right).tocoo()
    triples = zip(found.row.tolist(), found.col.tolist(), found.data.tolist(), strict=True)
    return {(i, j): value for i, j, value in sorted(triples) if value}


def product(records: Entries, **_: Any) -> Cells:
    return times(cells(records, "A"), cells(records, "B"))


def transposed(matrix: Cells) -> Cells:
    return {(j, i): value for (i, j), value in matrix.items()}


def _inside(key: Any, case: Case) -> bool:
    """The key names a row or a cell of the product, as far as its shape is known."""
    indices = key if isinstance(key, tuple) else (key,)
    m, _, p = case.params.get("shape", (inf, inf, inf))
    return all(isinstance(n, int | float) for n in indices) and all(
        0 <= n < side for n, side in zip(indices, (m, p), strict=False)
    )


def but_for_zeros(expected: Any, outcome: Outcome, case: Case) -> Difference | None:
    """A zero may be left out. One that is put out must be the only value of a real place."""
    pairs = (r for r in outcome.output if isinstance(r, tuple | list) and len(r) == 2)
    zeros = {key: 0 for key, value in pairs if close(value, 0) and _inside(key, case)}
    others = {key: value for key, value in expected.items() if not close(value, 0)}
    return difference(zeros | others, outcome.output)


def resembles(wrong: Callable[..., dict[Any, Any]]) -> Callable[[Case, Outcome], bool]:
    """For a `Mistake`: the output is what `wrong` gives, and that is not merely nothing."""

    def fits(case: Case, outcome: Outcome) -> bool:
        found = wrong(case.records, **case.params)
        return any(found.values()) and not but_for_zeros(found, outcome, case)

    return fits


WRONG_INDEX = Mistake(
    "wrong-index",
    "the wrong entries are multiplied together",
    resembles(lambda records, **_: times(cells(records, "A"), transposed(cells(records, "B")))),
    "This is A times the transpose of B. Which index of B must equal the column of A?",
)

NO_CARTESIAN = Budget(
    "most_tasks",
    lambda case, schedule: 2 * schedule.maps,
    "no stage has more tasks than the two inputs have partitions together",
    "`cartesian` pairs everything in A with everything in B. Which pairs are wanted?",
    shrinks=False,
)

# The lectures' example, numbered from zero.
WORKED = entries("A", [[10, 0, 20], [0, 30, 40], [50, 60, 70]]) + entries(
    "B", [[-1, 0], [-2, -3], [0, -4]]
)
