"""Plain data: all that passes between the side that runs code and the side that judges."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from numbers import Integral, Number
from typing import Any

from course_lib.errors import brief
from course_lib.result import Part, Result

_ATOMS = frozenset({str, int, float, bool, type(None)})


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing, whatever the object says."""

    text: str

    def __repr__(self) -> str:
        return self.text


def plain(value: Any) -> Any:
    """`value` in built-in types only: a Counter becomes a dict, a NumPy float a float."""
    if type(value) in _ATOMS:
        return value
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, list | Result | Part):
        return list(map(plain, value))
    if isinstance(value, Mapping):
        return {_hashable(key): plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return frozenset(map(_hashable, value))
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Number) and not isinstance(value, complex):
        return float(value)  # type: ignore[arg-type]
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return plain(value.tolist())
    return value if type(value) is Opaque else Opaque(brief(value))


def _hashable(key: Any) -> Any:
    try:
        hash(simple := plain(key))
    except TypeError:
        return Opaque(brief(key))
    return simple


def items_in(value: Any, inside: tuple[int, ...] = ()) -> int:
    """How many numbers and strings `value` holds: a size that no way of packing them can hide.

    `inside` has the ids of the objects around it, to which it may refer back.
    """
    if type(value) in _ATOMS or isinstance(value, Enum | type) or id(value) in inside:
        return 1
    if isinstance(value, Mapping):
        return len(value) + sum(items_in(item, inside) for item in value.values())
    if isinstance(value, tuple | list | set | frozenset):
        return sum(items_in(item, inside) for item in value)
    if hasattr(value, "tolist"):
        return items_in(value.tolist())
    if is_dataclass(value):
        parts = [getattr(value, field.name) for field in fields(value)]
    else:
        parts = list(getattr(value, "__dict__", {}).values())
    return max(1, items_in(parts, (*inside, id(value))))


def encode(value: Any) -> bytes:
    """Plain data as one line of JSON. Each JSON object names a type that JSON lacks."""

    def tagged(item: Any) -> Any:
        kind = type(item)
        if kind in _ATOMS:
            return item
        if kind is list:
            return list(map(tagged, item))
        if kind is tuple:
            return {"tuple": list(map(tagged, item))}
        if kind is dict:
            return {"dict": [[tagged(key), tagged(found)] for key, found in item.items()]}
        if kind in (set, frozenset):
            return {"set": list(map(tagged, item))}
        return {"opaque": item.text}

    return json.dumps(tagged(value), separators=(",", ":")).encode() + b"\n"


_BUILDERS: dict[str, Any] = {
    "tuple": tuple,
    "dict": dict,
    "set": frozenset,
    "opaque": lambda text: Opaque(str(text)),
}


def decode(line: bytes) -> Any:
    """The inverse of `encode`. Anything else raises ValueError; nothing in `line` is ever run."""

    def built(tagged: dict[str, Any]) -> Any:
        ((tag, content),) = tagged.items()
        return _BUILDERS[tag](content)

    try:
        return json.loads(line, object_hook=built)
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError("not plain data") from error
