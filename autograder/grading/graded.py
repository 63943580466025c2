"""The graded notebook: what formgrader shows, and the record that scores and feedback come from.

Its metadata, under "mrcourse", has the repairs and a fingerprint of all that the scores depend on.
Each scored cell has its score and diagnosis there.
"""

import hashlib
import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import course_lib
from autograder.grading import outputs, submission
from autograder.grading.cells import Cell, Template
from autograder.grading.marking import Setting, mark
from autograder.grading.scoring import Mark

Graded = dict[str, Any]


def grade(template: Template, folder: Path, setting: Setting) -> Graded:
    """Grade the notebook in a student's `folder`, or raise `NotGradable`."""
    handed_in, rebuilt = submission.digest(folder), submission.rebuilt(template, folder)
    # As in nbgrader, the instructor's copy of a file takes the place of the student's.
    marks = mark(rebuilt.cells, {**submission.companions(folder), **template.files}, setting)
    about = {"submission": handed_in, "checks": fingerprint(template, setting)}
    return {
        "cells": [_shown(cell, n, marks.get(n, Mark())) for n, cell in enumerate(rebuilt.cells)],
        "metadata": {**template.metadata, "mrcourse": {**about, "repairs": rebuilt.repairs}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def load(file: Path) -> Graded | None:
    """None unless `grade` made it."""
    try:
        notebook: Graded = json.loads(file.read_bytes())
        return notebook if "checks" in notebook["metadata"]["mrcourse"] else None
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return None


def about(notebook_or_cell: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = notebook_or_cell["metadata"].get("mrcourse", {})
    return found


def fingerprint(template: Template, setting: Setting) -> str:
    limits = replace(setting.limits, sandbox=True)
    whole = hashlib.sha256(ascii((setting.seed, limits, template.cells, _code())).encode())
    private = {file.name: file.read_bytes() for file in setting.root.glob("exercises/*.py")}
    for name, content in sorted({**template.files, **private}.items()):
        whole.update(ascii(name).encode() + hashlib.sha256(content).digest())
    return whole.hexdigest()


@cache
def _code() -> str:
    packages = Path(course_lib.__file__).parent, Path(__file__).parent.parent
    files = sorted(file for package in packages for file in package.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _shown(cell: Cell, place: int, found: Mark) -> dict[str, Any]:
    facts: dict[str, Any] = {"role": cell.role, "own": cell.own}
    if cell.role == "test":
        facts |= {"score": found.score, "exercise": cell.subject}
        facts |= {"diagnosis": found.diagnosis, "headline": found.headline}
    elif cell.marks.get("grade") and cell.role == "answer" and not cell.own:
        facts["score"] = 0  # nothing was written, so there is nothing to mark
    marks = {"nbgrader": dict(cell.marks)} if cell.marks else {}
    shown = {"id": f"cell-{place}", "metadata": {"mrcourse": facts, **marks}, "source": cell.source}
    if cell.kind == "code":
        return {**shown, "cell_type": "code", "execution_count": None, "outputs": found.outputs}
    if cell.own:  # formgrader would run a script in Markdown or in a raw cell
        safe = outputs.markdown(cell.source, cell.attachments)
        return {**shown, "cell_type": "markdown", "source": safe}
    attached = {"attachments": dict(cell.attachments)} if cell.attachments else {}
    return {**shown, "cell_type": cell.kind, **attached}
