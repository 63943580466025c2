"""Tasks for a system that routes records by a key: Spark, or Hadoop through mrjob.

That system is given whole blocks, keyed by the reducer's number. Partitioning, sorting and
grouping stay with the engine's own tasks, so they mean the same on every back end.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from course_lib.backends.plan import MEMORY_BYTES, totals
from course_lib.blocks import Block, Folder, Spool
from course_lib.errors import JobError
from course_lib.job import Pair
from course_lib.schedule import Schedule
from course_lib.shuffle import Run
from course_lib.tasks import Done, Task, map_task, reduce_task

# (map task, run, position in the run, records in the run, rows in the block, the block)
Parcel = tuple[int, int, int, int, int, bytes]
Batch = tuple[int, bytes]  # a block of output, with its number of records


@dataclass(frozen=True)
class Receipt:
    """A task's account of itself. One is kept per task, however often the task was tried."""

    name: str
    counters: dict[str, Any]
    load: int = 0
    error: JobError | None = None


def relay_map(
    job: bytes, schedule: Schedule, number: int, records: Iterable[Pair]
) -> Iterator[Receipt | tuple[int, Any]]:
    """A receipt, then `(reducer, parcel)`; from a map-only job, `(number, batch)`."""
    name, folder, read = f"map task {number}", Folder(), Counter[str]()

    def counted() -> Iterator[Pair]:
        for record in records:
            read["map_input_records"] += 1
            yield record

    try:
        stream = counted()
        done = map_task(Task(job, name, schedule, Spool(folder.path, MEMORY_BYTES)), stream)
        for _ in stream:  # a @task may stop early; its whole split still counts as input
            pass
        yield Receipt(name, {**done.counters, **read})
        yield from _batches(number, done)
        for index, (reducer, run) in enumerate(done.runs):
            for position, block in enumerate(run.blocks):
                yield reducer, (number, index, position, run.records, block.count, block.read())
    except JobError as error:
        yield Receipt(name, {}, error=error)
    finally:
        folder.remove()


def relay_reduce(
    job: bytes, schedule: Schedule, number: int, parcels: Iterable[Parcel]
) -> Iterator[Receipt | tuple[int, Batch]]:
    """A receipt, then `(number, batch)`. The parcels may come in any order."""
    name, folder = f"reduce task {number}", Folder()
    try:
        inbox = Spool(folder.path, MEMORY_BYTES)
        found: dict[tuple[int, int, int], dict[int, Block]] = defaultdict(dict)
        for source, index, position, records, rows, data in parcels:
            found[source, index, records][position] = inbox.keep(rows, data)
        runs = [
            Run([blocks[n] for n in range(len(blocks))], records)
            for (_, _, records), blocks in sorted(found.items())
        ]
        done = reduce_task(Task(job, name, schedule, Spool(folder.path, MEMORY_BYTES)), runs)
        yield Receipt(name, dict(done.counters), sum(run.records for run in runs))
        yield from _batches(number, done)
    except JobError as error:
        yield Receipt(name, {}, error=error)
    finally:
        folder.remove()


def _batches(number: int, done: Done) -> Iterator[tuple[int, Batch]]:
    return ((number, (block.count, block.read())) for block in done.output)


def settle(receipts: dict[str, Receipt], reducers: int) -> tuple[dict[str, Any], list[int]]:
    """A job's counters and loads, or the error of its earliest task that failed."""
    for _, receipt in sorted(receipts.items()):
        if receipt.error:
            raise receipt.error
    loads = [receipts[f"reduce task {n}"].load for n in range(reducers)]
    return totals(receipt.counters for receipt in receipts.values()), loads
