"""Lesson 4: from keys with values to values with keys, and the first combiners."""

from collections.abc import Iterable
from dataclasses import replace
from random import Random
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
from autograder.exercises.inputs import prose, sentence
from autograder.exercises.limits import at_most_shuffles, words_per_task
from course_lib import words

Pages = list[tuple[str, str]]
Index = dict[str, list[Any]]

# As text, "p10" sorts before "p9", and "Z" before "a".
URLS = ["a.org", "b.org", "a.org/x", "p9", "p10", "Z.org"]
EXAMPLE = [("b.org", "To be, or not"), ("a.org", "Be!"), ("b.org", "to be")]
AWKWARD: list[Pages] = [
    [],
    [("a.org", "")],
    [("a.org", "x x x")],
    [("b.org", "x"), ("a.org", "x"), ("b.org", "x")],
    [("p9", "The cat."), ("p9", "..."), ("p10", "the  CAT"), ("Z.org", "9 10 é мир the")],
    [(url, "x y") for url in URLS],
]


def inverted(records: Iterable[tuple[Any, list[str]]]) -> Index:
    listed = list(records)
    values = sorted({value for _, found in listed for value in found})
    return {v: sorted({key for key, found in listed if v in found}) for v in values}


def index(records: Pages) -> Index:
    return inverted((url, words(line)) for url, line in records)


def pages(rng: Random, size: int) -> Pages:
    return [(rng.choice(URLS), sentence(rng)) for _ in range(size)]


def crawl(rng: Random, size: int, sites: int = 8) -> Pages:
    """Long pages, one after another, so that a task sees each word many times on each page."""
    # With ".org" the first eight names would all hash to one of four reducers.
    return [(f"site{(n - 1) * sites // size}.example", line) for n, line in prose(rng, size)]


def lists(outcome: Outcome) -> list[Any]:
    return [found for _, found in outcome.output if isinstance(found, list | tuple)]


LIST_MISTAKES = [
    Mistake(
        "nested",
        "a list holds lists",
        lambda case, outcome: any(
            isinstance(item, list | tuple | frozenset) for found in lists(outcome) for item in found
        ),
        "Each value is already a collection. Merge their contents into one.",
    ),
    Mistake(
        "letters",
        "a URL has been taken apart into letters",
        lambda case, outcome: any(
            isinstance(item, str) and len(item) == 1 for found in lists(outcome) for item in found
        ),
        "A loop over a string gives its letters. The values must have one shape, "
        "whether or not some of them have been merged already.",
    ),
    Mistake(
        "duplicates",
        "a list has an entry twice",
        lambda case, outcome: any(len(set(found)) < len(found) for found in lists(outcome)),
        "The same pair can come from one record, from several, and from several map tasks. "
        "Which function sees them all?",
    ),
    Mistake(
        "unsorted",
        "a list is not in ascending order",
        lambda case, outcome: any(list(found) != sorted(found) for found in lists(outcome)),
        "The shuffle sorts keys, never values, and a set has no order.",
    ),
    Mistake(
        "set",
        "the output has a set where a list is wanted",
        lambda case, outcome: any(isinstance(found, frozenset) for _, found in outcome.output),
        "A set has no order. Which built-in function makes an ordered list of one?",
    ),
]
INDEX_MISTAKES = [
    *LIST_MISTAKES,
    Mistake(
        "tokenizer",
        "the text is not split by `words`",
        like(lambda records, **_: inverted((url, line.split()) for url, line in records)),
        'A search for "cat" must find "Cat,". Which function of course_lib sees to that?',
    ),
]

TAGS = ["sea", "dog", "Dog", "new york", "9"]

photos_by_tag = Exercise(
    id="photos_by_tag",
    takes="(photo number, list of tags)",
    gives="(tag, sorted list of distinct photo numbers)",
    example=Case([(10, ["dog", "sea"]), (9, ["sea", "sea"]), (4, [])]),
    edge_cases=[
        Case([]),
        Case([(1, [])]),
        Case([(100, ["sea"]), (9, ["sea"]), (10, ["sea"]), (0, ["sea"]), (9, ["sea", "dog"])]),
        Case([(8, TAGS), (1, TAGS)]),
    ],
    generate=lambda rng, size: Case(
        [
            (rng.choice([0, 1, 8, 9, 10, 100]), rng.choices(TAGS, k=rng.randint(0, 3)))
            for _ in range(size)
        ]
    ),
    specify=inverted,
    mistakes=[m for m in LIST_MISTAKES if m.name != "letters"],
    hints=[
        "One record holds several facts of the form: this tag is on that photo.",
        "The reducer may get a photo twice, and gets them in any order.",
    ],
    points={"right": 1, "lawful": 1},
)

