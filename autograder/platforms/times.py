"""When each submission came in, from a Moodle worksheet or a table of ids and times."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.platforms import dates, moodle
from autograder.platforms.table import Row, Table, readings
from autograder.platforms.text import words
from autograder.problems import Problem

_ID_TITLES = ("userid", "id")
_TIME_TITLES = ("submittedat", "submitted", "timestamp", "time")


@dataclass(frozen=True)
class HandIn:
    """`time` has no zone when the sheet gave none."""

    time: datetime | None = None
    late: bool = False
    email: str = ""


def read_times(path: Path) -> dict[str, HandIn]:
    """By the platform's id for the student, as it stands in the download's file names."""
    for table in readings(path):
        if (found := _listed(table)) is not None:
            return found
        sheet = moodle.recognise(table)
        if sheet and sheet.submitted is not None:
            return {
                key: HandIn(
                    _time(table, row, sheet.submitted),
                    re.search(r"\blate\b", sheet.cell(row, "Status")) is not None,
                    next((cell for cell in row.cells[2 : sheet.grade or 4] if "@" in cell), ""),
                )
                for key, row in sheet.students.items()
            }
    raise Problem(
        f"{path} has no submission times. Give Moodle's grading worksheet with its columns as "
        "downloaded, or a CSV file with the columns 'id' and 'submitted_at'."
    )


def _listed(table: Table) -> dict[str, HandIn] | None:
    for place, header in enumerate(table.rows):
        titles = ["".join(words(cell)) for cell in header.cells]
        ids = [titles.index(title) for title in _ID_TITLES if title in titles]
        times = [titles.index(title) for title in _TIME_TITLES if title in titles]
        if not (ids and times):
            continue
        found: dict[str, HandIn] = {}
        for row in table.rows[place + 1 :]:
            if (key := row.id(ids[0])) and row.cells != header.cells:
                table.check_width(header, row)
                hand_in = HandIn(_time(table, row, times[0]))
                if found.setdefault(key, hand_in) != hand_in:
                    raise table.problem(row, f"a second time for {key!r}. Keep one.")
        return found
    return None


def _time(table: Table, row: Row, column: int) -> datetime | None:
    cell = row.cells[column]
    if cell in ("", "-", "'-"):
        return None
    time = dates.parse(cell)
    if time is None or not 1971 <= time.year <= 2999:
        cause = f"cannot be sure what time {cell[:80]!r} is. Write it as 2027-01-31 23:59."
        raise table.problem(row, cause)
    return time
