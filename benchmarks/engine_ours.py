"""The workloads as a lesson would write them, with the engine's default settings."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from engine_inputs import STEPS, Pairs, neighbours

from course_lib import Job, read, run, stable_hash, task, words


def total(key: Any, values: Iterable[int]) -> Pairs:
    yield key, sum(values)


def word_count(path: Path) -> Pairs:
    def emit_words(_: int, line: str) -> Pairs:
        for word in words(line):
            yield word, 1

    return run(Job(emit_words, total, combiner=total), read.lines(path))


def pairs(path: Path) -> Pairs:
    def emit_pairs(_: int, line: str) -> Pairs:
        for word, near in neighbours(line):
            for other in near:
                yield (word, other), 1

    return run(Job(emit_pairs, total, combiner=total), read.lines(path))


def stripes(path: Path) -> Pairs:
    def emit_stripes(_: int, line: str) -> Pairs:
        for word, near in neighbours(line):
            stripe: dict[str, int] = {}
            for other in near:
                stripe[other] = stripe.get(other, 0) + 1
            yield word, stripe

    def add(word: str, stripes: Iterable[dict[str, int]]) -> Pairs:
        summed: dict[str, int] = {}
        for stripe in stripes:
            for other, n in stripe.items():
                summed[other] = summed.get(other, 0) + n
        yield word, summed

    return run(Job(emit_stripes, add, combiner=add), read.lines(path))


def join(path: Path) -> Pairs:
    def tag(_: int, line: str) -> Pairs:
        table, tail, field = line.split("\t")
        yield tail, (table, field)

    def match(tail: str, rows: Iterable[tuple[str, str]]) -> Pairs:
        found: dict[str, list[str]] = {"plane": [], "flight": []}
        for table, field in rows:
            found[table].append(field)
        for model in found["plane"]:
            for route in found["flight"]:
                yield tail, (model, route)

    return run(Job(tag, match), read.lines(path))


def postings(path: Path) -> Pairs:
    def emit_terms(_: int, line: str) -> Pairs:
        number, text = line.split("\t", 1)
        document = int(number)
        for term, frequency in Counter(words(text)).items():
            yield (term, document), frequency

    @task
    def gather(groups: Pairs) -> Pairs:
        for term, found in groupby(groups, lambda group: group[0][0]):
            yield term, [(document, sum(values)) for (_, document), values in found]

    def by_term(key: tuple[str, int], reducers: int) -> int:
        return stable_hash(key[0]) % reducers

    return run(Job(emit_terms, gather, partitioner=by_term), read.lines(path))


def pagerank(path: Path) -> Pairs:
    def parse(_: int, line: str) -> Pairs:
        node, *targets = line.split()
        yield node, (1.0, targets)

    def spread(node: str, state: tuple[float, list[str]]) -> Pairs:
        rank, targets = state
        yield node, targets
        share = rank / len(targets)
        for target in targets:
            yield target, share

    def gather(node: str, values: Iterable[Any]) -> Pairs:
        targets, mass = [], 0.0
        for value in values:
            if isinstance(value, list):
                targets = value
            else:
                mass += value
        yield node, (0.15 + 0.85 * mass, targets)

    state = run(Job(parse), read.lines(path))
    for _ in range(STEPS):
        state = run(Job(spread, gather), state)
    return ((node, rank) for node, (rank, _) in state)
