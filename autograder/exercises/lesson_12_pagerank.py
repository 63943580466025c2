"""Lesson 12: PageRank, and jobs that are run until they settle."""

from collections.abc import Callable
from math import isclose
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
from autograder.exercises.link_work import SHARED_OUT, graph_of, links_in
from autograder.exercises.surfer import (
    AWKWARD,
    DEAD_END,
    SEEPING,
    TAIL,
    Graph,
    Ranks,
    closed,
    dense_web,
    distance,
    landing,
    leaking,
    linked_on,
    lost_pages,
    near_networkx,
    settled,
    stepped,
    swapped,
    uniform,
    walk,
    web,
)

Pages = list[tuple[str, tuple[float, list[str]]]]


def ranked(graph: Graph, rng: Random | None = None, **params: float) -> Case:
    weights = {page: rng.randint(1, 9) if rng else 1 for page in graph}
    return Case([(p, (weights[p] / sum(weights.values()), graph[p])) for p in graph], params)


def new_ranks(records: Pages, alpha: float, leak: bool = False) -> Ranks:
    return stepped(graph_of(records), {page: rank for page, (rank, _) in records}, alpha, leak=leak)


def new_pages(records: Pages, alpha: float = 0, leak: bool = False) -> dict[str, Any]:
    ranks = new_ranks(records, alpha, leak)
    return {page: (ranks[page], targets) for page, (_, targets) in records}


def all_linked(records: Pages) -> bool:
    graph, ranks = graph_of(records), [rank for _, (rank, _) in records]
    return closed(graph) and all(graph.values()) and max(ranks, default=1) > 0


def is_distribution(records: Pages, alpha: float) -> bool:
    return closed(graph_of(records)) and isclose(sum(rank for _, (rank, _) in records), 1)


VANISHED = lost_pages(graph_of, "Which record has the key of a page that nobody links to?")


def step_mistakes(specify: Callable[..., Any]) -> list[Mistake]:
    return [
        VANISHED,
        leaking(like(lambda records, alpha: specify(records, alpha, leak=True))),
        swapped(like(lambda records, alpha: specify(records, 1 - alpha))),
    ]


