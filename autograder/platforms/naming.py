"""Telling from a path in a platform's download whose file it is."""

import re
from dataclasses import dataclass

from autograder.platforms.roster import CANVAS, CANVAS_ANONYMOUS, MOODLE

# An upload, or the page that Canvas makes of a typed answer or a link.
_CANVAS_FILE = r"(?:(?P<upload>\d{1,20})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
_FLAGS = re.ASCII | re.DOTALL
_ANONYMOUS = re.compile(
    rf"(?P<late>LATE_)?(?P<name>anon)_(?!\d+_)(?P<id>[A-Za-z0-9]{{5}})_{_CANVAS_FILE}", _FLAGS
)
_CANVAS = re.compile(
    rf"(?P<name>[^.]*?)(?P<late>_LATE|_late)?_(?P<id>\d{{1,20}})_{_CANVAS_FILE}", _FLAGS
)
_MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<id>\d{1,20})_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?", _FLAGS
)
_LITTER = {".ds_store", "thumbs.db", "desktop.ini", ".ipynb_checkpoints", "__pycache__", "__macosx"}


@dataclass(frozen=True)
class Label:
    """`path` is what the student called the file."""

    platform: str
    id: str
    name: str
    path: str
    late: bool = False
    upload: int = 0


def label(path: str) -> Label | None:
    """Folders above the platform's own names are ignored: zipping a download again adds one."""
    parts = path.split("/")
    for depth, part in enumerate(parts):
        if found := _MOODLE.fullmatch(part):
            inner = "/".join(filter(None, [found["file"], *parts[depth + 1 :]]))
            return Label(MOODLE, found["id"], found["name"].strip(), inner)
    for part in parts if escapes(path) else parts[-1:]:
        for platform, pattern in (CANVAS_ANONYMOUS, _ANONYMOUS), (CANVAS, _CANVAS):
            if found := pattern.fullmatch(part):
                file, upload = found["file"] or found["page"], int(found["upload"] or 0)
                return Label(
                    platform, found["id"], found["name"], file, bool(found["late"]), upload
                )
    return None


def escapes(path: str) -> bool:
    return ".." in path.split("/") or re.match(r"/|[A-Za-z]:/", path) is not None


def is_litter(path: str) -> bool:
    return any(part in _LITTER or part.startswith("._") for part in path.lower().split("/"))


def is_notebook(path: str) -> bool:
    # Browsers add an ending when they save a notebook.
    return path.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")
