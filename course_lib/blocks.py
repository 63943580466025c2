"""Records at rest: pickled in batches, in memory while they are few and on disk after that."""

import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from course_lib.schedule import Schedule
from course_lib.shipping import pack, unpack

BLOCK_BYTES = 128 << 10
BLOCK_RECORDS = 2048

_TOKEN = os.urandom(4).hex()  # containers may share a temporary folder, and process ids too


@dataclass(frozen=True)
class Block:
    """One batch, pickled."""

    count: int  # of items
    size: int  # in bytes
    where: Any  # the bytes themselves, or (file, offset)

    @property
    def on_disk(self) -> bool:
        return not isinstance(self.where, bytes)

    def read(self) -> bytes:
        if isinstance(self.where, bytes):
            return self.where
        path, offset = self.where
        with open(path, "rb") as file:
            file.seek(offset)
            return file.read(self.size)

    def load(self) -> list[Any]:
        items: list[Any] = unpack(self.read())
        return items


def count_of(blocks: list[Block]) -> int:
    return sum(block.count for block in blocks)


def size_of(blocks: list[Block]) -> int:
    return sum(block.size for block in blocks)


class Folder:
    """A private temporary folder. It is made on first use, and removed when nothing needs it."""

    def __init__(self) -> None:
        self.path = folder_prefix() + os.urandom(8).hex()
        self.remove = weakref.finalize(self, _remove, self.path, os.getpid())


def folder_prefix() -> str:
    """How the paths of this process's folders start."""
    return os.path.join(tempfile.gettempdir(), f"course_lib-{os.getpid()}-{_TOKEN}-")


def _remove(path: str, owner: int) -> None:
    # A forked child has a copy of the Folder, but not of the files. A small job has no files.
    if os.getpid() == owner and os.access(path, os.F_OK):
        shutil.rmtree(path, ignore_errors=True)


@dataclass
class Spool:
    """Takes blocks: the first `memory` bytes stay in memory, and the rest go to a file."""

    folder: str
    memory: int
    scratch_folder: str = ""
    file: str = ""

    def scratch(self) -> "Spool":
        """A spool for blocks that are not part of the output."""
        return Spool(self.scratch_folder or self.folder, 0)

    def write(self, items: Iterable[Any]) -> list[Block]:
        return list(self.writing(items))

    def writing(self, items: Iterable[Any]) -> Iterator[Block]:
        stream, step = iter(items), 32
        while batch := list(islice(stream, step)):
            yield (block := self.add(batch))
            step = next_step(step, block, BLOCK_RECORDS)

    def add(self, batch: list[Any]) -> Block:
        return self.keep(len(batch), pack(batch))

    def keep(self, count: int, data: bytes) -> Block:
        self.memory -= len(data)
        if self.memory >= 0:
            return Block(count, len(data), data)
        if not self.file:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            self.file = os.path.join(self.folder, os.urandom(8).hex())
        with open(self.file, "ab") as file:
            offset = file.tell()
            file.write(data)
        return Block(count, len(data), (self.file, offset))


def next_step(step: int, block: Block, most: int) -> int:
    """How many items to put in the next block, now that `step` of them made `block`."""
    return min(step * 8, most, 1 + step * BLOCK_BYTES // block.size)


@dataclass(frozen=True)
class Split:
    """A stretch of records: slices of blocks."""

    slices: list[tuple[Block, int, int]]

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(block.load()[start:stop] for block, start, stop in self.slices)


def cut(blocks: list[Block], schedule: Schedule) -> list[Split]:
    """The input of each map task."""
    splits, index, first = [], 0, 0  # `first` is the number of the first record of blocks[index]
    for start, stop in schedule.bounds(count_of(blocks)):
        slices = []
        while start < stop:
            block = blocks[index]
            end = min(stop, first + block.count)
            slices.append((block, start - first, end - first))
            if end == first + block.count:
                index, first = index + 1, end
            start = end
        splits.append(Split(slices))
    return splits


def weight(item: Any) -> int:
    """Roughly the memory that one more reference to a new `item` holds."""
    if type(item) is int and -5 <= item <= 256:
        return 0  # Python keeps one copy of each small number
    if isinstance(item, str | bytes | int | float):
        return sys.getsizeof(item)
    # `getsizeof` leaves out the contents, which take several times as much room as their pickle.
    return sys.getsizeof(item) + 5 * len(pack(item))
