"""Jobs that between them use every feature of `Job`, with their answers worked out plainly."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

from course_lib import Job, count, stable_hash, tagged, task, words


@dataclass(frozen=True)
class Reference:
    jobs: object
    records: object
    expected: list  # in any order
    options: dict = field(default_factory=dict)
    same_bytes: bool = True


_random = Random(0)
LINES = [(n, " ".join(_random.choices(["a", "b", "né", "字", "9", "10"], k=5))) for n in range(30)]
COUNTS = Counter(word for _, line in LINES for word in line.split())
BIGRAMS = Counter(b for _, line in LINES for b in pairwise(line.split()))
FIRSTS = Counter(a for a, _ in BIGRAMS.elements())
ODD_VALUES = [b"\x00\n\t\xff", "tab\tand\nnewline", None, {1: (2, 3)}, {4}, 2**80, float("inf")]


def emit_words(_, line):
    count("lines")
    for word in words(line):
        yield word, 1


def total(key, values):
    yield key, sum(values)


def same(key, value):
    yield key, value


def each(key, values):
    return [(key, value) for value in values]


@task
def count_in_mapper(records):
    yield from Counter(word for _, line in records for word in words(line)).items()


def emit_bigrams(_, line):
    found = words(line)
    for first, second in pairwise(found):
        yield (first, second), 1
        yield (first, None), 1


@task
def divide(groups):
    for (first, second), values in groups:
        if second is None:
            marginal = sum(values)
            count("rows")
        else:
            yield (first, second), sum(values) / marginal


@task
def groups_seen(groups):
    yield "groups", sum(1 for _ in groups)


@task
def first_record(records):
    yield next(records)


def cross(key, rows):
    rows = list(rows)
    return [(key, (a, b)) for s, a in rows if s == "left" for t, b in rows if t == "right"]


def point_job():
    @dataclass(frozen=True, order=True)
    class Point:
        x: int

    return Job(lambda n, _: [(Point(n % 2), Point(n))], lambda k, vs: [(k.x, max(vs).x)])


REFERENCES = {
    "combiner": Reference(
        Job(emit_words, total, combiner=total), LINES, [*COUNTS.items()], {"combiner_passes": 2}
    ),
    "in-mapper combining": Reference(Job(count_in_mapper, total), LINES, [*COUNTS.items()]),
    "order inversion": Reference(
        Job(
            emit_bigrams,
            divide,
            combiner=total,
            partitioner=lambda key, reducers: stable_hash(key[0]) % reducers,
            sort_key=lambda key: (key[0], key[1] or ""),
        ),
        LINES,
        [(pair, n / FIRSTS[pair[0]]) for pair, n in BIGRAMS.items()],
    ),
    "numbers and odd values": Reference(
        Job(same, each),
        list(zip([100, 10, 9, -1, 9.5, 10.0, 8], ODD_VALUES, strict=True)),
        list(zip([100, 10, 9, -1, 9.5, 10, 8], ODD_VALUES, strict=True)),
    ),
    "map-only": Reference(Job(same), LINES[::-1], LINES),
    "a task that stops early": Reference(Job(first_record), LINES, LINES[::10]),
    "empty reducers": Reference(
        Job(same, groups_seen, partitioner=lambda key, n: 1), LINES, [("groups", 0), ("groups", 30)]
    ),
    "no input": Reference(Job(same, groups_seen), [], [("groups", 0)] * 2),
    "tagged join": Reference(
        Job(lambda side, row: [(row[0], (side, row[1]))], cross),
        tagged(left=[(1, "a"), (2, "b")], right=[(1, "x"), (1, "y"), (3, "z")]),
        [(1, ("a", "x")), (1, ("a", "y"))],
    ),
    # The class travels with the records, and its pickle varies by a few bytes.
    "a local class": Reference(point_job(), LINES, [(0, 28), (1, 29)], same_bytes=False),
    "many blocks": Reference(
        Job(lambda n, _: [(m % 3000, n) for m in range(500 * n, 500 * n + 500)], total),
        LINES,
        [(key, sum(range(key // 500, 30, 6))) for key in range(3000)],
    ),
    "chain": Reference(
        [Job(emit_words, total), Job(lambda word, n: [(len(word), n)]), Job(same, total)],
        LINES,
        [(size, sum(n for w, n in COUNTS.items() if len(w) == size)) for size in (1, 2)],
        {"maps": 2},
        same_bytes=False,  # Spark keeps the parts of one job as the splits of the next
    ),
}
