"""Lesson 6: letting the shuffle sort."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, pairwise
from random import Random
from typing import Any

from autograder.checks import (
    Budget,
    Case,
    Difference,
    Exercise,
    Mistake,
    Outcome,
    balanced,
    difference,
    like,
    off_the_driver,
)
from autograder.exercises.inputs import distinct_keys, graph, tagged_as
from autograder.exercises.limits import at_most_shuffles, shuffled_once, single_values
from autograder.exercises.placement import PARTITION_COUNT_UNLESS_EMPTY, is_scattered, whole_key

Graph = list[tuple[int, list[int]]]
Ledger = list[tuple[str, tuple[str, int, float]]]

GRAPHS: list[Graph] = [
    [],
    [(1, [])],
    [(0, [0])],
    [(1, [2])],
    [(10, [1]), (100, [1]), (9, [1])],
    [(1, [0, -1]), (-2, [0, 10, 9]), (0, [1, 0]), (-1, [0]), (7, [])],
    [(source, [0, 1, 2]) for source in (8, 1, 16, 3, 2, 0, 5)],
]


def even_graph(rng: Random, size: int) -> Case:
    nodes = rng.sample(range(size), size)
    return Case([(node, rng.sample(nodes, 5)) for node in nodes])


def edges_reversed(records: Graph) -> list[tuple[int, int]]:
    return sorted((target, source) for source, targets in records for target in targets)


def in_links(records: Graph) -> dict[int, list[int]]:
    sources = defaultdict(list)
    for target, source in edges_reversed(records):
        sources[target].append(source)
    return dict(sources)


SORTED_AS_TEXT = Mistake(
    "sorted-as-text",
    "numbers are sorted as text",
    like(lambda records: {node: sorted(s, key=str) for node, s in in_links(records).items()}),
    'As text, "10" comes before "9". Where do your numbers become strings?',
)
ONE_PER_EDGE = Budget(
    "shuffle_records",
    lambda case, schedule: sum(1 + len(targets) for _, targets in case.records),
    "at most one shuffled record for each edge and each node",
    "An edge is sent more than once. Which one reducer needs it?",
)
SINGLE_VALUES = single_values(
    "The sources are still values, which the shuffle does not sort. What does it sort?"
)

reverse_graph = Exercise(
    id="reverse_graph",
    takes="(node, list of distinct targets), all integers",
    gives="(node, sorted list of the nodes that link to it), for each node with in-links",
    example=Case([(3, [1, 2]), (1, [2, 3])]),
    edge_cases=[Case(records) for records in GRAPHS],
    generate=lambda rng, size: Case(graph(rng, size)),
    valid=distinct_keys,
    specify=in_links,
    mistakes=[
        SORTED_AS_TEXT,
        Mistake(
            "unsorted",
            "the sources are not sorted",
            lambda case, outcome: (
                not difference(in_links(case.records), [(k, sorted(v)) for k, v in outcome.output])
            ),
            "The shuffle sorts keys. It leaves the values in any order.",
        ),
    ],
    costly=even_graph,
    budgets=[ONE_PER_EDGE, balanced()],
    hints=[
        "The edges that have to meet are those that point at the same node.",
        "The mapper yields one pair for each edge. The reducer cannot trust their order.",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)


def in_runs(expected: Any, outcome: Outcome, case: Case) -> Difference | None:
    """Each key's pairs are side by side in one part, with their values ascending."""
    if found := difference(expected, outcome.output):
        return found
    seen = set()
    for part in outcome.parts:
        for key, pairs in groupby(part, lambda pair: pair[0]):
            if key in seen:
                return Difference("scattered", f"The pairs of {key} are not side by side.")
            seen.add(key)
            if (values := [value for _, value in pairs]) != sorted(values):
                return Difference("wrong-order", f"The sources of {key} do not ascend.")
    return None


