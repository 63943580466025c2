"""A lesson's Jupytext script as the instructor's notebook, with nbgrader's cell metadata."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import jupytext
from nbformat import NotebookNode, from_dict

from autograder import cell_code, lessons
from autograder.checks import catalog
from autograder.problems import Problem

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
Cell = dict[str, Any]


def solved(lesson: str) -> NotebookNode:
    """A code cell is an answer, a check, tagged `setup`, or else a demonstration."""
    script = jupytext.reads(lessons.source(lesson).read_text(encoding="utf-8"), "py:percent")
    cells: list[Cell] = []
    answer: Cell | None = None
    for written in script.cells:
        cell = _cell(written.cell_type, written.source)
        if written.cell_type != "code":
            cells.append(cell)
        elif "BEGIN SOLUTION" in written.source:
            if answer:
                raise Problem(f"{lesson}: an answer cell has no check after it.")
            cells.append(answer := cell)
        elif "check(" in written.source and (checks := cell_code.calls(written.source)):
            if answer is None or cell_code.steps(written.source) != checks[:1]:
                raise Problem(f"{lesson}: a check is a cell of one line, after its answer's cell.")
            answer["metadata"]["nbgrader"] = _marks(checks[0].exercise, solution=True)
            cells += _test_cells(checks[0])
            answer = None
        elif "setup" in written.metadata.get("tags", []):
            number = sum("setup" in one["metadata"].get("tags", []) for one in cells) + 1
            cell["metadata"] = {"tags": ["setup"], "nbgrader": _marks(f"setup-{number}")}
            cells.append(cell)
        else:
            cells.append({**cell, "metadata": {"tags": ["demo"]}})
    if answer:
        raise Problem(f"{lesson}: an answer cell has no check after it.")
    _give_ids(cells)
    metadata = {
        "kernelspec": KERNEL,
        "language_info": {"name": "python"},
        "mrcourse": {"lesson": lesson},
    }
    document = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    notebook: NotebookNode = from_dict(document)
    return notebook


def _cell(kind: str, source: str) -> Cell:
    unrun: Cell = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source.strip("\n"), **unrun}


def _marks(grade_id: str, *, solution: bool = False, points: int | None = None) -> dict[str, Any]:
    return {
        "grade": points is not None,
        "grade_id": grade_id,
        "locked": not solution,
        "schema_version": 3,
        "solution": solution,
        "task": False,
        **({} if points is None else {"points": points}),
    }


def _test_cells(call: cell_code.Call) -> Iterator[Cell]:
    """nbgrader gives a cell all of its points or none, so each part has a cell."""
    exercise, answer = catalog.find(call.exercise), call.answer.replace("'", '"')
    for part in exercise.parts:
        start = f'check("{exercise.id}", {answer}, part="{part}"'
        hidden = f"### BEGIN HIDDEN TESTS\n{start}, hidden=True)\n### END HIDDEN TESTS"
        marks = _marks(f"{exercise.id}-{part}", points=exercise.points[part])
        yield {**_cell("code", f"{start})\n{hidden}"), "metadata": {"nbgrader": marks}}


def _give_ids(cells: list[Cell]) -> None:
    """Ids follow the content, so that a build changes only the cells that were edited."""
    seen: Counter[str] = Counter()
    for cell in cells:
        digest = hashlib.sha256(cell["source"].encode()).hexdigest()[:8]
        name = cell["metadata"].get("nbgrader", {}).get("grade_id", digest)
        cell["id"] = name + "-again" * seen[name]
        seen[name] += 1
