"""Lesson 5: joins."""

from collections.abc import Callable
from random import Random
from typing import Any

from autograder.checks import (
    Budget,
    Case,
    Exercise,
    Mistake,
    Outcome,
    balanced,
    like,
    off_the_driver,
)
from autograder.exercises.inputs import tagged_as
from autograder.exercises.limits import nothing_shuffled, shuffled_twice

Row = dict[str, Any]
Tables = list[tuple[str, Row]]
Joined = list[tuple[Any, tuple[Row | None, Row | None]]]
Sides = tuple[list[str | None], list[str | None], str]  # each table's keys, and their column

NAMES = ["Asha", "Bruno", "Chen", "Zoë"]
ITEMS = ["tea", "jam", "rice", "soap"]
PHONES = ["9", "10", "09", "555", "555-1"]


def customer(phone: str, name: str = "Asha") -> tuple[str, Row]:
    return "customers", {"phone": phone, "name": name}


def order(phone: str, item: str = "tea", price: int = 3) -> tuple[str, Row]:
    return "orders", {"phone": phone, "item": item, "price": price}


# The first table's rows come first in every case. An answer that relies on that is then failed by
# the part "lawful", which reorders values and can say so.
SHOP = [
    *(customer("101", "Asha"), customer("202", "Bruno"), customer("303", "Chen")),
    *(order("202", "tea", 3), order("303", "jam", 4), order("202", "rice", 2)),
    order("202", "soap", 1),
]
MANY_TO_MANY = [customer("9"), customer("9", "Chen"), order("9"), order("9", "jam"), order("9")]
AWKWARD: list[Tables] = [
    [],
    [customer("9")],
    [order("9")],
    [customer("9"), order("9")],
    [customer("9"), customer("9", "Chen"), order("10"), order("10", "jam")],
    [customer("9"), customer("9"), customer("10"), customer("10"), order("10"), order("09")],
    MANY_TO_MANY,
    [("customers", {"phone": "9"}), ("customers", {"phone": "10"}), ("orders", {"phone": "9"})],
]


def shop(rng: Random, size: int) -> Case:
    people = rng.randint(0, size)
    customers = [customer(rng.choice(PHONES), rng.choice(NAMES)) for _ in range(people)]
    return Case(customers + orders_from(rng, PHONES, size - people))


def orders_from(rng: Random, phones: list[str], size: int) -> Tables:
    return [order(rng.choice(phones), rng.choice(ITEMS), rng.randint(-2, 9)) for _ in range(size)]


def busy_shop(rng: Random, size: int, people: int = 40) -> Case:
    phones = [str(number) for number in rng.sample(range(100, 1000), people)]
    customers = [customer(phone, rng.choice(NAMES)) for phone in phones]
    return Case(customers + orders_from(rng, phones[4:], size))


def matches(left: list[Row], right: list[Row], column: str) -> Joined:
    return [(a[column], (a, b)) for a in left for b in right if a[column] == b[column] is not None]


def one_each(rows: list[Row], column: str) -> list[Row]:
    return list({row[column]: row for row in rows}.values())


def overwrites(join: Callable[..., Any]) -> Mistake:
    """`join(keep, records, **params)` is the specification, with `keep` applied to one table."""
    first = like(lambda *a, **p: join(lambda rows, column: one_each(rows[::-1], column), *a, **p))
    last = like(lambda *a, **p: join(one_each, *a, **p))
    return Mistake(
        "one-row-per-key",
        "only one of the rows that share a key is kept",
        lambda case, outcome: first(case, outcome) or last(case, outcome),
        "A key may occur several times in either table, and every one of those rows counts.",
    )


def without_orders(records: Tables) -> list[tuple[str, Row]]:
    buyers = {row["phone"] for row in tagged_as(records, "orders")}
    return [(r["phone"], r) for r in tagged_as(records, "customers") if r["phone"] not in buyers]


