"""Lesson 14: answering a query from the index."""

from collections import Counter
from dataclasses import replace
from math import log
from random import Random
from typing import Any

from autograder.checks import (
    Budget,
    Case,
    Difference,
    Exercise,
    Law,
    Mistake,
    Outcome,
    balanced,
    close,
    off_the_driver,
    ordered,
)
from autograder.exercises.driver_work import finished_on_driver, numbers_handed_in, numbers_in
from autograder.exercises.inputs import tagged_as
from autograder.exercises.limits import at_most_jobs
from autograder.exercises.queries import (
    AWKWARD,
    INDEX,
    TABLE,
    TAKES,
    Index,
    Table,
    asked,
    hits,
    is_index,
    large_index,
    matches,
    queried,
    small_index,
)
from autograder.runner.plain import items_in
from course_lib import words


def only_hits(times: int, rule: str) -> Budget:
    return Budget(
        "shuffle_records",
        lambda case, schedule: times * len(hits(case.records, case.params["query"])),
        f"at most {rule} for each posting of the query's terms",
        "Postings that the query does not ask for are shuffled. Where can they be dropped?",
    )


REPEATED_TERM = Mistake(
    "repeated-term",
    "a query that repeats a term finds nothing",
    lambda case, outcome: (
        not outcome.output and len(terms := words(case.params["query"])) > len(set(terms))
    ),
    "How many different terms does this query have?",
)

look_up = Exercise(
    id="look_up",
    takes=f"a query; {TAKES}",
    gives="(id, term) for each posting of each term of the query",
    example=asked(INDEX, "Ham, toast"),
    edge_cases=[asked(*case) for case in AWKWARD],
    generate=queried(small_index),
    draws=6,
    specify=hits,
    valid=is_index,
    laws=[
        Law(
            "has-shuffle",
            "the job has a shuffle",
            lambda case, outcome: not outcome.costs["has_reducer"],
            "No two records need to meet yet. What does a job do without a reducer?",
        )
    ],
    mistakes=[
        Mistake(
            "substring",
            "terms are looked for in the text of the query",
            lambda case, outcome: any(
                term in case.params["query"].lower() and term not in words(case.params["query"])
                for _, term in outcome.output
            ),
            '"ham" in "hamster" is true. Split the query as the pages were split.',
        )
    ],
    hints=[
        "Split the query once, outside the mapper.",
        "For most records of the index, the mapper yields nothing.",
    ],
    points={"right": 1, "lawful": 1},
)

