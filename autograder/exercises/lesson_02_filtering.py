"""Lesson 2: map-only jobs."""

import re
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any

from autograder.checks import (
    Case,
    Exercise,
    Mistake,
    Outcome,
    counter_law,
    like,
    off_the_driver,
)
from autograder.checks.exercise import Part
from autograder.exercises.inputs import Lines, lines
from autograder.exercises.limits import at_most_shuffles, nothing_shuffled
from course_lib import stable_hash, words

Flights = list[tuple[int, dict[str, Any]]]

NO_SHUFFLE = nothing_shuffled(
    "A job with a reducer has a shuffle, even if the reducer changes nothing. "
    "Does any record here have to meet another?"
)
POINTS: dict[Part, int] = {"right": 2, "lawful": 1, "cheap": 1}
DELAYS = [None, None, -60, -5, 0, 9, 59, 60, 61, 100, 600]


def table(columns: str, *rows: tuple[Any, ...]) -> Flights:
    return [(n, dict(zip(columns.split(), row, strict=True))) for n, row in enumerate(rows, 1)]


def departures(*rows: tuple[Any, ...]) -> Case:
    return Case(table("carrier origin dest dep_delay", *rows))


def some_departures(rng: Random, size: int) -> Case:
    columns: list[list[Any]] = [["UA", "9E"], ["JFK", "EWR"], ["LAX", "ORD", "MIA"], DELAYS]
    return departures(*(tuple(map(rng.choice, columns)) for _ in range(size)))


def delayed(records: Flights, least: int = 60) -> list[tuple[int, tuple[str, str, int]]]:
    return [
        (number, (flight["carrier"], flight["dest"], flight["dep_delay"]))
        for number, flight in records
        if flight["dep_delay"] is not None and flight["dep_delay"] >= least
    ]


