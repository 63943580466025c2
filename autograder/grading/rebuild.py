"""The instructor's notebook, with the student's answers and added cells put into it."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder.grading.cells import Cell, NotGradable, Template

_FEATURES: tuple[Callable[[Cell], str], ...] = (
    lambda cell: cell.grade_id,
    lambda cell: cell.id,
    lambda cell: cell.source.strip(),
)
_MARKS = ("grade_id", "grade", "solution", "points", "schema_version")


@dataclass(frozen=True)
class Rebuilt:
    cells: list[Cell]
    repairs: list[str]

    @property
    def answered(self) -> int:
        return sum(cell.role == "answer" and cell.own for cell in self.cells)


def rebuild(template: Template, submitted: list[Cell]) -> Rebuilt:
    ours, repairs = template.cells, list[str]()
    places = _by_identity(ours, submitted, repairs)
    recognised = any(ours[place].role in ("answer", "test") for place in places.values())
    _by_content(ours, submitted, places)
    if not recognised and any(cell.role in ("answer", "test") for cell in ours):
        _refuse_another_lesson(template, submitted, places)
    theirs = {place: submitted[number] for number, place in places.items()}
    released = {cell.source.strip() for cell in ours}
    added: dict[int, list[Cell]] = defaultdict(list)  # by the place that they follow
    place = -1
    for number, cell in enumerate(submitted):
        place = places.get(number, place)
        if number not in places and cell.source.strip() not in released | {""}:
            added[place].append(_added(cell))
    cells, waiting = list[Cell](), added[-1]
    for place, cell in enumerate(ours):
        # Added cells may build on a set-up cell that is missing, and so come after it.
        if place in theirs or cell.role in ("answer", "test"):
            cells, waiting = cells + waiting, []
        cells += _merged(cell, theirs.get(place), repairs)
        waiting += added[place]
    return Rebuilt(cells + waiting, _summed_up(repairs))


def _by_identity(ours: list[Cell], submitted: list[Cell], repairs: list[str]) -> dict[int, int]:
    """Our place for each submitted cell that has the same nbgrader id, cell id or text."""
    places: dict[int, int] = {}
    for feature in _FEATURES:
        having: dict[str, list[int]] = defaultdict(list)
        for number, cell in enumerate(submitted):
            if number not in places:
                having[feature(cell)].append(number)
        taken = set(places.values())
        for place, cell in enumerate(ours):
            found = [number for number in having[feature(cell)] if number not in places]
            if feature(cell) and found and place not in taken:
                # Of an answer and its copies, one that has been filled in is the answer.
                filled = (n for n in found if submitted[n].source.strip() != cell.source.strip())
                places[next(filled, found[0]) if cell.role == "answer" else found[0]] = place
                if len(found) > 1 and feature(cell) == cell.grade_id:
                    repairs.append(f"was copied: {cell.grade_id}")
    return places


def _by_content(ours: list[Cell], submitted: list[Cell], places: dict[int, int]) -> None:
    """Find answers that have lost their ids: by the names that they bind, or else by position."""
    checked = {call.answer for cell in ours for call in cell.calls}
    for place, cell in enumerate(ours):
        if cell.role != "answer" or place in places.values():
            continue
        free = [number for number in range(len(submitted)) if number not in places]
        wanted = cell.names.bound & checked or cell.names.bound
        binding = [number for number in free if submitted[number].names.bound & wanted]
        if cell.source.startswith("%%writefile"):  # it binds no name, but it names a file
            binding = [
                n for n in free if submitted[n].source.split()[:2] == cell.source.split()[:2]
            ]
        before = [number for number, at in places.items() if at == place - 1]
        beside = [n + 1 for n in before if n + 1 in free and submitted[n + 1].kind == cell.kind]
        if found := [number for number in binding if number > max(before, default=-1)] or beside:
            places[found[0]] = place


def _refuse_another_lesson(
    template: Template, submitted: list[Cell], places: dict[int, int]
) -> None:
    checks = [name for cell in submitted for name in re.findall(r'check\("(\w+)"', cell.source)]
    foreign = [name for name in checks if name not in template.exercises]
    if foreign or not any(template.cells[place].role == "answer" for place in places.values()):
        clue = f" (it checks the exercise {foreign[0][:60]})" if foreign else ""
        raise NotGradable(f"is not the notebook {template.name}{clue}")


def _added(cell: Cell) -> Cell:
    return Cell("added", cell.kind, cell.source, own=True, attachments=cell.attachments)


def _merged(ours: Cell, theirs: Cell | None, repairs: list[str]) -> list[Cell]:
    if theirs is None:
        if ours.grade_id:
            repairs.append(f"was missing: {ours.grade_id}")
        return [ours]
    if ours.grade_id and any(theirs.marks.get(key) != ours.marks.get(key) for key in _MARKS):
        repairs.append(f"had lost or changed its metadata: {ours.grade_id}")
    if theirs.source.strip() == ours.source.strip():
        return [ours]
    if ours.role != "answer" and (ours.role == "test" or ours.marks.get("locked")):
        repairs.append(f"is read-only, and had been edited: {ours.grade_id}")
        # Their version is kept as well, since an answer may need an import that they put there.
        return [_added(theirs), ours] if ours.role == "test" else [ours, _added(theirs)]
    if ours.role != "answer" and theirs.kind != ours.kind:
        return [ours, _added(theirs)]
    if theirs.kind != ours.kind:
        repairs.append(f"had another cell type: {ours.grade_id}")
    return [replace(ours, source=theirs.source, attachments=theirs.attachments, own=True)]


def _summed_up(repairs: list[str]) -> list[str]:
    cells = defaultdict(list)
    for repair in repairs:
        what, _, name = repair.partition(": ")
        cells[what].append(name)
    sentences = []
    for what, (first, *others) in cells.items():
        more = f", like {len(others)} more," if others else ""
        sentences.append(f"The cell {first}{more} {what}.")
    return sentences
