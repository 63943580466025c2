"""Lesson 16: hot keys, the top of a ranking, and total order."""

from collections import Counter
from collections.abc import Iterable
from random import Random
from typing import Any

from autograder.checks import (
    Budget,
    Case,
    Exercise,
    Law,
    Mistake,
    balanced,
    like,
    off_the_driver,
)
from autograder.exercises.inputs import tagged_as
from autograder.exercises.placement import PARTITION_COUNT_UNLESS_EMPTY, PARTS_OVERLAP, keys_ascend

Records = list[tuple[Any, Any]]

CARRIERS = ["UA", "B6", "EV", "DL", "AA", "MQ", "US", "9E", "WN", "VX"]


def mostly(rng: Random, hot: Any, others: list[Any], size: int, share: float) -> list[Any]:
    """`size` keys in random order, of which exactly `share` are `hot`."""
    many = round(size * share)
    return rng.sample([hot] * many + rng.choices(others, k=size - many), size)


def keyed(keys: list[str], threshold: int) -> Case:
    return Case([(key, n % 3) for n, key in enumerate(keys)], {"threshold": threshold})


def over(records: Records, threshold: int) -> dict[str, int]:
    counts = Counter(key for key, _ in records)
    return {key: n for key, n in sorted(counts.items()) if n > threshold}


