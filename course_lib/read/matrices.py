"""Matrix Market files. SciPy's reader holds the whole matrix in memory; this one streams."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import methodcaller, neg, pos
from pathlib import Path
from typing import Any

from course_lib.read.files import Location, Source, excerpt, find, problem, text_lines

Entry = tuple[tuple[int, int], Any]
Line = tuple[int, list[str]]


def _real(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float(text.lower().replace("d", "e"))  # Fortran writes 1.5D+02.


# Each field's cells, and the value that they make.
_FIELDS: dict[str, tuple[list[str], Callable[..., Any]]] = {
    "real": (["a number"], _real),
    "double": (["a number"], _real),
    "integer": (["an integer"], int),
    "unsigned-integer": (["an integer"], int),
    "complex": (["a real part", "an imaginary part"], lambda a, b: complex(_real(a), _real(b))),
    "pattern": ([], lambda: 1),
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
    lines = enumerate(text_lines(file, encoding), 1)
    banner = next(((number, text) for number, text in lines if text.strip()), (1, ""))
    content = (
        (number, cells) for number, text in lines if (cells := text.partition("%")[0].split())
    )
    header = _header(file, *banner, content)
    mirror = _MIRRORS[header.symmetry]
    below = None
    for number, row, column, value in _stored(file, header, content):
        yield (row, column), value
        if mirror and row != column:
            if below is not None and below != (row > column):
                cause = f"a {header.symmetry} matrix stores one triangle, but this one has both."
                raise problem(file, number, f"{cause} Say 'general' on its first line.")
            below = row > column
            yield (column, row), mirror(value)


def _header(file: Path, number: int, banner: str, content: Iterator[Line]) -> _Header:
    match banner.lower().lstrip("% \t").split():
        case ["matrixmarket", "matrix", "coordinate" | "array" as form, field, symmetry] if (
            field in _FIELDS and symmetry in _MIRRORS and (form, field) != ("array", "pattern")
        ):
            dense = form == "array"
        case _:
            example = "'%%MatrixMarket matrix coordinate real general'"
            cause = f"expected a first line such as {example}, but found {excerpt(banner)}."
            raise problem(file, number, cause)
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


def _places(header: _Header) -> Iterator[tuple[int, int]]:
    """The array form runs down each column: all of it, or its part of the lower triangle."""
    for column in range(header.columns):
        top = {"general": 0, "skew-symmetric": column + 1}.get(header.symmetry, column)
        for row in range(top, header.rows):
            yield row, column


def _stored(
    file: Path, header: _Header, content: Iterator[Line]
) -> Iterator[tuple[int, int, int, Any]]:
    """The line, row, column and value of each entry that the file holds."""
    parts, convert = _FIELDS[header.field]
    places = _places(header)
    count, number = 0, header.line
    for count, (number, cells) in enumerate(content, 1):
        if count > header.stored:
            cause = f"more than the {header.stored} entries that line {header.line} promises."
            raise problem(file, number, cause)
        try:
            if header.dense:
                (row, column), value = next(places), convert(*cells)
            else:
                row, column, value = int(cells[0]) - 1, int(cells[1]) - 1, convert(*cells[2:])
        except (ValueError, TypeError, IndexError):  # TypeError: too many cells, or too few.
            wanted = ", ".join(parts if header.dense else ["a row", "a column", *parts])
            cause = f"expected {wanted}, but found {excerpt(' '.join(cells))}."
            raise problem(file, number, cause) from None
        if not (0 <= row < header.rows and 0 <= column < header.columns):
            raise problem(
                file,
                number,
                f"row {row + 1}, column {column + 1} is outside the {header.rows} by "
                f"{header.columns} matrix. The file must count from 1.",
            )
        yield number, row, column, value
    if count < header.stored:
        cause = f"the file ends after {count} of its {header.stored} entries. Fetch it again."
        raise problem(file, number, cause)
