"""Taking the solutions and the hidden tests out of a notebook, by nbgrader's own passes."""

import copy
import re
from typing import Any

from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.utils import is_grade, is_solution

from autograder import cell_code

# nbgrader's stub at the top level of a cell, where it would stop the cell.
_RAISE = re.compile(r"(?<=^# YOUR CODE HERE)\nraise NotImplementedError\(\)", re.MULTILINE)


class ClearSolutions(preprocessors.ClearSolutions):  # type: ignore[misc]
    """A blank answer still binds its name, so that its check can say "not answered yet"."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        code = [cell for cell in nb.cells if cell.cell_type == "code"]
        tests = [cell.source for cell in code if is_grade(cell) and not is_solution(cell)]
        checked = {call.answer for test in tests for call in cell_code.calls(test)}
        answers = [(cell, cell_code.names(cell.source).bound & checked) for cell in code]
        nb, resources = super().preprocess(nb, resources)
        for cell, names in answers:
            if names and is_solution(cell):
                *earlier, last = _RAISE.split(cell.source)
                unbound = names - cell_code.names(cell.source).bound
                binding = "".join(f"\n{name} = None" for name in sorted(unbound))
                cell.source = "".join(earlier) + binding + last
        if checked:  # `mrcourse check` can then tell a deleted cell from one that was never set
            graded = [cell.metadata.nbgrader.grade_id for cell in code if is_grade(cell)]
            nb.metadata.setdefault("mrcourse", {})["graded"] = " ".join(graded)
        return nb, resources


def blank(solved: NotebookNode) -> NotebookNode:
    """The student's copy, as a release makes it."""
    notebook, resources = copy.deepcopy(solved), dict[str, Any]()
    for step in (
        preprocessors.LockCells,
        ClearSolutions,
        preprocessors.ClearHiddenTests,
        preprocessors.ComputeChecksums,
    ):
        notebook, resources = step().preprocess(notebook, resources)
    return notebook
