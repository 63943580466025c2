"""Lesson 9: totals that arrive before their parts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from math import log2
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
from autograder.exercises.cooccurrence import (
    AWKWARD,
    EMPTY_STRIPE,
    EXAMPLE,
    FEW_STRIPES,
    Cell,
    pair_counts,
    rows,
    talk,
)
from autograder.exercises.driver_work import (
    finished_on_driver,
    leaves,
    numbers_handed_in,
    numbers_in,
    read_by,
    records_handed_in,
)
from autograder.exercises.inputs import Lines, lines
from autograder.exercises.limits import at_most_jobs, at_most_shuffles, records_per_task
from autograder.exercises.placement import parts_ascend, split_up
from autograder.exercises.traced_costs import heaviest_share, largest_burst
from course_lib import words
from course_lib.trace import Trace

Numbers = list[tuple[str, float]]

# Enough columns that the keys of a row part company, and words that a marker might be.
EDGES = [*AWKWARD, [(1, "a b c d e f g"), (2, "a 0 b"), (3, "none total all a")]]


def row_totals(counts: dict[Any, int]) -> Counter[Any]:
    totals: Counter[Any] = Counter()
    for (a, _), n in counts.items():
        totals[a] += n
    return totals


def shares(counts: dict[Cell, int]) -> dict[Cell, float]:
    totals = row_totals(counts)
    return {(a, b): n / totals[a] for (a, b), n in sorted(counts.items())}


def frequencies(records: Lines) -> dict[Cell, float]:
    return shares(pair_counts(records))


def by_occurrences(shape: Callable[[dict[Cell, float]], Any]) -> Mistake:
    def wrong(records: Lines) -> Any:
        seen = Counter(word for _, text in records for word in words(text))
        return shape({(a, b): n / seen[a] for (a, b), n in pair_counts(records).items()})

    return Mistake(
        "word-count-marginal",
        "the counts are divided by how often the word occurs",
        like(wrong),
        "A row must sum to 1. How many pairs does one occurrence of a word add to its row?",
    )


def reads_total_too_soon(case: Case, outcome: Outcome) -> bool:
    # With several reducers the marginal may be on another, which the general diagnosis explains.
    others = any(n for t in outcome.traces for task in t.maps for n, _, _ in task.shuffled)
    return "UnboundLocalError" in str(outcome.error) and not others


MARGINAL_LATE = Mistake(
    "marginal-late",
    "a variable is used before it is set, as when a cell comes before its marginal",
    reads_total_too_soon,
    "Does the marker sort before everything that the data can hold, and go where its row goes?",
)


STREAMING = Budget(
    "items_emitted_at_once",
    lambda case, schedule: 20,
    "between one key and the next, a reducer emits at most 20 items",
    "The reducer gathers a whole row before it emits any of it. "
    "What would it have to know beforehand, to deal with each cell as it comes?",
    read=largest_burst,
    shrinks=False,
)


FEWER_JOBS = "Each job reads and shuffles everything again. Could a total travel with its parts?"

relative_frequency_stripes = Exercise(
    id="relative_frequency_stripes",
    takes="(line number, sentence)",
    gives="(a, {b: f(b given a)}), with no empty stripes",
    example=Case(EXAMPLE),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=lambda rng, size: Case(lines(rng, size, most=5)),
    size=8,
    specify=lambda records: rows(frequencies(records)),
    mistakes=[EMPTY_STRIPE, by_occurrences(rows)],
    costly=talk,
    costly_size=60,
    budgets=[FEW_STRIPES, balanced()],
    hints=[
        "Only the reducer differs from lesson 8's. It has the whole row, so it has the total.",
        "Counts can be added up, and frequencies cannot. Which may the combiner emit?",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)

relative_frequency_pairs = Exercise(
    id="relative_frequency_pairs",
    takes="(line number, sentence)",
    gives="((a, b), f(b given a))",
    example=Case(EXAMPLE),
    edge_cases=[Case(records) for records in EDGES],
    generate=lambda rng, size: Case(lines(rng, size, most=5)),
    size=6,
    specify=frequencies,
    mistakes=[by_occurrences(dict), MARGINAL_LATE],
    traced=True,
    costly=talk,
    costly_size=40,
    budgets=[STREAMING, at_most_jobs(1, FEWER_JOBS), balanced()],
    hints=[
        "There are four things to arrange: a key for the total, where it goes, when it arrives, "
        "and where the reducer keeps it.",
        "The total of row a is its number of pairs. What does one occurrence of a add to it?",
        "If it works with one reducer and not with three, look at the partitioner.",
    ],
    points={"right": 2, "lawful": 2, "cheap": 1},
)


def cumulative(records: Numbers, below: bool = False) -> dict[tuple[str, float], float]:
    counts = Counter(records)
    totals, so_far, found = row_totals(counts), Counter[str](), {}
    for (group, number), n in sorted(counts.items()):
        so_far[group] += n
        found[group, number] = (so_far[group] - n * below) / totals[group]
    return found


def measurements(rng: Random, size: int) -> Case:
    values = [-100, -2, -1, -0.5, 0, 0, 1, 2.5, 9, 9, 10, 100]
    return Case([(rng.choice("aabé"), rng.choice(values)) for _ in range(size)])


def many_measurements(rng: Random, size: int) -> Case:
    return Case([(rng.choice("abcdefghijkl"), rng.randint(-5, 14)) for _ in range(size)])


percentiles = Exercise(
    id="percentiles",
    takes="(group, number)",
    gives="((group, number), share of the group's records whose number is no larger)",
    example=Case([("a", 10), ("a", -5), ("a", 9), ("a", 9), ("b", 0)]),
    edge_cases=[
        Case([]),
        Case([("a", 0)]),
        Case([("a", 100), ("a", 9), ("a", 10)]),
        Case([("a", 7), ("b", 7), ("a", 7), ("c", 7), ("b", 1), ("a", 7)]),
        Case([("a", n) for n in (-1e30, -1, 0, 0.5, 1, 2, 3, 1e30)]),
    ],
    generate=measurements,
    specify=cumulative,
    mistakes=[
        Mistake(
            "strictly-below",
            "a number is not counted among those that are no larger than it",
            like(lambda records: cumulative(records, below=True)),
            "The largest number of a group has a share of 1. Do you add before you divide?",
        ),
        MARGINAL_LATE,
    ],
    traced=True,
    costly=many_measurements,
    costly_size=2400,
    budgets=[
        STREAMING,
        Budget(
            "shuffle_records",
            lambda case, schedule: 2 * records_per_task(case, schedule),
            "at most two shuffled records for each distinct record of each map task",
            "A task sends the same key again and again. What could add those up first?",
            shrinks=False,
        ),
        at_most_jobs(1, FEWER_JOBS),
        balanced(),
    ],
    hints=[
        "If the numbers of a group arrive in order, after its size, a running count is enough.",
        "Any number may occur, so none can be the marker. Numbers must not be sorted as text.",
        "The reducer now remembers two things. When must each be set afresh?",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def information(counts: dict[Cell, int], least: int) -> dict[Cell, float]:
    totals = row_totals(counts)
    whole = totals.total()
    kept = ((a, b, n) for (a, b), n in counts.items() if n >= least)
    return {(a, b): log2(n * whole / (totals[a] * totals[b])) for a, b, n in kept}


def filtered_first(records: Lines, least: int) -> dict[Cell, float]:
    return information({cell: n for cell, n in pair_counts(records).items() if n >= least}, least)


def half_the_cells(case: Case) -> int:
    """Ample for a few totals of each word, since a word has many more cells than that."""
    return len(pair_counts(case.records)) // 2


def cells_handed_in(case: Case, outcome: Outcome) -> int:
    """Counts and ratios show as numbers. Pairs that are listed one by one show as records."""

    def words_in(records: list[Any]) -> int:
        return sum(len(words(leaf)) for leaf in leaves(records) if isinstance(leaf, str))

    given = words_in(case.records)

    def as_ids(job: Trace) -> int:
        """The driver may have put a whole number in place of each word."""
        whole_numbers = numbers_in(read_by(job), (int,)).total()
        return min(whole_numbers, max(0, given - words_in(read_by(job))))

    numbers = numbers_handed_in(case, outcome, half_the_cells(case), (int, float), as_ids)
    return max(numbers, records_handed_in(case, outcome))


pmi = Exercise(
    id="pmi",
    form="driver",
    takes="a list of (line number, sentence), and least",
    gives="the result of a run: ((a, b), PMI) for the pairs counted `least` times or more",
    example=Case([(1, "New York"), (2, "new york"), (3, "new car"), (4, "the car")], {"least": 2}),
    edge_cases=[
        Case([], {"least": 1}),
        Case([(1, "alone"), (2, "")], {"least": 1}),
        Case([(1, "a b")], {"least": 2}),
        *(Case([*AWKWARD[5], (4, "a 9 10 é d"), (5, "x x")], {"least": n}) for n in (1, 3)),
    ],
    generate=lambda rng, size: Case(lines(rng, size, most=5), {"least": rng.randint(1, 3)}),
    size=8,
    specify=lambda records, least: information(pair_counts(records), least),
    laws=[
        Law(
            "not-a-result",
            "the function does not return what `run` returned",
            lambda case, outcome: bool(outcome.parts) or not outcome.output,
            "There are too many pairs for the driver to handle. Let the last job finish them.",
        )
    ],
    mistakes=[
        Mistake(
            "filtered-too-soon",
            "rare pairs are left out of the totals",
            like(filtered_first),
            "`least` decides only what is output. When is it safe to drop a pair?",
        )
    ],
    traced=True,
    costly=lambda rng, size: talk(rng, size, least=2),
    costly_size=40,
    budgets=[
        STREAMING,
        at_most_jobs(3, FEWER_JOBS),
        replace(balanced(), read=heaviest_share),
        replace(
            off_the_driver(),
            read=finished_on_driver,
            advice="The driver works out every cell, and real tables do not fit on it. "
            "What would a task have to know, to finish a cell itself?",
        ),
        Budget(
            "cells_made_on_the_driver",
            lambda case, schedule: half_the_cells(case),
            "the driver hands a job totals, and nothing that it has worked out for each pair",
            "The driver goes through every pair, and real tables do not fit on it. "
            "Could a job that reads the sentences, or an earlier job's result, do that work?",
            read=cells_handed_in,
            shrinks=False,
        ),
    ],
    hints=[
        "One inversion brings each cell its row's total. Emit both numbers, and do not divide yet.",
        "A second job can turn each cell round, so that its column is the row, and invert again.",
        "N is a single number: `count` it in the first job, and read it from `result.counters`.",
    ],
    points={"right": 3, "lawful": 1, "cheap": 1},
)


def rows_in_order(case: Case, outcome: Outcome) -> bool:
    return parts_ascend(case, outcome) and not split_up(outcome, lambda cell: cell[0])


def observations(rng: Random, size: int, firsts: str, seconds: list[str]) -> Case:
    return Case([(rng.choice(firsts), rng.choice(seconds)) for _ in range(size)])


SIGNS = ["", " ", "!", "'s", "*", "9", "10", "a", "é"]

spark_shares = Exercise(
    id="spark_shares",
    form="spark",
    takes="an RDD of (a, b), both any strings",
    gives="an RDD of ((a, b), share of a's records that have b)",
    example=Case([("go", "on"), ("go", "!"), ("go", "on"), ("go", "*"), ("on", "go")]),
    edge_cases=[Case([]), Case([(a, b) for a in ("x", "", "*") for b in [*SIGNS[::-1], "a", ""]])],
    generate=lambda rng, size: observations(rng, size, "aab!", SIGNS),
    specify=lambda records: shares(Counter(records)),
    laws=[
        Law(
            "rows-scattered",
            "the rows are not together and in order",
            rows_in_order,
            "All the cells of one a belong in one partition, and each partition is sorted by key. "
            "Which transformation sees to both?",
        )
    ],
    mistakes=[MARGINAL_LATE],
    costly=lambda rng, size: observations(rng, size, "abcdefghijkl", SIGNS[4:]),
    costly_size=16_000,
    budgets=[
        off_the_driver(),
        at_most_shuffles(
            2,
            "Joining the totals to the cells costs shuffles of its own. Can they travel together?",
        ),
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 75 * records_per_task(case, schedule),
            "75 shuffled bytes for each distinct record of each partition",
            "Every record crosses a shuffle. Which transformation adds up before it shuffles?",
            shrinks=False,
        ),
        Budget(
            "largest_partition_share",
            lambda case, schedule: 0.75,
            "no partition holds more than 75% of the result",
            "One task does nearly all the work. Which keys really have to meet?",
            read=lambda case, outcome: max(map(len, outcome.parts)) / len(outcome.output),
            shrinks=False,
        ),
    ],
    hints=[
        "There are four steps: emit, add up, partition and sort, and walk each partition.",
        "Every string may be a b, even the empty one, so the marker has to be something else.",
        "The function for `mapPartitions` is a @task reducer whose values are already added up.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
