"""Lesson 10: multiplying sparse matrices. The specification is SciPy."""

from collections import Counter
from random import Random
from typing import Any

from autograder.checks import Budget, Case, Exercise, Mistake, balanced, off_the_driver, per_task
from autograder.exercises.inputs import distinct_keys, tagged_as
from autograder.exercises.limits import shuffled_twice
from autograder.exercises.matrices import (
    GIVES,
    NO_CARTESIAN,
    TAKES,
    WORKED,
    WRONG_INDEX,
    Cells,
    Entries,
    but_for_zeros,
    cells,
    entries,
    mixed,
    once_each,
    product,
    resembles,
    scattered,
    times,
    transposed,
)

AWKWARD: list[Entries] = [
    [],
    [("A", (0, 0, 2))],
    [("B", (0, 0, 2))],
    [("A", (0, 1, 2)), ("B", (0, 1, 3))],  # nothing to multiply
    [("B", (1, 2, 3)), ("A", (0, 1, 2))],
    entries("A", [[1, 1]]) + entries("B", [[1], [1]]),  # equal products
    entries("A", [[2, 2]]) + entries("B", [[3], [-3]]),  # they cancel
    entries("A", [[2], [3]]) + entries("B", [[5, 7, 7]]),
    entries("A", [[0.1, 0.25, -3]]) + entries("B", [[0.3], [10 / 3], [0.01]]),
    [("A", (0, 0, 0)), ("A", (0, 1, 4)), ("B", (0, 0, 5)), ("B", (1, 0, 1))],
    [("A", (1, 9, 2)), ("A", (11, 10, 3)), ("B", (9, 11, 5)), ("B", (10, 1, 7))],
    [("A", (1000, 5000, 2)), ("B", (5000, 3, 3)), ("A", (2, 7, 5)), ("B", (7, 1000, 7))],
]


def by_vector(matrix: Cells, vector: dict[int, float]) -> dict[int, float]:
    column = {(k, 0): value for k, value in vector.items()}
    return {row: value for (row, _), value in times(matrix, column).items()}


def small_vector(rng: Random, size: int, height: int = 0, width: int = 0) -> Case:
    height, width = height or rng.randint(1, 11), width or rng.randint(1, 5)
    matrix = cells(scattered(rng, "A", height, width, size), "A")
    return Case(list(matrix.items()), {"vector": [rng.randint(-3, 9) for _ in range(width)]})


