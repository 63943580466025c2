"""The shuffle: map tasks write sorted runs, one per reducer, and each reducer merges its own."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from numbers import Integral
from operator import itemgetter
from typing import Any

from course_lib.blocks import Block, Spool, next_step
from course_lib.errors import Slip, blame, brief, own_frames
from course_lib.job import Job
from course_lib.keys import incomparable, ordering, stable_hashes, unordered

Row = tuple[Any, list[Any]]  # a key and some of its values
Groups = dict[Any, list[Any]]

KEY_COST = 8  # in memory, a row's key and list weigh about as much as this many small values
BLOCK_VALUES = 16_384
FAN_IN = 64  # runs merged at once; each holds one block in memory

_key, _values = itemgetter(0), itemgetter(1)
_WHOLE = int | Integral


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
        if choose is None:
            hashes = stable_hashes(groups)
            for row in groups.items():
                parts[next(hashes) % reducers].append(row)
        else:
            for row in groups.items():
                number = choose(row[0], reducers)
                if not (isinstance(number, _WHOLE) and 0 <= number < reducers):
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


def write_run(rows: Iterable[Row], spool: Spool) -> Run:
    """A large group is cut into rows in several blocks, so that a reducer can stream it."""
    blocks: list[Block] = []
    batch: list[Row] = []
    records, step, room = 0, 256, 256
    for row in rows:
        size = len(row[1])
        records += size
        if size > room:
            (key, values), start = row, 0
            while size - start > room:
                if room > 0:
                    batch.append((key, values[start : start + room]))
                    start += room
                blocks.append(spool.add(batch))
                step = room = next_step(step, blocks[-1], BLOCK_VALUES)
                batch = []
            row, size = (key, values[start:]), size - start
        batch.append(row)
        room -= size + KEY_COST
    return Run([*blocks, spool.add(batch)], records)


def fewer_runs(
    job: Job, runs: list[Run], spool: Spool, task: str, counters: Counter[str]
) -> list[Run]:
    """Merge runs on disk until the rest can be merged at once."""
    while len(runs) > FAN_IN:
        some = min(FAN_IN, len(runs) - FAN_IN + 1)
        merged = write_run(chain.from_iterable(_merged(job, runs[:some], task)), spool.scratch())
        counters["spilled_records"] += merged.records
        runs = [*runs[some:], merged]
    return runs


def merge(
    job: Job, runs: list[Run], task: str, counters: Counter[str]
) -> Iterator[tuple[Any, Iterable[Any]]]:
    """Each key in order, with a stream of its values from all the runs."""
    order = ordering(job.sort_key) if job.sort_key else None
    groups, flatten = 0, chain.from_iterable
    last: Any = None
    try:
        for key, rows in groupby(flatten(_merged(job, runs, task)), _key):
            # Sets, for one, can be sorted without an error, but equal ones may not end up together.
            if groups and not (order(last) < order(key) if order else last < key):
                raise blame(unordered(last, key), f"in the sort of {task}", job.sort_key)
            groups, last = groups + 1, key
            yield key, flatten(map(_values, rows))
    finally:
        counters["reduce_input_groups"] = groups


def _merged(job: Job, runs: list[Run], task: str) -> Iterator[list[Row]]:
    """Batches of rows in order. Sorting whole blocks is many times faster than a heap of rows."""
    order = _row_order(job)
    sources = [iter(run.blocks) for run in runs]
    held = {number: next(source).load() for number, source in enumerate(sources)}
    while held:
        # Every row up to the lowest of the blocks' last keys is in memory now.
        lowest = _sorted(job, [rows[-1] for rows in held.values()], task)[0]
        bound = order(lowest)
        batch: list[Row] = []
        for number, rows in list(held.items()):
            try:
                cut = len(rows) if rows[-1] is lowest else bisect_right(rows, bound, key=order)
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


def _row_order(job: Job) -> Callable[[Row], Any]:
    if job.sort_key is None:
        return _key
    order = ordering(job.sort_key)
    return lambda row: order(row[0])


def _sorted(job: Job, rows: list[Row], task: str) -> list[Row]:
    try:
        return sorted(rows, key=_row_order(job))
    except Exception as error:
        cause = (
            error
            if own_frames(error)
            else incomparable(list(map(_key, rows)), job.sort_key) or error
        )
        raise blame(cause, f"in the sort of {task}", job.sort_key) from error
