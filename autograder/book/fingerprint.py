"""A digest of everything that a lesson's outputs depend on. Its prose is no part of that."""

import hashlib
import re
from pathlib import Path

import autograder
import course_lib
from autograder.book.cells import Cell
from course_lib import datasets

ENGINE, CHECKS = Path(course_lib.__file__).parent, Path(autograder.__file__).parent


def fingerprint(lesson: str, cells: list[Cell]) -> str:
    digest = hashlib.sha256(ascii([cell.code for cell in cells if cell.code]).encode())
    for file in _files(lesson):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _files(lesson: str) -> list[Path]:
    exercises = CHECKS.glob("exercises/*.py")
    found = {
        *ENGINE.rglob("*.py"),
        *(file for file in datasets.FOLDER.rglob("*") if file.suffix in (".gz", ".csv", ".mtx")),
        *CHECKS.glob("checks/*.py"),
        *CHECKS.glob("runner/*.py"),
        *(file for file in exercises if not file.name.startswith("lesson_")),
        *_exercise_files(f"lesson_{lesson}"),
        CHECKS / "book" / "running.py",
        CHECKS / "book" / "outputs.py",
    }
    return sorted(found)


def _exercise_files(module: str) -> list[Path]:
    """A lesson's own, and those of other lessons that it imports from."""
    file = CHECKS / "exercises" / f"{module}.py"
    imported = re.findall(r"(?m)^(?:from|import) .*?\b(lesson_\w+)", file.read_text("utf-8"))
    return [file, *(one for other in imported for one in _exercise_files(other))]