matrix_vector = Exercise(
    id="matrix_vector",
    takes="a vector as a list; the job reads ((row, column), value)",
    gives="(row, value) of the product; a zero may be left out",
    example=Case([((0, 0), 1), ((0, 2), 2), ((1, 1), 3)], {"vector": [5, 6, 7]}),
    edge_cases=[
        Case([], {"vector": [1]}),
        Case([((0, 1), 2)], {"vector": [3, 5]}),
        Case([((0, 0), 1), ((0, 1), 1), ((0, 2), 1)], {"vector": [2, 2, 2]}),
        Case([((9, 0), 2), ((9, 1), -1), ((10, 0), -0.5), ((3, 2), 4)], {"vector": [1, 2, 0]}),
    ],
    generate=small_vector,
    specify=lambda records, vector: by_vector(dict(records), dict(enumerate(vector))),
    valid=lambda records, vector: (
        distinct_keys(records) and all(column < len(vector) for (_, column), _ in records)
    ),
    compare=but_for_zeros,
    mistakes=[
        Mistake(
            "wrong-index",
            "rows and columns have changed places",
            resembles(
                lambda records, vector: by_vector(
                    transposed(dict(records)), dict(enumerate(vector))
                )
            ),
            "Which index picks the element of the vector, and which names the sum?",
        )
    ],
    costly=lambda rng, size: small_vector(rng, size, 12, 30),
    budgets=[
        Budget(
            "shuffle_records",
            lambda case, schedule: per_task(case, schedule, lambda record: [record[0][0]]),
            "at most one shuffled record for each row that a map task sees",
            "A task sends several products for one row. Where could they be added sooner?",
        ),
        balanced(),
    ],
    hints=[
        "An entry takes part in exactly one multiplication, and the mapper can do it.",
        "Products that are added together need the same key. What do they have in common?",
        "The reducer only adds, so it has a second use.",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)


def as_vector(records: Entries) -> list[tuple[str, Any]]:
    """The same input, with the first column of B as the vector x."""
    kept = [(tag, entry) for tag, entry in records if tag == "A" or entry[1] == 0]
    return [(tag, e) if tag == "A" else ("x", (e[0], e[2])) for tag, e in kept]


def by_long_vector(records: list[tuple[str, Any]]) -> dict[int, float]:
    matrix = {(i, k): value for i, k, value in tagged_as(records, "A")}
    return by_vector(matrix, dict(tagged_as(records, "x")))


long_vector = Exercise(
    id="long_vector",
    takes='("A", (row, column, value)) and ("x", (index, value))',
    gives="(row, value) of the product; a zero may be left out",
    example=Case([*entries("A", [[1, 0, 2], [0, 3, 0]]), ("x", (0, 5)), ("x", (2, 7))]),
    edge_cases=[
        *(Case(as_vector(records)) for records in AWKWARD),
        Case([("A", (9, 1000, 2)), ("x", (1000, -3)), ("A", (10, 1000, 5)), ("x", (9, 4))]),
    ],
    generate=lambda rng, size: Case(
        as_vector(mixed(rng, (rng.randint(1, 4), rng.randint(1, 6), 1), size // 2 + 1))
    ),
    specify=by_long_vector,
    valid=once_each,
    compare=but_for_zeros,
    costly=lambda rng, size: Case(as_vector(mixed(rng, (24, 32, 1), size))),
    budgets=[
        shuffled_twice("An element of x needs to travel only once. Which entries of A want it?"),
        balanced(),
    ],
    hints=[
        "The first job is a reduce-side join. Which index of A matches the index of x?",
        "The first reducer chooses the second job's keys. Which products are added together?",
        "The element of x may come anywhere among a group's values, or not at all.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def pairings(records: Entries) -> dict[int, int]:
    columns = Counter(k for _, k in cells(records, "A"))
    rows = Counter(k for k, _ in cells(records, "B"))
    return {k: columns[k] * rows[k] for k in sorted(columns) if rows[k]}


def two_matrices(rng: Random, size: int) -> Case:
    shape = rng.randint(1, 11), rng.randint(1, 4), rng.randint(1, 4)
    return Case(mixed(rng, shape, size // 2 + 1))


sparse_multiply = Exercise(
    id="sparse_multiply",
    takes=TAKES,
    gives=GIVES,
    example=Case(WORKED),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=two_matrices,
    specify=product,
    valid=once_each,
    compare=but_for_zeros,
    mistakes=[WRONG_INDEX],
    costly=lambda rng, size: Case(mixed(rng, (40, 32, 28), size // 2)),
    budgets=[
        Budget(
            "shuffle_records",
            lambda case, schedule: 2 * (len(case.records) + sum(pairings(case.records).values())),
            "at most two shuffled records for each input entry and each product of two entries",
            "The cost follows the shape of the matrices, and should follow their entries. "
            "Which records stand for zeros, or are copies that meet no partner?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "The first job brings together what is multiplied, and the second what is added.",
        "A column of A and a row of B share one number. The other index must travel in the value.",
        "Sort a group's values into those from A and those from B before you multiply any.",
    ],
    points={"right": 3, "lawful": 1, "cheap": 1},
)

count_products = Exercise(
    id="count_products",
    takes=TAKES,
    gives="(k, entries in column k of A × entries in row k of B), unless that is 0",
    example=Case(WORKED),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=two_matrices,
    specify=pairings,
    valid=once_each,
    costly=lambda rng, size: Case(mixed(rng, (40, 12, 40), size)),
    budgets=[
        Budget(
            "shuffle_items",
            lambda case, schedule: (
                6 * per_task(case, schedule, lambda r: [r[1][1] if r[0] == "A" else r[1][0]])
            ),
            "at most 6 shuffled items (numbers or strings) for each k that a map task sees",
            "The reducer needs to know how many entries there are, and not which. "
            "What can a map task add up before the shuffle, in a single job?",
        ),
        balanced(),
    ],
    hints=[
        "Keep two counts for each k, and keep them apart until the very end.",
        "A combiner may add counts. It may not multiply them, since it sees only some.",
    ],
    points={"right": 1, "lawful": 2, "cheap": 1},
)

spark_sparse_multiply = Exercise(
    id="spark_sparse_multiply",
    form="spark",
    inputs=("A", "B"),
    takes="two RDDs of (row, column, value)",
    gives=f"an RDD of {GIVES}",
    example=Case(WORKED),
    edge_cases=[
        Case(AWKWARD[1]),
        Case(
            entries("A", [[1, 1, 1, 1], [2, -2, 0, 0], [0, 0.5, 4, 8]])
            + entries("B", [[1, 0], [1, 3], [1, 0], [1, 5]])
            + AWKWARD[-1]
        ),
    ],
    generate=two_matrices,
    draws=1,
    specify=product,
    valid=once_each,
    compare=but_for_zeros,
    mistakes=[WRONG_INDEX],
    costly=lambda rng, size: Case(mixed(rng, (24, size, 24), 24 * size)),
    costly_size=160,
    budgets=[
        off_the_driver(),
        NO_CARTESIAN,
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 40 * len(case.records) + 200 * len(product(case.records)),
            "40 shuffled bytes for each input entry, and 200 for each entry of the product",
            "Every product crosses the shuffle. Which transformation adds them up first?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "`join` matches pairs by their keys, so first give each RDD the key that must match.",
        "After the join, each record holds one entry of A and one of B. Where does it belong?",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
