"""The random surfer on one machine: the graphs and specification of lessons 12 and 15."""

from collections.abc import Callable
from random import Random
from typing import Any

from autograder.checks import Case, Difference, Mistake, Outcome
from autograder.exercises import inputs

Graph = dict[str, list[str]]
Ranks = dict[str, float]
Edges = list[tuple[str, str]]

DEAD_END: Graph = {"a": ["b"], "b": []}
TAIL: Graph = {"a": ["b"], "b": ["c"], "c": ["b"]}  # its ranks swing to and fro for a long time
AWKWARD: Graph = {"10": ["9", "10", "x"], "9": [], "x": ["9"], "alone": [], "first": ["x", "10"]}
# Rank seeps out of this clique so slowly that stopping a little early misses the promised distance.
SEEPING: Graph = {"a": [*"abcdef", "z"], **{page: [*"abcdef"] for page in "bcdef"}, "z": ["z"]}


def web(rng: Random, size: int) -> Graph:
    return {str(page): list(map(str, targets)) for page, targets in inputs.graph(rng, size)}


def dense_web(rng: Random, size: int, links: int = 16) -> Graph:
    """For costs: many more links than pages, no hot page, and every fourth page dangling."""
    names = [f"p{n}" for n in range(size)]
    return {page: rng.sample(names, links if n % 4 else 0) for n, page in enumerate(names)}


def linked_on(graph: Graph) -> Graph:
    return {page: targets or [min(graph)] for page, targets in graph.items()}


def edges_of(graph: Graph) -> Edges:
    return [(page, target) for page, targets in graph.items() for target in targets]


def crawled(rng: Random, graph: Graph) -> Edges:
    """The links in any order, some of them twice, and at least one."""
    edges = edges_of(graph) or [("9", "10")]
    edges += rng.choices(edges, k=len(edges) // 4)
    return rng.sample(edges, len(edges))


def ringed(graph: Graph) -> Graph:
    """With a ring through all the pages, so that each has in-links and out-links."""
    pages = list(graph)
    return {page: [*graph[page], pages[n - 1]] for n, page in enumerate(pages)}


def closed(graph: Graph) -> bool:
    return all(target in graph for targets in graph.values() for target in targets)


def uniform(graph: Graph) -> Ranks:
    return {page: 1 / len(graph) for page in graph}


def distance(a: Ranks, b: Ranks) -> float:
    return sum(abs(a[page] - b[page]) for page in a)


def landing(graph: Graph, favourites: Ranks | None) -> Ranks:
    """The chance that a jump ends on each page."""
    if favourites is None:
        return uniform(graph)
    return {page: favourites.get(page, 0) / sum(favourites.values()) for page in graph}


def stepped(
    graph: Graph, ranks: Ranks, alpha: float, favourites: Ranks | None = None, leak: bool = False
) -> Ranks:
    """The ranks one step later. `leak` makes the mistake of dropping the dangling rank."""
    dangling = 0 if leak else sum(ranks[page] for page in graph if not graph[page])
    jumping = alpha + (1 - alpha) * dangling
    new = {page: jumping * chance for page, chance in landing(graph, favourites).items()}
    for page, targets in graph.items():
        for target in targets:
            new[target] += (1 - alpha) * ranks[page] / len(targets)
    return new


def walk(
    graph: Graph,
    alpha: float,
    tolerance: float,
    favourites: Ranks | None = None,
    start: Ranks | None = None,
    leak: bool = False,
) -> list[Ranks]:
    """The start, and every step up to the first that changes the ranks by under `tolerance`."""
    history = [start or landing(graph, favourites)]
    while len(history) < 2 or distance(*history[-2:]) >= tolerance:
        history.append(stepped(graph, history[-1], alpha, favourites, leak))
    return history


def settled(graph: Graph, alpha: float, favourites: Ranks | None = None) -> Ranks:
    """By networkx, whose `alpha` is the damping, and whose default tolerance is far too loose."""
    import networkx  # here, since a check imports other lessons' exercises too

    found = networkx.pagerank(
        networkx.DiGraph(graph),
        alpha=1 - alpha,
        personalization=favourites,
        nstart=favourites,  # so that a page out of their reach ends at exactly 0
        tol=1e-14,
        max_iter=100_000,
    )
    return {page: float(found[page]) for page in graph}


def near_networkx(expected: Ranks, outcome: Outcome, case: Case) -> Difference | None:
    found, allowed = outcome.output, case.params["tolerance"] / case.params["alpha"]
    if not isinstance(found, dict):
        return Difference("wrong-shape", "It should be a dict from page to rank.")
    if found.keys() != expected.keys():
        return Difference("wrong-keys", "Its keys should be exactly the pages of the graph.")
    if (gap := distance(expected, found)) <= allowed:
        return None
    text = f"The distance from networkx is {gap:.3g}, and tolerance / alpha is {allowed:.3g}."
    return Difference("wrong-values", f"{text} The ranks sum to {sum(found.values()):.6g}.")


def lost_pages(graph_of: Callable[[list[Any]], Graph], advice: str) -> Mistake:
    def fits(case: Case, outcome: Outcome) -> bool:
        return set(dict(outcome.output)) < set(graph_of(case.records))

    return Mistake("pages-vanish", "pages have vanished", fits, advice)


def leaking(fits: Callable[[Case, Outcome], bool]) -> Mistake:
    advice = "A page without links sends no shares. Where do the surfers on it go next?"
    return Mistake("dangling-lost", "the rank of dangling pages is lost", fits, advice)


def swapped(fits: Callable[[Case, Outcome], bool]) -> Mistake:
    advice = "Here alpha is the chance of a jump. What is the chance of following a link?"
    return Mistake("alpha-swapped", "alpha and 1 - alpha have changed places", fits, advice)