inverted_index = Exercise(
    id="inverted_index",
    takes="(url, line); a URL may repeat",
    gives="(word, sorted list of distinct URLs)",
    example=Case(EXAMPLE),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=lambda rng, size: Case(pages(rng, size)),
    specify=index,
    mistakes=INDEX_MISTAKES,
    costly=lambda rng, size: Case(crawl(rng, size)),
    budgets=[balanced()],
    hints=[
        "A line is to its page as a list of tags is to its photo.",
        "A mapper sees one line. It cannot know which words the page's other lines have.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def postings_per_task(case: Case, schedule: Schedule) -> int:
    return per_task(case, schedule, lambda record: [(w, record[0]) for w in words(record[1])])


COMBINED = Budget(
    "shuffle_records",
    words_per_task,
    "one shuffled record for each distinct word of each map task",
    "A map task sends the same word more than once. "
    "Has the job a combiner, and does it yield one pair for a word?",
)

combined_index = replace(
    inverted_index,
    id="combined_index",
    costly_size=200,
    budgets=[
        COMBINED,
        Budget(
            "shuffle_items",
            lambda case, schedule: 3 * postings_per_task(case, schedule),
            "three shuffled items for each distinct (word, URL) of each map task",
            "The records are fewer, but they hold the same URL many times. "
            "What could the combiner throw away?",
        ),
        balanced(),
    ],
    draws=8,
    hints=[
        "Decide first what the combiner yields for a word. The mapper must yield the same shape.",
        "The reducer's values are now collections of URLs, and two of them may share a URL.",
    ],
    points={"right": 2, "lawful": 2, "cheap": 1},
)


def rare(records: Pages, most: int) -> Index:
    return {word: urls for word, urls in index(records).items() if len(urls) <= most}


def lets_a_common_word_through(case: Case, outcome: Outcome) -> bool:
    whole = index(case.records)
    return any(
        len(whole[word]) > case.params["most"] >= len(urls) and set(urls) < set(whole[word])
        for word, urls in outcome.output
    )


def with_rare_words(rng: Random, size: int) -> Case:
    records = crawl(rng, size, sites=size // 2)
    return Case([(url, f"{line} only{url[:-4]}") for url, line in records], {"most": 3})


LADDER = [("a.org", "w x y z"), ("b.org", "x y z"), ("p9", "y z"), ("p10", "z"), ("a.org", "w x z")]

rare_words = Exercise(
    id="rare_words",
    takes="a limit, `most`; the job takes (url, line)",
    gives="a Job that outputs (word, sorted distinct URLs) for words on at most that many pages",
    example=Case(EXAMPLE, {"most": 1}),
    edge_cases=[
        *(Case(records, {"most": 1}) for records in AWKWARD[:5]),
        *(Case(LADDER, {"most": most}) for most in (1, 2, 3, 4)),
        Case([("b.org", "x")] * 3 + [("a.org", "x")], {"most": 2}),
        Case(AWKWARD[5], {"most": 6}),
    ],
    generate=lambda rng, size: Case(pages(rng, size), {"most": rng.randint(1, 4)}),
    specify=rare,
    mistakes=[
        *INDEX_MISTAKES,
        Mistake(
            "lost-evidence",
            "a common word is taken to be rare",
            lets_a_common_word_through,
            "The reducer has not heard of all the word's pages. When a combiner leaves some out, "
            "how is the reducer to know that there were too many?",
        ),
    ],
    costly=with_rare_words,
    budgets=[
        COMBINED,
        Budget(
            "largest_record",
            lambda case, schedule: 2 * case.params["most"] + 4,
            "no shuffled record holds more than 2 * most + 4 items",
            "A long list is shuffled, only for the reducer to drop it. "
            "How little would be enough to show that the word is common?",
        ),
        balanced(),
    ],
    draws=8,
    hints=[
        "Get it right first, with the test in the reducer. Then make the combiner send less.",
        "A combiner can know that a word is common, but never that it is rare.",
        "If one task stays silent about a word, the reducer believes the other tasks. "
        "What is the shortest list that would convince it?",
    ],
    points={"right": 2, "lawful": 2, "cheap": 2},
)

spark_inverted_index = Exercise(
    id="spark_inverted_index",
    form="spark",
    takes="an RDD of (url, line); a URL may repeat",
    gives="an RDD of (word, sorted list of distinct URLs)",
    example=Case(EXAMPLE),
    edge_cases=[Case([]), Case([record for records in AWKWARD for record in records])],
    generate=lambda rng, size: Case(pages(rng, size)),
    specify=index,
    mistakes=INDEX_MISTAKES,
    costly=lambda rng, size: Case(crawl(rng, size)),
    costly_size=4000,
    budgets=[
        at_most_shuffles(
            1,
            "`distinct` is a shuffle of its own, and so is a sort of the whole RDD. "
            "Can the merging drop the repeats as it goes?",
        ),
        off_the_driver(),
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 100 * postings_per_task(case, schedule),
            "100 shuffled bytes for each distinct (word, URL) of each partition",
            "Every occurrence of a word crosses the shuffle. "
            "Are values merged inside each partition, and does merging drop repeats?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "`reduceByKey` merges two values into one of the same type. Which type drops repeats?",
        "A word that occurs once is never merged, so sorting needs a step of its own.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