reversed_edges = replace(
    reverse_graph,
    id="reversed_edges",
    gives="(target, source) for each edge; a target's pairs together in one part, by source",
    specify=edges_reversed,
    compare=in_runs,
    mistakes=[whole_key("target")],
    budgets=[SINGLE_VALUES, ONE_PER_EDGE, balanced()],
    hints=[
        "Whatever is to be sorted must be in the key. Tuples sort by their first item first.",
        "When the key says everything, the value may be None.",
        "The partitioner must give one number to all the keys that have the same target.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)

reverse_graph_by_shuffle = replace(
    reverse_graph,
    id="reverse_graph_by_shuffle",
    mistakes=[
        Mistake(
            "last-not-flushed",
            "a reducer's last node is never put out",
            lambda case, outcome: (
                len(in_links(case.records)) > 1
                and not difference(dict([*in_links(case.records).items()][:-1]), outcome.output)
            ),
            "A list is finished when the next target begins. What finishes the last one?",
        ),
        Mistake(
            "empty-list",
            "a node comes out with no sources",
            lambda case, outcome: any(sources == [] for _, sources in outcome.output),
            "A @task runs even if it has no group at all. And a node needs in-links to be listed.",
        ),
        whole_key("target"),
        SORTED_AS_TEXT,
    ],
    budgets=[SINGLE_VALUES, ONE_PER_EDGE, balanced()],
    hints=[
        "The mapper and the partitioner face the same problem as in reversed_edges.",
        "A @task reducer sees the keys in order. How can it tell that a target's edges are over?",
        "Try your loop by hand on no groups, and on one. itertools.groupby is worth a look.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def rate(currency: str, day: int, worth: float) -> tuple[str, tuple[str, int, float]]:
    return "rates", (currency, day, worth)


def payment(currency: str, day: int, amount: int) -> tuple[str, tuple[str, int, float]]:
    return "payments", (currency, day, amount)


def converted(records: Ledger, usable: Callable[[int, int], bool] = int.__le__) -> list[Any]:
    """A rate counts for a payment if `usable(the rate's day, the payment's day)`."""
    rates = sorted(tagged_as(records, "rates"))
    found = []
    for currency, day, amount in tagged_as(records, "payments"):
        known = [worth for code, since, worth in rates if code == currency and usable(since, day)]
        found.append((currency, (day, amount * known[-1] if known else None)))
    return found


def legal_rates(records: Ledger) -> bool:
    rates = [(item[:2], item[2]) for item in tagged_as(records, "rates")]
    return distinct_keys(rates) and all(worth > 0 for _, worth in rates)


def any_ledger(rng: Random, size: int) -> Case:
    dates = [(code, day) for code in ("EUR", "GBP", "INR") for day in (0, 1, 2, 9, 10, 100)]
    fixed = rng.sample(dates, rng.randint(0, min(size, 8)))
    records = [rate(*date, rng.choice([0.5, 2, 3, 7])) for date in fixed]
    records += [payment(*rng.choice(dates), rng.randint(-2, 9)) for _ in range(size - len(fixed))]
    return Case(rng.sample(records, size))


def long_ledger(rng: Random, size: int) -> Case:
    codes = ["AUD", "BRL", "CHF", "DKK", "EUR", "GBP", "HKD", "INR", "JPY", "KES", "MXN", "NOK"]
    dates = [(codes[n % len(codes)], n) for n in range(size // 2)]
    records = [make(*date, rng.randint(1, 9)) for date in dates for make in (rate, payment)]
    return Case(rng.sample(records, len(records)))


converted_payments = Exercise(
    id="converted_payments",
    takes='("rates", (currency, day, rate)) and ("payments", (currency, day, amount))',
    gives="(currency, (day, amount times the latest rate, or None)) for each payment",
    example=Case(
        [rate("EUR", 2, 3), rate("EUR", 9, 4), *(payment("EUR", d, 10) for d in (1, 5, 9))]
    ),
    edge_cases=[
        Case([]),
        Case([rate("EUR", 1, 2)]),
        Case([payment("EUR", 0, 0)]),
        Case([rate("EUR", 1, 2), payment("GBP", 2, 5), payment("AUD", 2, 5)]),
        Case([payment("EUR", 3, 5), payment("EUR", 3, 5), rate("EUR", 3, 2), payment("EUR", 3, 0)]),
        Case([rate("EUR", 10, 0.5), payment("EUR", 100, -3), rate("EUR", 9, 7)]),
        Case([rate("EUR", 0, 2), *(payment("EUR", day, 3) for day in range(6))]),
    ],
    generate=any_ledger,
    valid=legal_rates,
    specify=converted,
    mistakes=[
        Mistake(
            "payment-before-rate",
            "a payment misses the rate of its own day",
            lambda case, outcome: outcome.parts == [converted(sorted(case.records), int.__lt__)],
            'On one day, which key reaches the reducer first? As text, "payments" < "rates".',
        ),
        Mistake(
            "state-leaks",
            "a payment is converted at another currency's rate",
            lambda case, outcome: (
                len({item[0] for _, item in case.records}) == len(case.records) == 2
                and [value is None for _, (_, value) in outcome.output] == [False]
            ),
            "One reducer serves many currencies. What must it forget when the next one begins?",
        ),
    ],
    costly=long_ledger,
    budgets=[
        Budget(
            "largest_group",
            lambda case, schedule: max(
                Counter(item[:2] for _, item in case.records).values(), default=0
            ),
            "no group is larger than one currency's records of one day",
            "A currency's whole history is in one group. What else belongs in the key?",
        ),
        shuffled_once(
            "Records are copied. A reducer can remember a rate, so it need be sent only once."
        ),
        balanced(),
    ],
    hints=[
        "In what order would you lay the records out, to do this by hand in a single pass?",
        "Three things decide that order, and only one of them decides the reducer.",
        "The reducer need remember only the currency that it is in, and the latest rate.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def gaps(records: list[tuple[str, int]], partitions: int) -> list[Any]:
    latest: dict[str, int] = {}
    found = []
    for plane, day in sorted(records):
        found.append((plane, (day, day - latest[plane] if plane in latest else None)))
        latest[plane] = day
    return found


def sorted_parts(expected: Any, outcome: Outcome, case: Case) -> Difference | None:
    if found := difference(expected, outcome.output):
        return found
    for part in outcome.parts:
        if (keys := [(plane, day) for plane, (day, _) in part]) != sorted(keys):
            return Difference("wrong-order", "A partition is not sorted by tail number and day.")
    scattered = Difference("scattered", "An aeroplane's records are in several partitions.")
    return scattered if is_scattered(case, outcome) else None


def logbook(rng: Random, size: int, partitions: int) -> Case:
    planes = [f"N{number}" for number in range(2 + size // 8)]
    records = [(rng.choice(planes), rng.randint(0, 12)) for _ in range(size)]
    return Case(records, {"partitions": partitions})


spark_idle_days = Exercise(
    id="spark_idle_days",
    form="spark",
    takes="an RDD of (tail number, day), and a number of partitions",
    gives="an RDD of (tail number, (day, days since its previous flight, or None)), in order",
    example=Case([("N1", 9), ("N2", 4), ("N1", 2), ("N1", 10)], {"partitions": 2}),
    edge_cases=[
        Case([], {"partitions": 2}),
        Case([("N2", 3), ("N1", 10), ("N1", 0), ("N1", 9), ("N1", 9)], {"partitions": 1}),
    ],
    generate=lambda rng, size: logbook(rng, size, 3),
    draws=1,
    specify=gaps,
    compare=sorted_parts,
    laws=[PARTITION_COUNT_UNLESS_EMPTY],
    mistakes=[
        whole_key("aeroplane"),
        Mistake(
            "days-unsorted",
            "an aeroplane's flights are not taken in order of day",
            lambda case, outcome: any(
                a[0] == b[0] and a[1][0] > b[1][0] for a, b in pairwise(outcome.output)
            ),
            "Spark, too, sorts only by the key, and leaves values in any order. Where is the day?",
        ),
    ],
    costly=lambda rng, size: logbook(rng, size, 4),
    costly_size=400,
    budgets=[
        off_the_driver(),
        at_most_shuffles(
            1, "The records are shuffled twice. Which transformation partitions and sorts at once?"
        ),
        balanced(),
    ],
    hints=[
        "Spark, too, sorts only keys. What must be in the key, and which part places it?",
        "`mapPartitions` hands your generator a whole partition, as @task does.",
        "A partition holds many aeroplanes. The first flight of each has no gap.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
