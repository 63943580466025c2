"""What all back ends share: the request, its input as blocks, and the sum of the tasks' counts."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from course_lib.backends.progress import progress
from course_lib.blocks import Block, Folder, Spool
from course_lib.errors import JobError, brief
from course_lib.job import ENGINE_COUNTERS, Job, Pair
from course_lib.result import Result
from course_lib.schedule import Schedule

MEMORY_BYTES = 16 << 20  # of pickled records that one phase keeps off the disk
SMALL_BYTES = 256 << 10  # below this, sending a phase to other processes costs more than it saves
SPLIT_BYTES = 32 << 20
REDUCE_WAVES = 4


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    records: Any
    maps: int | None = None
    reducers: int | None = None
    combiner_passes: int = 1
    mrjob_args: tuple[str, ...] = ()

    def schedule(self, size: int, cores: int | None = None) -> Schedule:
        """The schedule for a job on `size` bytes. A small job runs the same on every machine."""
        if size < SMALL_BYTES:
            maps = reducers = 2
        else:
            cores = max(2, cores or usable_cores())
            waves = 1 + size // (cores * SPLIT_BYTES)
            # Every map task writes a run for every reducer, so reducers must stay few.
            maps, reducers = cores * waves, cores * min(waves, REDUCE_WAVES)
        return Schedule(self.maps or maps, self.reducers or reducers, self.combiner_passes)

    @contextmanager
    def at_job(self, number: int) -> Iterator[None]:
        """Has an error say which job of a chain it comes from."""
        try:
            yield
        except JobError as error:
            if len(self.jobs) == 1:
                raise
            place = ", ".join(filter(None, [error.place, f"in job {number} of {len(self.jobs)}"]))
            raise JobError(error.kind, error.problem, place, error.frames) from error.__cause__


@cache
def usable_cores() -> int:
    from loky import cpu_count  # it knows of affinity and of container limits

    return int(cpu_count())


def input_blocks(records: Any, folder: Folder) -> list[Block]:
    """The input, read once. Tasks load copies, so a run never changes it."""
    if isinstance(records, Result):
        return [block for part in records.parts for block in part.blocks]
    if isinstance(records, str | bytes | os.PathLike):
        raise TypeError(
            f"run() takes (key, value) records, not the text or path {brief(records)}. "
            "For a file use read.lines(path); for text use enumerate(text.splitlines())."
        )
    if isinstance(records, Mapping):
        raise TypeError("run() takes (key, value) records, not a dict. Pass its .items().")
    if not isinstance(records, Iterable):
        advice = ' Pass backend="spark" for an RDD.' if hasattr(records, "mapPartitions") else ""
        raise TypeError(f"run() takes (key, value) records, not {brief(records)}.{advice}")
    blocks = []
    with progress("read", "records") as advance:
        for block in Spool(folder.path, MEMORY_BYTES).writing(as_pairs(records)):
            blocks.append(block)
            advance(block.count)
    return blocks


def as_pairs(records: Iterable[Any]) -> Iterator[Pair]:
    for record in records:
        if type(record) is not tuple or len(record) != 2:
            if not isinstance(record, tuple | list) or len(record) != 2:
                raise TypeError(
                    f"The input record {brief(record)} is not a (key, value) pair. "
                    "enumerate(items) gives each item a number as its key."
                )
            record = tuple(record)
        yield record


def totals(counters: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    summed = dict.fromkeys(ENGINE_COUNTERS, 0)
    for one in counters:
        for name, amount in one.items():
            summed[name] = summed.get(name, 0) + amount
    return summed
