"""The shuffle: map tasks write sorted runs, one per reducer, and each reducer merges its own."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from numbers import Integral
from operator import itemgetter
from typing import Any

from course_lib.blocks import Block, Spool
from course_lib.errors import Slip, blame, brief, own_frames
from course_lib.job import Job
from course_lib.keys import ordering, stable_hash

Row = tuple[Any, list[Any]]  # a key and some of its values
Groups = dict[Any, list[Any]]

ROW_VALUES = 1024  # a larger group takes several rows, so that a reducer can stream it
FAN_IN = 64  # runs merged at once; each holds one block in memory

_key, _values = itemgetter(0), itemgetter(1)


@dataclass(frozen=True)
class Run:
    """Rows in key order."""

    blocks: list[Block]
    records: int

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)


def partition(job: Job, groups: Groups, reducers: int, task: str) -> list[tuple[int, list[Row]]]:
    """The sorted rows for each reducer that gets any."""
    parts: list[list[Row]] = [[] for _ in range(reducers)]
    choose = job.partitioner
    try:
        for row in groups.items():
            if choose is None:
                number = stable_hash(row[0]) % reducers
            else:
                number = choose(row[0], reducers)
                if not (isinstance(number, int | Integral) and 0 <= number < reducers):
                    raise Slip(
                        "bad-partition",
                        f"The partitioner returned {brief(number)}. With {reducers} reducer(s), "
                        f"it must return a whole number from 0 to {reducers - 1}.",
                    )
            parts[number].append(row)
    except Exception as error:
        place = f"in the partitioner of {task}, at the key {brief(row[0])}"
        raise blame(error, place, choose) from error
    return [(number, _sorted(job, rows, task)) for number, rows in enumerate(parts) if rows]


def write_run(rows: list[Row], spool: Spool) -> Run:
    sizes = list(map(len, map(_values, rows)))
    if max(sizes) > ROW_VALUES:
        rows = [
            (key, values[start : start + ROW_VALUES])
            for key, values in rows
            for start in range(0, len(values), ROW_VALUES)
        ]
    return Run(spool.write(rows), sum(sizes))


def merge(
    job: Job, runs: list[Run], spool: Spool, task: str, counters: Counter[str]
) -> Iterator[tuple[Any, Iterable[Any]]]:
    """Each key in order, with a stream of its values from all the runs."""
    while len(runs) > FAN_IN:
        some = runs[:FAN_IN]
        rows = chain.from_iterable(_merged(job, some, task))
        runs = [*runs[FAN_IN:], Run(spool.scratch().write(rows), sum(r.records for r in some))]
        counters["spilled_records"] += runs[-1].records
    groups = 0
    try:
        for key, found in groupby(chain.from_iterable(_merged(job, runs, task)), _key):
            groups += 1
            yield key, chain.from_iterable(map(_values, found))
    finally:
        counters["reduce_input_groups"] = groups


def _merged(job: Job, runs: list[Run], task: str) -> Iterator[list[Row]]:
    """Batches of rows in order. Sorting whole blocks is many times faster than a heap of rows."""
    order = ordering(job.sort_key) if job.sort_key else _key
    sources = [iter(run.blocks) for run in runs]
    held = {number: next(source).load() for number, source in enumerate(sources)}
    while held:
        # Every row up to the lowest of the blocks' last keys is in memory now.
        bound = order(_sorted(job, [rows[-1] for rows in held.values()], task)[0])
        batch: list[Row] = []
        for number, rows in list(held.items()):
            try:
                cut = bisect_right(rows, bound, key=order)
            except TypeError:
                cut = len(rows)  # sorting the batch names the keys that cannot be compared
            batch += rows[:cut]
            del rows[:cut]
            if not rows:
                if block := next(sources[number], None):
                    held[number] = block.load()
                else:
                    del held[number]
        yield _sorted(job, batch, task)


def _sorted(job: Job, rows: list[Row], task: str) -> list[Row]:
    try:
        return sorted(rows, key=ordering(job.sort_key) if job.sort_key else _key)
    except Exception as error:
        cause = error if own_frames(error) else _incomparable(job, rows) or error
        raise blame(cause, f"in the sort of {task}", job.sort_key) from error


def _incomparable(job: Job, rows: list[Row]) -> Slip | None:
    def shape(key: Any) -> Any:
        return tuple(map(shape, key)) if isinstance(key, tuple) else type(key).__name__

    keys = list(map(_key, rows))
    by_text = sorted(keys, key=repr)
    by_shape = list({shape(key): key for key in keys}.values())[:20]
    for a, b in chain(pairwise(by_text), ((a, b) for a in by_shape for b in by_shape)):
        try:
            sorted([a, b], key=job.sort_key)
        except TypeError as error:
            return Slip(
                "incomparable-keys",
                f"The keys {brief(a)} and {brief(b)} cannot be compared ({error}), so they cannot "
                "be sorted. Give all keys one shape, or give the job a `sort_key` that does.",
            )
    return None
