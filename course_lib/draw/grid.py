"""A matrix as given by the caller, checked and put on numbered rows and columns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from numbers import Integral
from typing import Any

from course_lib.draw.axes import finite
from course_lib.draw.labels import label, shown

Entries = Mapping[tuple[Any, Any], float]
Shape = tuple[int, int]
Blocks = int | tuple[int | Sequence[int], int | Sequence[int]]
Cells = Collection[tuple[Any, Any]]


@dataclass(frozen=True)
class Side:
    """The rows, or the columns."""

    size: int
    names: Sequence[str]  # empty when they are only numbered
    by_name: Mapping[Any, int] | None  # None when the entries use numbers
    cuts: Sequence[int]  # where a new block begins

    def position(self, key: Any) -> int | None:
        """The number of a row or column, or None for one that is not shown."""
        if self.by_name is not None:
            return self.by_name.get(key)
        return int(key) if key in range(self.size) else None

    def span(self, key: Any) -> tuple[int, int]:
        """The start and the length of one row or column or, for None, of all."""
        if key is None:
            return 0, self.size
        if (position := self.position(key)) is None:
            raise ValueError(f"draw.matrix: highlight names {shown(key)}, which is not shown.")
        return position, 1


@dataclass(frozen=True)
class Grid:
    """All that the picture of one matrix shows."""

    rows: Side
    columns: Side
    values: Mapping[tuple[int, int], float]
    marks: Sequence[tuple[int, int, int, int]]  # top, height, left, width


def _cuts(block: int | Sequence[int] | None, size: int) -> list[int]:
    if block is None:
        return []
    if min(block if isinstance(block, Sequence) else [block], default=0) < 1:
        raise ValueError(f"draw.matrix: block has the size {block}, but sizes start at 1.")
    starts = accumulate(block) if isinstance(block, Sequence) else range(block, size, block)
    return [start for start in starts if start < size]


def _side(
    noun: str,
    keys: Collection[Any],
    size: int | None,
    names: Sequence[Any] | None,
    block: int | Sequence[int] | None,
) -> Side:
    if not all(isinstance(key, Integral) for key in keys):
        order = sorted(keys, key=label) if names is None else names
        by_name = {key: i for i, key in enumerate(order)}
        return Side(len(order), [label(key) for key in order], by_name, _cuts(block, len(order)))
    if size is None:
        size = len(names) if names else int(max(keys, default=-1)) + 1
    if outside := [key for key in keys if not 0 <= key < size]:
        raise ValueError(
            f"draw.matrix: an entry is in {noun} {min(outside)}, but there are {size} {noun}s, "
            "numbered from 0. Correct the entry or the shape."
        )
    if names and len(names) != size:
        raise ValueError(f"draw.matrix: {len(names)} labels for {size} {noun}s. Give one each.")
    return Side(size, [label(name) for name in names or ()], None, _cuts(block, size))


def grid(
    entries: Entries,
    shape: Shape | None,
    block: Blocks | None,
    highlight: Cells,
    row_labels: Sequence[Any] | None,
    column_labels: Sequence[Any] | None,
) -> Grid:
    """Check the arguments of `matrix`."""
    entries = dict(entries)
    for key in [*entries, *highlight]:
        if not isinstance(key, tuple) or len(key) != 2:
            raise ValueError(f"draw.matrix: {shown(key)} is not a (row, column) pair.")
    height, width = shape or (None, None)
    down, across = block if isinstance(block, Sequence) else (block, block)
    rows = _side("row", {r for r, _ in entries}, height, row_labels, down)
    columns = _side("column", {c for _, c in entries}, width, column_labels, across)
    if rows.size < 1 or columns.size < 1:
        raise ValueError("draw.matrix has no cells to draw. For an empty matrix, give a shape.")
    values = {}
    for key, value in entries.items():
        r, c = rows.position(key[0]), columns.position(key[1])
        if r is not None and c is not None:
            values[r, c] = finite(value, f"draw.matrix: the entry at {key}")
    return Grid(rows, columns, values, [(*rows.span(r), *columns.span(c)) for r, c in highlight])
