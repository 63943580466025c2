"""A notebook as the grader sees it: cells, each with a role."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from autograder import cell_code

# "given" is the instructor's own code, and "added" the student's own cell.
Role = Literal["prose", "given", "demo", "answer", "test", "added"]


class NotGradable(Exception):
    """The submission gets no score at all. The message is the cause."""


@dataclass(frozen=True)
class Cell:
    role: Role
    kind: str  # "code", "markdown" or "raw"
    source: str
    id: str = ""
    marks: Mapping[str, Any] = field(default_factory=dict)  # nbgrader's metadata
    steps: tuple[cell_code.Call | str, ...] = ()  # of a test, with the hidden ones
    own: bool = False  # whether the student wrote or changed it
    attachments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def grade_id(self) -> str:
        return str(self.marks.get("grade_id", ""))

    @property
    def calls(self) -> list[cell_code.Call]:
        return [step for step in self.steps if isinstance(step, cell_code.Call)]

    @property
    def subject(self) -> str:
        """What a test is reported under: its exercise, or its own id if it has plain asserts."""
        return self.calls[0].exercise if self.calls else self.grade_id

    @cached_property
    def names(self) -> cell_code.Names:
        if self.role == "test":
            code = (step if isinstance(step, str) else step.answer for step in self.steps)
            return cell_code.names("\n".join(code))
        return cell_code.names(self.source) if self.kind == "code" else cell_code.Names()


@dataclass(frozen=True)
class Template:
    """A notebook as it was released, with its hidden tests put back."""

    name: str
    cells: list[Cell]
    metadata: Mapping[str, Any]
    files: Mapping[str, bytes] = field(default_factory=dict)  # released beside it

    @property
    def exercises(self) -> list[str]:
        return list(dict.fromkeys(call.exercise for cell in self.cells for call in cell.calls))


def cells_in(notebook: Any) -> list[Cell]:
    """The cells in a notebook's JSON. No schema is enforced: all that can be read is kept."""

    def mapping(value: Any) -> dict[str, Any]:
        return dict(value) if isinstance(value, dict) else {}

    found = []
    for cell in map(mapping, notebook["cells"]):
        source, metadata = cell.get("source") or "", mapping(cell.get("metadata"))
        text = "".join(map(str, source)) if isinstance(source, list) else str(source)
        text = text.replace("\r\n", "\n").encode(errors="replace").decode()
        kind = cell["cell_type"] if cell.get("cell_type") in ("markdown", "raw") else "code"
        marks, tags = mapping(metadata.get("nbgrader")), metadata.get("tags")
        role: Role = "given"
        if marks.get("solution"):
            role = "answer"
        elif kind != "code":
            role = "prose"
        elif marks.get("grade"):
            role = "test"
        elif isinstance(tags, list) and "demo" in tags:
            role = "demo"
        attached = mapping(cell.get("attachments"))
        found.append(Cell(role, kind, text, str(cell.get("id", "")), marks, attachments=attached))
    return found


def checks_in(cells: list[Cell]) -> list[cell_code.Call]:
    """The calls of `check` in a source's test cells."""
    return [call for cell in cells if cell.role == "test" for call in cell_code.calls(cell.source)]


def template(
    name: str,
    released: Any,
    tests: Mapping[str, str] | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Template:
    """`tests` has the whole source of test cells, by their nbgrader ids."""

    def completed(cell: Cell) -> Cell:
        steps = cell_code.steps((tests or {}).get(cell.grade_id, cell.source))
        return Cell("test", "code", cell.source, cell.id, cell.marks, tuple(steps))

    cells = [completed(cell) if cell.role == "test" else cell for cell in cells_in(released)]
    return Template(name, cells, released.get("metadata", {}), files or {})
