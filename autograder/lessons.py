"""Where the bundled lessons are, in a checkout or in an installed package."""

import re
from collections.abc import Iterable
from pathlib import Path

from autograder.problems import unknown

_PACKAGE = Path(__file__).resolve().parent
INSTALLED = (_PACKAGE / "_notebooks").is_dir()
FOLDER = _PACKAGE / "_notebooks" if INSTALLED else _PACKAGE.parent / "notebooks"


def names() -> list[str]:
    return sorted(file.stem for file in FOLDER.glob("source/[0-9]*.py"))


def source(lesson: str) -> Path:
    return FOLDER / "source" / f"{lesson}.py"


def notebook(lesson: str) -> Path:
    """The student's copy."""
    return FOLDER / f"{lesson}.ipynb"


def title(lesson: str) -> str:
    """Its first heading, such as "1. Word count"."""
    return str(re.findall(r"^# # (.+)", source(lesson).read_text(encoding="utf-8"), re.M)[0])


def named(text: str, known: Iterable[str]) -> str:
    """The lesson with this name or number. A shell may have completed it to a folder or a file."""
    options, lesson = list(known), Path(text).name.removesuffix(".ipynb")
    if lesson in options:
        return lesson
    numbered = [one for one in options if lesson.isdigit() and one.startswith(f"{lesson:0>2}_")]
    if len(numbered) != 1:
        raise unknown("lesson", text, options)
    return numbered[0]
