"""Errors that name the student's line, the phase, the task and the record."""

import linecache
import os
import re
import reprlib
import sysconfig
import traceback
from typing import Any

from course_lib.job import is_task

Frame = tuple[str, int, str]  # file, line number, function

_PACKAGE = os.path.dirname(__file__)
_LIBRARIES = (
    _PACKAGE + os.sep,
    os.path.join(os.path.dirname(_PACKAGE), "autograder", ""),
    sysconfig.get_path("stdlib"),
    "<frozen",
)
_INSTALLED = re.compile(r"[/\\](site-packages|dist-packages|pyspark\.zip|course_lib-.*\.zip)[/\\]")

_repr = reprlib.Repr()
_repr.maxstring = _repr.maxother = 80
brief = _repr.repr


class Slip(ValueError):
    """A mistake of form, such as a bare value for a pair. `kind` names it for the checks."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind

    def __str__(self) -> str:
        return str(self.args[1])


class JobError(Exception):
    """Something went wrong in a job's own functions."""

    def __init__(self, kind: str, problem: str, place: str, frames: list[Frame]) -> None:
        super().__init__(kind, problem, place, frames)
        self.kind, self.problem, self.place, self.frames = kind, problem, place, frames

    def __str__(self) -> str:
        # Lines are looked up late: a worker process cannot see the source of a notebook's cells.
        lines = [
            f"{name}, line {number}:  {linecache.getline(file, number).strip()}".rstrip(": ")
            for file, number, name in self.frames
        ]
        return "\n".join(filter(None, [*lines, self.problem, self.place]))

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the engine's own frames."""
        return [f"JobError in {self}" if self.frames else f"JobError: {self}"]


def is_own(file: str) -> bool:
    """Whether `file` holds the user's code and not a library's."""
    return not file.startswith(_LIBRARIES) and not _INSTALLED.search(file)


def own_frames(error: BaseException) -> list[Frame]:
    """The innermost frames that belong to the user and not to a library, innermost first."""
    frames = [
        (frame.f_code.co_filename, number, frame.f_code.co_name)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if is_own(frame.f_code.co_filename)
    ]
    return frames[::-1][:3]


def blame(error: BaseException, place: str, function: Any = None) -> JobError:
    """`error`, raised at `place` by or because of `function`, as a JobError."""
    if isinstance(error, JobError):
        return error
    kind, problem = "crash", f"{type(error).__name__}: {error}"
    if isinstance(error, Slip):
        kind, problem = error.kind, str(error)
    elif isinstance(error, NotImplementedError):
        kind = "unanswered"
    elif isinstance(error, TypeError) and "'Values'" in problem:
        kind = "values-not-list"
        problem += ". The values are a stream, not a list: walk them once with `for`."
    frames = own_frames(error)
    inner = getattr(function, "__wrapped__", function)
    if not frames and (code := getattr(inner, "__code__", None)):
        frames = [(code.co_filename, code.co_firstlineno, code.co_name)]
        if isinstance(error, TypeError) and "positional argument" in problem:
            who = "A @task" if is_task(function) else "Only a @task"
            problem += f". {who} takes one argument, the task's whole stream."
    return JobError(kind, problem, place, frames)
