"""Input generators that several lessons share. Each reaches the awkward inputs often."""

from random import Random
from typing import Any

# Few words, so that they repeat; with capitals, punctuation, other scripts, and 9 and 10.
_WORDS = ["a", "a", "b", "to", "be", "The", "the", "cat", "Cat,", "sat.", "9", "10", "é", "мир"]


def sentence(rng: Random, most: int = 6) -> str:
    """Up to `most` words, and sometimes none."""
    return " ".join(rng.choices(_WORDS, k=rng.randint(0, most)))


def lines(rng: Random, size: int, most: int = 6) -> list[tuple[int, str]]:
    return [(number, sentence(rng, most)) for number in range(1, size + 1)]


def prose(rng: Random, size: int, length: int = 10, vocabulary: int = 40) -> list[tuple[int, str]]:
    """Lines of equally common words, for measuring costs: much repetition, and no hot key."""
    terms = [f"{chr(97 + n % 26)}{'aeiou'[n % 5]}{n}" for n in range(vocabulary)]
    return [(number, " ".join(rng.choices(terms, k=length))) for number in range(1, size + 1)]


def graph(rng: Random, size: int, most: int = 3) -> list[tuple[int, list[int]]]:
    """Each node, in any order, with its distinct targets: loops, dangling and isolated nodes."""
    nodes = rng.sample(range(max(13, 2 * size)), max(1, size))
    return [(node, rng.sample(nodes, rng.randint(0, min(most, len(nodes))))) for node in nodes]


def distinct_keys(records: list[tuple[Any, Any]]) -> bool:
    return len({key for key, _ in records}) == len(records)
