"""Lesson 8: counting co-occurrences by pairs and by stripes."""

from collections.abc import Callable
from dataclasses import replace
from itertools import permutations
from typing import Any

from autograder.checks import (
    Budget,
    Case,
    Exercise,
    Mistake,
    Outcome,
    Schedule,
    balanced,
    like,
    off_the_driver,
    per_task,
)
from autograder.exercises.cooccurrence import (
    AWKWARD,
    EMPTY_STRIPE,
    EXAMPLE,
    FEW_STRIPES,
    Cell,
    Stripes,
    cells,
    pair_counts,
    rows,
    talk,
    tally,
)
from autograder.exercises.inputs import Lines, lines, texts
from autograder.exercises.limits import HAS_COMBINER, at_most_shuffles, words_per_task
from course_lib import stable_hash, words


def task_cells(case: Case, schedule: Schedule) -> int:
    return per_task(case, schedule, lambda record: cells(record[1], case.params.get("width")))


def varied(records: Lines) -> bool:
    return any(len(set(words(text))) > 1 for _, text in records)


def miscounts(shape: Callable[[dict[Cell, int]], Any]) -> list[Mistake]:
    """Wrong ideas of a pair. `shape` turns counts by cell into the exercise's output."""

    def when(pairs: Callable[[list[str]], list[Cell]]) -> Callable[[Case, Outcome], bool]:
        fits = like(lambda records: shape(tally(c for _, t in records for c in pairs(words(t)))))
        # On a line such as "x x", too many other faults give the same counts as these.
        return lambda case, outcome: varied(case.records) and fits(case, outcome)

    return [
        Mistake(
            "self-pairs",
            "a word is paired with its own position",
            when(lambda found: [(a, b) for a in found for b in found]),
            "A pair needs two different positions in the sentence.",
        ),
        Mistake(
            "equal-words",
            "a word is never paired with another occurrence of itself",
            when(lambda found: [(a, b) for a, b in permutations(found, 2) if a != b]),
            'In "x x" the two positions differ, though the words do not. Which do you compare?',
        ),
        Mistake(
            "one-direction",
            "a word is paired only with those after it",
            when(lambda found: [(a, b) for n, a in enumerate(found) for b in found[n + 1 :]]),
            "Pairs are ordered, and both orders count.",
        ),
    ]


MERGED_CELLS = Budget(
    "shuffle_items",
    lambda case, schedule: 4 * task_cells(case, schedule),
    "at most four shuffled items for each distinct pair of each map task",
    "A task sends the same pair again and again. Where could its counts be added up?",
    shrinks=False,
)

