"""Lesson 15: joins, partitioners and stages in Spark."""

from collections import Counter
from dataclasses import replace
from math import sqrt
from random import Random
from typing import Any

from autograder.checks import (
    Budget,
    Case,
    Exercise,
    Law,
    Mistake,
    Outcome,
    balanced,
    like,
    off_the_driver,
)
from autograder.exercises.limits import at_most_shuffles
from autograder.exercises.placement import PARTITION_COUNT
from autograder.exercises.spark_programs import Line, is_program, program, stages_and_partitions
from autograder.exercises.surfer import (
    AWKWARD,
    Edges,
    Graph,
    Ranks,
    crawled,
    dense_web,
    distance,
    edges_of,
    leaking,
    lost_pages,
    ringed,
    swapped,
    walk,
    web,
)


def graph_of(edges: Edges) -> Graph:
    graph: Graph = {page: [] for edge in sorted(edges) for page in edge}
    for source, target in sorted(set(edges)):
        graph[source].append(target)
    return graph


FOUR = edges_of({"T": ["K"], "K": ["T", "B"], "B": ["T", "L"], "L": ["T"]})
UNTIDY = [("10", "x"), *edges_of(AWKWARD), ("10", "x")]  # a repeat that two partitions share
# No page dangles, and with alpha 0.5 the first change is exactly 0.5, in floats too.
FUNNEL = [("a", "b"), ("b", "c"), ("c", "b"), ("d", "b")]

PARTITIONED = [
    Law(
        "no-partitioner",
        "the result has no partitioner",
        lambda case, outcome: bool(outcome.costs["partitioned"]),
        "Which of your calls, after the last shuffle, could have changed a key?",
    ),
    PARTITION_COUNT,
]
LOST = lost_pages(
    graph_of,
    "An inner join keeps a key only if both sides have it. Which pages does one side lack?",
)


