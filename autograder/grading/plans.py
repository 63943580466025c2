"""Which cells to run, and in what order. A plan is a list of places in the rebuilt notebook.

A student ran their cells in an order that nobody knows. The usual plan goes from top to bottom.
When a test fails in a way that another order may explain, it gets another try.
"""

import builtins
import re
from collections.abc import Collection, Mapping

from autograder.grading.cells import Cell

Plan = list[int]


def usual(cells: list[Cell]) -> Plan:
    """All code down to the last answer or test, less the demonstrations that no answer uses."""
    wanted: set[str] = set()
    plan: Plan = []
    for place in reversed(_code(cells)):
        cell = cells[place]
        needed = cell.role in ("answer", "test") or bool(cell.names.bound & wanted)
        if needed:
            wanted |= cell.names.read - cell.names.bound
        if needed or (plan and cell.role != "demo"):
            plan.append(place)
    return plan[::-1]


def widened(cells: list[Cell], failures: Mapping[int, str]) -> Plan:
    """For tests that miss a name, or whose answer is bound again further down: everything first.

    `failures` has the errors that came with each failed test.
    """
    first, code = usual(cells), [p for p in _code(cells) if cells[p].role != "test"]
    later: dict[int, Plan] = {}
    for test, errors in failures.items():
        missing = set(re.findall(r"name '(\w+)' is not defined", errors))
        unseen = [cells[place] for place in code if place > test or place not in first]
        checked = {call.answer for call in cells[test].calls}
        again = [p for p in code if p > test and cells[p].own and cells[p].names.bound & checked]
        providers = (c for c in unseen if c.names.bound & missing or "import *" in c.source)
        if again or (missing and any(providers)):
            later[test] = again
    plan = list(code)
    for place in (place for place in first if place <= max(later, default=-1)):
        if place in later:
            plan += [*later[place], place]
        elif cells[place].role != "test":
            plan.append(place)
    return plan if later else []


def narrowed(cells: list[Cell], tests: Collection[int]) -> Plan:
    """For tests that crash: without the student's cells, but for those with a name of their own."""
    provided = set(vars(builtins)).union(*(c.names.bound for c in cells if c.role != "added"))
    read = set[str]().union(*(cell.names.read - cell.names.bound for cell in cells))
    plan = [
        place
        for place in usual(cells)
        if place <= max(tests, default=-1) and (cells[place].role != "test" or place in tests)
    ]
    kept = [p for p in plan if cells[p].role != "added" or cells[p].names.bound & read - provided]
    return kept if kept != plan else []


def _code(cells: list[Cell]) -> Plan:
    """A blank answer is left out where it would undo an answer in a cell of the student's own."""
    plan, theirs = [], set[str]()
    for place, cell in enumerate(cells):
        undoes = cell.role == "answer" and not cell.own and cell.names.bound & theirs
        if cell.kind == "code" and not undoes:
            plan.append(place)
        if cell.role in ("added", "demo") and cell.own:
            theirs |= cell.names.bound
    return plan
