"""Handing a trial's input to an answer that is a function."""

import inspect
from collections.abc import Iterator
from typing import Any

from autograder.runner.protocol import Trial
from course_lib.emit import snapshot
from course_lib.errors import Slip, brief
from course_lib.plurals import counted


def wrong_form(wanted: str, found: Any, subject: str = "The answer must be") -> Slip:
    return Slip("form", f"{subject} {wanted}, not {brief(found)}.")


def collections(trial: Trial) -> list[list[Any]]:
    """The trial's records: one list, or one for each named input."""
    if trial.given == "nothing":
        return []
    if not trial.inputs:
        return [snapshot(trial.records)]
    return [[snapshot(item) for tag, item in trial.records if tag == n] for n in trial.inputs]


def arguments(trial: Trial) -> list[Any]:
    data = [dict(found) if trial.given == "dict" else found for found in collections(trial)]
    return [*data, *snapshot(trial.params)]


def call(function: Any, given: list[Any]) -> Any:
    try:
        inspect.signature(function).bind(*given)
    except TypeError as error:
        wanted = counted(len(given), "argument")
        raise Slip("form", f"The function must take {wanted}: {error}.") from None
    except ValueError:
        pass  # some built-in functions have no signature
    returned = function(*given)
    return list(returned) if isinstance(returned, Iterator) else returned