spark_adjacency = Exercise(
    id="spark_adjacency",
    form="spark",
    takes="an RDD of (source, target), with repeats; and a number of partitions",
    gives="an RDD of (source, sorted list of distinct targets), with a partitioner",
    example=Case([("a", "c"), ("b", "a"), ("a", "b"), ("a", "c")], {"partitions": 2}),
    edge_cases=[Case([], {"partitions": 1}), Case(UNTIDY, {"partitions": 4})],
    generate=lambda rng, size: Case(crawled(rng, web(rng, size)), {"partitions": 3}),
    draws=1,
    specify=lambda records, partitions: {p: ts for p, ts in graph_of(records).items() if ts},
    laws=PARTITIONED,
    costly=lambda rng, size: Case(crawled(rng, dense_web(rng, size)), {"partitions": 3}),
    costly_size=60,
    budgets=[
        off_the_driver(),
        at_most_shuffles(
            1, "The repeats of a link have the same source. Which shuffle already unites them?"
        ),
        balanced(),
    ],
    hints=[
        "`distinct` is a shuffle of its own. Where else could the repeats be dropped?",
        "Print `.partitioner` after each call, and see where it becomes None.",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)


TOTALS: list[Line] = [("a", "read", [], 2), ("b", "reduceByKey", ["a"], None)]
ENDINGS: list[list[Line]] = [
    [("c", "mapValues", ["b"], None), ("d", "join", ["b", "c"], None)],
    [("c", "mapValues", ["a"], None), ("d", "join", ["c", "b"], 2)],
    [("c", "map", ["a"], None)],  # b is never run
    [("c", "read", [], 1)],
    [("c", "reduceByKey", ["b"], 2)],
    [("c", "reduceByKey", ["b"], 3), ("d", "join", ["b", "c"], None)],
    [("c", "reduceByKey", ["a"], 2), ("d", "join", ["b", "c"], 2)],
    [("c", "join", ["b", "b"], 4)],
    [("c", "join", ["a", "a"], None), ("d", "reduceByKey", ["c"], None)],
]

count_stages = Exercise(
    id="count_stages",
    form="function",
    takes="a list of lines (name, call, names of the inputs, partitions or None)",
    gives="(stages, partitions) of the last line's RDD",
    example=Case([*TOTALS, ("c", "map", ["b"], None), ("d", "join", ["b", "c"], None)]),
    edge_cases=[Case(TOTALS[:1]), *(Case(TOTALS + ending) for ending in ENDINGS)],
    generate=program,
    specify=stages_and_partitions,
    valid=is_program,
    hints=[
        "Go down the lines, and keep for each name all that a later line may need to know.",
        "Two inputs may have the same shuffle behind them, and it runs only once. "
        "What must you keep for each name, if a count of its shuffles is not enough?",
    ],
    points={"right": 3},
)


def iterated(records: Edges, iterations: int, repeats: bool = False) -> Ranks:
    edges = records if repeats else sorted(set(records))
    links = Counter(source for source, _ in edges)
    ranks = dict.fromkeys(links, 1.0)
    for _ in range(iterations):
        before, ranks = ranks, dict.fromkeys(links, 0.15)
        for source, target in edges:
            ranks[target] += 0.85 * before[source] / links[source]
    return ranks


def one_task_share(case: Case, outcome: Outcome) -> float:
    """Rank can only get round without a shuffle if one task holds the whole graph."""
    shared = outcome.costs["shuffles"] >= case.params["iterations"]
    return outcome.costs["busiest_share"] if shared else 1


JOIN_ADVICE = (
    "Do both sides of each join have a partitioner, with the same number of partitions? "
    "`draw.stages` shows where one is dropped."
)

spark_pagerank_copartitioned = Exercise(
    id="spark_pagerank_copartitioned",
    form="spark",
    takes="an RDD of (source, target), where every page has in-links and out-links; iterations",
    gives="an RDD of (page, rank)",
    example=Case(FOUR, {"iterations": 1}),
    edge_cases=[Case([("9", "10"), ("9", "9"), ("10", "9"), ("9", "10")], {"iterations": 3})],
    generate=lambda rng, size: Case(crawled(rng, ringed(web(rng, size))), {"iterations": 2}),
    draws=1,
    specify=iterated,
    valid=lambda records, iterations: {s for s, _ in records} == {t for _, t in records} != set(),
    mistakes=[
        Mistake(
            "repeated-links",
            "a repeated link is counted more than once",
            like(lambda records, iterations: iterated(records, iterations, repeats=True)),
            "A page divides its rank between its distinct targets.",
        )
    ],
    costly=lambda rng, size: Case(crawled(rng, ringed(dense_web(rng, size))), {"iterations": 3}),
    costly_size=60,
    costly_maps=(2, 3),  # a number of partitions that is written into the answer suits only one
    budgets=[
        off_the_driver(),
        Budget(
            "stages",
            lambda case, schedule: case.params["iterations"] + 3,
            "iterations + 3 stages, with any number of partitions",
            JOIN_ADVICE,
            shrinks=False,
        ),
        replace(balanced(), read=one_task_share),
    ],
    hints=[
        "Only the shares have to move. How many shuffles is that for each iteration?",
        "Make the first ranks from the links, so that they start in the same partitions.",
        "If you give one shuffle a number of partitions, give the others the same.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 2},
)


def degrees(records: Edges, partitions: int) -> dict[str, tuple[int, int]]:
    outs, ins = Counter(s for s, _ in records), Counter(t for _, t in records)
    return {page: (ins[page], outs[page]) for page in graph_of(records)}


def busy_site(rng: Random, size: int) -> Case:
    pages = [f"p{n}" for n in range(30)]
    return Case([(rng.choice(pages), rng.choice(pages)) for _ in range(size)], {"partitions": 3})


spark_degrees = Exercise(
    id="spark_degrees",
    form="spark",
    takes="an RDD of (source, target); and a number of partitions",
    gives="an RDD of (page, (in-links, out-links)), with a partitioner",
    example=Case([("a", "b"), ("a", "c"), ("b", "c")], {"partitions": 2}),
    edge_cases=[Case([], {"partitions": 1}), Case(UNTIDY, {"partitions": 4})],
    generate=lambda rng, size: Case(crawled(rng, web(rng, size)), {"partitions": 3}),
    draws=1,
    specify=degrees,
    laws=PARTITIONED,
    mistakes=[LOST],
    costly=busy_site,
    costly_size=8000,
    budgets=[
        off_the_driver(),
        at_most_shuffles(2, JOIN_ADVICE),
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 100 * len(graph_of(case.records)) * schedule.maps,
            "100 shuffled bytes for each page, from each partition",
            "Every link crosses the shuffle. Which transformation counts in each partition first?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "Each of the two counts needs a shuffle. What must be true of them for a join to be free?",
        "An outer join puts None where one side has nothing.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def converged(records: Edges, **options: Any) -> Ranks:
    return walk(graph_of(records), **options)[-1]


def steps(case: Case) -> int:
    return len(walk(graph_of(case.records), **case.params)) - 1


def stopping_at(step: int, edges: Edges, alpha: float) -> Case:
    """With a tolerance that `step` is the first to meet, unless the ranks settle before it."""
    history = walk(graph_of(edges), alpha, 1e-6)[: step + 1]
    last = distance(*history[-2:])
    before = distance(*history[-3:-1]) if len(history) > 2 else 1
    # Midway between the two changes, so that rounding cannot move the stop to another step.
    tolerance = float(f"{sqrt(before * max(last, 1e-6)):.4g}")
    return Case(edges, {"alpha": alpha, "tolerance": tolerance})


def at_another_step(case: Case, outcome: Outcome) -> bool:
    history = walk(graph_of(case.records), case.params["alpha"], 1e-12)
    return any(distance(ranks, dict(outcome.output)) < 1e-9 for ranks in history)


spark_pagerank_converged = Exercise(
    id="spark_pagerank_converged",
    form="spark",
    takes="an RDD of at least one (source, target), with repeats; alpha; and a tolerance",
    gives="an RDD of (page, rank), after the first step whose change is under the tolerance",
    example=Case([("a", "b")], {"alpha": 0.15, "tolerance": 0.5}),
    edge_cases=[stopping_at(3, UNTIDY, 0.3), Case(FUNNEL, {"alpha": 0.5, "tolerance": 0.5})],
    generate=lambda rng, size: stopping_at(1, crawled(rng, web(rng, size)), 0.2),
    draws=1,
    specify=converged,
    valid=lambda records, **_: bool(records),
    mistakes=[
        LOST,
        Mistake(
            "wrong-step",
            "the steps are right, but they stop at the wrong one",
            at_another_step,
            "Which is the first step whose change, summed over all pages, is under the tolerance?",
        ),
        leaking(like(lambda records, **options: converged(records, leak=True, **options))),
        swapped(like(lambda records, alpha, **rest: converged(records, alpha=1 - alpha, **rest))),
    ],
    costly=lambda rng, size: stopping_at(4, crawled(rng, dense_web(rng, size)), 0.15),
    costly_size=100,
    costly_maps=(2,),
    budgets=[
        off_the_driver(lambda case: 40 + 10 * steps(case)),
        Budget(
            "shuffles",
            lambda case, schedule: steps(case) + 4,
            "one shuffle for each step, and four more",
            JOIN_ADVICE,
            shrinks=False,
        ),
        Budget(
            "partitions",
            lambda case, schedule: schedule.maps,
            "the result has no more partitions than the input",
            "A join of RDDs that are not co-partitioned has the partitions of both its sides. "
            "What stops them from piling up?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "First make one cached RDD that has every page, also those with no targets.",
        "Which join gives a record to a page that was sent no share?",
        "The old ranks and the new have one partitioner, so comparing them needs no shuffle.",
    ],
    points={"right": 3, "lawful": 1, "cheap": 2},
)
