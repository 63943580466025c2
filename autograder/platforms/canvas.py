"""Canvas's gradebook export: a row per student and a column per assignment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from autograder.platforms.filling import Column, Seat, by_login
from autograder.platforms.grades import Grades
from autograder.platforms.roster import CANVAS, Roster
from autograder.platforms.table import Row, Table
from autograder.platforms.text import words
from autograder.problems import Problem, unknown

_ASSIGNMENT = re.compile(r"(.*?) ?\((\d+)\)", re.DOTALL)
_CLOSED = {"EX": "excused", "N/A": "not assigned to this student, or still anonymous"}
_FILLER = {"assignment", "homework", "hw", "lab", "lesson", "notebook", "week", "ipynb", "and"}


@dataclass(frozen=True)
class Gradebook:
    """`id` is the column of user ids. The name stands before it, and the logins after."""

    table: Table
    header: Row
    id: int
    points: Row
    students: tuple[Row, ...]


def recognise(table: Table) -> Gradebook | None:
    for place, header in enumerate(table.rows):
        titles = [cell.casefold() for cell in header.cells]
        if "id" in titles and "section" in titles and {"student", "lastname"} & set(titles):
            column, body = titles.index("id"), table.rows[place + 1 :]
            points = [row for row in body if "points possible" in map(str.casefold, row.cells)]
            if not points:
                cause = "no 'Points Possible' row follows. Export the gradebook from Canvas again."
                raise table.problem(header, cause)
            students = tuple(row for row in body if row.id(column).isdecimal())
            for row in (points[0], *students):
                table.check_width(header, row)
            return Gradebook(table, header, column, points[0], students)
    return None


def columns(
    book: Gradebook, grades: Mapping[str, Grades], roster: Roster, title: str | None
) -> list[Column]:
    """A column for each lesson that has one. `title` names the column of the only lesson."""
    titles = {
        index: found[1]
        for index, cell in enumerate(book.header.cells)
        if (found := _ASSIGNMENT.fullmatch(cell))
    }
    if title is not None and len(grades) > 1:
        raise Problem(f"Name the lesson that goes in column {title!r}: {', '.join(grades)}.")
    found_columns: list[Column] = []
    for lesson in grades:
        places = _named(book, titles, title) if title is not None else _titled(titles, lesson)
        if len(places) > 1:
            rivals = " or ".join(repr(book.header.cells[index]) for index in places)
            raise Problem(f"{book.table.path}: {lesson} could go in {rivals}. Name the column.")
        for other in found_columns:
            if other.index in places:
                raise Problem(f"{other.title!r} fits {other.lesson} and {lesson}. Name the lesson.")
        found_columns += [_column(book, index, lesson, grades[lesson], roster) for index in places]
    if not found_columns:
        present = ", ".join(map(repr, titles.values())) or "none"
        raise Problem(
            f"{book.table.path} has no assignment named after {' or '.join(grades)}. "
            f"Name the column; its assignments are: {present}."
        )
    return found_columns


def _named(book: Gradebook, titles: Mapping[int, str], title: str) -> list[int]:
    wanted, cells = title.strip().casefold(), book.header.cells
    places = [n for n in titles if wanted in (titles[n].casefold(), cells[n].casefold())]
    if not places:
        raise unknown("assignment column", title, (cells[index] for index in titles))
    return places


def _titled(titles: Mapping[int, str], lesson: str) -> list[int]:
    """The column of 01_word_count may be "Lab 1: Word Count", but not "Word count quiz"."""
    exact = [index for index, title in titles.items() if words(title) == words(lesson)]
    topic = _topic(lesson)
    return exact or [index for index, title in titles.items() if topic and _topic(title) == topic]


def _topic(title: str) -> str:
    return "".join(word for word in words(title) if word not in _FILLER and not word.isdecimal())


def _column(book: Gradebook, index: int, lesson: str, grades: Grades, roster: Roster) -> Column:
    seats = tuple(
        Seat(
            row,
            ", ".join(filter(None, row.cells[: book.id])),
            _CLOSED.get(row.cells[index].upper(), ""),
        )
        for row in book.students
    )
    users = {
        entry.id: key
        for key in grades.scores
        if key in roster
        for entry in roster[key].lessons.values()
        if entry.platform == CANVAS
    }
    logins = [n for n, cell in enumerate(book.header.cells) if cell.upper().endswith("ID")]
    others = [key for key in grades.scores if key not in roster]
    owners = by_login(seats, others, lambda row: (row.cells[n] for n in logins))
    owners |= {
        row.line: users[row.id(book.id)] for row in book.students if row.id(book.id) in users
    }
    return Column(lesson, book.header.cells[index], index, book.points.cells[index], seats, owners)
