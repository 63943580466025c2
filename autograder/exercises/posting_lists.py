"""Documents, their posting lists, and the rules for a reducer that streams those lists."""

from collections import Counter, defaultdict
from random import Random

from autograder.checks import Budget, Case, Mistake, Outcome, balanced
from autograder.exercises.inputs import prose, sentence
from autograder.exercises.limits import single_values
from autograder.exercises.placement import is_scattered
from course_lib import words

Documents = list[tuple[int, str]]
Index = dict[str, list[tuple[int, int]]]

TAKES = "(document id, text)"
EXAMPLE = [(9, "Long years"), (10, "long long ago")]
AWKWARD: list[Documents] = [
    [],
    [(1, "")],
    [(0, "x x x")],
    [(2, "x"), (1, "x")],
    [(1, "a"), (2, "a"), (3, "b")],
    [(100, "x y"), (9, "y x y"), (0, "..."), (10, "X")],
    [(3, "The cat."), (-1, "a ab cat"), (2, "the  CAT"), (4, "9 10 é мир")],
]


def documents(rng: Random, size: int) -> Documents:
    return [(number, sentence(rng)) for number in rng.sample(range(12 + 2 * size), size)]


def long_documents(rng: Random, size: int) -> Documents:
    """Most words occur twice in a document that has them."""
    found = [(number, f"{text} {text}") for number, text in prose(rng, size, length=6)]
    return rng.sample(found, size)


def index_of(records: Documents) -> Index:
    index = defaultdict(list)
    for number, text in sorted(records):
        for term, frequency in Counter(words(text)).items():
            index[term].append((number, frequency))
    return dict(sorted(index.items()))


def document_counts(records: Documents) -> dict[str, int]:
    return {term: len(found) for term, found in index_of(records).items()}


ONE_PER_POSTING = Budget(
    "shuffle_records",
    lambda case, schedule: sum(document_counts(case.records).values()),
    "at most one shuffled record for each distinct term of each document",
    "A term that is repeated in a document is sent again. The mapper has the whole document: "
    "what can it work out by itself?",
)


def last_term_lost(case: Case, outcome: Outcome) -> bool:
    terms = list(index_of(case.records))
    return len(terms) > 1 and {term for term, _ in outcome.output} == set(terms[:-1])


STREAM_MISTAKES = [
    Mistake(
        "empty-partition",
        "a reducer puts out a term that it never saw",
        lambda case, outcome: any(term in (None, "") for term, _ in outcome.output),
        "Before its first key, and in an empty partition, a reducer has no current term.",
    ),
    Mistake(
        "last-term",
        "the last term is never put out",
        last_term_lost,
        "A list is put out when the next term begins. What follows the last term?",
    ),
    Mistake(
        "scattered-term",
        "one term's postings go to several reducers",
        is_scattered,
        "Which part of the key should choose the reducer? The default partitioner hashes all of "
        "it, and the built-in `hash` differs between machines.",
    ),
]

STREAM_BUDGETS = [
    single_values(
        "The values of a group come unsorted, so the reducer would have to hold and sort them. "
        "What does the shuffle sort?"
    ),
    Budget(
        "largest_record",
        lambda case, schedule: 8,
        "at most 8 numbers and strings in a shuffled record",
        "A list that is gathered before the shuffle has to fit in memory too.",
    ),
    ONE_PER_POSTING,
    balanced(),
]
