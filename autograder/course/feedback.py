"""A student's feedback page: for each exercise the points, their code and the checks' reports."""

from dataclasses import dataclass, field
from typing import Any

from autograder.course.gradebook import is_unmarked, points
from autograder.course.pages import page
from autograder.grading import outputs
from autograder.grading.graded import Graded, about


@dataclass
class Section:
    title: str = ""
    score: float = 0
    maximum: float = 0
    unmarked: bool = False
    scored: bool = False
    cells: list[dict[str, Any]] = field(default_factory=list)


def feedback(notebook: Graded, entry: Any) -> bytes:
    """`entry` is the gradebook's submitted notebook, which has the manual marks and comments."""
    grades = {grade.name: grade for grade in entry.grades}
    comments = {one.name: one.manual_comment or one.auto_comment for one in entry.comments}
    sections = [Section()]
    for cell in notebook["cells"]:
        facts, marks = about(cell), cell["metadata"].get("nbgrader", {})
        name, is_test = marks.get("grade_id"), facts["role"] == "test"
        if facts["role"] not in ("added", "answer") and name not in grades:
            continue
        section = sections[-1]
        if section.scored and not (is_test and facts["exercise"] == section.title):
            sections.append(section := Section())
        shown = {"code": "", "html": "", "outputs": cell.get("outputs", []), "manual": None}
        if cell["cell_type"] != "code":
            safe = facts["own"]  # and so already HTML
            shown["html"] = cell["source"] if safe else outputs.markdown(cell["source"], {})
        elif not is_test or facts["exercise"] == name:  # a check's report speaks for itself
            shown["code"] = cell["source"]
        if grade := grades.get(name):
            section.title, section.scored = facts.get("exercise", name), True
            section.score += points(grade)
            section.maximum += marks["points"]
            section.unmarked |= is_unmarked(grade)
            if is_test and points(grade) != grade.auto_score:
                shown["manual"] = points(grade)
        shown["comment"] = comments.get(name)
        if not (section.cells and shown == section.cells[-1]):  # a stopped answer stops each part
            section.cells.append(shown)
    penalty = entry.late_submission_penalty or 0
    return page(
        "feedback.html",
        title=entry.name,
        student=entry.student.id,
        sections=[section for section in sections if section.scored],
        score=sum(section.score for section in sections) - penalty,
        maximum=sum(section.maximum for section in sections),
        penalty=penalty,
        repairs=about(notebook)["repairs"],
    )


def not_graded(name: str, student: str, cause: str) -> bytes:
    return page("not_graded.html", title=name, student=student, cause=cause)
