"""Working out from a table's first lines what separates its cells and where its header is."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from course_lib.read.files import ReadError, excerpt, problem

SAMPLE_LINES = 200
MISSING = frozenset(["", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "\\N"])
DELIMITER_HINT = re.compile(r'"?sep=(.)"?[,;\t]*')  # Excel's way to name the delimiter.
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
_YEAR = re.compile(r"(19|20)\d\d")
_QUOTED = re.compile(r'(?<![^,;\t|\n]) *"(?:[^"]|"")*+(?:"(?![^,;\t|\n])|\Z)')
_LONGEST_CELL = 1 << 26


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def extent(self) -> int:
        """The number of cells, less the empty ones with which spreadsheets pad a row."""
        return max(n for n, cell in enumerate(self.cells, 1) if cell)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def check_delimiter(delimiter: str | None) -> None:
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise ValueError(f"delimiter must be one character, such as ';', not {delimiter!r}.")


def rows(
    file: Path, lines: Iterable[str], delimiter: str, first: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, as the line on which it starts and its trimmed cells."""
    # The default of 128 kB is too small for a column of documents, and can only be set globally.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    start = first
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            if any(cells):
                yield start, cells
            start = first + reader.line_num
    except csv.Error as error:
        cause = f'a quoted cell is not closed properly ({error}). Inside one, write " as "".'
        raise problem(file, start, cause) from None


def sample(file: Path, head: Sequence[str], delimiter: str, first: int) -> list[Row]:
    found = []
    # The sample may end inside a quoted cell. A true fault comes up again in the full read.
    with suppress(ReadError):
        for row in rows(file, head[first - 1 :], delimiter, first):
            found.append(Row(*row))
    return found


def choose_delimiter(file: Path, head: Sequence[str], first: int) -> str:
    """The delimiter that gives the most rows one and the same width."""
    # What stands inside quotes has no say, however many lines it covers.
    bare = _QUOTED.sub("x", "\n".join(head[first - 1 :])).split("\n")
    scores = {}
    for delimiter in ",;\t|":
        widths = Counter(len(row.cells) for row in sample(file, bare, delimiter, 1))
        scores[delimiter] = max((n for width, n in widths.items() if width > 1), default=0)
    best, second = sorted(scores, key=lambda delimiter: -scores[delimiter])[:2]
    if scores[best] == scores[second] > 0:
        cause = f"both {best!r} and {second!r} could separate the cells. Choose with delimiter=."
        raise problem(file, first, cause)
    if not scores[best]:
        spaced = sample(file, head, " ", first)
        aligned = len({row.extent for row in spaced}) == 1 and spaced[0].extent > 1
        if aligned and any(is_number(cell) for row in spaced[1:] for cell in row.cells):
            cause = "if spaces separate the cells, pass delimiter=' '; for one column, ','."
            raise problem(file, spaced[0].line, cause)
    return best


def find_header(file: Path, table: Sequence[Row]) -> Row:
    """The first row below any title. Where that is in doubt, an error that says so."""
    extents = Counter(row.extent for row in table if row.extent > 1)
    width = max(extents, key=lambda extent: (extents[extent], extent), default=1)
    index = next(n for n, row in enumerate(table) if row.extent >= width)
    if not _is_title(table[:index], table[index:]):
        index = 0
    header, body = table[index], table[index + 1 :]
    numbers = [cell for cell in header.cells if is_number(cell)]
    if numbers and (is_number(header.cells[0]) or not all(map(_YEAR.fullmatch, numbers))):
        raise problem(
            file,
            header.line,
            f"{excerpt(numbers[0])} looks like data, not a column name. If there is no header, "
            f"pass columns=[...]; if there is one, pass its line, as in header_line={header.line}.",
        )
    if _header_again(header, body):
        raise problem(
            file,
            header.line,
            f"this line or line {body[0].line} could be the header. Choose with header_line=.",
        )
    return header


def _is_title(above: Sequence[Row], table: Sequence[Row]) -> bool:
    """Whether short rows at the top are a title, and not a header that lacks some names."""
    if not above or len(table) < 2:
        return False
    header = table[0]
    apart = header.line > above[-1].line + 1
    if all(sum(map(bool, row.cells)) == 1 or row.cells[0].startswith("#") for row in above):
        return apart or len(table) > len(above)
    narrow = all(row.extent <= header.extent - 2 for row in above)
    return (apart or narrow) and not any(map(is_number, header.cells))


def _header_again(header: Row, body: Sequence[Row]) -> bool:
    """Whether the row below `header` looks like the true header, or like a row of units."""
    if len(body) < 2 or any(map(is_number, body[0].cells)):
        return False
    second, *data = body
    apart = second.line - header.line > data[0].line - second.line
    if apart and header.extent == 1:
        return True
    above_numbers = [
        name
        for name, *cells in zip(*(row.cells for row in body), strict=False)
        if any(map(is_number, cells)) and all(is_number(c) or c in MISSING for c in cells)
    ]
    return (apart or len(data) > 1) and not MISSING.issuperset(above_numbers)
