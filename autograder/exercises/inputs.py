"""Inputs that several lessons share: generators, which often reach awkward cases, and shapes."""

from random import Random
from typing import Any

from autograder.checks import Case

Lines = list[tuple[int, str]]

# Few words, so that they repeat; with capitals, punctuation, other scripts, and 9 and 10.
_WORDS = ["a", "a", "b", "to", "be", "The", "the", "cat", "Cat,", "sat.", "9", "10", "é", "мир"]


def sentence(rng: Random, most: int = 6) -> str:
    """Up to `most` words, and sometimes none."""
    return " ".join(rng.choices(_WORDS, k=rng.randint(0, most)))


def lines(rng: Random, size: int, most: int = 6) -> Lines:
    return [(number, sentence(rng, most)) for number in range(1, size + 1)]


def prose(rng: Random, size: int, length: int = 10, vocabulary: int = 40) -> Lines:
    """Lines of equally common words, for measuring costs: much repetition, and no hot key."""
    terms = [f"{chr(97 + n % 26)}{'aeiou'[n % 5]}{n}" for n in range(vocabulary)]
    return [(number, " ".join(rng.choices(terms, k=length))) for number in range(1, size + 1)]


def graph(rng: Random, size: int, most: int = 3) -> list[tuple[int, list[int]]]:
    """Each node, in any order, with its distinct targets: loops, dangling and isolated nodes."""
    nodes = rng.sample(range(max(13, 2 * size)), max(1, size))
    return [(node, rng.sample(nodes, rng.randint(0, min(most, len(nodes))))) for node in nodes]


def texts(records: Lines, **params: int) -> Case:
    """The lines without their numbers, as Spark and mrjob read them."""
    return Case([text for _, text in records], params)


def tagged_as(records: list[tuple[str, Any]], name: str) -> list[Any]:
    """One of the inputs that `tagged` has put together."""
    return [item for tag, item in records if tag == name]


def distinct_keys(records: list[tuple[Any, Any]], **_: Any) -> bool:
    """Takes any params, so that it can be an exercise's `valid`."""
    return len({key for key, _ in records}) == len(records)
