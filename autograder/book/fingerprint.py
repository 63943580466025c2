"""A digest of everything that a lesson's outputs depend on. Its prose is no part of that."""

import hashlib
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
        CHECKS / "exercises" / f"lesson_{lesson}.py",
        CHECKS / "book" / "running.py",
        CHECKS / "book" / "outputs.py",
    }
    return sorted(found)
