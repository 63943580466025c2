"""Finding a student's notebook, and the files beside it, in the folder that they handed in."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.grading.cells import Cell, NotGradable, Template, cells_in
from autograder.grading.limits import MB
from autograder.grading.rebuild import Rebuilt, rebuild
from autograder.platforms.naming import is_notebook

MOST_BYTES = 100 * MB  # of a notebook, and of the other files together
MOST_FILES = 2_000
MOST_CELLS = 2_000
MOST_SOURCE = 5 * MB
RECEIPTS = ("timestamp.txt", "submission_secret.txt")  # nbgrader's exchange writes these
_REFUSED = "not_collected.txt"


def files_in(folder: Path) -> dict[str, Path]:
    """By relative name. Links are left out: they could lead to anything the grader can read."""
    found, real = {}, folder.resolve()
    for file in folder.rglob("*"):
        name = file.relative_to(folder)
        litter = any(part.startswith((".", "__MACOSX", "__pycache__")) for part in name.parts)
        if not litter and file.is_file() and file.resolve() == real / name:
            found[name.as_posix()] = file
    return {name: found[name] for name in sorted(found) if name not in RECEIPTS}


def digest(folder: Path) -> str:
    """Changes whenever what was handed in does."""
    whole = hashlib.sha256()
    for name, file in files_in(folder).items():
        size = file.stat().st_size
        whole.update(ascii((name, size)).encode())
        if size <= MOST_BYTES:
            with file.open("rb") as content:
                whole.update(hashlib.file_digest(content, "sha256").digest())
    return whole.hexdigest()


def read(file: Path) -> tuple[list[Cell], dict[str, Any]]:
    """A notebook's cells and its metadata. A failure's message follows the file's name."""
    if (size := file.stat().st_size) > MOST_BYTES:
        raise NotGradable(f"has {size // MB:,} MB, and the limit is {MOST_BYTES // MB} MB")
    content = file.read_bytes()
    try:
        notebook = json.loads(content, strict=False)
        cells, metadata = cells_in(notebook), notebook.get("metadata")
    except (KeyError, RecursionError, TypeError, ValueError):
        raise NotGradable(_what_it_is(content)) from None
    if len(cells) > MOST_CELLS or sum(len(cell.source) for cell in cells) > MOST_SOURCE:
        limit = f"{MOST_CELLS:,} cells and {MOST_SOURCE // MB} MB of code and text"
        raise NotGradable(f"is over the limit of {limit}")
    return cells, metadata if isinstance(metadata, dict) else {}


def _what_it_is(content: bytes) -> str:
    start = content[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
    known = {
        b"%PDF": "is a PDF, not a notebook",
        b"PK": "is a zip or an Office file, not a notebook",
        b"<": "is a web page, not a notebook",
        b"{": "is cut short or damaged: it is not a whole notebook",
    }
    kinds = (text for magic, text in known.items() if start.startswith(magic))
    return next(kinds, "is not a notebook") if start else "is empty"


def rebuilt(template: Template, folder: Path) -> Rebuilt:
    """The notebook with the right name if it has answers, and else the one with the most."""
    files, proper = files_in(folder), f"{template.name}.ipynb"
    if len(files) > MOST_FILES:
        raise NotGradable(f"There are {len(files):,} files, and the limit is {MOST_FILES:,}.")
    best: Rebuilt | None = None
    causes = []
    for name in sorted(filter(is_notebook, files), key=lambda name: name != proper):
        try:
            found = rebuild(template, read(files[name])[0])
        except NotGradable as cause:
            causes.append(f"{name} {cause}.")
            continue
        if name == proper and found.answered:
            return found
        if best is None or found.answered > best.answered:
            renamed = [*causes[:1], f"The file {name} was graded as {proper}."]
            best = found if name == proper else replace(found, repairs=renamed + found.repairs)
    # A blank copy beside a damaged notebook is no reason to give 0.
    if best and (best.answered or not causes):
        return best
    if _REFUSED in files:
        causes.append(files[_REFUSED].read_text(encoding="utf-8", errors="replace")[:500].strip())
    handed_in = f"only {', '.join(list(files)[:3])}" if files else "the folder is empty"
    raise NotGradable(causes[0] if causes else f"There is no notebook: {handed_in}.")


def refusal(templates: list[Template], folder: Path) -> NotGradable | None:
    """Why this cannot be graded, as far as that shows without running it."""
    try:
        for template in templates:
            rebuilt(template, folder)
    except NotGradable as cause:
        return cause
    return None


def companions(folder: Path) -> dict[str, bytes]:
    """The files that a notebook may open or import. Specifications are not among them."""
    files = {
        name: file
        for name, file in files_in(folder).items()
        if not is_notebook(name) and not name.startswith("exercises/")
    }
    if (size := sum(file.stat().st_size for file in files.values())) > MOST_BYTES:
        largest = max(files, key=lambda name: files[name].stat().st_size)
        raise NotGradable(
            f"{largest} and the other files beside the notebook have {size // MB:,} MB, "
            f"and the limit is {MOST_BYTES // MB} MB."
        )
    return {name: file.read_bytes() for name, file in files.items()}
