"""What a run gives back."""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any

from course_lib import draw
from course_lib.blocks import Block
from course_lib.errors import brief
from course_lib.job import Pair
from course_lib.part_files import write_parts
from course_lib.plurals import counted
from course_lib.trace import Trace

SHOWN = 12


class Part(Sequence[Pair]):
    """The output of one task. It is read block by block, so it need not fit in memory."""

    def __init__(self, blocks: list[Block], storage: object = None) -> None:
        self.blocks = blocks
        self._storage = storage  # the blocks' files last as long as this does
        self._starts = list(accumulate((block.count for block in blocks), initial=0))
        self._loaded: tuple[int, list[Pair]] = (-1, [])

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Pair]:
        return chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[list[Pair]]:
        for block in self.blocks:  # a generator holds on to `self`, and so to the files
            yield block.load()

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[n] for n in range(len(self))[index]]
        index = range(len(self))[index]
        number = bisect_right(self._starts, index) - 1
        if self._loaded[0] != number:
            self._loaded = number, self.blocks[number].load()
        return self._loaded[1][index - self._starts[number]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part | list | tuple) and list(self) == list(other)

    def __repr__(self) -> str:
        more = f" and {len(self) - SHOWN:,} more" if len(self) > SHOWN else ""
        return f"{self[:SHOWN]}{more}"


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The `(key, value)` pairs that a run put out. Iterate over it as often as you like."""

    parts: list[Part]  # one per reducer, or per map task of a map-only job
    counters: dict[str, Any]  # summed over the jobs of a chain
    loads: list[int]  # the records shuffled to each reducer of the last job
    traces: list[Trace] = field(default_factory=list)  # one per job, for a small local run
    rdd: Any = None  # the pairs as an RDD, from the Spark back end

    def __iter__(self) -> Iterator[Pair]:
        return chain.from_iterable(self.parts)

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `part-NNNNN` files into a new folder: whole, or not at all."""
        write_parts(self.parts, Path(folder))

    def _first_rows(self) -> Iterable[tuple[int, Any, Any]]:
        rows = ((n, key, value) for n, part in enumerate(self.parts) for key, value in part)
        return islice(rows, SHOWN)

    def _summary(self) -> str:
        shown = f"; the first {SHOWN} are shown" if len(self) > SHOWN else ""
        return f"{counted(len(self), 'record')} in {counted(len(self.parts), 'part')}{shown}"

    def _table(self) -> Any:
        rows = [(n, brief(key), brief(value)) for n, key, value in self._first_rows()]
        return draw.table(rows, ["part", "key", "value"], title=self._summary())

    def __repr__(self) -> str:
        return repr(self._table())

    def _repr_html_(self) -> str:
        return str(self._table()._repr_html_())