hot_keys = Exercise(
    id="hot_keys",
    takes="a threshold; the job reads (key, anything)",
    gives="(key, count) for each key with more records than the threshold",
    example=keyed(["UA", "AA", "UA", "DL", "UA", "AA"], 2),
    edge_cases=[keyed(["UA"] * n, t) for n, t in ((0, 0), (1, 0), (1, 1), (2, 1), (6, 6), (7, 6))],
    generate=lambda rng, size: keyed(rng.choices(CARRIERS[:3], k=size), rng.randint(0, 4)),
    specify=over,
    mistakes=[
        Mistake(
            "at-threshold",
            "a key with exactly the threshold is reported",
            like(lambda records, threshold: over(records, threshold - 1)),
            "A hot key has more records than the threshold.",
        )
    ],
    costly=lambda rng, size: keyed(mostly(rng, "UA", CARRIERS[1:], size, 0.7), 20),
    budgets=[
        Budget(
            "largest_group_items",
            lambda case, schedule: 2 * schedule.maps,
            "no group holds more than 2 items for each map task",
            "The job that looks for hot keys has a hot key itself. What can a map task add up?",
            shrinks=False,
        )
    ],
    hints=[
        "This is a count, and counts can be added up before the shuffle.",
        "A combiner sees only part of a key's count. May it drop a key that seems cold?",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)


def airline(carrier: str, name: str) -> tuple[str, tuple[str, Any]]:
    return "airlines", (carrier, name)


def flights(carriers: list[str], numbers: Iterable[int] = range(1000)) -> Records:
    return [("flights", pair) for pair in zip(carriers, numbers, strict=False)]


def named(records: Records, hot: list[str], salts: int) -> Records:
    airlines, flown = tagged_as(records, "airlines"), tagged_as(records, "flights")
    return [(code, (name, n)) for code, name in airlines for other, n in flown if code == other]


def timetable(rng: Random, size: int) -> Case:
    codes = CARRIERS[:4]
    records = [airline(rng.choice(codes), rng.choice("xyz")) for _ in range(rng.randint(0, 4))]
    records += flights(rng.choices(codes, [5, 2, 1, 1], k=size), rng.choices(range(20), k=size))
    return Case(records, {"hot": rng.sample(codes, rng.randint(0, 3)), "salts": rng.randint(1, 5)})


def lopsided(rng: Random, size: int) -> Case:
    hot, *others = rng.sample(CARRIERS, len(CARRIERS))
    records = [airline(code, code.lower()) for code in CARRIERS]
    records += flights(mostly(rng, hot, others, size, 0.85), rng.sample(range(10_000), size))
    return Case(records, {"hot": [hot], "salts": 32})


def with_copies(case: Case) -> int:
    hot = sum(tag == "airlines" and item[0] in case.params["hot"] for tag, item in case.records)
    return len(case.records) + hot * (int(case.params["salts"]) - 1)


def all_hot(case: Case) -> bool:
    return all(item[0] in case.params["hot"] for _, item in case.records)


UNITED, TED = airline("UA", "United"), airline("UA", "Ted")

salted_join = Exercise(
    id="salted_join",
    takes="a list of hot carriers and a number of salts; the job reads "
    '("airlines", (carrier, name)) and ("flights", (carrier, flight number))',
    gives="(carrier, (name, flight number)) for each airline row and flight of one carrier",
    example=Case(
        [UNITED, airline("HA", "Hawaiian"), *flights(["UA", "UA", "HA", "UA"], range(1, 5))],
        {"hot": ["UA"], "salts": 2},
    ),
    edge_cases=[
        Case([], {"hot": [], "salts": 1}),
        Case([UNITED, *flights(["AA", "DL"])], {"hot": ["UA", "AA"], "salts": 3}),
        Case([UNITED, *flights(["UA"] * 3)], {"hot": ["UA"], "salts": 1}),
        Case([UNITED, *flights(["UA"] * 5)], {"hot": [], "salts": 3}),
        Case([UNITED, *flights(["UA"] * 24)], {"hot": ["UA"], "salts": 3}),
        Case([UNITED, UNITED, TED, *flights(["UA"] * 3, [7, 7, 8])], {"hot": ["UA"], "salts": 2}),
    ],
    generate=timetable,
    specify=named,
    laws=[
        # Costs are measured with 32 salts, which would hide a job that ignores its argument.
        Law(
            "ignores-salts",
            "a hot carrier's rows are copied more often than `salts` allows",
            lambda case, outcome: (
                not all_hot(case) or outcome.costs["shuffle_records"] <= with_copies(case)
            ),
            "An airline's row may be sent `salts` times, and a flight once. Is that argument used?",
        )
    ],
    mistakes=[
        Mistake(
            "salt-in-output",
            "the salt is still in the output's key",
            lambda case, outcome: any(isinstance(key, tuple) for key, _ in outcome.output),
            "The salt is only for the shuffle. The reducer must take it off again.",
        ),
        Mistake(
            "partner-not-copied",
            "a hot carrier's flight does not meet its airline",
            lambda case, found: (
                all_hot(case) and len(found.output) < len(named(case.records, **case.params))
            ),
            "A flight may get any of the salts. In which groups must the airline's row be?",
        ),
    ],
    costly=lopsided,
    costly_size=400,
    budgets=[
        Budget(
            "largest_load",
            lambda case, schedule: int(0.6 * len(case.records)),
            "no reducer is sent more records than 60% of the input",
            "The hot carrier's flights still meet on one reducer. Does the salt differ from flight "
            "to flight, and does it reach the partitioner?",
            shrinks=False,
        ),
        Budget(
            "shuffle_records",
            lambda case, schedule: with_copies(case),
            "`salts` shuffled records for a hot carrier's airline row, and one for any other row",
            "Too much is copied. Which rows have to be in more than one group?",
            shrinks=False,
        ),
    ],
    hints=[
        "A hot carrier's flights are dealt into `salts` groups. What else does each group need?",
        "One side of the join is dealt out, and the other is copied. Copy the small one.",
        "Give a cold carrier a fixed salt, so that all keys have one shape and can be sorted.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 2},
)


def best(records: Records, k: int) -> dict[int, Any]:
    return dict(enumerate(sorted(records, key=lambda pair: (-pair[1], pair[0]))[:k], 1))


def contest(rng: Random, size: int, k: int, scores: range = range(-3, 12)) -> Case:
    return Case([(rng.choice(CARRIERS), rng.choice(scores)) for _ in range(size)], {"k": k})


top_k = Exercise(
    id="top_k",
    takes="a number k; the job reads (name, score)",
    gives="(place, (name, score)) for the k highest scores, from place 1; ties go by name",
    example=Case([("d", 5), ("c", 9), ("a", 2), ("b", 5)], {"k": 2}),
    edge_cases=[
        Case([], {"k": 2}),
        Case([("a", 0)], {"k": 3}),
        Case([("a", 9), ("b", 100), ("c", 10)], {"k": 1}),
        Case([("b", -1), ("c", -2.5), ("a", -1), ("a", -1), ("d", -7)], {"k": 4}),
        Case([(name, 1) for name in "fbdaec"], {"k": 2}),
        Case([(name, n) for n, name in enumerate("abcdefghijkl")], {"k": 3}),
    ],
    generate=lambda rng, size: contest(rng, size, rng.randint(1, 5)),
    specify=best,
    mistakes=[
        Mistake(
            "ties",
            "equal scores are not in order of name",
            lambda case, outcome: (
                sorted((place, score) for place, (_, score) in outcome.output)
                == [(place, pair[1]) for place, pair in best(case.records, **case.params).items()]
            ),
            "Scores descend, but names ascend. Every step that drops a record must use that order.",
        )
    ],
    costly=lambda rng, size: contest(rng, size, 5, range(1000)),
    costly_size=400,
    budgets=[
        Budget(
            "shuffle_items",
            lambda case, schedule: 5 * case.params["k"] * schedule.maps,
            "5 × k shuffled items for each map task",
            "Records that cannot win cross the shuffle. Which can a map task rule out by itself?",
            shrinks=False,
        )
    ],
    hints=[
        "If k records of its own split beat a record, can it be in the top k of the whole?",
        "A @task mapper or a combiner sees many records at once. See heapq.nsmallest and its key.",
        "The finalists must meet, so here one key for all of them is right.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def by_key(records: Records, **_: Any) -> Records:
    return sorted(records, key=lambda pair: pair[0])


def to_sort(keys: list[Any], sample: list[Any]) -> Case:
    return Case([(key, "xyz"[n % 3]) for n, key in enumerate(keys)], {"sample": sample})


def long_tail(rng: Random, size: int) -> Case:
    keys = sorted(round(rng.lognormvariate(3, 1.5), 3) for _ in range(size))
    # Every fifth key, so that no seed draws an unlucky sample.
    return to_sort(rng.sample(keys, size), rng.sample(keys[2::5], len(keys[2::5])))


total_sort = Exercise(
    id="total_sort",
    takes="a list of sampled keys; the job reads (key, value)",
    gives="the same records, with keys that ascend from the first part to the last",
    example=to_sort([4, 1, 3, 2], [3, 1]),
    edge_cases=[
        to_sort([], []),
        to_sort([2, 1, 3], []),
        to_sort([100, 9, 10, -1, 0, 2.5], [10]),
        to_sort([5, 5, 4, 5, 6, 5], [5, 5, 5]),
        to_sort(list(range(10)), [8, 1, 6, 3, 9, 0, 5]),
        to_sort(["b", "ab", "", "é", "a"], ["b", "a"]),
        to_sort([(1, 10), (0, 5), (1, 9), (2, 0)], [(1, 10), (0, 7)]),
    ],
    generate=lambda rng, n: to_sort(rng.choices(range(-3, 14), k=n), rng.choices(range(12), k=5)),
    specify=by_key,
    compare=keys_ascend,
    mistakes=[PARTS_OVERLAP],
    costly=long_tail,
    costly_size=400,
    budgets=[
        Budget(
            "largest_load",
            lambda case, schedule: int(1.25 * len(case.records) / schedule.reducers),
            "no reducer gets more than 1.25 times an even share",
            "The ranges do not hold equal numbers of records. Do they hold equal numbers of the "
            "sample's keys?",
            shrinks=False,
        )
    ],
    hints=[
        "The mapper and the reducer only pass records on. The partitioner does the work.",
        "If a third of the sample is below a key, about how much of the input is?",
        "`bisect` finds a place in a sorted list. Try a key above them all, and an empty sample.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def delayed(delays: list[int], partitions: int) -> Case:
    rows = [(delay, {"carrier": CARRIERS[n % 2]}) for n, delay in enumerate(delays)]
    return Case(rows, {"partitions": partitions})


spark_even_sort = Exercise(
    id="spark_even_sort",
    form="spark",
    takes="an RDD of (delay, row), and a number of partitions",
    gives="an RDD of the same pairs, in ascending order of delay",
    example=delayed([10, 0, -5, 0, 9], 2),
    edge_cases=[delayed([], 2), delayed([0, 100, 0, 9, 0, -1, 0, 10], 3)],
    generate=lambda rng, size: delayed(rng.choices(range(-2, 11), k=size), 1),
    draws=1,
    specify=by_key,
    compare=keys_ascend,
    laws=[PARTITION_COUNT_UNLESS_EMPTY],
    mistakes=[PARTS_OVERLAP],
    costly=lambda rng, size: delayed(mostly(rng, 0, list(range(-9, 60)), size, 0.8), 4),
    costly_size=1000,
    budgets=[
        off_the_driver(lambda case: 600),
        Budget(
            "largest_partition",
            lambda case, schedule: int(0.6 * len(case.records)),
            "no partition holds more than 60% of the records",
            "Equal keys stay in one partition. How can you make them differ, and keep the order?",
            read=lambda case, outcome: max(map(len, outcome.parts)),
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "`sortByKey` can cut between two keys, but never inside one.",
        "Rows are dicts, which have no order, and they repeat. What else could break a tie?",
        "Sort by a longer key, and then restore the pairs as they were.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
