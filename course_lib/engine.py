"""`run`: check the request, and hand it to a back end."""

import errno
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from difflib import get_close_matches
from importlib import import_module
from numbers import Integral
from typing import Any

from course_lib.backends.plan import Plan
from course_lib.errors import brief
from course_lib.job import Job, Pair
from course_lib.result import Result

BACKENDS = ("local", "spark", "mrjob")
MOST_TASKS = 10_000

# A check sets this, to put the runs that a student's function makes under its own schedule.
stand_in: ContextVar[Callable[[Plan], Result] | None] = ContextVar("stand_in", default=None)


def run(
    job_or_list: Job | Sequence[Job],
    records: Iterable[Pair],
    *,
    maps: int | None = None,
    reducers: int | None = None,
    combiner_passes: int = 1,
    backend: str = "local",
    mrjob_args: Sequence[str] = (),
) -> Result:
    """Run a job, or a list of jobs as a chain, on `(key, value)` records.

    `maps` and `reducers` are the numbers of tasks; by default they follow the input's size.
    `backend` is "local", "spark" or "mrjob". `mrjob_args` go to mrjob, such as `["-r", "local"]`.
    """
    jobs = list(job_or_list) if isinstance(job_or_list, list | tuple) else [job_or_list]
    if not jobs or not all(isinstance(job, Job) for job in jobs):
        raise TypeError(f"run() takes a Job or a list of Jobs first, not {brief(job_or_list)}.")
    _check_number("maps", 1 if maps is None else maps, least=1)
    _check_number("reducers", 1 if reducers is None else reducers, least=1)
    _check_number("combiner_passes", combiner_passes, least=0)
    if backend not in BACKENDS:
        nearest = get_close_matches(str(backend).lower(), BACKENDS, 1, 0)[0]
        raise ValueError(f"There is no back end {backend!r}. Did you mean {nearest!r}?")
    if isinstance(mrjob_args, str):
        raise TypeError(f"mrjob_args must be a list of words, such as {mrjob_args.split()}.")
    if mrjob_args and backend != "mrjob":
        raise ValueError('mrjob_args need backend="mrjob".')
    plan = Plan(jobs, records, maps, reducers, combiner_passes, tuple(mrjob_args))  # type: ignore[arg-type]
    execute = stand_in.get() or import_module(f"course_lib.backends.{backend}").execute
    try:
        return execute(plan)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note("The job was interrupted. It has no result, and its files were removed.")
        raise
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise OSError(
            error.errno,
            f"The disk that holds {tempfile.gettempdir()} is full, so the job was stopped and its "
            "files were removed. Free some space, or point TMPDIR at a larger disk.",
        ) from None


def _check_number(name: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= MOST_TASKS:
        raise ValueError(
            f"{name} must be a whole number from {least} to {MOST_TASKS:,}, not {brief(value)}."
        )
