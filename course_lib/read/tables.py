"""Delimited tables with a header: CSV, TSV and what spreadsheets export."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from course_lib.read import layout
from course_lib.read.files import Location, Numbered, Source, excerpt, find, problem, text_lines

Types = Mapping[str, Callable[[str], Any]]

_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.I)


@dataclass(frozen=True)
class _Options:
    delimiter: str | None
    header_line: int | None
    footer_rows: int | None
    columns: tuple[str, ...] | None
    types: Types
    encoding: str


@dataclass(frozen=True)
class _Shape:
    """`names` has "" for a column that holds nothing. `line` is the table's first."""

    delimiter: str
    line: int
    names: tuple[str, ...]


def table(
    path: Location,
    *,
    types: Types | None = None,
    delimiter: str | None = None,
    header_line: int | None = None,
    footer_rows: int | None = None,
    columns: Sequence[str] | None = None,
    encoding: str = "utf-8",
) -> Numbered[dict[str, Any]]:
    """`(row number, dict by column name)`, numbered from 1.

    Cells stay text, so "007" keeps its zeros, unless `types` names a conversion for the column:
    `types={"delay": int}`. A missing value in such a column becomes None.

    The delimiter and the header's line are found unless given. For a file with no header, name
    the `columns`; together with `header_line`, they replace the header's names. `footer_rows`
    is the number of rows to leave out at the end of each file, such as a total.
    """
    layout.check_delimiter(delimiter)
    if header_line is not None and header_line < 1:
        raise ValueError(f"header_line counts from 1, so it cannot be {header_line}.")
    if isinstance(columns, str):
        raise ValueError(f"columns must be a list of names, not the string {columns!r}.")
    if footer_rows is not None and footer_rows < 0:
        raise ValueError(f"footer_rows is a number of rows, so it cannot be {footer_rows}.")
    for name, convert in (types or {}).items():
        # bool("False") is True.
        if convert is bool or not callable(convert):
            example = 'int, float or lambda cell: cell == "yes"'
            raise ValueError(f"types= gives {convert!r} for {name!r}. Use a function: {example}.")
    given = tuple(columns) if columns else None
    options = _Options(delimiter, header_line, footer_rows, given, dict(types or {}), encoding)
    files = find(path)
    first = next(filter(None, (_shape(file, options) for file in files)), None)
    names = frozenset(filter(None, first.names if first else ()))
    return Numbered(Source(files, partial(_records, options=options, expected=names)))


def _shape(file: Path, options: _Options) -> _Shape | None:
    """None for a file that holds nothing, as some parts of a job's output do."""
    head: list[str] = []
    wanted = layout.SAMPLE_LINES + (options.header_line or 0)
    for text in text_lines(file, options.encoding):
        head.append(text)
        wanted -= bool(text.strip(",;\t| "))
        if not wanted:
            break
    if not any(map(str.strip, head)):
        return None
    hint = layout.DELIMITER_HINT.fullmatch(head[0])
    first = options.header_line or (2 if hint else 1)
    delimiter = options.delimiter or (
        hint[1] if hint else layout.choose_delimiter(file, head, first)
    )
    sample = layout.sample(file, head, delimiter, first)
    if options.header_line and (not sample or sample[0].line != first):
        raise problem(file, first, "there is no header on this line. Check header_line=.")
    if not sample:
        # Either nothing but empty cells, or a fault in the first row, which this raises.
        next(layout.rows(file, head[first - 1 :], delimiter, first), None)
        return None
    if options.columns:
        line, names = sample[0].line, options.columns
    else:
        header = sample[0] if options.header_line else layout.find_header(file, sample)
        line, names = header.line, _names(header, sample)
    _check_names(file, line, names, options.types)
    return _Shape(delimiter, line, names)


def _names(header: layout.Row, sample: Sequence[layout.Row]) -> tuple[str, ...]:
    body = [row.cells for row in sample if row.line > header.line]
    # pandas and R leave the column of row labels without a name.
    return tuple(
        name or (f"column {n + 1}" if any(any(cells[n : n + 1]) for cells in body) else "")
        for n, name in enumerate(header.cells[: header.extent])
    )


def _check_names(file: Path, line: int, names: Sequence[str], types: Types) -> None:
    for name, times in Counter(filter(None, names)).items():
        if times > 1:
            raise problem(file, line, f"{times} columns are named {name!r}. Rename one.")
    for name in types:
        if name not in names:
            raise problem(file, line, f"types= names {name!r}, but the columns are {list(names)}.")


def _records(file: Path, options: _Options, expected: frozenset[str]) -> Iterator[dict[str, Any]]:
    shape = _shape(file, options)
    if shape is None:
        return
    names, width = list(shape.names), len(shape.names)
    if different := expected ^ set(filter(None, names)):
        raise problem(
            file,
            shape.line,
            f"the columns differ from the first file's in {sorted(different)}. "
            "Read one table at a time, or pass columns=[...] if the files have no header.",
        )
    lines = islice(text_lines(file, options.encoding), shape.line - 1, None)
    rows = layout.rows(file, lines, shape.delimiter, shape.line)
    header = next(rows)[1] if options.header_line or not options.columns else None
    # Files joined end to end repeat their header. In one column, that could well be data.
    repeated = header if width > 1 and not options.header_line else None
    unnamed = [n for n, name in enumerate(names) if not name]
    conversions = list(options.types.items())
    line, cells = shape.line, [""]
    for line, cells in _all_but_last(rows, options.footer_rows) if options.footer_rows else rows:
        if len(cells) != width and (len(cells) < width or any(cells[width:])):
            raise problem(file, line, _wrong_width(shape, cells))
        if cells == repeated:
            continue
        record: dict[str, Any] = dict(zip(names, cells))  # noqa: B905 (the keyword is slow)
        if unnamed:
            if any(cells[n] for n in unnamed):
                raise problem(file, line, "a value stands in a column with no name. Name it.")
            del record[""]
        for name, convert in conversions:
            cell = record[name]
            try:
                record[name] = None if cell in layout.MISSING else convert(cell)
            except Exception as error:  # The function is the user's, and may raise anything.
                cause = f"cannot convert {excerpt(cell)} in column {name!r} ({error})."
                raise problem(file, line, f"{cause} Correct the cell, or types=.") from None
        yield record
    if options.footer_rows is None and _is_total(cells):
        cause = "the last row looks like a total. Pass footer_rows=1 to skip it, or 0 to keep it."
        raise problem(file, line, cause)


def _is_total(cells: list[str]) -> bool:
    label, *others = list(filter(None, cells)) or [""]
    return _TOTAL.fullmatch(label) is not None and any(map(layout.is_number, others))


def _all_but_last(rows: Iterator[tuple[int, list[str]]], n: int) -> Iterator[tuple[int, list[str]]]:
    held = deque(islice(rows, n))
    for row in rows:
        held.append(row)
        yield held.popleft()


def _wrong_width(shape: _Shape, cells: list[str]) -> str:
    fix = (
        f"Put quotes around a cell that holds {shape.delimiter!r}"
        if len(cells) > len(shape.names)
        else "Complete or remove the row"
    )
    return (
        f"expected {len(shape.names)} cells, as on line {shape.line}, but found {len(cells)} in "
        f"{excerpt(shape.delimiter.join(cells))}. {fix}, "
        "or set header_line=, footer_rows= or delimiter=."
    )
