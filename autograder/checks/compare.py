"""Comparing an output with the specification's."""

from collections import defaultdict
from collections.abc import Callable
from math import isclose
from typing import Any

from autograder.checks.exercise import Case, Difference
from autograder.checks.wording import shown
from autograder.runner.protocol import Outcome
from course_lib.plurals import counted


def close(a: Any, b: Any) -> bool:
    """Equal, but floats agree to a relative 1e-9, and a list may stand for a tuple."""
    if a == b:
        return True
    if isinstance(a, int | float) and isinstance(b, int | float):
        inexact = isinstance(a, float) or isinstance(b, float)
        # The absolute term is for sums that cancel: their rounding is not relative to zero.
        return inexact and max(abs(a), abs(b)) < 1e300 and isclose(a, b, abs_tol=1e-12)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(close, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(close(a[key], b[key]) for key in a)
    return False


def difference(expected: Any, found: Any) -> Difference | None:
    """How `found` departs from `expected`. Lists and dicts are multisets of their records."""
    if not isinstance(expected, list | dict):
        wrong = Difference("wrong-values", f"It should be {shown(expected)}.")
        return None if close(expected, found) else wrong
    if not isinstance(found, list | tuple | dict):
        return Difference("wrong-shape", f"It should be a {type(expected).__name__}.")
    wanted, got = (list(x.items() if isinstance(x, dict) else x) for x in (expected, found))
    if not all(map(_is_keyed, wanted)):
        return _of_multisets(wanted, got)
    if wanted and (odd := [record for record in got if not _is_keyed(record)]):
        return Difference("wrong-shape", f"{shown(odd[0])} is not a (key, value) pair.")
    return _by_key(_grouped(wanted), _grouped(got)) if wanted else _of_multisets(wanted, got)


def unordered(expected: Any, outcome: Outcome, case: Case) -> Difference | None:
    return difference(expected, outcome.output)


def ordered(expected: Any, outcome: Outcome, case: Case) -> Difference | None:
    """The same records in the same order, reading part after part."""
    if found := difference(expected, outcome.output):
        return found
    if close(expected, outcome.output):
        return None
    return Difference("wrong-order", "The records are right, but their order is not.")


def like(wrong: Callable[..., Any]) -> Callable[[Case, Outcome], bool]:
    """For a `Mistake`: the output is what `wrong(records, **params)` gives."""
    return lambda case, outcome: not difference(wrong(case.records, **case.params), outcome.output)


def _is_keyed(record: Any) -> bool:
    if not isinstance(record, tuple | list) or len(record) != 2:
        return False
    try:
        hash(record[0])
    except TypeError:
        return False
    return True


def _grouped(pairs: list[Any]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def _by_key(wanted: dict[Any, list[Any]], got: dict[Any, list[Any]]) -> Difference | None:
    missing = [key for key in wanted if key not in got]
    extra = [key for key in got if key not in wanted]
    if missing and extra:
        text = f"The key {shown(missing[0])} is missing, and {shown(extra[0])} should not be there."
        return Difference("wrong-keys", text)
    if missing:
        return Difference("missing-keys", f"The key {shown(missing[0])} is missing.")
    if extra:
        return Difference("extra-keys", f"The key {shown(extra[0])} should not be there.")
    for key, values in wanted.items():
        if len(values) != len(got[key]):
            kind = "repeated-keys" if len(got[key]) > len(values) else "missing-records"
            times = counted(len(got[key]), "time")
            text = f"The key {shown(key)} comes {times}, not {len(values)}."
            return Difference(kind, text)
        absent, surplus = _unmatched(values, got[key])
        if absent:
            text = f"The key {shown(key)} has {shown(surplus[0])}, not {shown(absent[0])}."
            return Difference("wrong-values", text)
    return None


def _of_multisets(wanted: list[Any], got: list[Any]) -> Difference | None:
    absent, surplus = _unmatched(wanted, got)
    if absent and surplus:
        return Difference("wrong-values", f"It has {shown(surplus[0])}, not {shown(absent[0])}.")
    if absent:
        return Difference("missing-records", f"{shown(absent[0])} is missing.")
    if surplus:
        kind = "extra-keys" if not wanted and _is_keyed(surplus[0]) else "extra-records"
        return Difference(kind, f"{shown(surplus[0])} should not be there.")
    return None


def _unmatched(wanted: list[Any], got: list[Any]) -> tuple[list[Any], list[Any]]:
    absent, surplus = [], list(got)
    for item in wanted:
        try:
            surplus.remove(item)
        except ValueError:
            near = next((n for n, other in enumerate(surplus) if close(item, other)), None)
            if near is None:
                absent.append(item)
            else:
                del surplus[near]
    return absent, surplus