never_ordered = Exercise(
    id="never_ordered",
    takes='("customers" or "orders", row with a "phone")',
    gives="(phone, customer row) for each customer whose phone is on no order",
    example=Case(SHOP),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=shop,
    specify=without_orders,
    mistakes=[
        overwrites(
            lambda keep, records: [
                (row["phone"], row)
                for row in keep([row for _, row in without_orders(records)], "phone")
            ]
        )
    ],
    costly=busy_shop,
    budgets=[
        Budget(
            "shuffle_items",
            lambda case, schedule: sum(
                5 + 2 * len(row) * (tag == "customers") for tag, row in case.records
            ),
            "5 shuffled items for each row, and 2 more for each column of a customer",
            "Whole orders cross the shuffle. What does the reducer need to know about an order?",
        ),
        balanced(),
    ],
    hints=[
        "A customer has to meet the orders that have the same phone. What is the key?",
        "The reducer cannot know that there is no order until it has seen the last value.",
        "Two customers may share a phone. Of an order, only its existence matters.",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)


def shop_join(records: Tables) -> Joined:
    return matches(tagged_as(records, "customers"), tagged_as(records, "orders"), "phone")


TWICE_EACH = shuffled_twice(
    "Rows are copied to many reducers. Which one reducer needs a given row?"
)

reduce_side_join = Exercise(
    id="reduce_side_join",
    takes='("customers" or "orders", row with a "phone")',
    gives="(phone, (customer row, order row)) for each customer and order that share a phone",
    example=Case(SHOP),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=shop,
    specify=shop_join,
    mistakes=[
        overwrites(
            lambda keep, records: matches(
                keep(tagged_as(records, "customers"), "phone"),
                tagged_as(records, "orders"),
                "phone",
            )
        ),
        Mistake(
            "sides-swapped",
            "the two rows are in the wrong order",
            like(lambda records: [(phone, (b, a)) for phone, (a, b) in shop_join(records)]),
            "The customer's row comes first, and the order's second.",
        ),
    ],
    costly=busy_shop,
    budgets=[TWICE_EACH, balanced()],
    hints=[
        "After the shuffle, only the value can say which table a row came from.",
        "Values come once, in any order. An order may arrive before its customer.",
        "Sort the values into two piles first. One rule then covers all four cases.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def full_join(records: Tables, column: str) -> Joined:
    left, right = tagged_as(records, "left"), tagged_as(records, "right")
    both = matches(left, right, column)
    paired = {value for value, _ in both}
    both += [(row[column], (row, None)) for row in left if row[column] not in paired]
    return both + [(row[column], (None, row)) for row in right if row[column] not in paired]


def sides(left: list[str | None], right: list[str | None], column: str = "id") -> Case:
    records = [("left", {column: value, "a": n % 2}) for n, value in enumerate(left)]
    records += [("right", {column: value, "b": n % 2}) for n, value in enumerate(right)]
    return Case(records, {"column": column})


def any_sides(rng: Random, size: int) -> Sides:
    values, cut = rng.choices([*PHONES, None], k=size), rng.randint(0, size)
    return values[:cut], values[cut:], rng.choice(["id", "phone"])


def wide_sides(rng: Random, size: int) -> Sides:
    values: list[str | None] = [str(number) for number in rng.sample(range(100, 1000), 40)]
    return rng.choices(values, k=size), values[4:], "id"


AWKWARD_SIDES: list[Sides] = [
    ([], [], "id"),
    (["9"], [], "id"),
    ([], ["9"], "id"),
    (["9"], ["9"], "tailnum"),
    (["9", "9", "9"], ["10", "10", "10"], "id"),
    (["9", "9"], ["9", "9", "9"], "id"),
    ([None], [None], "id"),
    ([None, None, "9", "None"], ["9", None, None, "None"], "id"),
]


def pairs_unknowns(case: Case, outcome: Outcome) -> bool:
    return any(a and b and a[case.params["column"]] is None for _, (a, b) in outcome.output)


NONE_MATCHES = Mistake(
    "none-matches",
    "two rows are joined because both lack a value",
    pairs_unknowns,
    "None stands for a value that nobody knows. Python finds None equal to None; a join must not.",
)

outer_join = Exercise(
    id="outer_join",
    takes='the name of a column; the job reads ("left" or "right", row)',
    gives="(value, (left row or None, right row or None))",
    example=sides(["x", "y"], ["y", "z"]),
    edge_cases=[sides(*one) for one in AWKWARD_SIDES],
    generate=lambda rng, size: sides(*any_sides(rng, size)),
    specify=full_join,
    mistakes=[
        NONE_MATCHES,
        Mistake(
            "drops-unmatched",
            "a row without a partner is lost",
            lambda case, outcome: len(case.records) == 1 and outcome.output == [],
            "Every row of both tables must come out. What stands in for its missing partner?",
        ),
    ],
    costly=lambda rng, size: sides(*wide_sides(rng, size)),
    budgets=[TWICE_EACH, balanced()],
    hints=[
        "Begin with an inner join. What does it yield when one of its two piles is empty?",
        "None cannot be sorted among text. The shuffle's key need not be the output's key.",
        "The rows without a value may share a group, if the reducer never pairs them.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def beside(large: list[str | None], small: list[str | None], column: str = "id") -> Case:
    records = sides(large, small, column).records
    params = {"small": tagged_as(records, "right"), "column": column}
    return Case(list(enumerate(tagged_as(records, "left"), 1)), params)


def looked_up(records: list[tuple[int, Row]], small: list[Row], column: str) -> Joined:
    return matches([row for _, row in records], small, column)


broadcast_join = Exercise(
    id="broadcast_join",
    takes="the small table's rows and the name of a column; the job reads (row number, row)",
    gives="(value, (row, row of the small table))",
    example=beside(["x", "y"], ["y", "z"]),
    edge_cases=[beside(*one) for one in AWKWARD_SIDES],
    generate=lambda rng, size: beside(*any_sides(rng, size)),
    specify=looked_up,
    mistakes=[
        NONE_MATCHES,
        overwrites(
            lambda keep, records, small, column: looked_up(records, keep(small, column), column)
        ),
    ],
    costly=lambda rng, size: beside(*wide_sides(rng, size)),
    budgets=[
        nothing_shuffled(
            "Every map task has the whole of the small table. What is left for a reducer to do?"
        )
    ],
    hints=[
        "A function that is defined inside another can use the outer one's variables.",
        "Arrange the small table for quick look-up once, before you define the mapper.",
        "A value may have no row in the small table, or several.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def spending(records: Tables) -> list[tuple[str, int]]:
    totals: dict[str, int] = {}
    for row in tagged_as(records, "orders"):
        totals[row["phone"]] = totals.get(row["phone"], 0) + row["price"]
    return [(row["name"], totals.get(row["phone"], 0)) for row in tagged_as(records, "customers")]


spark_spending = Exercise(
    id="spark_spending",
    form="spark",
    inputs=("customers", "orders"),
    takes='an RDD of rows with "phone" and "name", and an RDD of rows with "phone" and "price"',
    gives="an RDD of (name, total price of the orders with that customer's phone)",
    example=Case(SHOP),
    edge_cases=[
        Case([order("9")]),
        Case([*MANY_TO_MANY, customer("10"), customer("5"), order("10", price=-2), order("09")]),
    ],
    generate=shop,
    draws=1,
    specify=spending,
    mistakes=[
        Mistake(
            "inner-join",
            "a customer without orders is lost",
            lambda case, outcome: (
                bool(without_orders(case.records))
                and len(outcome.output) + len(without_orders(case.records))
                == len(tagged_as(case.records, "customers"))
            ),
            "`join` keeps only the keys that both sides have. Which join keeps every customer?",
        )
    ],
    costly=lambda rng, size: busy_shop(rng, size, people=size // 100),
    costly_size=6000,
    budgets=[
        off_the_driver(),
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 100 * schedule.maps * len(tagged_as(case.records, "customers")),
            "100 shuffled bytes for each customer and each partition of the orders",
            "Every order crosses the shuffle. What could be done to the orders before the join?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "Spark joins RDDs of pairs by their keys, so first turn the rows into pairs.",
        "Make the orders small before they meet the customers: one record for each phone.",
        "An outer join puts None where a partner is missing. Two customers may have one name.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
