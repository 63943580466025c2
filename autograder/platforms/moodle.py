"""Moodle's grading worksheet: one assignment, a row per student.

Its headers are in the teacher's language, so columns are known by their order and contents:
identifier, name, ..., grade, maximum, ..., time of submission.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from autograder.platforms.filling import Column, Seat, by_login
from autograder.platforms.grades import Grades
from autograder.platforms.roster import MOODLE, Roster, entries
from autograder.platforms.table import Row, Table, number
from autograder.platforms.text import words
from autograder.problems import Problem, unknown

_IDENTIFIER = re.compile(r"(\D+)([0-9]+)")
_TIME_OR_NONE = re.compile(r"'?-|.{0,80}\d ?[:.h] ?\d\d.{0,40}")


@dataclass(frozen=True)
class Worksheet:
    """`students` is by participant number. `grade` is None when grades are not numbers."""

    table: Table
    header: Row
    students: Mapping[str, Row]
    grade: int | None
    submitted: int | None

    def cell(self, row: Row, english_title: str) -> str:
        index = _titled(self.header, english_title)
        return "" if index is None else row.cells[index]


def recognise(table: Table) -> Worksheet | None:
    for header, first in zip(table.rows, table.rows[1:], strict=False):
        start = _IDENTIFIER.fullmatch(first.cells[0])
        if start and len(header.cells) >= 6 and all(header.cells[:6]):
            break
    else:
        return None
    found = [
        (one[2], row)
        for row in table.rows
        if row.line > header.line
        and (one := _IDENTIFIER.fullmatch(row.cells[0]))
        and one[1].casefold() == start[1].casefold()
    ]
    students = dict(found)
    columns = [{row.cell(n) for row in students.values()} for n in range(len(header.cells))]
    # Without one of these it is some other table. A damaged row must not hide that it is ours.
    if not any(_is_time(cell) for cell in first.cells[4:]):
        return None
    for identifier, row in found:
        table.check_width(header, row)
        if students[identifier] is not row:
            raise table.problem(students[identifier], f"{row.cells[0]!r} is listed a second time.")
    grade = _titled(header, "Grade")
    if grade is None or _titled(header, "Maximum grade") != grade + 1:
        # The last such pair, since a group's number or a student's id may come before.
        pairs = [n for n in range(2, len(columns) - 2) if _are_grades(*columns[n : n + 2])]
        grade = max(pairs, default=None)
    submitted = _titled(header, "Last modified (submission)")
    if submitted is None and grade is not None:
        # Due dates come before the grade. The time of grading is always there, and comes last.
        times = [n for n in range(grade + 2, len(columns)) if all(map(_is_time, columns[n]))]
        submitted = times[0] if len(times) > 1 else None
    return Worksheet(table, header, students, grade, submitted)


def _titled(header: Row, title: str) -> int | None:
    titles = [cell.casefold() for cell in header.cells]
    return titles.index(title.casefold()) if title.casefold() in titles else None


def _is_time(cell: str) -> bool:
    return _TIME_OR_NONE.fullmatch(cell) is not None and number(cell) is None


def _are_grades(grades: set[str], maxima: set[str]) -> bool:
    values = set(map(number, maxima))
    numeric = all(not cell or number(cell) is not None for cell in grades)
    return numeric and len(values) == 1 and None not in values


def columns(
    sheet: Worksheet, grades: Mapping[str, Grades], roster: Roster, title: str | None
) -> list[Column]:
    """The grade column, for the lesson whose participant numbers the worksheet has."""
    path, index = sheet.table.path, sheet.grade
    if index is None:
        raise Problem(
            f"{path} has no column of grades followed by a numeric maximum, so it was left alone. "
            "A Moodle assignment must be graded in points, not on a scale."
        )
    heading = sheet.header.cells[index]
    if title is not None and title.strip().casefold() != heading.casefold():
        raise unknown("grade column", title, [heading])
    rows = list(sheet.students.values())
    maximum = rows[0].cells[index + 1]
    for row in rows:
        if number(row.cells[index + 1]) != number(maximum):
            cause = f"the maximum is {row.cells[index + 1]!r}, but {maximum!r} above."
            raise sheet.table.problem(row, f"{cause} Download the worksheet again.")
    seats = tuple(
        Seat(
            row,
            f"{row.cells[1]} ({row.cells[0]})",
            "locked in Moodle" if sheet.cell(row, "Grade can be changed") == "No" else "",
        )
        for row in rows
    )
    lesson = _lesson(sheet, grades, roster)
    scores = grades[lesson].scores
    others = [key for key in scores if key not in roster]
    owners = by_login(seats, others, lambda row: row.cells[2:index])
    owners |= {line: key for line, key in _owners(sheet, roster, lesson).items() if key in scores}
    return [Column(lesson, heading, index, maximum, seats, owners, capped=True)]


def _lesson(sheet: Worksheet, grades: Mapping[str, Grades], roster: Roster) -> str:
    collected = sorted({lesson for student in roster.values() for lesson in student.lessons})
    fitting = [lesson for lesson in collected if _owners(sheet, roster, lesson)]
    if fitting and not set(fitting) & set(grades):
        raise Problem(
            f"{sheet.table.path} is the worksheet of {fitting[0]}, not of {' or '.join(grades)}."
        )
    options = [lesson for lesson in grades if lesson in fitting or not fitting]
    if len(options) > 1:
        raise Problem(f"Name the lesson that {sheet.table.path} is for: {', '.join(options)}.")
    return options[0]


def _owners(sheet: Worksheet, roster: Roster, lesson: str) -> dict[int, str]:
    return {
        row.line: key
        for key, entry in entries(roster, lesson).items()
        if entry.platform == MOODLE
        and (row := sheet.students.get(entry.id))
        and _could_be(roster[key].name, row)
    }


def _could_be(name: str, row: Row) -> bool:
    """A group's folder has the group's number, which may equal some stranger's."""
    if re.search(r"[?\ufffd\udc80-\udcff]", row.cells[0] + row.cells[1]):
        return True  # A spreadsheet has garbled the name.
    # With hidden identities, the name in the download is the identifier's word.
    listed = words(f"{row.cells[0]} {row.cells[1]}")
    named = [word for word in words(name) if not word.isdecimal()]
    return not named or any(word in listed for word in named) or _runs_together(named, row)


def _runs_together(named: list[str], row: Row) -> bool:
    """A file's name loses punctuation: O'Neil becomes ONeil."""
    return "".join(named) == "".join(words(row.cells[1]))