match_all = Exercise(
    id="match_all",
    takes=f"a query; {TAKES}",
    gives="(id, total frequency of the query's terms) for the pages that have them all",
    example=asked(INDEX, "spam eggs"),
    edge_cases=[asked(*case) for case in AWKWARD],
    generate=queried(small_index),
    specify=matches,
    valid=is_index,
    mistakes=[
        REPEATED_TERM,
        Mistake(
            "any-term",
            "a page is found that lacks a term of the query",
            lambda case, outcome: (
                set(matches(case.records, **case.params))
                < set(dict(outcome.output))
                <= set(dict(hits(case.records, **case.params)))
            ),
            "A page must have every term, also one that the index has never heard of.",
        ),
    ],
    costly=queried(large_index),
    costly_size=60,
    budgets=[only_hits(1, "one shuffled record"), balanced()],
    hints=[
        "A page's postings lie in different splits. Which key brings them together?",
        "A page matches when the reducer has heard from enough terms. How many is enough?",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def by_rank(records: Index, query: str, table: Table) -> list[tuple[str, float]]:
    return [table[n] for n in sorted(matches(records, query), key=lambda n: (-table[n][1], n))]


def table_for(rng: Random, index: Index, ranks: int) -> Table:
    """With few `ranks`, many pages tie. The order of the URLs is not that of the ids."""
    ids = sorted({number for _, found in index for number, _ in found})
    names = rng.sample(range(len(ids)), len(ids))
    return {
        n: (f"p{name}", rng.randrange(ranks) / ranks) for n, name in zip(ids, names, strict=True)
    }


def with_table(rng: Random, index: Index, query: str, ranks: int) -> Case:
    return asked(index, query, table=table_for(rng, index, ranks))


def is_ranked(records: Index, table: Table, **_: Any) -> bool:
    return is_index(records) and all(n in table for _, found in records for n, _ in found)


def results_at_once(case: Case, outcome: Outcome) -> int:
    moments = (Counter(task.read_before) for trace in outcome.traces for task in trace.reduces)
    return max((n for moment in moments for n in moment.values()), default=0)


TIED: Table = {n: (url, 0.25) for n, (url, _) in TABLE.items()}

ranked_search = Exercise(
    id="ranked_search",
    takes=f"a query and a table from id to (url, rank); {TAKES}",
    gives="(url, rank) of the pages that have every term, from the highest rank; ties by id",
    example=asked(INDEX, "spam eggs", table=TABLE),
    edge_cases=[
        *(asked(index, query, table={0: ("e.org", 0.0), **TABLE}) for index, query in AWKWARD),
        asked(INDEX, "eggs", table=TIED),
    ],
    generate=lambda rng, size: with_table(rng, *small_index(rng, size), 4),
    draws=8,
    specify=by_rank,
    valid=is_ranked,
    compare=ordered,
    reducers=lambda **_: 1,
    mistakes=[REPEATED_TERM],
    traced=True,
    costly=lambda rng, size: with_table(rng, *large_index(rng, size), 2**40),
    costly_size=60,
    budgets=[
        only_hits(2, "two shuffled records"),
        Budget(
            "results_put_out_at_once",
            lambda case, schedule: 2,
            "the reducer puts results out as they arrive, at most two before it reads on",
            "The reducer gathers the results and sorts them itself. "
            "Which key would make them arrive in order?",
            read=results_at_once,
        ),
    ],
    hints=[
        "The mapper can look a page's rank up in the table.",
        "Two pages may have the same rank, and must still be two groups.",
        "Keys are sorted upwards. Only one of the two things in yours should go downwards.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 2},
)


def scores(records: Index, query: str, pages: int, **_: Any) -> dict[int, float]:
    lists = [dict(found) for term, found in records if term in words(query)]
    return {
        number: sum((1 + log(found[number])) * log(pages / len(found)) for found in lists)
        for number in matches(records, query)
    }


def best(records: Index, query: str, pages: int, k: int) -> list[tuple[int, float]]:
    return sorted(scores(records, query, pages).items(), key=lambda pair: -pair[1])[:k]


def ties_either_way(expected: Any, outcome: Outcome, case: Case) -> Difference | None:
    """Rounding may order equal scores either way, so any of the tied pages will do."""
    true, found = scores(case.records, **case.params), outcome.output
    if (
        isinstance(found, list | tuple)
        and len(dict(found)) == len(found)
        and all(number in true and close(true[number], score) for number, score in found)
        and close([score for _, score in found], [score for _, score in expected])
    ):
        return None
    return ordered(expected, outcome, case)


def with_high_ids(rng: Random, size: int) -> Case:
    """No frequency or other count is as large as an id, so ids can be told in any record."""
    index, query = large_index(rng, size, others=3)
    moved = [(term, [(1000 + n, times) for n, times in found]) for term, found in index]
    return asked(moved, query, pages=1000 + size, k=2)


def longest_shortlist(case: Case, outcome: Outcome) -> int:
    """The pages that one task names, in records of any shape.

    Where ids cannot be seen, records are counted, less one for a summary, or else their items.
    """
    ids = {number for number, _ in hits(case.records, case.params["query"])}

    def results(pairs: list[Any]) -> int:
        named = numbers_in(pairs, (int,)).keys() & ids
        return len(named) or max(len(pairs) - 1, items_in(pairs) // 8)

    tasks = (task for trace in outcome.traces for task in trace.reduces or trace.maps)
    return max((results(task.emitted) for task in tasks), default=0)


def few_weights(case: Case) -> int:
    """Ample for a number or two for each term, and too few for one for each matching page."""
    return len(hits(case.records, case.params["query"])) // 4


best_matches = Exercise(
    id="best_matches",
    form="driver",
    takes="the index as a list, a query, the number of pages, and k",
    gives="a list of the k best (id, score), from the highest score",
    example=asked(INDEX, "spam eggs", pages=6, k=1),
    edge_cases=[
        *(asked(index, query, pages=4, k=2) for index, query in AWKWARD),
        asked([("x", [(n, 1 + n * 5 % 12) for n in range(12)])], "x", pages=20, k=5),
        asked(INDEX, "eggs", pages=3, k=9),
    ],
    generate=lambda rng, size: asked(*small_index(rng, size), pages=50, k=rng.randint(1, 4)),
    draws=8,
    specify=best,
    valid=is_index,
    compare=ties_either_way,
    mistakes=[REPEATED_TERM],
    traced=True,
    costly=with_high_ids,
    costly_size=60,
    budgets=[
        at_most_jobs(1, "The driver can do the last merge."),
        only_hits(1, "one shuffled record"),
        balanced(),
        replace(
            off_the_driver(lambda case: 0),
            read=finished_on_driver,
            rule="the job works out the scores, and the driver only merges",
            advice="The job is handed finished scores. Where do a page's weights meet?",
        ),
        Budget(
            "weights_made_on_the_driver",
            lambda case, schedule: few_weights(case),
            "the job weighs the postings, and the driver does not",
            "The driver goes through every posting, and real lists do not fit on it. "
            "Which task holds all that a posting's weight depends on?",
            read=lambda case, outcome: numbers_handed_in(case, outcome, often=few_weights(case)),
            shrinks=False,
        ),
        Budget(
            "results_from_one_reducer",
            lambda case, schedule: case.params["k"],
            "each reducer, or each mapper of a map-only job, puts out at most k results",
            "Too many matches go to the driver. Can a reducer's third best be in the top two?",
            read=longest_shortlist,
        ),
    ],
    hints=[
        "The mapper holds a term's whole list, so it knows the document frequency.",
        "To choose among all of its pages, a reducer must be a @task. See `heapq.nlargest`.",
        "The parts, one after another, are not in order. The driver has a last choice to make.",
    ],
    points={"right": 2, "lawful": 2, "cheap": 1},
)


def on_cluster(index: Index, query: str, table: Table, k: int) -> Case:
    records = [*(("index", item) for item in index), *(("table", item) for item in table.items())]
    return Case(records, {"query": query, "k": k})


def apart(records: list[Any]) -> tuple[Index, Table]:
    return tagged_as(records, "index"), dict(tagged_as(records, "table"))


def first_page(records: list[Any], query: str, k: int) -> list[tuple[str, float]]:
    index, table = apart(records)
    return by_rank(index, query, table)[:k]


def drawn(rng: Random, index: Index, query: str) -> Case:
    return on_cluster(index, query, table_for(rng, index, 8), 3)


spark_search = Exercise(
    id="spark_search",
    form="spark_action",
    inputs=("index", "table"),
    takes="an RDD of (term, [(id, frequency), ...]), one of (id, (url, rank)), a query, and k",
    gives="a list of the first k (url, rank), from the highest rank; ties by id",
    example=on_cluster(INDEX, "spam eggs", TABLE, 5),
    edge_cases=[
        on_cluster(INDEX, "Eggs, eggs", TIED, 2),
        on_cluster(INDEX, "spam hamster", TABLE, 2),
        on_cluster(INDEX, "", TABLE, 1),
    ],
    generate=lambda rng, size: drawn(rng, *small_index(rng, size)),
    draws=1,
    specify=first_page,
    valid=lambda records, **_: is_ranked(*apart(records)),
    compare=ordered,
    mistakes=[REPEATED_TERM],
    costly=lambda rng, size: drawn(rng, *large_index(rng, size, others=45)),
    costly_size=1000,
    budgets=[
        off_the_driver(lambda case: 500),
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 120 * len(apart(case.records)[1]),
            "120 shuffled bytes for each page, on a query of two terms",
            "Postings that the query does not ask for are shuffled. Where can they be dropped?",
            shrinks=False,
        ),
    ],
    hints=[
        "Find the ids of the matching pages first, as an RDD of pairs that can be joined.",
        "Keep the id until the order is settled, since it breaks the ties.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
