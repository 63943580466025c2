"""Rows as a table: HTML in a notebook, aligned text elsewhere."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from html import escape
from itertools import islice
from numbers import Real
from typing import Any

from course_lib.draw.labels import label, number
from course_lib.plurals import counted

WIDEST = 120  # characters in a cell


@dataclass(frozen=True, repr=False)
class Table:
    """Cells that are ready to show. The HTML sets no colour, so it follows the page's theme."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[bool]
    title: str = ""
    footer: str = ""

    @property
    def html(self) -> str:
        """The table for a page."""
        head = f"<thead>{self._html_row('th', self.columns)}</thead>" if self.columns else ""
        body = "".join(self._html_row("td", row) for row in self.rows)
        title = f"<p><strong>{escape(self.title)}</strong></p>" if self.title else ""
        footer = f"<p><small>{self.footer}</small></p>" if self.footer else ""
        # These classes stop MathJax from reading "$5 and $6" as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{title}'
            f'<table style="margin-left:0">{head}<tbody>{body}</tbody></table>{footer}</div>'
        )

    @property
    def text(self) -> str:
        """The table for a terminal."""
        rows = [self.columns, *self.rows] if self.columns else list(self.rows)
        widths = [max(map(_cells, column)) for column in zip(*rows, strict=True)]
        if self.columns:
            rows.insert(1, ["-" * width for width in widths])
        lines = ["  ".join(map(_padded, row, widths, self.numeric)).rstrip() for row in rows]
        return "\n".join(filter(None, [self.title, *lines, self.footer]))

    def _html_row(self, tag: str, row: Sequence[str]) -> str:
        cells = (
            f'<{tag} style="text-align:{"right" if right else "left"}">{escape(cell)}</{tag}>'
            for cell, right in zip(row, self.numeric, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return self.text


def _cells(text: str) -> int:
    """Columns that a terminal gives the text."""
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in ("W", "F") else 1 for char in spacing)


def _padded(cell: str, width: int, right: bool) -> str:
    padding = " " * (width - _cells(cell))
    return padding + cell if right else cell + padding


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _cell(value: Any) -> str:
    text = number(value) if _is_number(value) else label(value)
    return text if len(text) <= WIDEST else text[: WIDEST - 1] + "…"


def _column(values: Sequence[Any]) -> list[str]:
    """Rounded floats get zeros to line up their points: 19.0 under 20.22 is "19.00"."""
    cells = [_cell(value) for value in values]
    # Zeros after a float that has been shortened, or has an exponent, would be false digits.
    if all(
        type(value) is float and "e" not in cell and float(cell.replace(",", "")) == value
        for value, cell in zip(values, cells, strict=True)
    ):
        places = max(len(cell.partition(".")[2]) for cell in cells)
        return [f"{value:,.{places}f}" for value in values]
    return cells


def table(
    rows: Iterable[Any],
    columns: Sequence[str] | None = None,
    *,
    title: str | None = None,
    limit: int | None = 20,
    total: int | None = None,
) -> Table:
    """The first `limit` rows. A row is a tuple, a list, a dict by column name or a single value.

    A dict in place of `rows` gives its items. `total` is the number of rows, if `len` cannot tell.
    """
    if total is None and isinstance(rows, Sized):
        total = len(rows)
    source = rows.items() if isinstance(rows, Mapping) else rows
    first: list[Any] = list(islice(source, None if limit is None else limit + 1))
    kept = first[:limit]
    if kept and all(isinstance(row, Mapping) for row in kept):
        columns = columns or list(dict.fromkeys(name for row in kept for name in row))
        kept = [[row.get(name, "") for name in columns] for row in kept]
    kept = [row if isinstance(row, tuple | list) else [row] for row in kept]
    across = len(columns) if columns else len(kept[0]) if kept else 0
    for i, row in enumerate(kept):
        if len(row) != across:
            raise ValueError(
                f"draw.table: row {i} has {counted(len(row), 'value')}, but the table has "
                f"{counted(across, 'column')}. Give every row one value per column."
            )
    if total is not None and total > len(kept):
        footer = f"… {counted(total - len(kept), 'more row')}"
    else:
        footer = "… more rows" if len(first) > len(kept) else "" if kept else "no rows"
    return Table(
        [_cell(name) for name in columns or ()],
        [list(row) for row in zip(*map(_column, zip(*kept, strict=True)), strict=True)],
        [any(_is_number(row[i]) for row in kept) for i in range(across)],
        label(title or ""),
        footer,
    )