follow_links = Exercise(
    id="follow_links",
    takes="(page, (rank, targets)), where every page has a target",
    gives="(page, (rank after one click, the same targets))",
    example=Case([("a", (0.5, ["b", "c"])), ("b", (0.25, ["c"])), ("c", (0.25, ["b"]))]),
    edge_cases=[
        Case([]),
        Case([("a", (1.0, ["a"]))]),
        Case([("b", (0.0, ["b", "a"])), ("a", (1.0, ["b"]))]),
        ranked(linked_on(AWKWARD), Random(1)),
    ],
    generate=lambda rng, size: ranked(linked_on(web(rng, size)), rng),
    specify=new_pages,
    valid=all_linked,
    mistakes=[VANISHED],
    costly=lambda rng, size: ranked(linked_on(dense_web(rng, size)), rng),
    costly_size=40,
    budgets=[
        Budget(
            "shuffle_records",
            lambda case, schedule: links_in(case) + len(case.records),
            "one shuffled record for each link, and one for each page",
            "A share crosses each link once. How often must a page's targets travel?",
        ),
        balanced(),
    ],
    hints=[
        "The mapper sends two kinds of message. Who needs a share, and who needs the targets?",
        "The reducer meets both kinds in any order. What tells one from the other?",
        "A page keeps none of its old rank, unless it links to itself.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)

pagerank_step = Exercise(
    id="pagerank_step",
    form="driver",
    given="dict",
    takes="a dict from page to (rank, targets), with ranks that sum to 1; and alpha",
    gives="a dict from page to (new rank, the same targets)",
    example=ranked(DEAD_END, alpha=0.15),
    edge_cases=[
        ranked({"a": []}, alpha=0.15),
        ranked(TAIL, alpha=0.15),
        ranked(AWKWARD, Random(1), alpha=0.4),
    ],
    generate=lambda rng, size: ranked(web(rng, size), rng, alpha=rng.choice([0.1, 0.15, 0.7])),
    draws=10,
    specify=new_pages,
    valid=is_distribution,
    mistakes=step_mistakes(new_pages),
    traced=True,
    costly=lambda rng, size: ranked(dense_web(rng, size), rng, alpha=0.15),
    costly_size=60,
    budgets=[
        Budget(
            "shuffle_records",
            lambda case, schedule: links_in(case) + 4 * len(case.records),
            "one shuffled record for each link, and four for each page",
            "Every page gets the same amount from the dangling pages. Must it travel as records?",
            shrinks=False,
        ),
        *SHARED_OUT,
    ],
    hints=[
        "A reducer needs two numbers that no task can know. The driver can find them first.",
        "A function that is defined inside pagerank_step can use its local variables.",
        "The dangling rank is clicked away like any other, so 1 - alpha applies to it too.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def walks(case: Case, **changes: Any) -> list[list[Ranks]]:
    """The ranks step by step, from each start that the exercise allows."""
    graph, options = dict(case.records), {**case.params, **changes}
    starts = [uniform(graph)]
    if "favourites" in options:
        starts.append(landing(graph, options["favourites"]))
    return [walk(graph, start=start, **options) for start in starts]


def steps(case: Case) -> list[int]:
    return [len(ranks) - 1 for ranks in walks(case)]


def ends_as(case: Case, outcome: Outcome, **changes: Any) -> bool:
    return any(distance(ranks[-1], outcome.output) < 1e-9 for ranks in walks(case, **changes))


def stops_early(case: Case, outcome: Outcome) -> bool:
    earlier = (ranks for history in walks(case) for ranks in history[1:-1])
    return any(distance(ranks, outcome.output) < 1e-12 for ranks in earlier)


def converging(graph: Graph, alpha: float, tolerance: float, **first: Ranks) -> Case:
    return Case(list(graph.items()), {**first, "alpha": alpha, "tolerance": tolerance})


def liking(rng: Random, graph: Graph) -> Case:
    chosen = rng.sample(list(graph), rng.randint(1, min(3, len(graph))))
    return converging(graph, 0.4, 1e-3, favourites={p: rng.randint(1, 4) for p in chosen})


def is_web(records: list[Any], favourites: Ranks | None = None, **_: float) -> bool:
    chosen = dict(records) if favourites is None else favourites
    return closed(dict(records)) and bool(chosen) and set(chosen) <= set(dict(records))


ITERATED: dict[str, Any] = {
    "form": "driver",
    "given": "dict",
    "gives": "a dict from page to rank, within tolerance / alpha of networkx",
    "specify": lambda records, tolerance, **options: settled(dict(records), **options),
    "compare": near_networkx,
    "valid": is_web,
    "laws": [
        Law(
            "too-few-jobs",
            "the steps are not done by jobs",
            lambda case, outcome: len(outcome.jobs) >= min(steps(case)) // 2,
            "The driver may total the dangling rank and the change. Each step needs a `run`.",
            part="right",
        ),
        Law(
            "stops-late",
            "the jobs go on long after the ranks have settled",
            lambda case, outcome: len(outcome.jobs) <= 6 * (max(steps(case)) + 3),
            "No number of steps suits every graph. What tells the driver that it can stop?",
            part="right",
        ),
    ],
    "mistakes": [
        VANISHED,
        Mistake(
            "stops-early",
            "the steps are right, but they stop too soon",
            stops_early,
            "Some graphs need hundreds of steps. Is the change, summed over all pages, "
            "under the tolerance when your loop ends?",
        ),
        leaking(lambda case, outcome: ends_as(case, outcome, leak=True)),
        swapped(lambda case, outcome: ends_as(case, outcome, alpha=1 - case.params["alpha"])),
    ],
    "traced": True,
    "costly_size": 50,
    "budgets": SHARED_OUT,
    "points": {"right": 3, "lawful": 1, "cheap": 1},
}

pagerank = Exercise(
    id="pagerank",
    takes="a dict from every page to its targets; alpha; and a tolerance",
    example=converging(DEAD_END, 0.15, 1e-3),
    edge_cases=[
        converging({"a": []}, 0.15, 1e-3),
        converging({"a": ["b"], "b": ["a"]}, 0.05, 1e-9),
        converging(AWKWARD, 0.7, 1e-9),
        converging(SEEPING, 0.15, 4e-3),
        converging(TAIL, 0.05, 2e-7),
    ],
    generate=lambda rng, size: converging(web(rng, size), rng.choice([0.15, 0.3, 0.6]), 1e-3),
    draws=3,
    costly=lambda rng, size: converging(dense_web(rng, size), 0.15, 1e-2),
    hints=[
        "Give every page the same rank, and put a loop around the work of exercise 2.",
        "Keep the old ranks until you have compared them with the new ones.",
        "The dangling rank is different at every step.",
    ],
    **ITERATED,
)

personalised_pagerank = Exercise(
    id="personalised_pagerank",
    takes="a dict from every page to its targets; favourites, page to weight; alpha; a tolerance",
    example=converging({**DEAD_END, "c": ["a"]}, 0.5, 1e-3, favourites={"a": 1}),
    edge_cases=[
        converging({"a": []}, 0.15, 1e-3, favourites={"a": 2}),
        converging(AWKWARD, 0.7, 1e-9, favourites={"first": 3, "9": 0.5}),
        converging(SEEPING, 0.15, 4e-3, favourites={"b": 1}),
        converging(TAIL, 0.1, 1e-7, favourites={"a": 1}),
    ],
    generate=lambda rng, size: liking(rng, web(rng, size)),
    draws=3,
    costly=lambda rng, size: converging(dense_web(rng, size), 0.3, 1e-2, favourites={"p1": 1}),
    hints=[
        "Find each 1/N in the formula. What did it mean, and what is that chance now?",
        "The weights need not sum to 1, but the chances of landing must.",
    ],
    **ITERATED,
)

spark_pagerank_step = Exercise(
    id="spark_pagerank_step",
    form="spark",
    takes="an RDD of (page, (rank, targets)), with ranks that sum to 1; and alpha",
    gives="an RDD of (page, new rank)",
    example=ranked(DEAD_END, alpha=0.15),
    edge_cases=[ranked(TAIL, alpha=0.15), ranked(AWKWARD, Random(1), alpha=0.4)],
    generate=lambda rng, size: ranked(web(rng, size), rng, alpha=0.25),
    draws=1,
    specify=new_ranks,
    valid=is_distribution,
    mistakes=step_mistakes(new_ranks),
    costly=lambda rng, size: ranked(dense_web(rng, size, links=size), rng, alpha=0.15),
    costly_size=150,
    budgets=[
        off_the_driver(),
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 80 * len(case.records) * schedule.maps,
            "80 shuffled bytes for each page, from each partition",
            "Something crosses the shuffle for every link. What can be added up or left behind?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "Two actions give the driver the two numbers that every page needs.",
        "A key that nobody emits is not in the result. What could a page safely send to itself?",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
