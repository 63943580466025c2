"""Matrix Market files. SciPy's reader holds the whole matrix in memory; this one streams."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from operator import methodcaller, neg, pos
from pathlib import Path
from typing import Any

from course_lib.read.files import Location, Source, excerpt, find, problem, text_lines

Place = tuple[int, int]
Entry = tuple[Place, Any]

# Lines are converted a batch at a time, column by column, which keeps the loops out of Python.
_BATCH_LINES = 512


def _integers(cells: list[str]) -> list[int]:
    return list(map(int, cells))


def _reals(cells: list[str]) -> list[float]:
    try:
        return list(map(float, cells))
    except ValueError:
        return [float(cell.lower().replace("d", "e")) for cell in cells]  # Fortran's 1.5D+02.


def _complexes(real: list[str], imaginary: list[str]) -> list[complex]:
    return list(map(complex, _reals(real), _reals(imaginary)))


# Each field's cells, and what turns columns of them into values.
_FIELDS: dict[str, tuple[list[str], Callable[..., list[Any]]]] = {
    "real": (["a number"], _reals),
    "double": (["a number"], _reals),
    "integer": (["an integer"], _integers),
    "unsigned-integer": (["an integer"], _integers),
    "complex": (["a real part", "an imaginary part"], _complexes),
    "pattern": ([], list),
}
# The value across the diagonal from a stored one.
_MIRRORS: dict[str, Callable[[Any], Any] | None] = {
    "general": None,
    "symmetric": pos,
    "skew-symmetric": neg,
    "hermitian": methodcaller("conjugate"),
}


@dataclass(frozen=True)
class _Header:
    dense: bool
    field: str
    symmetry: str
    rows: int
    columns: int
    stored: int
    line: int


def matrix(path: Location, *, encoding: str = "utf-8") -> Source[Entry]:
    """`((row, column), value)`, counted from zero, for each entry of a Matrix Market file.

    Both halves of a symmetric matrix are given. A pattern's entries are 1.
    """
    return Source(find(path), partial(_entries, encoding=encoding))


def _entries(file: Path, encoding: str) -> Iterator[Entry]:
    return chain.from_iterable(_batches(file, encoding))


def _batches(file: Path, encoding: str) -> Iterator[Iterator[Entry]]:
    lines = text_lines(file, encoding)
    header = _header(file, enumerate(lines, 1))
    body = _Body(header, _dense_places(header))
    number = header.line
    while batch := list(islice(lines, _BATCH_LINES)):
        try:
            yield body.read(batch)
        except _BadLineError:
            # Reading the batch again, line by line, finds the line at fault.
            for offset, text in enumerate(batch, 1):
                try:
                    yield body.read([text])
                except _BadLineError as error:
                    raise problem(file, number + offset, str(error)) from None
        number += len(batch)
    if body.count < header.stored:
        cause = f"the file ends after {body.count} of its {header.stored} entries. Fetch it again."
        raise problem(file, number, cause)


def _header(file: Path, lines: Iterator[tuple[int, str]]) -> _Header:
    number, banner = next(((number, text) for number, text in lines if text.strip()), (1, ""))
    match banner.lower().lstrip("% \t").split():
        case ["matrixmarket", "matrix", "coordinate" | "array" as form, field, symmetry] if (
            field in _FIELDS and symmetry in _MIRRORS and (form, field) != ("array", "pattern")
        ):
            dense = form == "array"
        case _:
            example = "'%%MatrixMarket matrix coordinate real general'"
            cause = f"expected a first line such as {example}, but found {excerpt(banner)}."
            raise problem(file, number, cause)
    content = ((n, found) for n, text in lines if (found := text.partition("%")[0].split()))
    number, cells = next(content, (number + 1, []))
    if len(cells) != (2 if dense else 3) or not all(map(str.isdecimal, cells)):
        sizes = "rows and columns" if dense else "rows, columns and entries"
        cause = f"expected the numbers of {sizes}, but found {excerpt(' '.join(cells))}."
        raise problem(file, number, cause)
    rows, columns = int(cells[0]), int(cells[1])
    if symmetry != "general" and rows != columns:
        raise problem(file, number, f"a {symmetry} matrix is square, not {rows} by {columns}.")
    if not dense:
        stored = int(cells[2])
    elif symmetry == "general":
        stored = rows * columns
    else:
        stored = rows * (rows + (-1 if symmetry == "skew-symmetric" else 1)) // 2
    return _Header(dense, field, symmetry, rows, columns, stored, number)


def _dense_places(header: _Header) -> Iterator[Place]:
    """The array form runs down each column: all of it, or its part of the lower triangle."""
    for column in range(header.columns):
        top = {"general": 0, "skew-symmetric": column + 1}.get(header.symmetry, column)
        for row in range(top, header.rows):
            yield row, column


class _BadLineError(Exception):
    """The cause alone. It is worded for a batch of one line."""


@dataclass
class _Body:
    """How far the entries have been read. A batch that fails leaves this as it was."""

    header: _Header
    dense_places: Iterator[Place]
    count: int = 0
    triangles: frozenset[bool] = frozenset()

    def read(self, batch: list[str]) -> Iterator[Entry]:
        header = self.header
        if "%" in "".join(batch):
            batch = [text.partition("%")[0] for text in batch]
        texts = list(filter(str.strip, batch))
        if not texts:
            return iter(())
        if self.count + len(texts) > header.stored:
            promise = f"the {header.stored} entries that line {header.line} promises"
            raise _BadLineError(f"more than {promise}.")
        indices, values = _convert(header, texts)
        places = _places(header, *indices) if indices else islice(self.dense_places, len(texts))
        entries: Iterator[Entry] = zip(places, values, strict=True)
        if mirror := _MIRRORS[header.symmetry]:
            stored = list(entries)
            mirrored = [((j, i), mirror(value)) for (i, j), value in stored if i != j]
            triangles = self.triangles | {i > j for (i, j), _ in mirrored}
            if len(triangles) > 1:
                cause = f"a {header.symmetry} matrix stores one triangle, but this one has both."
                raise _BadLineError(f"{cause} Say 'general' on its first line.")
            self.triangles, entries = triangles, chain(stored, mirrored)
        self.count += len(texts)
        return entries


def _convert(header: _Header, texts: list[str]) -> tuple[list[list[int]], list[Any]]:
    """The columns of row and column numbers, if the form has them, and the values."""
    parts, convert = _FIELDS[header.field]
    indices = [] if header.dense else ["a row", "a column"]
    # A line with too many or too few cells shifts a "|" into a column, where it is no number.
    cells, step = " | ".join(texts).split(), len(indices + parts) + 1
    columns = [cells[n::step] for n in range(step - 1)]
    try:
        if len(cells) + 1 != step * len(texts):
            raise ValueError
        values = convert(*columns[len(indices) :]) if parts else [1] * len(texts)
        return list(map(_integers, columns[: len(indices)])), values
    except ValueError:
        wanted = ", ".join(indices + parts)
        raise _BadLineError(f"expected {wanted}, but found {excerpt(texts[0])}.") from None


def _places(header: _Header, rows: list[int], columns: list[int]) -> Iterator[Place]:
    if min(rows + columns) < 1 or max(rows) > header.rows or max(columns) > header.columns:
        raise _BadLineError(
            f"row {rows[0]}, column {columns[0]} is outside the {header.rows} by "
            f"{header.columns} matrix. The file must count from 1."
        )
    return zip([n - 1 for n in rows], [n - 1 for n in columns], strict=True)
