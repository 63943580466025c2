"""Which of a student's notebooks is the one to grade."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from autograder.platforms.text import words
from autograder.platforms.unpacking import MB, File

_LESSON = re.compile(rb'"mrcourse":\s*\{[^{}]{0,500}?"lesson":\s*"([^"]{1,200})"')
_COPY = re.compile(r"(?:\(|-|-Copy)(\d{1,3})\)?\.ipynb", re.IGNORECASE)
# Parsed JSON can take thirty times its size, and here it only decides between rivals.
_PARSED_UP_TO = 10 * MB


@dataclass(frozen=True)
class Handout:
    """The notebook that the students were given: its lesson and the text of its cells."""

    lesson: str
    cells: frozenset[str]


def handout(root: Path, lesson: str) -> Handout:
    path = root / "release" / lesson / f"{lesson}.ipynb"
    data = path.read_bytes() if path.is_file() else b""
    return Handout(stated_lesson(data) or lesson, _cells(data) or frozenset())


def stated_lesson(data: bytes) -> str | None:
    """The lesson in a notebook's metadata, found without parsing what may be huge or damaged."""
    found = _LESSON.search(data)
    return found[1].decode(errors="replace") if found else None


def choose(notebooks: list[File], given: Handout) -> File:
    if len(notebooks) == 1:
        return notebooks[0]
    return max(notebooks, key=lambda file: _merit(file, given))


def _merit(file: File, given: Handout) -> tuple[object, ...]:
    """Compared in order: it fits the lesson, was worked on, can be read, and is the newest."""
    data = file.stored.read_bytes()
    if len(data) <= _PARSED_UP_TO:
        cells = _cells(data)
    else:
        cells = frozenset() if data.rstrip().endswith(b"}") else None
    if stated := stated_lesson(data):
        fit = 1 if stated == given.lesson else -1
    else:
        named = "".join(words(given.lesson)) in "".join(words(file.name))
        alike = 3 * len(given.cells.intersection(cells or ())) > len(given.cells)
        fit = named or alike
    untouched = bool(cells) and cells == given.cells
    copy = _COPY.search(file.name)
    # A damaged attempt beats a blank copy: "not graded" is truer than zero.
    return (
        fit,
        not untouched,
        cells is not None,
        file.upload,
        file.saved,
        int(copy[1]) if copy else 0,
        file.name,
    )


def _cells(data: bytes) -> frozenset[str] | None:
    """The text of a notebook's cells. None if it is damaged."""
    try:
        texts = ("".join(cell["source"]).strip() for cell in json.loads(data)["cells"])
        return frozenset(filter(None, texts))
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
