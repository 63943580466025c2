"""Lesson 13: an inverted index whose posting lists outgrow a reducer's memory."""

from itertools import pairwise
from random import Random
from string import ascii_lowercase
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
    difference,
    like,
    off_the_driver,
)
from autograder.exercises.inputs import distinct_keys, tagged_as, texts
from autograder.exercises.limits import at_most_shuffles, shuffled_once, words_per_task
from autograder.exercises.placement import PARTITION_COUNT, split_up
from autograder.exercises.posting_lists import (
    AWKWARD,
    EXAMPLE,
    STREAM_BUDGETS,
    STREAM_MISTAKES,
    TAKES,
    Documents,
    document_counts,
    documents,
    index_of,
    long_documents,
)

stop_words = Exercise(
    id="stop_words",
    takes=f"a number `most`; the input is {TAKES}",
    gives="(term, number of documents) for the terms in more than `most` documents",
    example=Case(EXAMPLE, {"most": 1}),
    edge_cases=[
        *(Case(records, {"most": 1}) for records in AWKWARD),
        Case(AWKWARD[2], {"most": 0}),
        Case(AWKWARD[5], {"most": 2}),
    ],
    generate=lambda rng, size: Case(documents(rng, size), {"most": rng.randint(0, size // 3)}),
    specify=lambda records, most: {
        term: n for term, n in document_counts(records).items() if n > most
    },
    valid=distinct_keys,
    mistakes=[
        Mistake(
            "occurrences",
            "occurrences are counted, and not documents",
            like(
                lambda records, most: {
                    term: n
                    for term, found in index_of(records).items()
                    if (n := sum(frequency for _, frequency in found)) > most
                }
            ),
            "A document that repeats a term is still one document.",
        )
    ],
    costly=lambda rng, size: Case(long_documents(rng, size), {"most": size // 7}),
    budgets=[
        Budget(
            "shuffle_records",
            words_per_task,
            "at most one shuffled record for each distinct term of each map task",
            "A task sends one term many times. What can be added up before the shuffle?",
        ),
        balanced(),
    ],
    hints=[
        "A document has one vote for each of its terms, however often it repeats them.",
        "A combiner sees only part of a total. Can it know that a term will stay under the limit?",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)


def ranked_pages(records: list[tuple[str, Any]]) -> dict[int, tuple[str, float]]:
    ranks = dict(tagged_as(records, "ranks"))
    pages = sorted(tagged_as(records, "pages"))
    return {number: (url, ranks.get(url, 0.0)) for number, url in pages}


def crawl(rng: Random, size: int) -> Case:
    numbers = rng.sample(range(12 + size), size // 2 + 1)
    urls = [f"{rng.choice('abc')}.org/{n}" for n in range(len(numbers))]
    records: list[Any] = [
        ("pages", p) for p in zip(numbers, urls, strict=True) if rng.random() < 0.8
    ]
    records += [("ranks", (url, rng.randint(1, 9) / 16)) for url in urls if rng.random() < 0.8]
    return Case(rng.sample(records, len(records)))


page_table = Exercise(
    id="page_table",
    takes='("pages", (id, url)) and ("ranks", (url, rank))',
    gives="(id, (url, rank)) for every page, with 0.0 where it has no rank",
    example=Case(
        [
            ("pages", (0, "a.org")),
            ("pages", (1, "b.org")),
            ("ranks", ("a.org", 0.75)),
            ("ranks", ("c.org", 0.25)),
        ]
    ),
    edge_cases=[
        Case([]),
        Case([("pages", (9, "a.org"))]),
        Case([("ranks", ("a.org", 0.5))]),
        Case([("ranks", ("a.org", 1.0)), ("pages", (10, "a.org"))]),
    ],
    generate=crawl,
    specify=ranked_pages,
    valid=lambda records: distinct_keys([((tag, item[0]), None) for tag, item in records]),
    budgets=[
        shuffled_once("Each record has to meet just one other. What do the two have in common?"),
        balanced(),
    ],
    hints=[
        "The key of the shuffle need not be the key of the output.",
        "A group has a page, a rank, or both in either order. And 0 is an id like any other.",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)


def in_lettered_parts(expected: Any, outcome: Outcome, case: Case) -> Difference | None:
    if found := difference(expected, outcome.output):
        return found
    for number, part in enumerate(outcome.parts):
        for term, _ in part:
            home = ascii_lowercase.index(term[0]) if term[0] in ascii_lowercase else 26
            if number != home:
                return Difference("wrong-part", f"{term!r} is in part {number}, not {home}.")
    return None


by_initial = Exercise(
    id="by_initial",
    takes=TAKES,
    gives="(term, number of documents), with a in part 0, z in part 25, and the rest in part 26",
    example=Case(EXAMPLE),
    edge_cases=[
        *map(Case, [AWKWARD[0], *AWKWARD[4:]]),
        Case([(1, " ".join(f"{letter}y" for letter in ascii_lowercase))]),
        Case([(1, "b2 2b café été")]),
    ],
    generate=lambda rng, size: Case(documents(rng, size)),
    draws=4,
    specify=document_counts,
    valid=distinct_keys,
    compare=in_lettered_parts,
    reducers=lambda: 27,
    hints=[
        "A partitioner is a function of a key and the number of reducers. Pass it to the Job.",
        '"é".isalpha() is true, and "é" is not between "a" and "z".',
    ],
    points={"right": 1, "lawful": 1},
)


postings = Exercise(
    id="postings",
    takes=TAKES,
    gives="(term, [(document id, frequency), ...]), in order of id",
    example=Case(EXAMPLE),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=lambda rng, size: Case(documents(rng, size)),
    specify=index_of,
    valid=distinct_keys,
    mistakes=[
        *STREAM_MISTAKES,
        Mistake(
            "ids-as-text",
            "the ids are sorted as text",
            like(
                lambda records: {
                    term: sorted(found, key=lambda posting: str(posting[0]))
                    for term, found in index_of(records).items()
                }
            ),
            'As text, "10" comes before "9". A key may be a tuple that holds a number.',
        ),
    ],
    costly=lambda rng, size: Case(long_documents(rng, size)),
    budgets=STREAM_BUDGETS,
    hints=[
        "Whatever must arrive in order belongs in the key.",
        "The keys of one term are now different keys. What keeps them on one reducer?",
        "One list spans many groups, so the reducer has to be a @task.",
    ],
    points={"right": 2, "lawful": 2, "cheap": 2},
)


def runs_of_gaps(records: Documents, size: int) -> list[tuple[str, list[int]]]:
    runs = []
    for term, found in index_of(records).items():
        for start in range(0, len(found), size):
            ids = [number for number, _ in found[start : start + size]]
            runs.append((term, [b - a for a, b in pairwise([0, *ids])]))
    return runs


def longest_silence(case: Case, outcome: Outcome) -> int:
    """The most groups that any reducer began between one output and the next."""
    tasks = [task for trace in outcome.traces for task in trace.reduces]
    marks = ([0, *task.read_before, len(task.groups)] for task in tasks)
    return max((b - a for read in marks for a, b in pairwise(read)), default=0)


gap_runs = Exercise(
    id="gap_runs",
    takes=f"a size; the input is {TAKES}",
    gives="(term, [first id, gap, gap, ...]) for each run of `size` documents",
    example=Case([(n, "x") for n in (20, 3, 9, 10, 24)], {"size": 3}),
    edge_cases=[
        *(Case(records, {"size": 2}) for records in AWKWARD),
        Case(AWKWARD[5], {"size": 1}),
        Case([(n, "x y") for n in (7, 0, 9, 10)], {"size": 2}),
    ],
    generate=lambda rng, size: Case(documents(rng, size), {"size": rng.randint(1, 4)}),
    draws=8,
    specify=runs_of_gaps,
    valid=distinct_keys,
    mistakes=STREAM_MISTAKES,
    traced=True,
    costly=lambda rng, size: Case(long_documents(rng, size), {"size": 3}),
    budgets=[
        *STREAM_BUDGETS,
        Budget(
            "groups_read_between_outputs",
            lambda case, schedule: case.params["size"] + 1,
            "a reducer reads at most size + 1 groups between one output and the next",
            "The reducer gathers a whole list and cuts it up afterwards. When is a run complete?",
            read=longest_silence,
        ),
    ],
    hints=[
        "The mapper and the partitioner are much as in `postings`.",
        "A run ends for one of three reasons. Each new run begins with a whole id.",
        "`itertools.islice` takes the next few items of a stream, and leaves the rest unread.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 2},
)


def numbered_postings(records: list[str], partitions: int) -> dict[tuple[str, int], int]:
    index = index_of(list(enumerate(records)))
    return {(term, number): n for term, found in index.items() for number, n in found}


def scattered(outcome: Outcome) -> list[str]:
    return sorted(split_up(outcome, lambda key: key[0]))


def unsorted(outcome: Outcome) -> list[Any]:
    keys = ([key for key, _ in part] for part in outcome.parts)
    return [(a, b) for part in keys for a, b in pairwise(part) if a > b]


spark_postings = Exercise(
    id="spark_postings",
    form="spark",
    takes="an RDD of texts, and a number of partitions",
    gives="an RDD of ((term, position of the text), frequency)",
    example=texts([*EXAMPLE, (0, "ago")], partitions=2),
    edge_cases=[
        texts([], partitions=1),
        texts([*AWKWARD[5], *AWKWARD[6], *AWKWARD[5]], partitions=3),
    ],
    generate=lambda rng, size: texts(documents(rng, size), partitions=4),
    draws=1,
    specify=numbered_postings,
    laws=[
        PARTITION_COUNT,
        Law(
            "scattered-term",
            "one term's postings lie in several partitions",
            lambda case, outcome: not scattered(outcome),
            "Which part of the key should choose the partition?",
            note=lambda case, outcome: f"The term {scattered(outcome)[0]!r} is split up.",
        ),
        Law(
            "unsorted-partition",
            "a partition is not sorted by term and id",
            lambda case, outcome: not unsorted(outcome),
            "Spark's shuffle does not sort unless it is asked to.",
            note=lambda case, outcome: "{} comes before {}.".format(*unsorted(outcome)[0]),
        ),
    ],
    costly=lambda rng, size: texts(long_documents(rng, size), partitions=4),
    costly_size=400,
    budgets=[
        off_the_driver(),
        at_most_shuffles(1, "A text's frequencies can be counted where the text lies."),
        balanced(),
    ],
    hints=[
        "`zipWithIndex` gives (text, position), with the position second.",
        "The partition function gets the whole key, and returns any whole number.",
    ],
    points={"right": 2, "lawful": 2, "cheap": 1},
)
