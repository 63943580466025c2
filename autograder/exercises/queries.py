"""Indexes to search, queries to ask of them, and the pages that match."""

from collections.abc import Callable
from random import Random
from typing import Any

from autograder.checks import Case
from course_lib import words

Index = list[tuple[str, list[tuple[int, int]]]]
Table = dict[int, tuple[str, float]]

TAKES = "the input is (term, [(id, frequency), ...])"
INDEX: Index = [
    ("eggs", [(2, 1), (9, 3), (10, 1)]),
    ("ham", [(2, 2), (5, 1)]),
    ("spam", [(5, 4), (9, 1), (10, 2)]),
]
TABLE: Table = {2: ("d.org", 0.4), 5: ("c.org", 0.1), 9: ("b.org", 0.2), 10: ("a.org", 0.3)}
QUERIES = [
    "spam",
    "eggs ham",
    "",
    "?!",
    "spam Spam, eggs",
    "spam toast",
    "eggs ham spam",
    "hamster",
]
AWKWARD: list[tuple[Index, str]] = [
    ([], "spam"),
    *((INDEX, query) for query in QUERIES),
    ([("9", [(0, 1), (2, 2)]), ("é", [(0, 1), (2, 2)]), ("x", [(0, 1), (5, 3)])], "É 9 x"),
]
_TERMS = ["a", "ab", "b", "cat", "9", "10", "мир"]


def small_index(rng: Random, size: int) -> tuple[Index, str]:
    ids = rng.sample(range(12 + size), size // 2 + 2)
    terms = rng.sample(_TERMS, rng.randint(3, 6))
    lists = (sorted(rng.sample(ids, rng.randint(len(ids) // 2, len(ids)))) for _ in terms)
    index = [
        (t, [(n, rng.randint(1, 4)) for n in found]) for t, found in zip(terms, lists, strict=True)
    ]
    return index, " ".join(rng.choices([*terms, *terms, "Cat,"], k=rng.randint(1, 3)))


def large_index(rng: Random, pages: int, others: int = 10) -> tuple[Index, str]:
    """Two terms of the query, each on most pages, among many that it does not ask for."""
    terms = ["eggs", "spam", *(f"term{n}" for n in range(others))]
    lists = (sorted(rng.sample(range(pages), pages * 4 // 5)) for _ in terms)
    index = [
        (t, [(n, rng.randint(1, 9)) for n in found]) for t, found in zip(terms, lists, strict=True)
    ]
    return rng.sample(index, len(index)), "spam eggs"


def is_index(records: Index, **_: Any) -> bool:
    return all(found and all(n > 0 for _, n in found) for _, found in records) and all(
        [number for number, _ in found] == sorted(dict(found)) for _, found in records
    )


def hits(records: Index, query: str) -> list[tuple[int, str]]:
    return [(n, term) for term, found in records if term in words(query) for n, _ in found]


def matches(records: Index, query: str) -> dict[int, int]:
    lists = [dict(dict(records).get(term, [])) for term in set(words(query))]
    ids = set(lists[0]).intersection(*lists) if lists else set()
    return {number: sum(found[number] for found in lists) for number in sorted(ids)}


def queried(make: Callable[[Random, int], tuple[Index, str]]) -> Callable[[Random, int], Case]:
    return lambda rng, size: asked(*make(rng, size))


def asked(index: Index, query: str, **more: Any) -> Case:
    return Case(index, {"query": query, **more})
