"""Grading many submissions at once, each in a worker process."""

import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import psutil

from autograder.checks import catalog
from autograder.grading import graded
from autograder.grading.cells import NotGradable, Template
from autograder.grading.limits import MB
from autograder.grading.marking import Setting
from autograder.grading.session import Session
from autograder.problems import Problem
from course_lib import spark_session
from course_lib.backends.plan import usable_cores
from course_lib.orphans import end_with_parent
from course_lib.spark_session.java import JavaMissing

Result = dict[str, graded.Graded] | NotGradable  # the graded notebooks by name, or why none are

_SPARK_MODULES = ("local", "daemon", "classes")

_work: tuple[list[Template], Setting]  # in a worker: sent once, as the released files may be large


def grade_all(
    templates: list[Template], folders: dict[str, Path], setting: Setting, jobs: int | None
) -> Generator[tuple[str, Result], None, None]:
    """Each student with their result, as they finish. Closing this ends the workers."""
    _prepare(templates, setting)
    fitting = psutil.virtual_memory().total // (setting.limits.memory_mb * MB)
    # One more than the cores, as Spark and its driver often leave one idle while they take turns.
    workers = min(jobs or max(1, min(usable_cores() + 1, fitting)), len(folders))
    shared = os.getpid(), templates, setting
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=shared)
    try:
        for done in as_completed([pool.submit(_grade, *pair) for pair in folders.items()]):
            yield done.result()
    except BrokenProcessPool:
        raise Problem("A grading process was killed. Run the command again to go on.") from None
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _prepare(templates: list[Template], setting: Setting) -> None:
    """Stop now if nothing could be graded, and make what a read-only sandbox cannot."""
    exercises = [catalog.find(name, setting.root) for one in templates for name in one.exercises]
    modules = "autograder.runner.serve, mrjob.job, mrjob.inline"
    if any(exercise.on_spark for exercise in exercises):
        modules += "".join(f", course_lib.spark_session.{name}" for name in _SPARK_MODULES)
        try:
            spark_session.prepare()
        except JavaMissing as missing:
            raise Problem(str(missing)) from None
    # Some installers leave modules uncompiled, and then every sandbox would compile them anew.
    with subprocess.Popen([sys.executable, "-P", "-c", f"import {modules}"]):
        Session(setting.limits, (setting.root,)).close()


def _start_worker(parent: int, templates: list[Template], setting: Setting) -> None:
    global _work
    _work = templates, setting
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    end_with_parent(parent, lambda: None)  # a sandbox dies with its worker


def _grade(student: str, folder: Path) -> tuple[str, Result]:
    templates, setting = _work
    try:
        return student, {one.name: graded.grade(one, folder, setting) for one in templates}
    except NotGradable as cause:
        return student, cause
    except (Problem, OSError):  # the machine's fault, so it would be every student's
        raise
    except Exception as error:
        said = f"{type(error).__name__}: {str(error)[:200]}"
        return student, NotGradable(f"The grader failed on it: {said}")
