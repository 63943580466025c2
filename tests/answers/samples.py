"""The sample answers, as the cells that a student would submit.

A lesson's file is cut into cells at lines of these forms:

    # %% EXERCISE right: what is particular about it
    # %% EXERCISE wrong PART DIAGNOSIS: what is wrong with it

PART is the first part that fails. Add `+PART` for each later part that fails too, unless the first
is "right". The code above the first such line is put in front of every cell. An answer binds its
exercise's id. For a script, it binds the id to the script's text.
"""

import ast
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder.checks import catalog

HEADER = re.compile(r"^# %% (\w+) (?:right|wrong ([\w+]+) (\S+)): (.+)\n", re.MULTILINE)


@dataclass(frozen=True)
class Sample:
    lesson: str
    exercise: str
    about: str
    cell: str
    fails: tuple = ()
    diagnosis: str | None = None

    def __str__(self):
        return f"{self.lesson}-{self.exercise}-{re.sub(r'[^a-zA-Z0-9]+', '_', self.about)[:40]}"

    @property
    def points(self):
        points = catalog.find(self.exercise).points
        return sum(n for part, n in points.items() if {part, "right"}.isdisjoint(self.fails))

    def answer(self):
        """Run the cell as a notebook would. A script is written to the current folder."""
        if self.cell.startswith("%%writefile"):
            file = Path(f"{self.exercise}.py")
            file.write_text(self.cell.partition("\n")[2], encoding="utf-8")
            return file.name
        names = {"__name__": "__main__"}
        exec(compile(self.cell, f"<{self}>", "exec"), names)
        return names[self.exercise]


@cache
def of_lesson(lesson):
    text = Path(__file__).with_name(f"lesson_{lesson}.py").read_text(encoding="utf-8")
    shared, *pieces = HEADER.split(text)
    assert text.count("# %%") == len(pieces) // 5, f"a malformed header in {lesson}"
    found = []
    for exercise, fails, diagnosis, about, code in zip(*[iter(pieces)] * 5, strict=True):
        cell = f"{shared.strip()}\n\n\n{code.strip()}"
        if catalog.find(exercise).form == "script":
            script = ast.literal_eval(ast.parse(code).body[0].value)
            cell = f"%%writefile {exercise}.py\n{script.strip()}\n"
        parts = tuple(fails.split("+")) if fails else ()
        found.append(Sample(lesson, exercise, about, cell, parts, diagnosis))
    return found


def everything():
    return [sample for lesson in catalog.lessons() for sample in of_lesson(lesson)]
