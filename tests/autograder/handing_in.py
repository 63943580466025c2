"""Course folders and submissions for tests and benchmarks, driven through the real commands."""

import copy
import csv
import json
import os
import subprocess
import sys
import sysconfig

import nbformat

from autograder.authoring.source import solved
from tests.answers import samples

LESSON = "01_word_count"


def activated():
    """The environment's variables as activating it leaves them, which nbgrader needs."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    return os.environ | {"PATH": path}


def command(program, *arguments, cwd, ok=True, **options):
    module = {"mrcourse": "autograder"}.get(program, program)
    line = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    if program == "nbgrader":
        options["env"] = activated()
    done = subprocess.run(line, cwd=cwd, capture_output=True, text=True, **options)
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done.stdout + done.stderr


def mrcourse(*arguments, **options):
    return command("mrcourse", *arguments, **options)


def grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def code(source, **marks):
    cell = nbformat.v4.new_code_cell(source)
    if marks:
        flags = {"grade": False, "solution": False, "locked": False, "task": False}
        cell.metadata.nbgrader = {**flags, "schema_version": 3, **marks}
    return cell


def configure(root, *lines):
    with (root / "nbgrader_config.py").open("a") as file:
        file.write("\n".join(["", *lines, ""]))


def edit_source(root, change, lesson=LESSON):
    file = root / "source" / lesson / f"{lesson}.ipynb"
    notebook = nbformat.read(file, 4)
    notebook.cells = change(notebook.cells)
    nbformat.write(notebook, file)


def exported(root):
    """Each student's score, or the reason that there is none."""
    mrcourse("export", "--to", "scores.csv", cwd=root)
    with (root / "scores.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return {row["student_id"]: float(row["score"]) if row["score"] else row["note"] for row in rows}


class Work:
    """A student's copy of a released notebook. Each change returns the copy."""

    def __init__(self, root, lesson=LESSON):
        self.root, self.lesson, self.name = root, lesson, f"{lesson}.ipynb"
        self.notebook = json.loads((root / "release" / lesson / self.name).read_bytes())
        self.cells = self.notebook["cells"]

    def place(self, name):
        return next(n for n, cell in enumerate(self.cells) if grade_id(cell) == name)

    def cell(self, name):
        return self.cells[self.place(name)]

    def answer(self, name, source):
        self.cell(name)["source"] = source
        return self

    def solve(self):
        answers = {grade_id(cell): cell.source for cell in solved(self.lesson).cells}
        for cell in self.cells:
            if cell["metadata"].get("nbgrader", {}).get("solution") and grade_id(cell) in answers:
                cell["source"] = answers[grade_id(cell)]
        return self

    def sample(self, exercise, about):
        own = samples.of_lesson(self.lesson)
        found = next(s for s in own if s.exercise == exercise and about in s.about)
        return self.answer(exercise, found.cell)

    def append(self, name, source):
        return self.answer(name, "".join(self.cell(name)["source"]) + "\n" + source)

    def add(self, source, before=None, kind="code"):
        cell = code(source) if kind == "code" else {"cell_type": kind, "metadata": {}}
        self.cells.insert(self.place(before) if before else len(self.cells), cell)
        cell["source"] = source
        return self

    def copy(self, name, before):
        self.cells.insert(self.place(before), copy.deepcopy(self.cell(name)))
        return self

    def delete(self, name):
        del self.cells[self.place(name)]
        return self

    def each(self, change):
        for cell in self.cells:
            change(cell)
        return self

    def content(self):
        return json.dumps(self.notebook, indent=1).encode()

    def files(self):
        return {self.name: self.content()}


def hand_in(root, student, files, lesson=LESSON):
    folder = root / "submitted" / student / lesson
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (files.files() if isinstance(files, Work) else files).items():
        (folder / name).write_bytes(content)
    return folder
