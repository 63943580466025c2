"""The workloads as idiomatic RDD code, on a stock `local[*]` session."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import add
from pathlib import Path
from typing import Any

from engine_inputs import STEPS, Pairs, neighbours
from pyspark import RDD, SparkConf, SparkContext

from course_lib import stable_hash, words
from course_lib.spark_session.java import find_java


@cache
def context() -> SparkContext:
    """Stock settings, apart from those that keep it quiet and on this machine."""
    os.environ.update(
        JAVA_HOME=str(find_java().home),
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
        PYTHONPATH=str(Path(__file__).parent),
    )
    quiet = [("spark.ui.enabled", "false"), ("spark.ui.showConsoleProgress", "false")]
    started = SparkContext("local[*]", "benchmark", conf=SparkConf().setAll(quiet))
    started.setLogLevel("ERROR")
    return started


def _lines(path: Path) -> RDD[str]:
    return context().textFile(str(path), context().defaultParallelism)


def word_count(path: Path) -> Pairs:
    return _lines(path).flatMap(words).map(lambda word: (word, 1)).reduceByKey(add).collect()


def pairs(path: Path) -> Pairs:
    def emit_pairs(line: str) -> Iterator[tuple[tuple[str, str], int]]:
        for word, near in neighbours(line):
            for other in near:
                yield (word, other), 1

    return _lines(path).flatMap(emit_pairs).reduceByKey(add).collect()


def stripes(path: Path) -> Pairs:
    def emit_stripes(line: str) -> Iterator[tuple[str, dict[str, int]]]:
        for word, near in neighbours(line):
            stripe: dict[str, int] = {}
            for other in near:
                stripe[other] = stripe.get(other, 0) + 1
            yield word, stripe

    def merge(summed: dict[str, int], stripe: dict[str, int]) -> dict[str, int]:
        for other, n in stripe.items():
            summed[other] = summed.get(other, 0) + n
        return summed

    return _lines(path).flatMap(emit_stripes).reduceByKey(merge).collect()


def join(path: Path) -> Pairs:
    rows = _lines(path).map(lambda line: line.split("\t"))
    planes = rows.filter(lambda row: row[0] == "plane").map(lambda row: (row[1], row[2]))
    flights = rows.filter(lambda row: row[0] == "flight").map(lambda row: (row[1], row[2]))
    return planes.join(flights, context().defaultParallelism).collect()


def postings(path: Path) -> Pairs:
    def emit_terms(line: str) -> Iterator[tuple[tuple[str, int], int]]:
        number, text = line.split("\t", 1)
        document = int(number)
        for term, frequency in Counter(words(text)).items():
            yield (term, document), frequency

    def gather(rows: Pairs) -> Pairs:
        for term, found in groupby(rows, lambda row: row[0][0]):
            yield term, [(document, frequency) for (_, document), frequency in found]

    terms: Any = _lines(path).flatMap(emit_terms)
    ordered = terms.repartitionAndSortWithinPartitions(None, lambda key: stable_hash(key[0]))
    return list(ordered.mapPartitions(gather).collect())


def pagerank(path: Path) -> Pairs:
    """Co-partitioned, with the links cached: one shuffle per step."""

    def spread(joined: tuple[list[str], float]) -> Iterator[tuple[str, float]]:
        targets, rank = joined
        share = rank / len(targets)
        for target in targets:
            yield target, share

    partitions = context().defaultParallelism
    rows = _lines(path).map(str.split)
    links = rows.map(lambda row: (row[0], row[1:])).partitionBy(partitions).cache()
    ranks = links.mapValues(lambda _: 1.0)
    for _ in range(STEPS):
        shares = links.join(ranks, partitions).values().flatMap(spread)
        ranks = shares.reduceByKey(add, partitions).mapValues(lambda mass: 0.15 + 0.85 * mass)
    found = ranks.collect()
    links.unpersist()
    return found