long_delays = Exercise(
    id="long_delays",
    takes="(row number, flight)",
    gives="(row number, (carrier, dest, dep_delay)) for delays of 60 minutes or more",
    example=departures(
        ("UA", "EWR", "ORD", 75), ("AA", "JFK", "MIA", -3), ("UA", "LGA", "IAH", None)
    ),
    edge_cases=[
        departures(),
        departures(*(("UA", "JFK", "LAX", delay) for delay in DELAYS)),
        departures(("9E", "EWR", "MIA", 90), ("9E", "EWR", "MIA", 90)),
    ],
    generate=some_departures,
    specify=delayed,
    laws=[
        counter_law(
            "cancelled-counter",
            "cancelled",
            lambda records: sum(flight["dep_delay"] is None for _, flight in records),
            "It must end as the number of flights whose dep_delay is None. "
            "A delay of 0 is a flight that left on time.",
        )
    ],
    mistakes=[
        Mistake(
            "boundary",
            "a delay of exactly 60 minutes is left out",
            like(lambda records: delayed(records, 61)),
            "The exercise asks for 60 minutes or more.",
        ),
        Mistake(
            "missing-value",
            "a cancelled flight breaks the mapper",
            lambda case, outcome: "'NoneType' and 'int'" in str(outcome.error),
            "None cannot be compared with a number. Which question must the mapper ask first?",
        ),
    ],
    budgets=[NO_SHUFFLE],
    hints=[
        "A flight is one of three kinds: cancelled, very late, or of no interest.",
        "Only one kind is yielded, and only one is counted. `count` takes a counter's name.",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)

TEXT = list(enumerate(["a cat", "Cat", "", "cat, cat", "a cat", " a.c ", "abc 10", "мир", "9"], 1))
PATTERNS = ["cat", "^a", "t$", r"\d+", "a.c", r"a\.c", "Cat|мир", r"\bbe\b", "^$", "", "x*", "^ "]


def matching(records: Lines, pattern: str) -> Lines:
    return [(number, text) for number, text in records if re.search(pattern, text)]


def matching_by(test: Callable[[str, str], Any]) -> Callable[[Case, Outcome], bool]:
    return like(lambda records, pattern: [r for r in records if test(pattern, r[1])])


grep = Exercise(
    id="grep",
    takes="a regular expression; the job takes (line number, text)",
    gives="a map-only Job that outputs the records whose text holds a match",
    example=Case(
        [(1, "Rails and roads"), (2, "the railroad"), (3, "by rail, by rail")],
        {"pattern": r"rail\b|road$"},
    ),
    edge_cases=[
        Case([], {"pattern": "a"}),
        *(Case(TEXT, {"pattern": pattern}) for pattern in [*PATTERNS, "dog", r"(cat), \1"]),
    ],
    generate=lambda rng, size: Case(lines(rng, size), {"pattern": rng.choice(PATTERNS)}),
    specify=matching,
    mistakes=[
        Mistake(
            "once-per-match",
            "a line comes out once for each match",
            like(lambda records, pattern: [r for r in records for _ in re.finditer(pattern, r[1])]),
            "A line is either kept or dropped, however many matches it holds.",
        ),
        Mistake(
            "ignores-case",
            "capitals and small letters are taken to be the same",
            lambda case, outcome: (
                len(outcome.output) > len(matching(case.records, **case.params))
                and matching_by(lambda p, text: re.search(p, text, re.IGNORECASE))(case, outcome)
            ),
            "Whether case matters is for the pattern to say. Leave it and the text as they are.",
        ),
        Mistake(
            "misses-match",
            "a line that holds a match is dropped",
            lambda case, outcome: set(outcome.output) < set(matching(case.records, **case.params)),
            "The pattern is a regular expression, which `in` does not understand, and the match "
            "may be anywhere in the line, where `re.match` tries only the start.",
        ),
    ],
    costly=lambda rng, size: Case(lines(rng, size), {"pattern": "a"}),
    budgets=[NO_SHUFFLE],
    draws=6,
    hints=[
        "`grep` is not the mapper. It defines a mapper, and returns a job that is made from it.",
        "A function that is defined inside `grep` can use `pattern`.",
        "Of `re.match`, `re.fullmatch` and `re.search`, which looks everywhere in the text?",
    ],
    points=POINTS,
)


def ticket(value: Any) -> int:
    return stable_hash(str(value)) % 100


def sampled(records: Flights, column: str, percent: int) -> Flights:
    return [(n, f) for n, f in records if f[column] is not None and ticket(f[column]) < percent]


def some_planes(rng: Random, size: int) -> Flights:
    planes = [None, *(f"N{rng.randint(1, 999)}" for _ in range(1 + size // 3))]
    rows = [(rng.choice(planes), rng.choice(DELAYS)) for _ in range(size)]
    return table("tailnum dep_delay", *rows)


FLEET = table("tailnum dep_delay", ("N1", 0), ("N2", None), (None, -5), ("N1", 10), ("N1", 0))

sample_by = Exercise(
    id="sample_by",
    takes="a column's name and a percentage; the job takes (row number, flight)",
    gives="a map-only Job that outputs the records whose value in that column is chosen",
    example=Case(
        table("tailnum", ("N4",), ("N1",), (None,), ("N4",)), {"column": "tailnum", "percent": 50}
    ),
    edge_cases=[
        Case([], {"column": "tailnum", "percent": 50}),
        *(
            Case(FLEET, {"column": column, "percent": percent})
            for column, value in [("tailnum", "N1"), ("dep_delay", 10)]
            for percent in (ticket(value), ticket(value) + 1, 0, 100)
        ),
    ],
    generate=lambda rng, size: Case(
        some_planes(rng, size),
        {"column": rng.choice(["tailnum", "dep_delay"]), "percent": rng.randint(0, 100)},
    ),
    specify=sampled,
    mistakes=[
        Mistake(
            "keeps-missing",
            "a flight without a value is in the sample",
            lambda case, outcome: any(f[case.params["column"]] is None for _, f in outcome.output),
            "None has a ticket too, and would bring in all such flights as if they were one plane.",
        ),
        Mistake(
            "boundary",
            "a ticket equal to the percentage is chosen",
            like(lambda records, column, percent: sampled(records, column, percent + 1)),
            "Tickets start at 0. How many of the hundred does your test let through?",
        ),
    ],
    costly=lambda rng, size: Case(some_planes(rng, size), {"column": "tailnum", "percent": 80}),
    budgets=[NO_SHUFFLE],
    draws=8,
    hints=[
        "Two flights of one plane may be on different machines. What do both machines know?",
        "The row number plays no part in the decision. A value of 0 is not a missing value.",
    ],
    points=POINTS,
)


def contexts(records: Lines, word: str, width: int) -> list[tuple[int, tuple[str, str]]]:
    return [
        (number, (" ".join(found[:at][-width:]), " ".join(found[at + 1 :][:width])))
        for number, found in ((number, words(text)) for number, text in records)
        for at, other in enumerate(found)
        if other == word
    ]


def start_is_lost(case: Case, outcome: Outcome) -> bool:
    expected = contexts(case.records, **case.params)
    return any(
        0 < len(before.split()) < case.params["width"] and not got[0] and got[1] == after
        for (_, (before, after)), (_, got) in zip(expected, outcome.output, strict=True)
    )


CATS = list(enumerate(["Cat", "", "a cat b c d e", "a b c d CAT, e", "cats", "cat cat cat"], 1))

concordance = Exercise(
    id="concordance",
    takes="a word and a width; the job takes (line number, text)",
    gives="a map-only Job that outputs (line number, (words before, words after))",
    example=Case([(7, "To be, or not to be")], {"word": "be", "width": 2}),
    edge_cases=[
        Case([], {"word": "cat", "width": 1}),
        *(Case(CATS, {"word": "cat", "width": width}) for width in (1, 2, 3, 9)),
        Case([(1, "é мир é мир é")], {"word": "мир", "width": 1}),
    ],
    generate=lambda rng, size: Case(
        lines(rng, size, most=9),
        {"word": rng.choice(["a", "the", "cat", "9"]), "width": rng.randint(1, 4)},
    ),
    specify=contexts,
    mistakes=[
        Mistake(
            "negative-slice",
            "the words before are lost near the start of a line",
            start_is_lost,
            "What does a slice do when its start is negative?",
        )
    ],
    budgets=[NO_SHUFFLE],
    draws=8,
    hints=[
        "You need the position of every occurrence. `list.index` finds only the first.",
        "Slice the list of words on each side of a position. Try a position near each end.",
    ],
    points=POINTS,
)

HEADER = "month,day,carrier,tailnum,origin,dest,dep_delay,distance"


def csv_line(origin: str, delay: int | None, tailnum: str = "N14228") -> str:
    return f"1,2,UA,{tailnum},{origin},IAH,{'' if delay is None else delay},1400"


def csv_lines(rng: Random, size: int) -> Case:
    def line() -> str:
        flight = csv_line(rng.choice(["JFK", "EWR"]), rng.choice(DELAYS), rng.choice(["N1", ""]))
        return rng.choices([flight, HEADER, ""], [10, 1, 1])[0]

    return Case([line() for _ in range(size)])


def parsed(records: list[str]) -> list[tuple[str, int]]:
    rows = [line.split(",") for line in records if line not in ("", HEADER)]
    return [(row[4], int(row[6])) for row in rows if row[6]]


def drops_early(case: Case, outcome: Outcome) -> bool:
    lost = Counter(parsed(case.records)) - Counter(outcome.output)
    return not set(outcome.output) - set(parsed(case.records)) and max(d for _, d in lost) <= 0


spark_parse_delays = Exercise(
    id="spark_parse_delays",
    form="spark",
    takes="an RDD of the lines of CSV files",
    gives="an RDD of (origin, dep_delay as an int), one for each flight that left",
    example=Case([HEADER, csv_line("EWR", -4), csv_line("LGA", None)]),
    edge_cases=[
        Case([]),
        Case([*[csv_line("JFK", 10)] * 2, "", HEADER, csv_line("LGA", 0, tailnum=""), HEADER]),
    ],
    generate=csv_lines,
    specify=parsed,
    mistakes=[
        Mistake(
            "header",
            "a header line is taken for a flight",
            lambda case, outcome: "base 10: 'dep_delay'" in str(outcome.error),
            "Each file brings a header, so one may be anywhere. "
            "How can you tell a header from that line alone?",
        ),
        Mistake(
            "drops-early",
            "a flight that left early or on time is dropped",
            drops_early,
            'Only an empty cell means cancelled. "-4".isdigit() is false, and so is bool(0).',
        ),
    ],
    costly_size=400,
    budgets=[
        off_the_driver(),
        at_most_shuffles(
            0, "Each line can be judged alone. Which of your transformations moves records about?"
        ),
    ],
    hints=[
        "Drop the lines that are not flights before you try to take them apart.",
        "Split at the commas, and count the columns from 0. Every cell is a string at first.",
    ],
    points=POINTS,
)
