"""Scores into nbgrader's gradebook, one student in each transaction."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc

from autograder.course.folder import Course
from autograder.grading.cells import NotGradable
from autograder.grading.graded import Graded, about


@contextmanager
def transaction(book: Gradebook) -> Iterator[None]:
    """nbgrader commits after each change. Inside this, those commits wait for the end."""
    book.db.remove()
    try:
        with book.engine.begin() as connection:
            book.db.configure(bind=connection)
            yield
            book.db.commit()
    finally:
        book.db.remove()
        book.db.configure(bind=book.engine)


def timestamp(course: Course, lesson: str, student: str) -> datetime | None:
    file = course.place("submitted", lesson, student) / "timestamp.txt"
    try:
        text = file.read_text(encoding="utf-8-sig").strip() if file.is_file() else ""
        when: datetime | None = parse_utc(text or None)
    except (OverflowError, ValueError):
        raise NotGradable("timestamp.txt does not hold a date and a time.") from None
    return when


def record(
    course: Course,
    book: Gradebook,
    lesson: str,
    student: str,
    notebooks: Mapping[str, Graded],
    *,
    fresh: bool,
    name: str = "",
) -> Any:
    """Save the automatic scores, and return the submission. What a person entered is kept."""
    person = book.update_or_create_student(student)
    if name and not (person.first_name or person.last_name):
        person.first_name, person.last_name = "", name  # platforms do not tell the two apart
    with book.db.no_autoflush:  # nbgrader builds an entry before it adds it to the session
        entry = book.update_or_create_submission(lesson, student)
    entry.timestamp = timestamp(course, lesson, student) or entry.timestamp
    for notebook in (one for one in entry.notebooks if one.name in notebooks):
        cells = notebooks[notebook.name]["cells"]
        facts = {c["metadata"].get("nbgrader", {}).get("grade_id"): about(c) for c in cells}
        for grade in notebook.grades:
            score = facts.get(grade.name, {}).get("score")
            if fresh or grade.auto_score != score:
                grade.auto_score = score
                # nbgrader's rule: a manual grade is looked at again when its cell is regraded.
                grade.needs_manual_grade = score is None or grade.manual_score is not None
        for comment in notebook.comments:
            fact = facts.get(comment.name, {})
            blank = fact.get("role") == "answer" and not fact["own"]
            comment.auto_comment = "No response." if blank else None
    apply_late_penalty(course, entry)
    return entry


def apply_late_penalty(course: Course, entry: Any) -> None:
    """By the plug-in that nbgrader is configured with, from today's marks and extension."""
    step = AssignLatePenalties(config=course.config)
    step.init_plugin()
    late = entry.total_seconds_late if entry.assignment.duedate else 0
    for notebook in entry.notebooks:
        penalty = None
        if late:
            score = sum(map(points, notebook.grades))
            asked = step.plugin_inst.late_submission_penalty(entry.student_id, score, late)
            penalty = min(max(asked, 0), score) if asked else None
        notebook.late_submission_penalty = penalty


def points(grade: Any) -> float:
    """`grade.score`, also before the change has been written."""
    earned = grade.auto_score if grade.manual_score is None else grade.manual_score
    return 0.0 if earned is None else float(earned + (grade.extra_credit or 0))


def unmarked(entry: Any) -> list[str]:
    """The cells of a submission that only a person can score, and nobody has."""
    grades = (grade for notebook in entry.notebooks for grade in notebook.grades)
    return [grade.name for grade in grades if is_unmarked(grade)]


def is_unmarked(grade: Any) -> bool:
    return grade.auto_score is None and grade.manual_score is None


def withdraw(book: Gradebook, lesson: str, student: str) -> None:
    """Take out the entry of work that cannot be graded, unless a person has added to it."""
    with suppress(MissingEntry):
        entry = book.find_submission(lesson, student)
        grades = [grade for notebook in entry.notebooks for grade in notebook.grades]
        comments = [comment for notebook in entry.notebooks for comment in notebook.comments]
        marked = any(g.manual_score is not None or g.extra_credit for g in grades)
        if not (marked or entry.extension or any(c.manual_comment for c in comments)):
            book.remove_submission(lesson, student)
