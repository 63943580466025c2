"""The Spark back end: any job on the active session, with large results left on the cluster."""

import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from pyspark import RDD, AccumulatorParam, SparkContext, StorageLevel

from course_lib.backends.library import library_zip
from course_lib.backends.plan import MEMORY_BYTES, SMALL_BYTES, Plan, as_pairs, input_blocks, totals
from course_lib.backends.relay import Batch, Receipt, relay_map, relay_reduce, settle
from course_lib.blocks import Block, Folder, cut, size_of
from course_lib.job import Job, Pair, Tagged
from course_lib.result import Part, Result
from course_lib.schedule import Schedule
from course_lib.shipping import pack_job, unpack
from course_lib.spark_session import spark

FETCHED_BLOCKS = 64  # of a result on the cluster, brought to the driver at once

_supplied: "weakref.WeakSet[SparkContext]" = weakref.WeakSet()


def execute(plan: Plan) -> Result:
    context = spark().sparkContext
    if not str(context.master).startswith("local[") and context not in _supplied:
        context.addPyFile(library_zip())
        _supplied.add(context)
    rdd, schedule = _input(plan, context)
    counters = []
    kept: _Kept | None = None
    for number, job in enumerate(plan.jobs, 1):
        schedule = replace(schedule, maps=rdd.getNumPartitions())
        receipts = context.accumulator({}, _Latest())
        batches = _batches(job, rdd, schedule, receipts).persist(StorageLevel.MEMORY_AND_DISK)
        earlier, kept = kept, _Kept(batches)
        room = MEMORY_BYTES // schedule.maps
        summaries = batches.mapPartitions(partial(_summary, room)).collect()
        del earlier  # only now that this job has read it may the last one's output be released
        with plan.at_job(number):
            counted, loads = settle(receipts.value, schedule.reducers if job.reducer else 0)
        counters.append(counted)
        rdd = batches.mapPartitions(_pairs)
    parts = [
        Part(
            [
                Block(count, size, data) if data else _Remote(count, size, (kept, number, index))
                for index, (count, size, data) in enumerate(summary)
            ],
            kept,
        )
        for number, summary in enumerate(summaries)
    ]
    return Result(parts, totals(counters), loads, rdd=rdd)


def _input(plan: Plan, context: SparkContext) -> tuple[RDD[Pair], Schedule]:
    """The records as an RDD with one partition per map task."""
    given, cores = plan.records, context.defaultParallelism
    if (rdd := _on_cluster(given, context)) is not None:
        if plan.maps and plan.maps != rdd.getNumPartitions():
            rdd = _spread(rdd, plan.maps)
        return rdd.mapPartitions(as_pairs), plan.schedule(SMALL_BYTES, cores)
    folder = Folder()
    try:
        blocks = input_blocks(given, folder)
        schedule = plan.schedule(size_of(blocks), cores)
        splits = cut(blocks, schedule)
        slices = [[(block.read(), *span) for block, *span in split.slices] for split in splits]
    finally:
        folder.remove()
    return context.parallelize(slices, len(slices)).flatMap(_split_records), schedule


def _on_cluster(given: Any, context: SparkContext) -> RDD[Any] | None:
    """`given` as an RDD, if any of it is on the cluster already."""
    if isinstance(given, Result) and given.rdd is not None and given.rdd.context is context:
        given = given.rdd
    if isinstance(given, Tagged):
        found = {name: _on_cluster(items, context) for name, items in given.inputs.items()}
        if any(rdd is not None for rdd in found.values()):
            return context.union(
                [
                    (rdd or context.parallelize(given.inputs[name])).map(partial(_tag, name))
                    for name, rdd in found.items()
                ]
            )
    return given if isinstance(given, RDD) else None


def _tag(name: str, item: Any) -> Pair:
    return name, item


def _spread(rdd: RDD[Any], partitions: int) -> RDD[Any]:
    """Even splits in the same order, which `repartition` and `coalesce` would not keep."""
    numbered = rdd.zipWithIndex().map(lambda found: (found[1], found[0]))
    total = max(1, rdd.count())
    return numbered.repartitionAndSortWithinPartitions(
        partitions, lambda index: index * partitions // total
    ).values()


def _batches(job: Job, records: RDD[Pair], schedule: Schedule, receipts: Any) -> RDD[Batch]:
    packed = pack_job(job)

    def side(relay: Any, number: int, given: Iterable[Any]) -> Iterator[Any]:
        for item in relay(packed, schedule, number, given):
            if isinstance(item, Receipt):
                receipts.add({item.name: item})
            else:
                yield item

    rdd = records.mapPartitionsWithIndex(partial(side, relay_map))
    if job.reducer:
        parcels = rdd.partitionBy(schedule.reducers, int).map(itemgetter(1))
        rdd = parcels.mapPartitionsWithIndex(partial(side, relay_reduce))
    return rdd.map(itemgetter(1))


def _split_records(slices: list[Any]) -> Iterator[Pair]:
    return chain.from_iterable(unpack(data)[start:stop] for data, start, stop in slices)


def _pairs(batches: Iterable[Batch]) -> Iterator[Pair]:
    return chain.from_iterable(unpack(data) for _, data in batches)


def _summary(room: int, batches: Iterable[Batch]) -> list[list[tuple[int, int, bytes]]]:
    """The count and size of each block, and the blocks themselves as far as `room` allows."""
    summary = []
    for count, data in batches:
        room -= len(data)
        summary.append((count, len(data), data if room >= 0 else b""))
    return [summary]


class _Latest(AccumulatorParam[dict[str, Receipt]]):
    """Keeps one receipt per task, so a task that Spark runs again is not counted again."""

    def zero(self, value: dict[str, Receipt]) -> dict[str, Receipt]:
        return {}

    def addInPlace(
        self, value1: dict[str, Receipt], value2: dict[str, Receipt]
    ) -> dict[str, Receipt]:
        value1.update(value2)
        return value1


class _Kept:
    """Output that is persisted on the cluster for as long as a result refers to it."""

    def __init__(self, batches: RDD[Batch]) -> None:
        self.batches = batches
        self._fetched: tuple[Any, list[Batch]] = (None, [])
        weakref.finalize(self, _release, batches).atexit = False

    def fetch(self, part: int, index: int) -> bytes:
        start = index - index % FETCHED_BLOCKS
        if self._fetched[0] != (part, start):
            found = self.batches.context.runJob(
                self.batches, lambda all: islice(all, start, start + FETCHED_BLOCKS), [part]
            )
            self._fetched = (part, start), found
        return self._fetched[1][index - start][1]


def _release(batches: RDD[Batch]) -> None:
    with suppress(Exception):  # the session may have been stopped
        batches.unpersist()


@dataclass(frozen=True)
class _Remote(Block):
    """A block on the cluster. Sent to a local worker, it travels as an ordinary block."""

    def read(self) -> bytes:
        kept, part, index = self.where
        return bytes(kept.fetch(part, index))

    def __reduce__(self) -> tuple[Any, ...]:
        return Block, (self.count, self.size, self.read())
