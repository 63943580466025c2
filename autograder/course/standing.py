"""Where each student stands on a lesson. The gradebook has the score, if it is still current."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from autograder.course import gradebook
from autograder.course.folder import Course
from autograder.grading import graded, submission
from autograder.grading.cells import NotGradable, Template
from autograder.platforms.grades import Grades, NotGraded


@dataclass(frozen=True)
class Standing:
    student: str
    score: float | NotGraded
    penalty: float = 0
    to_review: bool = False  # a manual grade was given before the last regrade
    timed: bool = False  # whether the time of submission is known
    unmarked: bool = False  # it has no score only because a written answer waits for its mark
    notebooks: dict[str, graded.Graded] = field(default_factory=dict)
    points: dict[tuple[str, str], float] = field(default_factory=dict)  # by notebook and cell


def standings(course: Course, lesson: str) -> Iterator[Standing]:
    """Late penalties are brought up to date first: marks and extensions may have changed."""
    templates = course.templates(lesson)
    with course.gradebook() as book, gradebook.transaction(book):
        entries = {entry.student_id: entry for entry in book.find_assignment(lesson).submissions}
        for student in sorted({*course.students(lesson), *entries}):
            try:
                yield _standing(course, lesson, student, templates, entries.get(student))
            except NotGradable as cause:
                yield Standing(student, NotGraded(str(cause)))


def _standing(
    course: Course, lesson: str, student: str, templates: list[Template], entry: Any
) -> Standing:
    folder = course.place("submitted", lesson, student)
    files = [course.place("autograded", lesson, student) / f"{t.name}.ipynb" for t in templates]
    notebooks = {file.stem: notebook for file in files if (notebook := graded.load(file))}
    if folder.is_dir():
        digest = submission.digest(folder)
        stale = any(graded.about(one)["submission"] != digest for one in notebooks.values())
        if entry is None or stale or not all(file.exists() for file in files):
            if refusal := submission.refusal(templates, folder):
                raise refusal
            gradebook.timestamp(course, lesson, student)  # a bad one is a cause too
            state = "has changed since it was graded" if stale else "has no score yet"
            raise NotGradable(f"It {state}. Run `mrcourse grade {lesson}`.")
        entry.timestamp = gradebook.timestamp(course, lesson, student) or entry.timestamp
    gradebook.apply_late_penalty(course, entry)
    grades = [grade for notebook in entry.notebooks for grade in notebook.grades]
    penalty = sum(notebook.late_submission_penalty or 0 for notebook in entry.notebooks)
    score: float | NotGraded = round(sum(map(gradebook.points, grades)) - penalty, 6)
    if unmarked := gradebook.unmarked(entry):
        score = NotGraded(f"{', '.join(unmarked[:3])} must still be marked in formgrader.")
    to_review = any(grade.needs_manual_grade and grade.manual_score is not None for grade in grades)
    timed = entry.timestamp is not None
    given = {
        (notebook.name, grade.name): gradebook.points(grade)
        for notebook in entry.notebooks
        for grade in notebook.grades
        if not gradebook.is_unmarked(grade)
    }
    return Standing(student, score, penalty, to_review, timed, bool(unmarked), notebooks, given)


def maximum(course: Course, lesson: str) -> float:
    with course.gradebook() as book:
        return float(book.find_assignment(lesson).max_score)


def grades(course: Course, lesson: str) -> Grades:
    scores = {one.student: one.score for one in standings(course, lesson)}
    return Grades(maximum(course, lesson), scores)
