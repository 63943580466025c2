"""Releasing a lesson through nbgrader, and proving first that it can be graded."""

import copy
import json
import logging
import tempfile
from dataclasses import replace
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException

from autograder import cell_code, lessons
from autograder.authoring.source import solved
from autograder.checks import catalog
from autograder.course.folder import Course
from autograder.grading import sandbox, submission
from autograder.grading.cells import Cell, NotGradable, Template, cells_in
from autograder.grading.marking import mark
from autograder.grading.rebuild import rebuild
from autograder.problems import Problem
from autograder.saving import save


def release(course: Course, lesson: str, verify: bool) -> bool:
    """Returns whether the lesson was verified. If anything fails, the last release stays."""
    sources = _sources(course, lesson)
    for call in (c for cells in sources.values() for one in cells for c in _calls(one)):
        if call.part not in (None, *catalog.find(call.exercise, course.root).parts):
            raise Problem(f"{lesson}: the exercise {call.exercise} has no part {call.part!r}.")
    verify = verify or _edited(lesson, sources)
    with tempfile.TemporaryDirectory() as name:
        if verify:
            trial = _staged(course, lesson, Path(name, "trial"), f"sqlite:///{name}/trial.db")
            for template in trial.templates(lesson):
                _verify(course, template, sources[template.name])
        made = _staged(course, lesson, Path(name, "final"), course.directory.db_url)
        staged, folder = made.place("release", lesson), course.place("release", lesson)
        files = submission.files_in(staged)
        for relative, file in files.items():
            save(folder / relative, file.read_bytes())
        for relative, file in submission.files_in(folder).items():
            if relative not in files:
                file.unlink()
    return verify


def require_current(course: Course, lesson: str, templates: list[Template]) -> None:
    """Grading by tests that the instructor has since changed would be a quiet surprise."""
    sources = _sources(course, lesson)
    for template in templates:
        released = {cell.grade_id: cell for cell in template.cells if cell.role == "test"}
        for cell in (one for one in sources.get(template.name, []) if one.role == "test"):
            old = released.get(cell.grade_id)
            # nbgrader expands an AUTOTEST line into tests when it releases.
            same = old and (
                "AUTOTEST" in cell.source or [*old.steps] == cell_code.steps(cell.source)
            )
            if not (old and same and old.marks["points"] == cell.marks.get("points")):
                raise Problem(
                    f"The test {cell.grade_id} has changed in the source since its release. "
                    f"Run `mrcourse release {lesson}` first."
                )


def _sources(course: Course, lesson: str) -> dict[str, list[Cell]]:
    found = {}
    for file in sorted(course.place("source", lesson).glob("*.ipynb")):
        try:
            found[file.stem] = submission.read(file)[0]
        except NotGradable as cause:
            raise Problem(f"{file} {cause}.") from None
    return found


def _calls(cell: Cell) -> list[cell_code.Call]:
    return cell_code.calls(cell.source) if cell.role == "test" else []


def _edited(lesson: str, sources: dict[str, list[Cell]]) -> bool:
    def content(cells: list[Cell]) -> list[object]:
        return [(one.role, one.source, one.grade_id, one.marks.get("points")) for one in cells]

    if lesson not in lessons.names() or list(sources) != [lesson]:
        return True
    return content(sources[lesson]) != content(cells_in(json.loads(json.dumps(solved(lesson)))))


class _Errors(logging.Handler):
    """nbgrader logs the cause of a failure, and raises an error that only points at the log."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()).startswith("Traceback"):
            self.cause = text.strip().splitlines()[-1].partition(": ")[2]


def _staged(course: Course, lesson: str, folder: Path, db_url: str) -> Course:
    """The course as it would be with this lesson released into `folder`."""
    config = copy.deepcopy(course.config)
    config.CourseDirectory.update(
        release_directory=str(folder), db_url=db_url, assignment_id=lesson
    )
    staged, errors = Course(config), _Errors()
    log = logging.getLogger("traitlets")
    log.addHandler(errors)
    try:
        GenerateAssignment(coursedir=staged.directory, config=config, log=log).start()
    except NbGraderException as error:
        raise Problem(f"nbgrader cannot release {lesson}: {errors.cause or error}") from None
    finally:
        log.removeHandler(errors)
    return staged


def _verify(course: Course, template: Template, source: list[Cell]) -> None:
    setting = course.setting()
    if setting.limits.sandbox and sandbox.problem():  # this is the instructor's own code
        setting = replace(setting, limits=replace(setting.limits, sandbox=False))
    answers = [cell for cell in source if cell.role == "answer"]
    for is_solved, cells in (
        (True, rebuild(template, answers).cells if answers else template.cells),
        (False, template.cells),
    ):
        try:
            marks = mark(cells, template.files, setting)
        except NotGradable as cause:
            raise Problem(f"{template.name} was not released. {cause}") from None
        for place, cell in enumerate(cells):
            if cell.role == "test" and is_solved and not marks[place].passed:
                errors = [marks[p].error for p in marks if p <= place and marks[p].error]
                why = "\n".join(errors[-2:]) or marks[place].headline
                raise Problem(
                    f"{template.name} was not released: its solution fails {cell.grade_id}.\n{why}"
                )
            if cell.role == "test" and not is_solved and marks[place].score:
                raise Problem(
                    f"{template.name} was not released: a blank notebook passes {cell.grade_id}."
                )
