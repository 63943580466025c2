"""Exporting grades: into a sheet downloaded from Canvas or Moodle, or as a plain CSV file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.platforms import canvas, moodle, plain, roster
from autograder.platforms.filling import Column, fill
from autograder.platforms.grades import Grades, NotGraded
from autograder.platforms.table import Table, readings
from autograder.platforms.text import listed, printable
from autograder.problems import Problem, unknown
from autograder.saving import save
from course_lib.plurals import counted


@dataclass(frozen=True)
class Exported:
    """`kind` is "Canvas", "Moodle" or "CSV", and `written` the number of scores.

    `unmatched` holds the student ids that have no row, and `without_grade` the names in the
    sheet that have no submission.
    """

    to: Path
    kind: str
    written: int
    unmatched: tuple[str, ...]
    without_grade: tuple[str, ...]
    details: tuple[str, ...]

    def lines(self) -> list[str]:
        what = "a plain CSV file" if self.kind == "CSV" else f"a {self.kind} sheet"
        first = f"Wrote {counted(self.written, 'grade')} to {self.to}, {what}."
        return [printable(line) for line in (first, *self.details)]


def export(
    root: Path,
    grades: Mapping[str, Grades],
    to: Path,
    lesson: str | None = None,
    column: str | None = None,
) -> Exported:
    """Writes `grades`, which are by lesson: all of them, or only `lesson`'s.

    `column` names the assignment in a Canvas sheet whose title is not the lesson's.
    """
    if lesson is not None:
        if lesson not in grades:
            raise unknown("graded lesson", lesson, grades)
        grades = {lesson: grades[lesson]}
    grades = {name: one for name, one in grades.items() if one.scores}
    if not grades:
        raise Problem("There are no grades to export yet.")
    students = roster.load(root)
    if not to.exists():
        return _write_plain(to, grades, students, column)
    if not to.is_file():
        raise Problem(f"{to} is not a file. Name a CSV file to write or to fill in.")
    for table in readings(to):
        if plain.recognise(table):
            return _write_plain(to, grades, students, column)
        if book := canvas.recognise(table):
            found = canvas.columns(book, grades, students, column)
            return _fill_in(table, "Canvas", found, grades, students)
        if sheet := moodle.recognise(table):
            found = moodle.columns(sheet, grades, students, column)
            return _fill_in(table, "Moodle", found, grades, students)
    raise Problem(
        f"{to} is not a Canvas gradebook, a Moodle grading worksheet with its columns as "
        "downloaded, or an earlier export, so it was left alone. Name a new file for a plain CSV."
    )


def _write_plain(
    to: Path, grades: Mapping[str, Grades], students: roster.Roster, column: str | None
) -> Exported:
    if column is not None:
        raise Problem(f"There is no downloaded sheet at {to} in which to fill column {column!r}.")
    if to.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise Problem(f"Grades are written as CSV. Name the file {to.with_suffix('.csv')}.")
    save(to, plain.render(grades, students))
    ungraded = [
        f"{key}, {lesson}: {score.cause}"
        for lesson, one in grades.items()
        for key, score in one.scores.items()
        if isinstance(score, NotGraded)
    ]
    written = sum(len(one.scores) for one in grades.values()) - len(ungraded)
    return Exported(to, "CSV", written, (), (), tuple(listed("Not graded, left blank", ungraded)))


def _fill_in(
    table: Table,
    kind: str,
    columns: list[Column],
    grades: Mapping[str, Grades],
    students: roster.Roster,
) -> Exported:
    if not any(column.owners for column in columns):
        lesson = columns[0].lesson
        anonymous = any(
            entry.platform == roster.CANVAS_ANONYMOUS
            for entry in roster.entries(students, lesson).values()
        )
        advice = (
            "The download was anonymous: collect it again once Canvas shows the names."
            if anonymous
            else "Is it for this course and assignment, with ids and names as downloaded?"
        )
        raise Problem(f"{table.path} lists nobody who handed in {lesson}. {advice}")
    names = {key: student.name for key, student in students.items()}
    results = [fill(table, column, grades[column.lesson], names) for column in columns]
    cells = {span: value for one in results for span, value in one.cells.items()}
    save(table.path, table.changed(cells))
    details = [line for one in results for line in one.lines]
    if kind == "Canvas":
        missing = sorted(set(grades) - {column.lesson for column in columns})
        details += listed("Not exported, as no column is named after the lesson", missing)
    return Exported(
        table.path,
        kind,
        len(cells),
        tuple(dict.fromkeys(key for one in results for key in one.unmatched)),
        tuple(dict.fromkeys(name for one in results for name in one.without_grade)),
        tuple(details),
    )
