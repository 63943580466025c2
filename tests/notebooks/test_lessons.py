"""What holds for every lesson."""

import re

import nbclient
import nbformat
import pytest

from autograder import cell_code, lessons
from autograder.authoring.build import student_text
from autograder.authoring.source import solved
from autograder.checks import catalog

every_lesson = pytest.mark.parametrize("lesson", lessons.names())
SOLUTION = re.compile(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", re.DOTALL)
HIDDEN = re.compile(r"### BEGIN HIDDEN TESTS.*### END HIDDEN TESTS", re.DOTALL)


def marks(cell):
    return cell.metadata.get("nbgrader", {})


def is_demo(cell):
    return "demo" in cell.metadata.get("tags", [])


@every_lesson
def test_student_notebook_is_not_stale(lesson):
    saved = lessons.notebook(lesson).read_text(encoding="utf-8")
    assert saved == student_text(lesson), "run `mrcourse build`"
    nbformat.validate(nbformat.reads(saved, 4))


@every_lesson
def test_student_notebook_holds_no_solution_and_no_hidden_test(lesson):
    student = nbformat.read(lessons.notebook(lesson), 4)
    for ours, theirs in zip(solved(lesson).cells, student.cells, strict=True):
        assert not re.search("SOLUTION|HIDDEN|hidden=True", theirs.source)
        assert not theirs.get("outputs")
        for solution in SOLUTION.findall(ours.source):
            assert solution.strip() not in theirs.source


@every_lesson
def test_lesson_checks_each_of_its_exercises_once(lesson):
    asked = [marks(c)["grade_id"] for c in solved(lesson).cells if marks(c).get("solution")]
    declared = catalog.of_lesson(lesson)
    assert sorted(asked) == sorted(exercise.id for exercise in declared)
    assert sum(exercise.on_spark for exercise in declared) >= 1
    assert len(declared) >= 4
    assert all(exercise.on_spark == exercise.id.startswith("spark_") for exercise in declared)


@every_lesson
def test_blank_answers_bind_their_names(lesson):
    for cell in nbformat.read(lessons.notebook(lesson), 4).cells:
        if marks(cell).get("solution") and not cell.source.startswith("%%writefile"):
            assert marks(cell)["grade_id"] in cell_code.names(cell.source).bound


@every_lesson
def test_answers_and_demonstrations_keep_apart(lesson):
    """Grading skips demonstrations, and a student chooses the names of their own helpers."""
    code = [cell for cell in solved(lesson).cells if cell.cell_type == "code"]
    names = [(cell, cell_code.names(cell.source)) for cell in code]
    shown = {name for cell, found in names if is_demo(cell) for name in found.bound}
    kept = [found for cell, found in names if not is_demo(cell)]
    assert not shown & {name for found in kept for name in found.bound | found.read}
    student = nbformat.read(lessons.notebook(lesson), 4).cells
    given = {n for c in student if c.cell_type == "code" for n in cell_code.names(c.source).bound}
    secret = {name for found in kept for name in found.bound} - given
    assert not secret & {name for cell, found in names if is_demo(cell) for name in found.read}


@every_lesson
def test_links_lead_to_lessons(lesson):
    linked = re.findall(r"\]\((\w+)\.ipynb\)", lessons.source(lesson).read_text(encoding="utf-8"))
    assert linked
    assert set(linked) <= set(lessons.names())


@pytest.mark.slow
@every_lesson
def test_solved_notebook_runs_and_passes(lesson, tmp_path):
    notebook = solved(lesson)
    for cell in notebook.cells:
        cell.source = HIDDEN.sub("", cell.source)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    reports = [o.metadata.mrcourse for o in outputs if "mrcourse" in o.get("metadata", {})]
    passed = {(r.exercise, part) for r in reports for part, ok in r.passed.items() if ok}
    assert passed == {(e.id, part) for e in catalog.of_lesson(lesson) for part in e.parts}
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
