"""Which reducer a key goes to, and where it sorts."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum
from functools import cache, partial
from itertools import chain, pairwise, repeat
from numbers import Number
from operator import and_, itemgetter
from pathlib import PurePath
from typing import Any
from uuid import UUID
from zlib import crc32

from course_lib.errors import Slip, brief

MANY = 64  # with fewer keys than this, taking them apart into columns does not pay


def stable_hash(key: Any) -> int:
    """A hash that is the same in every process, and the same for equal keys such as 1 and 1.0."""
    if isinstance(key, str):
        return crc32(key.encode() if key.isascii() else key.encode("utf-8", "surrogatepass"))
    if type(key) is int:
        return hash(key) & 0xFFFFFFFF
    if isinstance(key, tuple):
        # Python salts the hashes of text, but not those of numbers or of tuples of numbers.
        return hash(tuple(map(stable_hash, key))) & 0xFFFFFFFF
    if key is None:
        return 0
    if isinstance(key, bytes):
        return crc32(key)
    if isinstance(key, Number):
        if key != key:
            raise Slip("bad-key", "nan cannot be a key: it does not equal itself.")
        return hash(key) & 0xFFFFFFFF
    return stable_hash(_simpler(key))


def columns_of(keys: list[Any]) -> list[list[Any]]:
    """The first parts, second parts and so on of many tuples of one length; otherwise none."""
    if len(keys) < MANY or type(keys[0]) is not tuple or set(map(type, keys)) != {tuple}:
        return []
    if len(set(map(len, keys))) > 1:
        return []
    return [list(map(itemgetter(n), keys)) for n in range(len(keys[0]))]


def stable_hashes(keys: list[Any], columns: list[list[Any]]) -> Iterator[int]:
    """The `stable_hash` of each key. Tuples share their parts, so each part is hashed once."""
    if columns:
        known = cache(stable_hash)
        rows = zip(*(map(known, column) for column in columns), strict=True)
        return map(and_, map(hash, rows), repeat(0xFFFFFFFF))
    if set(map(type, keys)) == {str} and all(map(str.isascii, keys)):
        return map(crc32, map(str.encode, keys))
    return map(stable_hash, keys)


def _simpler(key: Any) -> Any:
    """A stand-in made of text, numbers and tuples, equal for equal keys."""
    if isinstance(key, frozenset):
        return tuple(sorted(map(_simpler_or_same, key), key=_any_order))
    if isinstance(key, Enum):
        return key.name
    if isinstance(key, time) and key.tzinfo:  # noon in London equals one o'clock in Paris
        return _simpler(datetime.combine(date(2000, 1, 1), key))
    if isinstance(key, datetime) and key.tzinfo:
        return str(key.astimezone(UTC))
    if isinstance(key, date | time | timedelta | UUID | PurePath):
        return str(key)
    if is_dataclass(key) and type(key).__hash__ is not None:
        return tuple(getattr(key, field.name) for field in fields(key) if field.compare)
    if getattr(key, "shape", None) == ():  # a NumPy scalar. Equal moments may differ in their unit
        return (key.astype("datetime64[us]") if key.dtype.kind == "M" else key).item()
    raise bad_key(key)


def _simpler_or_same(key: Any) -> Any:
    return key if key is None or isinstance(key, str | bytes | tuple | Number) else _simpler(key)


def bad_key(key: Any) -> Slip:
    return Slip(
        "bad-key",
        f"{brief(key)} cannot be a key. A key must not be able to change: "
        "use text, a number or a tuple of those, and no list, dict or set.",
    )


def _any_order(key: Any) -> tuple[Any, ...]:
    """An order in which any two keys can be compared, and only equal keys tie."""
    if isinstance(key, str):
        return 2, key
    if isinstance(key, tuple):
        return 4, *map(_any_order, key)
    if isinstance(key, int | float | Number):
        return 1, key
    if isinstance(key, bytes):
        return 3, key
    return (0,) if key is None else (5, type(key).__name__, _any_order(_simpler(key)))


class _Tie:
    """Orders the keys that a sort key cannot tell apart, so that equal keys stay together."""

    __slots__ = ("key",)

    def __init__(self, key: Any) -> None:
        self.key = key

    def __lt__(self, other: "_Tie") -> bool:
        return bool(self.key != other.key) and _any_order(self.key) < _any_order(other.key)


def ordering(sort_key: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The order of keys under a job's `sort_key`."""
    return lambda key: (sort_key(key), _Tie(key))


def sorter(
    keys: list[Any], columns: list[list[Any]], sort_key: Callable[[Any], Any] | None
) -> Callable[[list[int]], list[int]]:
    """A function that sorts places in the list `keys` by the keys that stand there."""
    if sort_key:
        order = ordering(sort_key)
        return partial(sorted, key=lambda place: order(keys[place]))
    if not columns:
        return partial(sorted, key=keys.__getitem__)
    firsts, rests = columns[0], columns[1] if len(columns) == 2 else keys

    def by_first_part(places: list[int]) -> list[int]:
        """Comparing tuples is slow, and many small sorts need few comparisons."""
        piles = defaultdict(list)
        for place in places:
            piles[firsts[place]].append(place)
        for pile in piles.values():
            pile.sort(key=rests.__getitem__)
        return list(chain.from_iterable(map(piles.__getitem__, sorted(piles))))

    return by_first_part


def unordered(a: Any, b: Any) -> Slip:
    return Slip(
        "incomparable-keys",
        f"The keys {brief(a)} and {brief(b)} have no fixed order, so they cannot be sorted. "
        "Use tuple(sorted(items)) in place of a set, and a `sort_key` that every task agrees on.",
    )


def incomparable(keys: list[Any], sort_key: Callable[[Any], Any] | None) -> Slip | None:
    """Names two of `keys` that made a sort fail."""

    def shape(key: Any) -> Any:
        return tuple(map(shape, key)) if isinstance(key, tuple) else type(key).__name__

    by_text = sorted(keys, key=repr)
    by_shape = list({shape(key): key for key in keys}.values())[:20]
    for a, b in chain(pairwise(by_text), ((a, b) for a in by_shape for b in by_shape)):
        try:
            sorted([a, b], key=sort_key)
        except TypeError as error:
            return Slip(
                "incomparable-keys",
                f"The keys {brief(a)} and {brief(b)} cannot be compared ({error}), so they cannot "
                "be sorted. Give all keys one shape, or give the job a `sort_key` that does.",
            )
    return None
