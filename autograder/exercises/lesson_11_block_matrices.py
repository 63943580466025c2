"""Lesson 11: dense products, and the trade between replication and reducer size."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil
from random import Random
from typing import Any

from autograder.checks import Budget, Case, Exercise, Mistake, balanced, like, off_the_driver
from autograder.exercises.inputs import distinct_keys, tagged_as
from autograder.exercises.limits import at_most_jobs, shuffled_once
from autograder.exercises.matrices import (
    GIVES,
    NO_CARTESIAN,
    TAKES,
    WORKED,
    WRONG_INDEX,
    Block,
    Entries,
    Shape,
    but_for_zeros,
    cells,
    counting,
    cut,
    entries,
    full,
    mixed,
    once_each,
    product,
    scattered,
)

Blocks = list[tuple[str, tuple[tuple[int, int], Block]]]


def to_cut(height: int, width: int, size: int) -> Case:
    matrix = cells(entries("A", counting(height, width)), "A")
    return Case(list(matrix.items()), {"shape": (height, width), "size": size})


def some_to_cut(rng: Random, count: int, shape: tuple[int, int], size: int) -> Case:
    matrix = cells(scattered(rng, "A", *shape, count), "A")
    return Case(list(matrix.items()), {"shape": shape, "size": size})


to_blocks = Exercise(
    id="to_blocks",
    takes="a shape (rows, columns) and a size; the input is ((row, column), value)",
    gives="((block row, block column), list of the block's rows)",
    example=to_cut(3, 3, 2),
    edge_cases=[
        Case([], {"shape": (2, 2), "size": 2}),
        Case([((2, 4), -0.5), ((0, 1), 0)], {"shape": (4, 5), "size": 3}),
        *(to_cut(*sizes) for sizes in [(1, 1, 1), (2, 3, 1), (4, 2, 2), (2, 3, 5), (5, 4, 3)]),
    ],
    generate=lambda rng, size: some_to_cut(
        rng, size, (rng.randint(1, 5), rng.randint(1, 11)), rng.randint(1, 4)
    ),
    specify=cut,
    valid=distinct_keys,
    mistakes=[
        Mistake(
            "padded",
            "the blocks at the edges are padded to the full size",
            like(lambda records, shape, size: cut(records, (1000, 1000), size)),
            "A block stops where the matrix does. How many rows are left for the last band?",
        )
    ],
    costly=lambda rng, size: some_to_cut(rng, size, (17, 20), 3),
    budgets=[
        shuffled_once("An entry lies in one block only. Which?"),
        balanced(),
    ],
    hints=[
        "`divmod(row, size)` gives the band that a row is in, and its place within the band.",
        "Values come in any order, so each must say where in the block it goes.",
        "Make a block of zeros of the right height and width, and then fill it in.",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)


# (entries, shape, block size): every side is in turn ragged, exact, and smaller than a block.
AWKWARD: list[tuple[Entries, Shape, int]] = [
    ([], (2, 2, 2), 1),
    ([("A", (0, 0, 2))], (1, 1, 1), 1),
    ([("B", (0, 0, 3)), ("A", (0, 0, 2))], (1, 1, 1), 2),
    (entries("A", [[1, 1, 1, 1]]) + entries("B", [[1]] * 4), (1, 4, 1), 2),
    (entries("A", [[2, 0, 0.5], [0, 1, 0]]) + entries("B", [[0], [-3], [0.1]]), (2, 3, 1), 2),
    ([("A", (10, 9, 2)), ("B", (9, 9, 3)), ("B", (10, 9, 7))], (11, 11, 10), 9),
    (full((3, 1, 2)), (3, 1, 2), 1),
    (full((2, 3, 5)), (2, 3, 5), 2),
    (full((5, 2, 3)), (5, 2, 3), 3),
]


def some(rng: Random, count: int) -> Case:
    shape = rng.randint(1, 5), rng.randint(1, 4), rng.randint(1, 5)
    return Case(mixed(rng, shape, count // 2 + 1), {"shape": shape})


def some_in_blocks(rng: Random, count: int) -> Case:
    case = some(rng, count)
    return Case(case.records, {**case.params, "size": rng.randint(1, 4)})


def dense(rng: Random, shape: Shape, **more: int) -> Case:
    return Case(mixed(rng, shape, max(shape) ** 2), {"shape": shape, **more})


def sides(case: Case) -> tuple[int, int, int, int]:
    m, n, p = case.params["shape"]
    return m, n, p, case.params.get("size", 1)


def copies(case: Case) -> int:
    m, n, p, size = sides(case)
    return m * n * ceil(p / size) + n * p * ceil(m / size)


def copies_and_subtotals(case: Case) -> int:
    m, n, p, size = sides(case)
    return copies(case) + m * p * ceil(n / size)


def records_and_items(
    measures: tuple[str, str], items: int, limit: Callable[[Case], int], rule: str, advice: str
) -> list[Budget]:
    """A limit on records, and one on their items, so that packing them together hides nothing."""
    packed = f"{rule}, with {items} items for each"
    return [
        Budget(measures[0], lambda case, _: limit(case), rule, advice, shrinks=False),
        Budget(measures[1], lambda case, _: items * limit(case), packed, advice, shrinks=False),
    ]


def traffic(records: Callable[[Case], int], formula: str) -> list[Budget]:
    rule = f"at most {formula} shuffled records"
    advice = "Entries are sent to more groups than need them. How many groups use one entry?"
    return records_and_items(("shuffle_records", "shuffle_items"), 8, records, rule, advice)


def reducer_size(held: Callable[[int, int], int], formula: str) -> list[Budget]:
    rule = f"no group holds more than {formula} entries"
    advice = "One call of the reducer gets more than its share. Which entries does it really need?"
    measures = "largest_group", "largest_group_items"
    return records_and_items(
        measures, 5, lambda case: held(sides(case)[1], sides(case)[3]), rule, advice
    )


ONE_JOB = at_most_jobs(
    1, "Everything that a cell needs must meet in the first shuffle. Who needs this entry?"
)

cell_multiply = Exercise(
    id="cell_multiply",
    takes=f"a shape (m, n, p); the input is {TAKES}",
    gives=GIVES,
    example=Case(WORKED, {"shape": (3, 3, 2)}),
    edge_cases=[Case(records, {"shape": shape}) for records, shape, _ in AWKWARD],
    generate=some,
    draws=8,
    specify=product,
    valid=once_each,
    compare=but_for_zeros,
    mistakes=[WRONG_INDEX],
    costly=lambda rng, size: dense(rng, (7, size, 9)),
    costly_size=6,
    budgets=[
        ONE_JOB,
        *traffic(copies, "2·m·n·p"),
        *reducer_size(lambda n, size: 2 * n, "2·n"),
        balanced(),
    ],
    hints=[
        "The key is a cell of the product. Which cells use the entry (i, k) of A?",
        "The reducer must pair each entry of A with one of B, and they come in any order. "
        "What must each value carry?",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)

block_multiply = Exercise(
    id="block_multiply",
    takes=f"a shape (m, n, p) and a size; the input is {TAKES}",
    gives=GIVES,
    example=Case(WORKED, {"shape": (3, 3, 2), "size": 2}),
    edge_cases=[Case(records, {"shape": shape, "size": size}) for records, shape, size in AWKWARD],
    generate=some_in_blocks,
    draws=8,
    specify=product,
    valid=once_each,
    compare=but_for_zeros,
    mistakes=[WRONG_INDEX],
    costly=lambda rng, size: dense(rng, (15, size, 20), size=5),
    costly_size=8,
    budgets=[
        ONE_JOB,
        *traffic(copies, "m·n·⌈p/size⌉ + n·p·⌈m/size⌉"),
        *reducer_size(lambda n, size: 2 * n * size, "2·n·size"),
        balanced(),
    ],
    hints=[
        "The key is a block of the product. Which blocks use the entry (i, k) of A?",
        "Five columns in bands of two make three bands, and four make two: `math.ceil`.",
        "A group holds several rows and columns, so each value must say which it belongs to.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 2},
)

cube_multiply = replace(
    block_multiply,
    id="cube_multiply",
    draws=6,
    # Three bands of k: few enough that the second job may add whole blocks within the budget.
    costly=lambda rng, size: dense(rng, (15, 9, 3 * size), size=3),
    costly_size=6,
    budgets=[
        *reducer_size(lambda n, size: 2 * size * size, "2·size²"),
        *traffic(copies_and_subtotals, "m·n·⌈p/size⌉ + n·p·⌈m/size⌉ + m·p·⌈n/size⌉"),
        balanced(),
    ],
    hints=[
        "A group multiplies one block of A by one block of B. How many numbers name that pair?",
        "An entry fixes two of the three numbers, and is copied to every value of the third.",
        "The first reducer adds up what it can, and leaves one subtotal for each cell.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 2},
)


def blocked(records: Entries, shape: Shape, size: int) -> Case:
    m, n, p = shape
    return Case(
        [
            (name, block)
            for name, extent in (("A", (m, n)), ("B", (n, p)))
            for block in cut(list(cells(records, name).items()), extent, size).items()
        ]
    )


def block_pairs(records: Blocks) -> list[tuple[tuple[int, int], Block, Block]]:
    left, right = tagged_as(records, "A"), tagged_as(records, "B")
    return [((i, j), a, b) for (i, k), a in left for (row, j), b in right if k == row]


def block_product(records: Blocks) -> dict[tuple[int, int], Block]:
    import numpy as np

    total: dict[tuple[int, int], Any] = {}
    for place, a, b in block_pairs(records):
        total[place] = total.get(place, 0) + np.array(a) @ np.array(b)
    return {place: total[place].tolist() for place in sorted(total)}


def blocks_fit(records: Blocks) -> bool:
    """Each band of rows or columns has one width, whichever block it is read from."""
    widths: set[tuple[str, int, int]] = set()
    for name, ((top, left), block) in records:
        down, across = "ik" if name == "A" else "kj"
        widths |= {(down, top, len(block)), *((across, left, len(row)) for row in block)}
    return all(width for *_, width in widths) and len({w[:2] for w in widths}) == len(widths)


def fractions(rng: Random, inner: int) -> Case:
    """Floats, which take about as many bytes in a list as in an array."""
    shape = 24, 6 * inner, 24
    records = [(name, (i, j, rng.randint(1, 99) / 4)) for name, (i, j, _) in full(shape)]
    return blocked(records, shape, 6)


def byte_allowance(records: Blocks) -> int:
    given = sum(len(row) for _, (_, block) in records for row in block)
    made = sum(len(row) for block in block_product(records).values() for row in block)
    return 16 * given + 128 * made


spark_block_multiply = Exercise(
    id="spark_block_multiply",
    form="spark",
    inputs=("A", "B"),
    takes="two RDDs of ((block row, block column), list of the block's rows)",
    gives="an RDD of ((block row, block column), block) of the product",
    example=blocked(WORKED, (3, 3, 2), 2),
    edge_cases=[
        blocked([("A", (0, 0, 2))], (1, 1, 1), 1),
        blocked(
            [e for e in full((4, 7, 3)) if e[0] == "B" or e[1][0] < 2 or e[1][1] > 1], (4, 7, 3), 2
        ),
    ],
    generate=lambda rng, size: blocked(mixed(rng, (5, 5, 4), size), (5, 5, 4), rng.randint(2, 3)),
    draws=1,
    specify=block_product,
    valid=blocks_fit,
    costly=fractions,
    costly_size=48,
    budgets=[
        off_the_driver(),
        NO_CARTESIAN,
        Budget(
            "shuffle_bytes",
            lambda case, schedule: byte_allowance(case.records),
            "16 shuffled bytes for each number of the inputs, and 128 for each of the product",
            "Do the numbers travel as whole blocks, and are the partial products added up "
            "before they are shuffled?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "Think of each block as one entry of a small matrix. How did you multiply those?",
        "For arrays, `@` is the matrix product and `*` is not. For lists, `+` does not add.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
