"""`mrcourse check`: the visible checks of a student's own notebook, run as grading runs them."""

import json
import textwrap
from pathlib import Path
from typing import Any

from autograder import lessons
from autograder.grading import submission
from autograder.grading.cells import Cell, NotGradable, Template, template
from autograder.grading.limits import Limits
from autograder.grading.marking import Setting, mark
from autograder.grading.rebuild import rebuild
from autograder.problems import Problem, unknown
from autograder.study import work_folder


def check_notebook(file: Path) -> bool:
    """Print the points and the failures, and return whether everything passed."""
    if not file.is_file():
        nearby = sorted((file if file.is_dir() else file.parent).glob("*.ipynb"))
        own = nearby or sorted(work_folder.default().glob("*.ipynb"))
        raise unknown("notebook", str(file), map(str, own))
    folder = file.resolve().parent
    try:
        submitted, metadata = submission.read(file)
        cells = rebuild(_template(file, submitted, metadata), submitted).cells
        print(f"Checking {file}", flush=True)
        marks = mark(cells, {}, Setting(folder, Limits(sandbox=False), None, folder))
    except NotGradable as cause:
        raise Problem(f"{file}: {cause}") from None
    earned = offered = 0.0
    said: set[tuple[str, str]] = set()
    for place, cell in enumerate(cells):
        if cell.role == "answer" and cell.own and place in marks and marks[place].error:
            print(f"The cell of {cell.grade_id} raises {marks[place].error}")
        if cell.role != "test":
            continue
        found, points = marks[place], cell.marks["points"]
        earned, offered = earned + found.score, offered + points
        print(f"  {found.score:g}/{points:g}  {cell.grade_id}  {found.headline}".rstrip())
        failure = cell.subject, found.diagnosis
        if found.error and found.diagnosis != "unanswered" and failure not in said:
            said.add(failure)
            print(textwrap.indent(found.error, " " * 7))
    print(f"{file.name}: {earned:g}/{offered:g} points")
    return all(marks[place].passed for place, cell in enumerate(cells) if cell.role == "test")


def _template(file: Path, submitted: list[Cell], metadata: dict[str, Any]) -> Template:
    """The bundled lesson, which mends deleted cells, unless an instructor has set other tests."""
    graded = metadata.get("mrcourse", {}).get("graded")
    ids = {cell.grade_id for cell in submitted if cell.role == "test"}
    for lesson in sorted(lessons.names(), key=lambda lesson: lesson not in file.name):
        bundled = json.loads(lessons.notebook(lesson).read_bytes())
        known = bundled["metadata"]["mrcourse"]["graded"]
        if graded in (None, known) and ids <= set(known.split()):
            try:
                rebuild(found := template(lesson, bundled), submitted)
            except NotGradable:
                continue
            return found
    if not ids:
        raise NotGradable("it is not a lesson of this course, and has no test cells.")
    return template(file.stem, json.loads(file.read_bytes(), strict=False))
