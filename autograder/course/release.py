"""Releasing a lesson through nbgrader, whole or not at all."""

import copy
import logging
import tempfile
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException

from autograder.checks import catalog
from autograder.course import sources, verifying
from autograder.course.folder import Course
from autograder.grading import submission
from autograder.grading.cells import checks_in
from autograder.problems import Problem
from autograder.saving import save


def release(course: Course, lesson: str, verify: bool) -> bool:
    """Returns whether the lesson was verified. If anything fails, the last release stays."""
    notebooks = sources.read(course, lesson)
    for call in (call for cells in notebooks.values() for call in checks_in(cells)):
        if call.part not in (None, *catalog.find_only(call.exercise, course.root).parts):
            raise Problem(f"{lesson}: the exercise {call.exercise} has no part {call.part!r}.")
    verify = verify or sources.edited(lesson, notebooks)
    with tempfile.TemporaryDirectory() as name:
        if verify:
            trial = _staged(course, lesson, Path(name, "trial"), f"sqlite:///{name}/trial.db")
            for template in trial.templates(lesson):
                verifying.verify(template, notebooks[template.name], course.setting())
        made = _staged(course, lesson, Path(name, "final"), course.directory.db_url)
        staged, folder = made.place("release", lesson), course.place("release", lesson)
        files = submission.files_in(staged)
        for relative, file in files.items():
            save(folder / relative, file.read_bytes())
        for relative, file in submission.files_in(folder).items():
            if relative not in files:
                file.unlink()
    return verify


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
