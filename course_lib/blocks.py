"""Records at rest: pickled in batches, in memory while they are few and on disk after that."""

import os
import secrets
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from course_lib.shipping import pack, unpack

BLOCK_BYTES = 128 << 10
BLOCK_RECORDS = 2048


@dataclass(frozen=True)
class Block:
    count: int
    size: int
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


class Folder:
    """A private temporary folder. It is made on first use, and removed when nothing needs it."""

    def __init__(self) -> None:
        self.path = os.path.join(tempfile.gettempdir(), f"course_lib-{secrets.token_hex(8)}")
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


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
        blocks, stream, step = [], iter(items), 32
        while batch := list(islice(stream, step)):
            blocks.append(self.keep(len(batch), pack(batch)))
            step = min(step * 8, BLOCK_RECORDS, 1 + step * BLOCK_BYTES // blocks[-1].size)
        return blocks

    def keep(self, count: int, data: bytes) -> Block:
        self.memory -= len(data)
        if self.memory >= 0:
            return Block(count, len(data), data)
        if not self.file:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            self.file = os.path.join(self.folder, secrets.token_hex(8))
        with open(self.file, "ab") as file:
            offset = file.tell()
            file.write(data)
        return Block(count, len(data), (self.file, offset))


@dataclass(frozen=True)
class Split:
    """A stretch of records: slices of blocks."""

    slices: list[tuple[Block, int, int]]

    def __iter__(self) -> Iterator[Any]:
        for block, start, stop in self.slices:
            yield from block.load()[start:stop]


def cut(blocks: list[Block], bounds: list[tuple[int, int]]) -> list[Split]:
    """One split for each `(start, stop)`, counted in records across all the blocks."""
    splits, index, first = [], 0, 0  # `first` is the number of the first record of blocks[index]
    for start, stop in bounds:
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
    return sys.getsizeof(item) + 5 * len(pack(item))
