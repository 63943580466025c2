"""The workloads as MRJob classes, with mrjob's default protocols."""

import shlex
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from engine_inputs import Pairs, neighbours
from mrjob.job import MRJob
from mrjob.step import MRStep

from course_lib import words

STEPS = 2  # of PageRank: all ten would take minutes


class Benchmark(MRJob):
    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--algorithm")


class Summing(Benchmark):
    def combiner(self, key: Any, values: Iterable[int]) -> Pairs:
        yield key, sum(values)

    def reducer(self, key: Any, values: Iterable[int]) -> Pairs:
        yield key, sum(values)


class WordCount(Summing):
    def mapper(self, _: None, line: str) -> Pairs:
        for word in words(line):
            yield word, 1


class WordPairs(Summing):
    def mapper(self, _: None, line: str) -> Pairs:
        for word, near in neighbours(line):
            for other in near:
                yield (word, other), 1


class Stripes(Benchmark):
    def mapper(self, _: None, line: str) -> Pairs:
        for word, near in neighbours(line):
            stripe: dict[str, int] = {}
            for other in near:
                stripe[other] = stripe.get(other, 0) + 1
            yield word, stripe

    def reducer(self, word: str, stripes: Iterable[dict[str, int]]) -> Pairs:
        summed: dict[str, int] = {}
        for stripe in stripes:
            for other, n in stripe.items():
                summed[other] = summed.get(other, 0) + n
        yield word, summed

    combiner = reducer


class Join(Benchmark):
    def mapper(self, _: None, line: str) -> Pairs:
        table, tail, field = line.split("\t")
        yield tail, (table, field)

    def reducer(self, tail: str, rows: Iterable[tuple[str, str]]) -> Pairs:
        found: dict[str, list[str]] = {"plane": [], "flight": []}
        for table, field in rows:
            found[table].append(field)
        for model in found["plane"]:
            for route in found["flight"]:
                yield tail, (model, route)


class Postings(Benchmark):
    SORT_VALUES = True  # mrjob's secondary sort, which compares text: hence the leading zeros

    def mapper(self, _: None, line: str) -> Pairs:
        number, text = line.split("\t", 1)
        document = number.zfill(8)
        for term, frequency in Counter(words(text)).items():
            yield term, (document, frequency)

    def reducer(self, term: str, found: Iterable[tuple[str, int]]) -> Pairs:
        yield term, [(int(document), frequency) for document, frequency in found]


class PageRank(Benchmark):
    def steps(self) -> list[MRStep]:
        first = MRStep(mapper=self.parse_and_spread, reducer=self.gather)
        return [first, *[MRStep(mapper=self.spread, reducer=self.gather)] * (STEPS - 1)]

    def parse_and_spread(self, _: None, line: str) -> Pairs:
        node, *targets = line.split()
        return self.spread(node, (1.0, targets))

    def spread(self, node: str, state: tuple[float, list[str]]) -> Pairs:
        rank, targets = state
        yield node, targets
        share = rank / len(targets)
        for target in targets:
            yield target, share

    def gather(self, node: str, values: Iterable[Any]) -> Pairs:
        targets, mass = [], 0.0
        for value in values:
            if isinstance(value, list):
                targets = value
            else:
                mass += value
        yield node, (0.15 + 0.85 * mass, targets)


JOBS = {
    "word_count": WordCount,
    "pairs": WordPairs,
    "stripes": Stripes,
    "join": Join,
    "postings": Postings,
    "pagerank": PageRank,
}


def answer(runner: str, algorithm: str, path: Path) -> Pairs:
    options = ["-r", runner, "--no-conf", "--no-bootstrap-mrjob", "--algorithm", algorithm]
    options += ["--python-bin", shlex.quote(sys.executable)] if runner == "local" else []
    options += ["--cmdenv", f"PYTHONPATH={Path(__file__).parent}"]
    job = JOBS[algorithm]([*options, str(path)])
    with job.make_runner() as running:
        running.run()
        found = list(job.parse_output(running.cat_output()))
    return [(node, rank) for node, (rank, _) in found] if algorithm == "pagerank" else found


if __name__ == "__main__":
    JOBS[sys.argv[sys.argv.index("--algorithm") + 1]].run()
