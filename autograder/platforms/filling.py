"""Writing one lesson's grades into one column of a platform's sheet."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from autograder.platforms.grades import Grades, NotGraded
from autograder.platforms.table import Row, Span, Table, decimal_sign, number
from autograder.platforms.text import listed
from course_lib.plurals import counted


@dataclass(frozen=True)
class Seat:
    """A student's row. `closed` says why its grade must stay as it is."""

    row: Row
    name: str
    closed: str = ""


@dataclass(frozen=True)
class Column:
    """Where a lesson's grades go. `owners` maps a row's line to its student id.

    `capped` means that the platform refuses a grade below zero or above the maximum.
    """

    lesson: str
    title: str
    index: int
    maximum: str
    seats: tuple[Seat, ...]
    owners: Mapping[int, str]
    capped: bool = False


@dataclass(frozen=True)
class Filled:
    cells: Mapping[Span, str]
    unmatched: tuple[str, ...]
    without_grade: tuple[str, ...]
    lines: tuple[str, ...]


def by_login(
    seats: Iterable[Seat], students: Iterable[str], logins: Callable[[Row], Iterable[str]]
) -> dict[int, str]:
    """Owners for the rows of students who came in by another way, such as nbgrader's exchange."""
    lines = defaultdict(set)
    for seat in seats:
        for login in logins(seat.row):
            lines[login.casefold()].add(seat.row.line)
            lines[login.casefold().partition("@")[0]].add(seat.row.line)
    claims = defaultdict(list)
    for student in students:
        if len(found := lines[student.casefold()]) == 1:
            claims[min(found)].append(student)
    return {line: claimants[0] for line, claimants in claims.items() if len(claimants) == 1}


def fill(table: Table, column: Column, grades: Grades, names: Mapping[str, str]) -> Filled:
    maximum = number(column.maximum)
    # "1.000" is one in some languages and a thousand in others.
    if column.maximum and (maximum is None or re.fullmatch(r"[1-9]\d{0,2}[.,]000", column.maximum)):
        cause = f"the maximum of {column.title!r} is {column.maximum!r}. Write it as plain digits."
        raise table.problem(table.rows[0], cause)
    scale = maximum / grades.maximum if maximum and grades.maximum else 1
    sign = _decimal_sign(table, column)
    cells, without_grade, left, changed, outside = {}, [], [], [], []
    for seat in column.seats:
        old = seat.row.cells[column.index]
        if seat.row.line not in column.owners:
            without_grade.append(seat.name)
            continue
        score = grades.scores[column.owners[seat.row.line]]
        if isinstance(score, NotGraded):
            still = f" (the sheet still has {old})" if old else ""
            left.append(f"{seat.name}: not graded{still}: {score.cause}")
        elif seat.closed:
            left.append(f"{seat.name}: {seat.closed}")
        else:
            value = round(score * scale, 2)
            new = cells[seat.row.spans[column.index]] = f"{value:z.2f}".replace(".", sign)
            if old and number(old) != value:
                changed.append(f"{seat.name}: {old} to {new}")
            if column.capped and maximum and not 0 <= value <= maximum:
                outside.append(f"{seat.name}: {new}")
    unmatched = sorted(set(grades.scores) - set(column.owners.values()))
    lines = [f"{column.lesson}: {counted(len(cells), 'grade')} in column {column.title!r}."]
    if scale != 1:
        lines.append(f"Scaled from {grades.maximum:g} points to the sheet's {maximum:g}.")
    elif not maximum:
        lines.append(f"The sheet gives no maximum, so these are points out of {grades.maximum:g}.")
    lines += listed("Changed", changed)
    lines += listed("Outside the range that the platform will import", outside)
    lines += listed("Left as they were", left)
    lines += listed(
        "Handed in, but not matched in the sheet",
        [f"{key} ({names[key]})" if key in names else key for key in unmatched],
    )
    lines += listed("In the sheet, but not matched with a submission", without_grade)
    return Filled(cells, tuple(unmatched), tuple(without_grade), tuple(lines))


def _decimal_sign(table: Table, column: Column) -> str:
    """The platform reads numbers as it wrote them, unless a spreadsheet has dropped the ",00"."""
    examples = (cell for seat in column.seats for cell in seat.row.cells[column.index :])
    usual = "," if table.separator == ";" else "."
    return decimal_sign(column.maximum) or next(filter(None, map(decimal_sign, examples)), usual)
