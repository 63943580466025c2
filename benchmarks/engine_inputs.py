"""The workloads of `engine.py`: their input files, and a plain loop that gives each answer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from course_lib import datasets, words

Pairs = Iterable[tuple[Any, Any]]

WINDOW = 2
NODES, LINKS, STEPS = 50_000, 8, 10


def neighbours(line: str) -> Iterator[tuple[str, list[str]]]:
    """Each word, with the words up to `WINDOW` places from it."""
    found = words(line)
    for n, word in enumerate(found):
        if near := found[max(0, n - WINDOW) : n] + found[n + 1 : n + 1 + WINDOW]:
            yield word, near


def _text(size: float) -> Iterator[str]:
    for _, line in datasets.speech_lines():
        if size <= 0:
            return
        size -= len(line) + 1
        yield line


def _ten_lines(_scale: float) -> list[str]:
    return [line for _, line in datasets.sentences(1961, 1961)[:10]]


def _documents(scale: float) -> Iterator[str]:
    return (f"{number}\t{line}" for number, line in enumerate(_text(5e6 * scale)))


def _planes_and_flights(scale: float) -> Iterator[str]:
    for _, plane in datasets.planes():
        yield f"plane\t{plane['tailnum']}\t{plane['model']}"
    flights = datasets.flights()
    for _, flight in flights[: int(len(flights) * scale)]:
        if flight["tailnum"]:
            yield f"flight\t{flight['tailnum']}\t{flight['origin']}-{flight['dest']}"


def _graph(scale: float) -> Iterator[str]:
    """A node and its targets on each line. Low numbers are popular, and no node dangles."""
    random, nodes = Random(0), max(LINKS, int(NODES * scale))
    for node in range(nodes):
        targets = {(node + 1) % nodes}
        while len(targets) < LINKS:
            targets.add(int(nodes * random.random() ** 2))
        yield " ".join(map(str, [node, *sorted(targets)]))


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def _word_count(path: Path) -> Pairs:
    counts: dict[str, int] = defaultdict(int)
    for line in _lines(path):
        for word in words(line):
            counts[word] += 1
    return counts.items()


def _pairs(path: Path) -> Pairs:
    counts: dict[tuple[str, str], int] = defaultdict(int)
    for line in _lines(path):
        for word, near in neighbours(line):
            for other in near:
                counts[word, other] += 1
    return counts.items()


def _stripes(path: Path) -> Pairs:
    stripes: dict[str, dict[str, int]] = defaultdict(dict)
    for line in _lines(path):
        for word, near in neighbours(line):
            stripe = stripes[word]
            for other in near:
                stripe[other] = stripe.get(other, 0) + 1
    return stripes.items()


def _join(path: Path) -> Pairs:
    rows = [line.split("\t") for line in _lines(path)]
    models = {tail: model for table, tail, model in rows if table == "plane"}
    return [
        (t, (models[t], route)) for table, t, route in rows if table == "flight" and t in models
    ]


def _postings(path: Path) -> Pairs:
    postings = defaultdict(list)
    for line in _lines(path):
        number, text = line.split("\t", 1)
        for term, frequency in Counter(words(text)).items():
            postings[term].append((int(number), frequency))
    return postings.items()


def _pagerank(path: Path, steps: int = STEPS) -> Pairs:
    graph = {node: targets for node, *targets in map(str.split, _lines(path))}
    ranks = dict.fromkeys(graph, 1.0)
    for _ in range(steps):
        sums = dict.fromkeys(graph, 0.0)
        for node, targets in graph.items():
            share = ranks[node] / len(targets)
            for target in targets:
                sums[target] += share
        ranks = {node: 0.15 + 0.85 * total for node, total in sums.items()}
    return ranks.items()


@dataclass(frozen=True)
class Workload:
    title: str
    algorithm: str  # the name of the function or class that each engine has for it
    lines: Callable[[float], Iterable[str]]  # of the input, for a fraction of its full size
    loop: Callable[..., Pairs]

    def write(self, path: Path, scale: float = 1) -> None:
        path.write_text("".join(f"{line}\n" for line in self.lines(scale)), encoding="utf-8")


WORKLOADS = {
    "tiny": Workload("Word count, 10 lines", "word_count", _ten_lines, _word_count),
    "words": Workload("Word count, 10 MB", "word_count", lambda s: _text(10e6 * s), _word_count),
    "pairs": Workload("Pairs, 2 MB", "pairs", lambda s: _text(2e6 * s), _pairs),
    "stripes": Workload("Stripes, 2 MB", "stripes", lambda s: _text(2e6 * s), _stripes),
    "join": Workload("Join, flights and planes", "join", _planes_and_flights, _join),
    "postings": Workload("Value-to-key postings, 5 MB", "postings", _documents, _postings),
    "pagerank": Workload(
        f"PageRank, {NODES * LINKS:,} edges, {STEPS} steps", "pagerank", _graph, _pagerank
    ),
}
