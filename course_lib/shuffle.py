"""The shuffle: map tasks write sorted runs, one per reducer, and each reducer merges its own."""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from operator import itemgetter
from typing import Any

from course_lib.blocks import Block, Spool, next_step, size_of
from course_lib.errors import JobError, Slip, blame, brief, own_frames
from course_lib.job import Job
from course_lib.keys import columns_of, incomparable, ordering, sorter, stable_hashes, unordered
from course_lib.plurals import counted

Row = tuple[Any, list[Any]]  # a key and some of its values

KEY_COST = 8  # in memory, a row's key and list weigh about as much as this many small values
BLOCK_VALUES = 16_384
FAN_IN = 64  # runs merged at once; each holds one block in memory

_key = itemgetter(0)


@dataclass(frozen=True)
class Groups:
    """Distinct keys, and the list of values of each.

    Where every key has one value, as after most combiners, the values stand bare: visiting
    scattered lists in sorted order costs far more than making new ones.
    """

    keys: list[Any]
    values: list[Any]
    records: int

    @staticmethod
    def taken_from(lists: dict[Any, list[Any]]) -> "Groups":
        records = sum(map(len, lists.values()))
        values = chain.from_iterable(lists.values()) if records == len(lists) else lists.values()
        groups = Groups(list(lists), list(values), records)
        lists.clear()
        return groups

    def __iter__(self) -> Iterator[Row]:
        return self._rows(self.keys, self.values)

    def at(self, places: list[int]) -> Iterator[Row]:
        """The rows at `places`. They are fetched in batches, so that waits for memory overlap."""
        # With a spare place at the end, `itemgetter` gives a tuple even for a batch of one.
        picks = (itemgetter(*places[n : n + 512], 0) for n in range(0, len(places), 512))
        return chain.from_iterable(
            self._rows(pick(self.keys)[:-1], pick(self.values)[:-1]) for pick in picks
        )

    def _rows(self, keys: Iterable[Any], values: Iterable[Any]) -> Iterator[Row]:
        bare = self.records == len(self.keys)
        return zip(keys, ([one] for one in values) if bare else values, strict=True)


@dataclass(frozen=True)
class Run:
    """Rows in key order."""

    blocks: list[Block]
    records: int

    @property
    def size(self) -> int:
        return size_of(self.blocks)


def partition(job: Job, keys: list[Any], reducers: int, task: str) -> list[tuple[int, list[int]]]:
    """For each reducer that gets any of `keys`, their places in that list, in sorted order."""
    parts: list[list[int]] = [[] for _ in range(reducers)]
    choose, columns = job.partitioner, columns_of(keys)
    try:
        if choose is None:
            for place, number in enumerate(stable_hashes(keys, columns)):
                parts[number % reducers].append(place)
        else:
            for place, key in enumerate(keys):
                number = choose(key, reducers)
                whole = type(number) is int or isinstance(number, Integral)
                if not (whole and 0 <= number < reducers):
                    raise Slip(
                        "bad-partition",
                        f"The partitioner returned {brief(number)}. "
                        f"With {counted(reducers, 'reducer')}, "
                        f"it must return a whole number from 0 to {reducers - 1}.",
                    )
                parts[number].append(place)
    except Exception as error:
        unplaced = keys[sum(map(len, parts))]
        where = f"in the partitioner of {task}, at the key {brief(unplaced)}"
        raise blame(error, where, choose) from error
    sort = sorter(keys, columns, job.sort_key)
    for part in parts:
        try:
            part[:] = sort(part)
        except Exception as error:
            raise _unsortable(error, job, [keys[n] for n in part], task) from error
    return [(number, part) for number, part in enumerate(parts) if part]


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
    """Each key in order, with a stream of its values from all the runs.

    Rows come in sorted batches. A group inside a batch is joined into one list, which is quick.
    A batch's last group is streamed instead, since it may be too large for memory.
    """
    order = ordering(job.sort_key) if job.sort_key else None
    batches = map(iter, _merged(job, runs, task))
    rows: Iterator[Row] | None  # what is left of the current batch
    following: Any  # the key of the latest row
    groups = 0

    def check(key: Any, following: Any) -> None:
        # Sets, for one, can be sorted without an error, but equal ones may not end up together.
        if not (order(key) < order(following) if order else key < following):
            raise blame(unordered(key, following), f"in the sort of {task}", job.sort_key)

    def rest(key: Any) -> Iterator[list[Any]]:
        """The last key of a batch may go on in any number of later ones."""
        nonlocal rows, following
        rows = None
        for batch in batches:
            for following, values in batch:
                if following != key:
                    rows = chain([(following, values)], batch)
                    return
                yield values

    try:
        rows = next(batches, None)
        while rows:
            key, values = next(rows)
            for following, more in rows:
                if following == key:
                    values += more
                    continue
                groups += 1
                yield key, values
                if order or not key < following:
                    check(key, following)
                key, values = following, more
            groups += 1
            yield key, chain(values, chain.from_iterable(unread := rest(key)))
            deque(unread, maxlen=0)  # skips what the reducer left
            if rows:
                check(key, following)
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
                # One block is always used up, so the merge ends even if the order is faulty.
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
        keys = list(map(_key, rows))
        if not job.sort_key and len(set(keys)) == 1:  # one key, such as None, needs no order
            return rows
        raise _unsortable(error, job, keys, task) from error


def _unsortable(error: Exception, job: Job, keys: list[Any], task: str) -> JobError:
    cause = error if own_frames(error) else incomparable(keys, job.sort_key) or error
    return blame(cause, f"in the sort of {task}", job.sort_key)
