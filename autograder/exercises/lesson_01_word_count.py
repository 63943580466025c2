"""Lesson 1: map, shuffle and reduce."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from autograder.checks import (
    Budget,
    Case,
    Exercise,
    Mistake,
    balanced,
    counter_law,
    like,
    off_the_driver,
    per_task,
)
from autograder.exercises.inputs import Lines, lines, prose, texts
from course_lib import words

EXAMPLE = [(1, "To be, or not"), (2, "to be")]
AWKWARD: list[Lines] = [
    [],
    [(1, "")],
    [(1, "x x x")],
    [(1, "x"), (2, "x")],
    [(1, "The cat."), (2, "..."), (3, "the  CAT"), (4, "9 10 é мир")],
]


def counts(records: Lines) -> dict[str, int]:
    return count_texts([text for _, text in records])


def count_texts(records: list[str]) -> dict[str, int]:
    return dict(sorted(Counter(word for text in records for word in words(text)).items()))


def tokenizer_mistake(wrong: Callable[..., Mapping[Any, int]]) -> Mistake:
    return Mistake(
        "tokenizer",
        "the text is not split by `words`",
        like(wrong),
        '"Cat," and "cat" are one word. Which function of course_lib knows that?',
    )


def split_on_spaces(records: list[str]) -> dict[str, int]:
    return Counter(word for text in records for word in text.split())


line_lengths = Exercise(
    id="line_lengths",
    takes="(line number, text)",
    gives="(number of words, how many lines have that many)",
    example=Case([(1, "To be, or not"), (2, "to be"), (3, "that is")]),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=lambda rng, size: Case(lines(rng, size, most=11)),
    specify=lambda records: dict(sorted(Counter(len(words(t)) for _, t in records).items())),
    mistakes=[
        tokenizer_mistake(lambda records: Counter(len(text.split()) for _, text in records)),
    ],
    hints=[
        "Lines that must be counted together need the same key. Which lines are those?",
        "The mapper yields one pair for each line, even for a line with no words.",
    ],
    points={"right": 1, "lawful": 1},
)

word_count = Exercise(
    id="word_count",
    takes="(line number, text)",
    gives="(word, count)",
    example=Case(EXAMPLE),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=lambda rng, size: Case(lines(rng, size)),
    specify=counts,
    mistakes=[
        tokenizer_mistake(lambda records: split_on_spaces([text for _, text in records])),
    ],
    costly=lambda rng, size: Case(prose(rng, size)),
    budgets=[
        Budget(
            "shuffle_records",
            lambda case, schedule: sum(counts(case.records).values()),
            "at most one shuffled record for each word of the input",
            "The mapper sends more records than the text has words. Which of them are needed?",
        ),
        balanced(),
    ],
    hints=[
        "The shuffle brings equal keys together. What must be brought together here?",
        "A mapper may yield many pairs for one line: loop over words(line).",
        "The reducer gets one word, and one value for each time that a mapper saw it.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def families(records: Lines) -> dict[str, list[str]]:
    found = defaultdict(list)
    for word in counts(records):
        found["".join(sorted(word))].append(word)
    return {letters: family for letters, family in sorted(found.items()) if len(family) > 1}


def jumbled(rng: Random, size: int) -> Case:
    def word() -> str:
        letters = rng.choice(["no", "tea", "stop", "tool", "lot", "a", "мир", "19"])
        return "".join(rng.sample(letters, len(letters)))

    return Case([(n, " ".join(word() for _ in range(rng.randint(0, 4)))) for n in range(size)])


anagrams = Exercise(
    id="anagrams",
    takes="(line number, text)",
    gives="(letters in sorted order, sorted list of two or more distinct words)",
    example=Case([(1, "No tea on a"), (2, ""), (3, "Eat, eat!")]),
    edge_cases=[
        *map(Case, AWKWARD),
        Case([(1, "on"), (2, "no")]),
        Case([(1, "tool lot loot"), (2, "tops stop pots stop")]),
    ],
    generate=jumbled,
    specify=families,
    laws=[
        counter_law(
            "blank-counter",
            "blank_lines",
            lambda records: sum(not words(text) for _, text in records),
            "It must end as the number of lines that hold no word. A line of punctuation has none.",
        )
    ],
    hints=[
        "Find something that anagrams have in common, and no other words do. That is the key.",
        "A word that occurs twice reaches the reducer twice, and values come in any order.",
        "A reducer need not yield anything. Only the mapper sees the blank lines.",
    ],
    points={"right": 2, "lawful": 1},
)

spark_word_count = Exercise(
    id="spark_word_count",
    form="spark",
    takes="an RDD of lines of text",
    gives="an RDD of (word, count)",
    example=texts(EXAMPLE),
    edge_cases=[texts([]), texts([*AWKWARD[4], (5, ""), (6, "x x x x")])],
    generate=lambda rng, size: texts(lines(rng, size)),
    specify=count_texts,
    mistakes=[tokenizer_mistake(split_on_spaces)],
    costly=lambda rng, size: texts(prose(rng, size)),
    costly_size=4000,
    budgets=[
        off_the_driver(),
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 100 * per_task(case, schedule, words),
            "100 shuffled bytes for each distinct word of each partition",
            "Every occurrence crosses the shuffle. "
            "Which transformation adds up inside each partition first?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "`map` gives one record for each record. Which transformation may give many?",
        "Turn lines into words, words into pairs, and pairs into totals.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)

mrjob_word_count = Exercise(
    id="mrjob_word_count",
    form="script",
    takes="lines of text, each passed to the mapper as (None, line)",
    gives="(word, count)",
    example=texts(EXAMPLE),
    edge_cases=[texts(AWKWARD[3]), texts([*AWKWARD[4], (5, ""), (6, "x x x")])],
    generate=lambda rng, size: texts(lines(rng, size)),
    specify=count_texts,
    mistakes=[tokenizer_mistake(split_on_spaces)],
    hints=[
        "The two methods do what your two functions did. Each takes `self` first.",
        "The script is a program of its own: it sees no name from the notebook.",
    ],
    points={"right": 1, "lawful": 1},
)
