"""A lesson as the book sees it: prose, demonstrations, answers and one check for each."""

import re
from dataclasses import dataclass
from typing import Literal

from autograder import cell_code
from autograder.authoring.blanking import blank
from autograder.authoring.source import solved

NOTEBOOK_ONLY = "<!-- notebook only -->"  # starts a cell of prose about keys to press, and the like
_NEEDS = re.compile(r"\Aneeds\(.*\)\n+")


@dataclass(frozen=True)
class Cell:
    kind: Literal["prose", "code", "answer", "check"]
    text: str  # what a student sees
    solution: str = ""  # an answer's whole cell, filled in
    exercise: str = ""

    @property
    def code(self) -> str:
        """What is run."""
        return "" if self.kind == "prose" else self.solution or self.text


def cells(lesson: str) -> list[Cell]:
    notebook = solved(lesson)
    found: list[Cell] = []
    for ours, theirs in zip(notebook.cells, blank(notebook).cells, strict=True):
        marks = ours.metadata.get("nbgrader", {})
        if _only_for_a_notebook(theirs.source):
            continue
        if ours.cell_type != "code":
            found.append(Cell("prose", theirs.source))
        elif marks.get("solution"):
            found.append(Cell("answer", theirs.source, _unmarked(ours.source), marks["grade_id"]))
        elif not marks.get("grade"):
            # In the book every answer is ready, so no cell has to wait for one.
            found.append(Cell("code", _NEEDS.sub("", theirs.source)))
        elif found[-1].kind != "check":  # one call stands for the cells of all the parts
            call = cell_code.calls(theirs.source)[0]
            answer = call.answer.replace("'", '"')
            found.append(Cell("check", f'check("{call.exercise}", {answer})', "", call.exercise))
    return found


def _only_for_a_notebook(source: str) -> bool:
    """That includes a call for a hint, since the book folds the hints under each exercise."""
    return source.startswith(NOTEBOOK_ONLY) or source.rpartition("\n")[2].startswith("hint(")


def _unmarked(source: str) -> str:
    markers = ("### BEGIN SOLUTION", "### END SOLUTION")
    return "\n".join(line for line in source.split("\n") if line.strip() not in markers)
