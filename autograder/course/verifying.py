"""Proving that a notebook's solution scores full marks, and its blank copy zero."""

from dataclasses import replace

from autograder.grading import sandbox
from autograder.grading.cells import Cell, NotGradable, Template
from autograder.grading.marking import Setting, mark
from autograder.grading.rebuild import rebuild
from autograder.problems import Problem


def verify(template: Template, source: list[Cell], setting: Setting) -> None:
    if setting.limits.sandbox and sandbox.problem():  # this is the instructor's own code
        setting = replace(setting, limits=replace(setting.limits, sandbox=False))
    try:
        fault = _in_solution(template, source, setting) or _in_blank(template, setting)
    except NotGradable as cause:
        raise Problem(f"{template.name} was not released. {cause}") from None
    if fault:
        raise Problem(f"{template.name} was not released: {fault}")


def _in_solution(template: Template, source: list[Cell], setting: Setting) -> str:
    answers = [cell for cell in source if cell.role == "answer"]
    cells = rebuild(template, answers).cells if answers else template.cells
    marks = mark(cells, template.files, setting)
    for place, cell in enumerate(cells):
        if cell.role == "test" and not marks[place].passed:
            errors = [marks[p].error for p in marks if p <= place and marks[p].error]
            why = "\n".join(errors[-2:]) or marks[place].headline
            return f"its solution fails {cell.grade_id}.\n{why}"
    return ""


def _in_blank(template: Template, setting: Setting) -> str:
    marks = mark(template.cells, template.files, setting)
    for place, cell in enumerate(template.cells):
        if cell.role == "test" and marks[place].score:
            return f"a blank notebook passes {cell.grade_id}."
    return ""