cooccurrence_pairs = Exercise(
    id="cooccurrence_pairs",
    takes="(line number, sentence)",
    gives="((a, b), number of ordered pairs of different positions that hold a and b)",
    example=Case(EXAMPLE),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=lambda rng, size: Case(lines(rng, size, most=5)),
    size=8,
    specify=pair_counts,
    mistakes=miscounts(dict),
    costly=talk,
    costly_size=60,
    budgets=[
        Budget(
            "shuffle_records",
            task_cells,
            "at most one shuffled record for each distinct pair of each map task",
            "A task sends the same pair more than once. What did lesson 7 do about that?",
        ),
        balanced(),
    ],
    hints=[
        "It is word count, with a pair of words in the place of a word.",
        "A word may be its own neighbour, but a position may not. See `enumerate`.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)

stripes = Exercise(
    id="stripes",
    takes="(line number, sentence)",
    gives="(a, {b: count}), with no empty stripes",
    example=Case(EXAMPLE),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=lambda rng, size: Case(lines(rng, size, most=5)),
    size=8,
    specify=lambda records: rows(pair_counts(records)),
    mistakes=[EMPTY_STRIPE, *miscounts(rows)],
    costly=talk,
    budgets=[FEW_STRIPES, MERGED_CELLS, HAS_COMBINER, balanced()],
    hints=[
        "For each position, which words are its neighbours? Count them into one stripe.",
        "A Counter's `update` adds counts, where a dict's `update` replaces them.",
        "The sum of stripes is a stripe. Can one function be both combiner and reducer?",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def sliced_from_the_end(records: Lines, width: int) -> Stripes:
    sentences = [words(text) for _, text in records]
    near = (
        (a, found[i - width : i] + found[i + 1 : i + 1 + width])
        for found in sentences
        for i, a in enumerate(found)
    )
    return rows(tally((a, b) for a, others in near for b in others))


window_stripes = Exercise(
    id="window_stripes",
    takes="a `width`; the job takes (line number, sentence)",
    gives="(a, {b: count}), for positions at most `width` apart, with no empty stripes",
    example=Case([(1, "to be or not to be")], {"width": 1}),
    edge_cases=[
        *(Case(records, {"width": 2}) for records in AWKWARD),
        *(Case([(1, "a b c d e f g h")], {"width": width}) for width in (1, 2, 3, 9)),
    ],
    generate=lambda rng, size: Case(lines(rng, size, most=7), {"width": rng.randint(1, 4)}),
    size=6,
    specify=lambda records, width: rows(pair_counts(records, width)),
    mistakes=[
        EMPTY_STRIPE,
        Mistake(
            "narrow-window",
            "the window is one word too narrow",
            like(lambda records, width: rows(pair_counts(records, width - 1))),
            "Words that are exactly `width` apart are neighbours.",
        ),
        Mistake(
            "negative-start",
            "words near the start of a sentence lose their neighbours on the left",
            like(sliced_from_the_end),
            "Where does the window begin for such a word, and how does Python read that index?",
        ),
    ],
    costly=lambda rng, size: talk(rng, size, width=2),
    budgets=[FEW_STRIPES, balanced()],
    hints=[
        "The neighbours of position i are two slices of the sentence, one on each side.",
        "A slice may run past the end of a list. What does a negative start do?",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def banded(records: Lines, bands: int) -> Stripes:
    counts = pair_counts(records)
    found = rows({((a, stable_hash(b) % bands), b): n for (a, b), n in counts.items()})
    return dict(sorted(found.items()))


def widest_band(case: Case, schedule: Schedule) -> int:
    return max(map(len, banded(case.records, case.params["bands"]).values()), default=0)


banded_stripes = Exercise(
    id="banded_stripes",
    takes="a number of `bands`; the job takes (line number, sentence)",
    gives="((a, band), {b: count}), where band is stable_hash(b) % bands, with no empty stripes",
    example=Case(EXAMPLE[:1], {"bands": 2}),
    edge_cases=[
        *(Case(records, {"bands": 3}) for records in AWKWARD),
        *(Case([(1, "a b c d e a")], {"bands": bands}) for bands in (1, 2, 50)),
    ],
    generate=lambda rng, size: Case(lines(rng, size, most=5), {"bands": rng.randint(1, 5)}),
    size=6,
    specify=banded,
    mistakes=[replace(EMPTY_STRIPE, advice="A band that holds none of a's neighbours is no row.")],
    costly=lambda rng, size: talk(rng, size, bands=4),
    costly_size=60,
    budgets=[
        Budget(
            "shuffle_records",
            lambda case, schedule: case.params["bands"] * words_per_task(case, schedule),
            "at most `bands` shuffled records for each distinct word of each map task",
            "A task sends many records about one band of one word. Could they leave as one?",
            shrinks=False,
        ),
        Budget(
            "largest_record",
            lambda case, schedule: 2 * widest_band(case, schedule) + 4,
            "no shuffled record holds more than one band of a row",
            "Whole rows are still being built. Which phase has to cut them, if none is to be held?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "The band belongs to the neighbour, b, and not to a.",
        "One position now gives several small stripes. Sort its neighbours into bands first.",
        "The combiner and the reducer need not know that anything has changed.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def companions(records: list[str], k: int) -> dict[str, list[tuple[str, int]]]:
    found = rows(pair_counts(list(enumerate(records))))
    return {a: sorted(row.items(), key=lambda c: (-c[1], c[0]))[:k] for a, row in found.items()}


def only_ties_differ(case: Case, outcome: Outcome) -> bool:
    counts = pair_counts(list(enumerate(case.records)))
    expected = companions(case.records, **case.params)
    found = {a: [n for b, n in best if counts[a, b] == n] for a, best in outcome.output}
    right = {a: [n for _, n in best] for a, best in expected.items()}
    # Leaving out (a, a) is another mistake, which on a small input looks the same.
    selves = all(a in dict(best) for a, best in outcome.output if a in dict(expected[a]))
    return found == right and len(outcome.output) == len(right) and selves


spark_companions = Exercise(
    id="spark_companions",
    form="spark",
    takes="an RDD of sentences, and k",
    gives="an RDD of (a, list of its k commonest (b, count)), with equal counts in order of b",
    example=texts(EXAMPLE, k=2),
    edge_cases=[
        texts([], k=1),
        Case(["a z y", "", "alone", "x x x", "a b c", "A z, é", "9 10 a", "z a y"], {"k": 3}),
    ],
    generate=lambda rng, size: texts(lines(rng, size), k=rng.randint(1, 4)),
    specify=companions,
    mistakes=[
        Mistake(
            "ties",
            "the counts are right, but equal ones are in the wrong order",
            only_ties_differ,
            "When two neighbours have the same count, what decides between them in your code?",
        )
    ],
    costly=lambda rng, size: texts(talk(rng, size).records, k=3),
    costly_size=800,
    budgets=[
        off_the_driver(),
        at_most_shuffles(
            1,
            "The counts are shuffled a second time to bring each row together. "
            "Which design has the rows together after the first?",
        ),
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 40 * per_task(case, schedule, cells),
            "40 shuffled bytes for each distinct pair of each partition",
            "Every occurrence crosses the shuffle. Which transformation merges before it?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "A row's best entries are known only when the row is whole. Pairs or stripes?",
        "`flatMap` makes the stripes, a merge adds them, and `mapValues` picks the best.",
        "`most_common` breaks ties by arrival. Sort by a key that has two parts.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
