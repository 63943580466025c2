"""Shrinking a failure: fewer records, simpler values and a plainer schedule."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from autograder.checks.cases import PLAIN
from autograder.checks.exercise import Case
from course_lib.schedule import REVERSED, Schedule

Attempt = tuple[Case, Schedule]
Splits = list[list[Any]]


def shrink(
    attempt: Attempt,
    fails: Callable[[Case, Schedule], bool],
    legal: Callable[[Case], bool],
    tries: int,
    keep_schedule: bool = False,
) -> Attempt:
    """Take the first simpler attempt that still fails, until none does or `tries` are used up."""
    seen = {repr(attempt)}
    while True:
        for candidate in _simpler(*attempt, keep_schedule):
            if (name := repr(candidate)) in seen or not legal(candidate[0]):
                continue
            seen.add(name)
            if len(seen) > tries:
                return attempt
            if fails(*candidate):
                attempt = candidate
                break
        else:
            return attempt


def _simpler(case: Case, schedule: Schedule, keep_schedule: bool) -> Iterator[Attempt]:
    splits = [case.records[start:stop] for start, stop in schedule.bounds(len(case.records))]

    def built(parts: Splits) -> Attempt:
        sizes = tuple(map(len, parts)) if len(parts) > 1 else ()
        records = [record for part in parts for record in part]
        return replace(case, records=records), replace(schedule, maps=len(parts), splits=sizes)

    if not keep_schedule:
        yield from ((case, plainer) for plainer in _plainer(schedule))
    yield from map(built, _fewer_records(splits))
    for n in range(len(splits) - 1):
        yield built([*splits[:n], splits[n] + splits[n + 1], *splits[n + 2 :]])
    yield from map(built, _without_a_key(splits))
    for name, value in case.params.items():
        if isinstance(value, list | dict):
            for smaller in _shorter(value):
                yield replace(case, params={**case.params, name: smaller}), schedule
    for n, split in enumerate(splits):
        for m, record in enumerate(split):
            for simpler in _simpler_record(record):
                changed = [*split[:m], simpler, *split[m + 1 :]]
                yield built([*splits[:n], changed, *splits[n + 1 :]])


def _plainer(schedule: Schedule) -> Iterator[Schedule]:
    for name in ("own_hash", "value_order", "partial", "reducers", "combiner_passes"):
        yield replace(schedule, **{name: getattr(PLAIN, name)})
    yield replace(schedule, maps=1, splits=())
    yield replace(schedule, value_order=min(schedule.value_order, REVERSED))
    yield replace(schedule, combiner_passes=min(schedule.combiner_passes, 1))
    yield from (replace(schedule, reducers=n) for n in range(2, min(schedule.reducers, 5)))


def _fewer_records(splits: Splits) -> Iterator[Splits]:
    """Without a half of the records, then without a quarter, and so on down to one."""
    placed = [(n, record) for n, split in enumerate(splits) for record in split]
    width = (len(placed) + 1) // 2
    while width:
        for start in range(0, len(placed), width):
            kept = placed[:start] + placed[start + width :]
            yield [[record for m, record in kept if m == n] for n in range(len(splits))]
        width //= 2


def _without_a_key(splits: Splits) -> Iterator[Splits]:
    """Without one key and every mention of it in a list: a graph less one node."""

    def scrubbed(value: Any, key: Any) -> Any:
        if isinstance(value, list):
            return [item for item in value if item != key]
        return tuple(scrubbed(item, key) for item in value) if isinstance(value, tuple) else value

    if all(_is_pair(record) for split in splits for record in split):
        for key in [key for split in splits for key, _ in split]:
            yield [[(k, scrubbed(v, key)) for k, v in split if k != key] for split in splits]


def _is_pair(record: Any) -> bool:
    return isinstance(record, tuple) and len(record) == 2


def _simpler_record(record: Any) -> Iterator[Any]:
    """A key is left as it is: it may be a tag or an id."""
    if _is_pair(record):
        return ((record[0], value) for value in _simpler_value(record[1]))
    return _simpler_value(record)


def _shorter(items: Any) -> Iterator[Any]:
    if isinstance(items, dict):
        return map(dict, _shorter(list(items.items())))
    return (items[:n] + items[n + 1 :] for n in range(len(items)))


def _simpler_value(value: Any) -> Iterator[Any]:
    if isinstance(value, bool):
        return
    if isinstance(value, int | float):
        targets = dict.fromkeys([0, 1, abs(value), int(value / 2), int(value)])
        smaller = (n for n in targets if (abs(n), n < 0) < (abs(value), value < 0))
        yield from map(type(value), smaller)
    elif isinstance(value, str) and len(pieces := value.split(" ")) > 1:
        half = len(pieces) // 2
        yield from map(" ".join, [pieces[:half], pieces[half:], *_shorter(pieces)])
    elif isinstance(value, list):
        yield from _shorter(value)
    elif isinstance(value, tuple):
        for n, item in enumerate(value):
            yield from ((*value[:n], other, *value[n + 1 :]) for other in _simpler_value(item))
