"""Calling a mapper, combiner or reducer, and holding it to the rules of a cluster."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from types import GeneratorType
from typing import Any

from course_lib.errors import Slip, blame, brief
from course_lib.job import Function, Pair, is_task
from course_lib.keys import bad_key

_ATOMS = frozenset({str, int, float, bool, bytes, type(None)})


def emitted(function: Function, records: Iterable[Pair], role: str, task: str) -> Iterator[Pair]:
    """The pairs that `function` emits for `records`, each checked, and fixed as it is emitted."""
    record: Pair | None = None

    def stream() -> Iterator[Pair]:
        nonlocal record
        for record in records:  # noqa: UP028 - an error names the latest record
            yield record

    whole = is_task(function)
    try:
        for call in [(None, None)] if whole else records:
            if whole:
                output = function(stream())
            else:
                record = key, value = call
                output = function(key, value)
            if type(output) is not GeneratorType:
                _check_returned(output, role)
            # This loop runs for every pair, so the commonest types are tested first and in place.
            for pair in output:
                if type(pair) is not tuple or len(pair) != 2:
                    pair = _as_pair(pair, role)
                key, value = pair
                if type(key) is not str and type(key) not in _ATOMS:
                    try:
                        hash(key)
                    except TypeError:
                        raise bad_key(key) from None
                    if type(key) is not tuple:
                        pair = key, value = snapshot(key), value
                if type(value) is tuple:
                    for item in value:
                        if type(item) not in _ATOMS:
                            pair = key, snapshot(value)
                            break
                elif type(value) is not int and type(value) not in _ATOMS:
                    pair = key, snapshot(value)
                yield pair
    except (Exception, SystemExit) as error:
        place = f"in the {role} of {task}"
        if record is not None and role == "mapper":
            place += f", at the record {brief(record)}"
        elif record is not None:
            place += f", at the key {brief(record[0])}"
        raise blame(error, place, function) from error


def _check_returned(output: Any, role: str) -> None:
    advice = "Write `yield key, value`, or return a list of pairs."
    if output is None:
        raise Slip("no-output", f"The {role} returned None. {advice}")
    if isinstance(output, tuple) and len(output) == 2 and not all(map(_is_pair, output)):
        raise Slip("bare-pair", f"The {role} returned one bare pair, {brief(output)}. {advice}")
    if isinstance(output, str | Mapping) or not isinstance(output, Iterable):
        raise Slip("bare-value", f"The {role} returned a bare value, {brief(output)}. {advice}")


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2


def _as_pair(item: Any, role: str) -> Pair:
    if not _is_pair(item):
        raise Slip("bare-value", f"The {role} emitted {brief(item)}, not a (key, value) pair.")
    return item[0], item[1]


def snapshot(value: Any) -> Any:
    """A copy that later changes to `value` do not reach. The common shapes skip `deepcopy`."""
    kind = type(value)
    if kind in _ATOMS:
        return value
    # For a few items, these loops are twice as fast as `all`, `map` or a comprehension.
    if kind is tuple or kind is list:
        for item in value:
            if type(item) is not str and type(item) not in _ATOMS:
                break
        else:
            return value if kind is tuple else value.copy()
        items = []
        for item in value:
            items.append(item if type(item) in _ATOMS else snapshot(item))
        return tuple(items) if kind is tuple else items
    if kind is dict or kind is defaultdict or kind is Counter:
        if kind is Counter:  # its own `copy` is written in Python, and is many times slower
            copy = Counter.__new__(Counter)
            dict.update(copy, value)
        else:
            copy = value.copy()
        for item in value.values():
            if type(item) is not int and type(item) not in _ATOMS:
                dict.update(copy, zip(value, map(snapshot, value.values()), strict=True))
                break
        return copy
    if kind is set:
        return value.copy()
    if isinstance(value, Iterator):
        raise Slip(
            "not-serializable",
            f"A stream ({kind.__name__}) cannot be sent to another machine. Emit a list instead.",
        )
    return deepcopy(value)


class Values:
    """The values of one key: a stream that can be walked once, while its key is the current one."""

    __slots__ = ("stream",)
    stream: Iterator[Any] | None

    def __iter__(self) -> Iterator[Any]:
        stream, self.stream = self.stream, None
        if stream is None:
            raise Slip(
                "second-walk",
                "These values have been walked already, or the task has moved on to the next key. "
                "On a cluster they stream past once, and may not fit in memory. "
                "Gather all that you need in one loop, or keep `list(values)` if it is small.",
            )
        return stream

    def __next__(self) -> Any:
        self.stream = iter(self)
        return next(self.stream)

    def __repr__(self) -> str:
        return "<a stream of values>"


def walk_once(groups: Iterable[tuple[Any, Iterable[Any]]]) -> Iterator[tuple[Any, Values]]:
    for key, items in groups:
        values = Values()
        values.stream = iter(items)
        yield key, values
        values.stream = None
