"""Run an answer on one trial."""

import os
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from autograder.runner.calling import arguments, call, wrong_form
from autograder.runner.engine_trials import run_driver, run_job
from autograder.runner.plain import plain
from autograder.runner.protocol import Outcome, Trial
from autograder.runner.script_trials import run_script
from autograder.runner.spark_trials import run_spark
from course_lib.errors import blame


def perform(answer: Any, trial: Trial) -> dict[str, Any]:
    """The outcome, as plain data. What the answer prints is dropped: a check makes many trials."""
    with (
        open(os.devnull, "w", encoding="utf-8", errors="replace") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        return perform_aloud(answer, trial)


def perform_aloud(answer: Any, trial: Trial) -> dict[str, Any]:
    outcome = Outcome()
    try:
        if answer is None or answer is ...:
            raise NotImplementedError
        _FORMS[trial.form](answer, trial, outcome)
        outcome.output = plain(outcome.output)  # here, so that a cycle is the answer's error
    except (Exception, SystemExit) as error:
        found = blame(error, "")
        outcome.output, outcome.error = None, (found.kind, str(found))
    data: dict[str, Any] = plain(outcome.to_plain())
    return data


def _run_function(answer: Any, trial: Trial, outcome: Outcome) -> None:
    if not callable(answer):
        raise wrong_form("a function", answer)
    outcome.output = call(answer, arguments(trial))


_FORMS: dict[str, Callable[[Any, Trial, Outcome], None]] = {
    "job": run_job,
    "driver": run_driver,
    "spark": run_spark,
    "spark_action": run_spark,
    "script": run_script,
    "function": _run_function,
}
