"""A CSV file in which single cells can be changed, while every other byte stays as it was."""

import codecs
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.problems import Problem

Span = tuple[int, int]

_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_NUMBER = re.compile(r"(\d{1,3}(?:[ ,.'\xa0\u202f]\d{3})+(?=[.,]\d\d$)|\d+)(?:([.,])(\d+))?")


@dataclass(frozen=True)
class Row:
    """`cells` are trimmed and unquoted; `spans` say where each stands in the text."""

    line: int
    cells: tuple[str, ...]
    spans: tuple[Span, ...]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def id(self, column: int) -> str:
        # pandas writes whole numbers as 1001.0 when their column has gaps, as Canvas's ids do.
        return self.cell(column).removesuffix(".0")


@dataclass(frozen=True)
class Table:
    """`rows` leaves out the blank ones."""

    path: Path
    text: str
    encoding: str
    separator: str
    rows: tuple[Row, ...]

    def problem(self, row: Row, cause: str) -> Problem:
        return Problem(f"{self.path}, line {row.line}: {cause}")

    def check_width(self, header: Row, row: Row) -> None:
        """A cell too many or too few would shift a grade into another column."""
        width = max(number for number, cell in enumerate(header.cells, 1) if cell)
        if len(row.cells) < width or any(row.cells[len(header.cells) :]):
            found = f"{len(row.cells)} cells, but the header has {width}"
            raise self.problem(row, f"{found}. Download the sheet again.")

    def changed(self, cells: Mapping[Span, str]) -> bytes:
        pieces, done = [], 0
        for (start, end), value in sorted(cells.items()):
            quoted = self.separator in value or self.text[start:end].startswith('"')
            pieces += [self.text[done:start], f'"{value}"' if quoted else value]
            done = end
        return "".join([*pieces, self.text[done:]]).encode(self.encoding, "surrogateescape")


def readings(path: Path) -> Iterator[Table]:
    """The file as split by each separator in turn, for the caller to recognise."""
    try:
        data = path.read_bytes()
        encoding = _UTF16.get(data[:2], "utf-8")
        # The bytes of any older encoding pass through unharmed, since ids and numbers are ASCII.
        text = data.decode(encoding, "surrogateescape")
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise Problem(f"{path} is cut short or damaged. Download it again.") from None
    if "\0" in text:
        raise Problem(f"{path} is not a CSV file. Use the CSV that the platform gave you.")
    for separator in sorted(",;\t", key=text.count, reverse=True):
        yield Table(path, text, encoding, separator, tuple(_rows(text, separator)))


def _rows(text: str, separator: str) -> Iterator[Row]:
    # The csv module cannot say where a cell stands, and would write quotes and line ends anew.
    cell = re.compile(rf'( *"(?:[^"]++|"")*+" *|[^{separator}\r\n]*)({separator}|\r\n|\r|\n|\Z)')
    line, start = 1, int(text.startswith("\ufeff"))
    cells, spans = [], []
    for found in cell.finditer(text, start):
        value = found[1].strip()
        if len(value) > 1 and value[0] == value[-1] == '"':
            value = value[1:-1].replace('""', '"').strip()
        cells.append(value)
        spans.append(found.span(1))
        if found[2] != separator:
            if any(cells):
                yield Row(line, tuple(cells), tuple(spans))
            line += text.count("\n", start, found.end()) or 1
            start, cells, spans = found.end(), [], []


def number(cell: str) -> float | None:
    """The value of "7", "7.50", "7,50" or "1,000.00"."""
    found = _NUMBER.fullmatch(cell)
    return float(re.sub(r"\D", "", found[1]) + "." + (found[3] or "0")) if found else None


def decimal_sign(cell: str) -> str | None:
    found = _NUMBER.fullmatch(cell)
    return found[2] if found else None
