"""Lesson 7: combiners, mergeable summaries and in-mapper combining."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import reduce
from math import isclose
from random import Random
from statistics import fmean, pvariance, variance
from typing import Any

from autograder.checks import (
    Budget,
    Case,
    Difference,
    Exercise,
    Law,
    Mistake,
    Outcome,
    Schedule,
    balanced,
    difference,
    like,
    off_the_driver,
    per_task,
)
from autograder.exercises.limits import HAS_COMBINER, at_most_shuffles
from course_lib.trace import MapTrace

Numbers = list[tuple[Any, float]]
Flights = list[tuple[int, dict[str, str]]]

NAMES = [f"{letter}{n}" for n, letter in enumerate("abcdefghijklmnop")]
AWKWARD: list[Numbers] = [
    [],
    [("k", 5)],
    [("k", 2), ("k", 4)],
    [("k", 1), ("k", 2), ("k", 3), ("k", 10)],
    [("k", 0), ("j", -3), ("k", 0), ("j", 3), ("i", -0.5)],
    [(10, 7), (9, 1), (10, 7), (0, 2.25), (10, 0), (9, 0), (10, 0)],
]


def by_key(summary: Callable[[list[float]], float]) -> Callable[..., dict[Any, float]]:
    def specify(records: Numbers, **_: Any) -> dict[Any, float]:
        groups = defaultdict(list)
        for key, number in records:
            groups[key].append(number)
        return {key: summary(numbers) for key, numbers in sorted(groups.items())}

    return specify


def numbers(rng: Random, size: int) -> Numbers:
    keys: list[Any] = ["a", "a", "a", "b", "b", "c", "é"] if rng.random() < 0.7 else [9, 9, 10, 0]
    return [(rng.choice(keys), rng.randint(-9, 20) * rng.choice([1, 1, 0.25])) for _ in range(size)]


def readings(rng: Random, size: int) -> Case:
    """Few keys, and numbers that seldom repeat, so that only a true summary is small."""
    return Case([(rng.choice(NAMES), rng.randint(0, 40_000) / 4) for _ in range(size)])


def task_keys(case: Case, schedule: Schedule) -> int:
    return per_task(case, schedule, lambda record: [record[0]])


SMALL_SUMMARIES = Budget(
    "shuffle_items",
    lambda case, schedule: 10 * task_keys(case, schedule),
    "at most 10 shuffled numbers and strings for each distinct key of each map task",
    "The shuffle grows with the input. Which few numbers can stand for any number of values?",
    shrinks=False,
)


def trips(text: str, least: int) -> Case:
    routes = (route.split("-") for route in text.split())
    flights = [(n, {"origin": a, "dest": b}) for n, (a, b) in enumerate(routes, 1)]
    return Case(flights, {"least": least})


def some_trips(rng: Random, size: int, destinations: list[str]) -> Case:
    routes = (f"{rng.choice(['JFK', 'LGA'])}-{rng.choice(destinations)}" for _ in range(size))
    return trips(" ".join(routes), rng.randint(1, 3))


def route(record: tuple[int, dict[str, str]]) -> tuple[str, str]:
    return record[1]["origin"], record[1]["dest"]


def busy(records: Flights, least: int) -> dict[tuple[str, str], int]:
    return {key: n for key, n in sorted(Counter(map(route, records)).items()) if n >= least}


busy_routes = Exercise(
    id="busy_routes",
    takes='a number, `least`; the job takes (row number, flight with "origin" and "dest")',
    gives="((origin, dest), number of flights), for routes with `least` flights or more",
    example=trips("JFK-LAX LGA-ORD JFK-LAX", 2),
    edge_cases=[
        trips("", 1),
        trips("JFK-LAX", 1),
        trips("JFK-LAX JFK-LAX JFK-LAX", 1),
        trips("JFK-LAX LAX-JFK JFK-ORD LGA-LAX", 2),
        trips("JFK-LAX LGA-ORD " * 2 + "JFK-LAX", 3),
    ],
    generate=lambda rng, size: some_trips(rng, size, ["LAX", "ORD", "JFK"]),
    specify=busy,
    costly=lambda rng, size: some_trips(rng, size, NAMES[:10]),
    costly_size=400,
    budgets=[
        Budget(
            "shuffle_records",
            lambda case, schedule: per_task(case, schedule, lambda record: [route(record)]),
            "at most one shuffled record for each distinct route of each map task",
            "A task sends the same route more than once. What could merge those before they leave?",
        ),
        balanced(),
    ],
    hints=[
        "Get it right without a combiner first. A tuple can be a key.",
        "The reducer does two things. Which of them is safe on only a part of a route's flights?",
        "After a combiner has run, one value may stand for many flights.",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)

mean_by_key = Exercise(
    id="mean_by_key",
    takes="(key, number)",
    gives="(key, mean of its numbers)",
    example=Case([("a", 0), ("a", 0), ("a", 3), ("b", 5)]),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=lambda rng, size: Case(numbers(rng, size)),
    specify=by_key(fmean),
    costly=readings,
    costly_size=1200,
    budgets=[SMALL_SUMMARIES, HAS_COMBINER, balanced()],
    hints=[
        "One task saw a mean of 2, and another a mean of 10. What else must you know to go on?",
        "Choose a summary that two tasks can merge. The mapper emits the summary of one number.",
        "The combiner takes summaries and yields a summary. Only the reducer finishes the job.",
    ],
    points={"right": 1, "lawful": 2, "cheap": 1},
)


def most_held(task: MapTrace) -> int:
    """The most keys that the mapper had read, and not emitted since, when it asked for more."""
    released = defaultdict(set)
    for (key, _), read in zip(task.emitted, task.read_before, strict=True):
        released[read].add(key)
    held, most = set[Any](), 0
    for read, (key, _) in enumerate(task.inputs, 1):
        held = (held | {key}) - released[read]
        most = max(most, len(held))
    return most


def within_capacity(case: Case, outcome: Outcome) -> bool:
    return all(most_held(task) <= case.params["capacity"] for task in outcome.traces[0].maps)


def never_flushed(case: Case, outcome: Outcome) -> bool:
    tasks = outcome.traces[0].maps
    return not outcome.error and any(
        task.inputs and max(task.read_before, default=0) < len(task.inputs) for task in tasks
    )


def buffered(keys: str, capacity: int) -> Case:
    return Case([(key, 2**n) for n, key in enumerate(keys)], {"capacity": capacity})


def nearly_full(rng: Random, size: int) -> Case:
    """One place to spare, so that a mapper which flushes as soon as it is full need not."""
    return Case(readings(rng, size).records, {"capacity": len(NAMES) + 1})


buffered_sum = Exercise(
    id="buffered_sum",
    takes="a `capacity`; the job takes (key, number)",
    gives="(key, sum of its numbers)",
    example=Case([("a", 1), ("a", 2), ("b", 5), ("c", 1), ("a", 4)], {"capacity": 2}),
    edge_cases=[
        *(Case(records, {"capacity": 3}) for records in AWKWARD),
        buffered("aab", 9),
        buffered("abab", 1),
        buffered("abcdefgabca", 3),
    ],
    generate=lambda rng, size: Case(numbers(rng, size), {"capacity": rng.randint(1, 4)}),
    specify=by_key(sum),
    traced=True,
    laws=[
        Law(
            "buffer-overflow",
            "the mapper holds more than `capacity` keys",
            within_capacity,
            "It asked for another record while too many keys were waiting to be emitted. "
            "What should happen when the buffer is full?",
        )
    ],
    mistakes=[
        Mistake(
            "never-flushed",
            "the mapper's last records never leave it",
            never_flushed,
            "What is still in the buffer when the records run out?",
        )
    ],
    costly=nearly_full,
    costly_size=400,
    budgets=[
        Budget(
            "map_output_records",
            task_keys,
            "a task with fewer than `capacity` distinct keys emits each of them once",
            "The mapper emits a key twice, though its buffer had room. "
            "A combiner comes too late to help: where can the totals be kept?",
        ),
        balanced(),
    ],
    hints=[
        "A @task mapper loops over all of its records, so a local dict lasts between them.",
        "A subtotal may be emitted at any time, provided that it is then forgotten.",
        "There are two moments to empty the buffer. The reducer may get a key several times.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def nearly(expected: dict[Any, float], outcome: Outcome, case: Case) -> Difference | None:
    """A variance within the stated tolerance counts as the exact one."""

    def snapped(key: Any, found: float) -> float:
        near = key in expected and isclose(found, expected[key], rel_tol=1e-5, abs_tol=1e-5)
        return expected[key] if near else found

    return difference(expected, [(key, snapped(key, found)) for key, found in outcome.output])


def cancelled(case: Case, outcome: Outcome) -> bool:
    """Huge numbers with a tiny spread, and an error of the size that rounding their squares has."""
    expected, largest = by_key(pvariance)(case.records), max(abs(n) for _, n in case.records)
    errors = [abs(found - expected[key]) for key, found in outcome.output]
    return largest > 1e7 and len(case.records) <= 2 and 0 < max(errors) < 1e-14 * largest**2


variance_by_key = Exercise(
    id="variance_by_key",
    takes="(key, number)",
    gives="(key, mean squared distance of its numbers from their mean)",
    example=Case([("a", 1), ("a", 3), ("a", 8), ("b", 5)]),
    edge_cases=[
        *map(Case, AWKWARD),
        Case([("k", n) for n in (3, 17, 0, 4, 4, -9, 12, 1, 30)]),
        Case([("t", 1e9 + 1), ("t", 1e9 + 2)]),
        Case([("t", 1e9 + n) for n in (4, 7, 13, 16, 0.5)]),
    ],
    generate=lambda rng, size: Case(numbers(rng, size)),
    specify=by_key(lambda found: float(pvariance(found))),
    compare=nearly,
    mistakes=[
        Mistake(
            "cancellation",
            "the variance is lost in rounding",
            cancelled,
            "A float has about 16 digits, and these squares need more. "
            "Can your summary hold distances from the mean, which are small?",
        ),
        Mistake(
            "sample-variance",
            "the sum of squares is divided by n - 1",
            like(by_key(lambda found: variance(found) if len(found) > 1 else 0)),
            "That estimates a variance from a sample. Here we have all of the numbers.",
        ),
    ],
    costly=readings,
    costly_size=1200,
    budgets=[SMALL_SUMMARIES, balanced()],
    hints=[
        "What are n, m and S for a single number? That is what the mapper emits.",
        "Write a plain function that merges two summaries, and try it on the example by hand.",
        "The combiner and the reducer merge in the same way. One of them also divides.",
    ],
    points={"right": 2, "lawful": 2, "cheap": 1},
)

spark_mean_by_key = Exercise(
    id="spark_mean_by_key",
    form="spark",
    takes="an RDD of (key, number)",
    gives="an RDD of (key, mean of its numbers)",
    example=Case([("k", 0), ("k", 4), ("k", 8), ("j", 5)]),
    edge_cases=[Case([]), Case([*AWKWARD[4], *AWKWARD[3], ("h", 7), ("h", 7), ("h", 0)])],
    generate=lambda rng, size: Case(numbers(rng, size)),
    specify=by_key(fmean),
    mistakes=[
        Mistake(
            "not-associative",
            "the numbers are averaged two at a time",
            like(by_key(lambda found: reduce(lambda a, b: (a + b) / 2, found))),
            "The last number then weighs as much as all those before it. "
            "What must a merge keep, so that the grouping does not matter?",
        )
    ],
    costly=readings,
    costly_size=8000,
    budgets=[
        off_the_driver(),
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 250 * task_keys(case, schedule),
            "250 shuffled bytes for each distinct key of each partition",
            "Every number crosses the shuffle. Which transformations merge in each partition?",
            shrinks=False,
        ),
        at_most_shuffles(
            1, "The data is shuffled more than once. Can one summary carry all that you need?"
        ),
        balanced(),
    ],
    hints=[
        "Use the summary that you chose for the engine. What is it for no numbers at all?",
        "Of `aggregateByKey`'s two functions, the first meets a summary and a number, "
        "and the second two summaries.",
        "`mapValues` can turn each finished summary into a mean.",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)
