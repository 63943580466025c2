"""`mrcourse grade`: many submissions at once, with one process writing the results."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from loky import cpu_count
from nbgrader.api import Gradebook
from tqdm import tqdm

from autograder.checks import catalog
from autograder.course import feedback, gradebook
from autograder.course.folder import Course
from autograder.course.release import require_current
from autograder.grading import graded, submission
from autograder.grading.cells import NotGradable, Template
from autograder.grading.graded import Graded
from autograder.grading.limits import MB
from autograder.grading.marking import Setting
from autograder.grading.session import Session
from autograder.platforms import roster
from autograder.platforms.text import printable
from autograder.problems import Problem
from autograder.saving import save
from course_lib import spark_session
from course_lib.spark_session.java import JavaMissing

Result = dict[str, Graded] | str  # the graded notebooks by name, or why there are none


@dataclass
class Tally:
    graded: int = 0
    unchanged: int = 0
    not_graded: dict[str, str] = field(default_factory=dict)

    def lines(self) -> list[str]:
        counts = (
            f"{self.graded} graded, {self.unchanged} unchanged, {len(self.not_graded)} not graded."
        )
        causes = (f"  {student}: {cause}" for student, cause in sorted(self.not_graded.items()))
        return [counts, *map(printable, causes)]


def grade_class(
    course: Course, lesson: str, setting: Setting, *, force: bool = False, jobs: int | None = None
) -> Tally:
    templates, tally = course.templates(lesson), Tally()
    require_current(course, lesson, templates)
    if not (students := course.students(lesson)):
        folder = course.place("submitted", lesson, "STUDENT")
        raise Problem(f"There is nothing to grade in {folder}. See `mrcourse collect --help`.")
    checks = {template.name: graded.fingerprint(template, setting) for template in templates}
    names = roster.names(course.root)
    with course.gradebook() as book:

        def file_away(student: str, result: Result, fresh: bool) -> None:
            try:
                if isinstance(result, str):
                    raise NotGradable(result)
                _save(course, book, lesson, student, result, fresh, names.get(student, ""))
            except NotGradable as cause:
                _withdraw(course, book, lesson, student, str(cause), list(checks))
                tally.not_graded[student] = str(cause)
            else:
                tally.graded += fresh
                tally.unchanged += not fresh

        waiting = {}
        for student in students:
            if not force and (earlier := _unchanged(course, lesson, student, checks)):
                file_away(student, earlier, False)
            elif cause := _refusal(templates, course.place("submitted", lesson, student)):
                file_away(student, cause, False)
            else:
                waiting[student] = course.place("submitted", lesson, student)
        if waiting:
            _prepare(templates, setting)
            with closing(_in_parallel(templates, waiting, setting, jobs)) as results:  # type: ignore[type-var]
                for student, result in tqdm(
                    results, f"Grading {lesson}", len(waiting), unit=" students"
                ):
                    file_away(student, result, True)
    return tally


def _unchanged(course: Course, lesson: str, student: str, checks: dict[str, str]) -> Result:
    handed_in, found = submission.digest(course.place("submitted", lesson, student)), {}
    for name, fingerprint in checks.items():
        notebook = graded.load(course.place("autograded", lesson, student) / f"{name}.ipynb")
        about = graded.about(notebook) if notebook else {}
        if not notebook or (about["submission"], about["checks"]) != (handed_in, fingerprint):
            return {}
        found[name] = notebook
    return found


def _refusal(templates: list[Template], folder: Path) -> str:
    try:
        for template in templates:
            submission.rebuilt(template, folder)
    except NotGradable as cause:
        return str(cause)
    return ""


def _prepare(templates: list[Template], setting: Setting) -> None:
    """Stop now if nothing could be graded, and make what a read-only sandbox cannot."""
    exercises = [catalog.find(name, setting.root) for one in templates for name in one.exercises]
    modules = "autograder.runner.serve, mrjob.job, mrjob.inline"
    if any(exercise.on_spark for exercise in exercises):
        modules += ", course_lib.spark_session.local, course_lib.spark_session.daemon"
        try:
            spark_session.prepare()
        except JavaMissing as missing:
            raise Problem(str(missing)) from None
    # Some installers leave modules uncompiled, and then every sandbox would compile them anew.
    with subprocess.Popen([sys.executable, "-P", "-c", f"import {modules}"]):
        Session(setting.limits, (setting.root,)).close()


def _in_parallel(
    templates: list[Template], folders: dict[str, Path], setting: Setting, jobs: int | None
) -> Iterator[tuple[str, Result]]:
    fitting = psutil.virtual_memory().total // (setting.limits.memory_mb * MB)
    # One more than the cores, as Spark and its driver often leave one idle while they take turns.
    workers = min(jobs or max(1, min(cpu_count() + 1, fitting)), len(folders))
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(templates, setting))
    try:
        for done in as_completed([pool.submit(_grade, *pair) for pair in folders.items()]):
            yield done.result()
    except BrokenProcessPool:
        raise Problem("A grading process was killed. Run the command again to go on.") from None
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
        pool.shutdown(cancel_futures=True)


_work: tuple[list[Template], Setting]


def _start_worker(templates: list[Template], setting: Setting) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global _work
    _work = templates, setting
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    threading.Thread(target=end_with_parent, daemon=True).start()


def _grade(student: str, folder: Path) -> tuple[str, Result]:
    templates, setting = _work
    try:
        return student, {one.name: graded.grade(one, folder, setting) for one in templates}
    except NotGradable as cause:
        return student, str(cause)
    except (Problem, OSError):  # the machine's fault, so it would be every student's
        raise
    except Exception as error:
        return student, f"The grader failed on it: {type(error).__name__}: {str(error)[:200]}"


def _save(
    course: Course,
    book: Gradebook,
    lesson: str,
    student: str,
    notebooks: dict[str, Graded],
    fresh: bool,
    name: str,
) -> None:
    with gradebook.transaction(book):
        entry = gradebook.record(course, book, lesson, student, notebooks, fresh=fresh, name=name)
        pages = {n.name: feedback.feedback(notebooks[n.name], n) for n in entry.notebooks}
    handed_in, *folders = (
        course.place(step, lesson, student) for step in ("submitted", "autograded", "feedback")
    )
    for receipt in (handed_in / file for file in submission.RECEIPTS):
        for folder in folders if receipt.is_file() and not receipt.is_symlink() else ():
            save(folder / receipt.name, receipt.read_bytes())
    for stem, notebook in notebooks.items():
        if fresh:  # after the gradebook, as this file is the sign that the work is done
            save(folders[0] / f"{stem}.ipynb", json.dumps(notebook, indent=1).encode())
        save(folders[1] / f"{stem}.html", pages[stem])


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
