"""`mrcourse grade`: what is new is graded, and one process writes the results."""

import json
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader.api import Gradebook
from tqdm import tqdm

from autograder.course import feedback, gradebook
from autograder.course.folder import Course
from autograder.course.sources import require_current
from autograder.grading import graded, pool, submission
from autograder.grading.cells import NotGradable
from autograder.grading.graded import Graded
from autograder.grading.marking import Setting
from autograder.platforms import roster
from autograder.platforms.text import printable
from autograder.problems import Problem
from autograder.saving import save
from course_lib.plurals import counted

_BAR = "{desc}: {n_fmt}/{total_fmt} |{bar:30}| {elapsed}, {remaining} to go"


@dataclass
class Tally:
    feedback: Path
    graded: int = 0
    unchanged: int = 0
    to_mark: int = 0
    not_graded: dict[str, str] = field(default_factory=dict)

    def lines(self) -> list[str]:
        lines = [
            f"{self.graded} graded, {self.unchanged} unchanged, {len(self.not_graded)} not graded.",
            *(f"  {student}: {cause}" for student, cause in sorted(self.not_graded.items())),
        ]
        if self.to_mark:
            lines.append(
                f"Written answers of {counted(self.to_mark, 'student')} wait for your marks: "
                "run `jupyter lab` here, and choose Nbgrader, Formgrader."
            )
        return [*map(printable, lines), f"Each student's feedback is in {self.feedback}"]


def grade_class(
    course: Course, lesson: str, setting: Setting, *, force: bool = False, jobs: int | None = None
) -> Tally:
    templates, tally = course.templates(lesson), Tally(course.place("feedback", lesson, "STUDENT"))
    require_current(course, lesson, templates)
    if not (students := course.students(lesson)):
        folder = course.place("submitted", lesson, "STUDENT")
        raise Problem(f"There is nothing to grade in {folder}. See `mrcourse collect --help`.")
    checks = {template.name: graded.fingerprint(template, setting) for template in templates}
    names = roster.names(course.root)
    with course.gradebook() as book:

        def file_away(student: str, result: pool.Result, fresh: bool) -> None:
            try:
                if isinstance(result, NotGradable):
                    raise result
                marked = _save(course, book, lesson, student, result, fresh, names.get(student, ""))
            except NotGradable as cause:
                _withdraw(course, book, lesson, student, str(cause), list(checks))
                tally.not_graded[student] = str(cause)
            else:
                tally.graded += fresh
                tally.unchanged += not fresh
                tally.to_mark += not marked

        waiting = {}
        for student in students:
            folder = course.place("submitted", lesson, student)
            if not force and (earlier := _unchanged(course, lesson, student, checks)):
                file_away(student, earlier, fresh=False)
            # A refusal is not stored, so without this a second run would start the pool for it.
            elif refusal := submission.refusal(templates, folder):
                file_away(student, refusal, fresh=False)
            else:
                waiting[student] = folder
        if waiting:
            with closing(pool.grade_all(templates, waiting, setting, jobs)) as results:
                shown = tqdm(results, f"Grading {lesson}", len(waiting), bar_format=_BAR)
                for student, result in shown:
                    file_away(student, result, fresh=True)
    return tally


def _unchanged(
    course: Course, lesson: str, student: str, checks: dict[str, str]
) -> dict[str, Graded]:
    handed_in, found = submission.digest(course.place("submitted", lesson, student)), {}
    for name, fingerprint in checks.items():
        notebook = graded.load(course.place("autograded", lesson, student) / f"{name}.ipynb")
        about = graded.about(notebook) if notebook else {}
        if not notebook or (about["submission"], about["checks"]) != (handed_in, fingerprint):
            return {}
        found[name] = notebook
    return found


def _save(
    course: Course,
    book: Gradebook,
    lesson: str,
    student: str,
    notebooks: dict[str, Graded],
    fresh: bool,
    name: str,
) -> bool:
    """Returns whether all of it has its marks."""
    with gradebook.transaction(book):
        entry = gradebook.record(course, book, lesson, student, notebooks, fresh=fresh, name=name)
        marked = not gradebook.unmarked(entry)
        pages = {n.name: feedback.feedback(notebooks[n.name], n) for n in entry.notebooks}
    handed_in, autograded, returned = (
        course.place(step, lesson, student) for step in ("submitted", "autograded", "feedback")
    )
    for receipt in (handed_in / file for file in submission.RECEIPTS):
        if receipt.is_file() and not receipt.is_symlink():
            for folder in (autograded, returned):
                save(folder / receipt.name, receipt.read_bytes())
    for stem, notebook in notebooks.items():
        if fresh:  # after the gradebook, as this file is the sign that the work is done
            save(autograded / f"{stem}.ipynb", json.dumps(notebook, indent=1).encode())
        save(returned / f"{stem}.html", pages[stem])
    return marked


def _withdraw(
    course: Course, book: Gradebook, lesson: str, student: str, cause: str, names: list[str]
) -> None:
    with gradebook.transaction(book):
        gradebook.withdraw(book, lesson, student)
    autograded = course.place("autograded", lesson, student)
    for name in names:
        (autograded / f"{name}.ipynb").unlink(missing_ok=True)
        page = feedback.not_graded(name, student, cause)
        save(course.place("feedback", lesson, student) / f"{name}.html", page)
    with suppress(OSError):
        autograded.rmdir()
