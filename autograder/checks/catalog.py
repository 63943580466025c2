"""Finding an exercise: among the course's own, or in an instructor's `exercises/` folder."""

import pkgutil
import runpy
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder import exercises
from autograder.checks.exercise import Exercise
from autograder.problems import Problem, unknown


def _declared(names: dict[str, Any]) -> list[Exercise]:
    return [found for found in names.values() if isinstance(found, Exercise)]


@cache
def of_lesson(lesson: str) -> list[Exercise]:
    """The exercises of a bundled lesson, such as "01_word_count"."""
    return _declared(vars(import_module(f"{exercises.__name__}.lesson_{lesson}")))


def lessons() -> list[str]:
    modules = sorted(found.name for found in pkgutil.iter_modules(exercises.__path__))
    return [name.removeprefix("lesson_") for name in modules if name.startswith("lesson_")]


def bundled() -> Iterable[Exercise]:
    return (exercise for lesson in lessons() for exercise in of_lesson(lesson))


@cache
def _in_file(file: Path, modified: int) -> list[Exercise]:
    try:
        return _declared(runpy.run_path(str(file)))
    except Exception as error:
        raise Problem(f"{file} does not load: {type(error).__name__}: {error}") from error


def private(folder: Path) -> dict[Path, list[Exercise]]:
    """The exercises that each file in `folder`/exercises declares."""
    files = sorted(folder.glob("exercises/*.py"))
    return {file: _in_file(file.resolve(), file.stat().st_mtime_ns) for file in files}


def find_only(exercise_id: str, folder: Path) -> Exercise:
    """As `find`, but of two exercises with one id it takes neither: the first may not be meant."""
    first = find(exercise_id, folder)
    for file, declared in private(folder).items():
        if any(one.id == exercise_id and one is not first for one in declared):
            raise Problem(
                f"{file} declares {exercise_id!r}, but another exercise has that id, "
                "and would be checked in its place. Give yours an id of its own."
            )
    return first


def find(exercise_id: str, folder: Path | None = None) -> Exercise:
    """Private exercises are in `folder`; by default the notebook's folder, or its course's."""
    known = []
    for exercise in bundled():
        if exercise.id == exercise_id:
            return exercise
        known.append(exercise.id)
    here = Path.cwd()
    courses = [up for up in list(here.parents)[:2] if (up / "nbgrader_config.py").is_file()]
    for place in [folder] if folder else [*courses, here]:
        for exercise in (one for found in private(place).values() for one in found):
            if exercise.id == exercise_id:
                return exercise
            known.append(exercise.id)
    raise unknown("exercise", exercise_id, known)
