"""A trace as columns of boxes and the links between their records, before any geometry."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from course_lib.draw import svg
from course_lib.draw.boxes import Box, Row
from course_lib.draw.labels import shown
from course_lib.job import Pair
from course_lib.trace import MapTrace, ReduceTrace, Trace

MOST_ROWS = 12
SPLIT, MAP, PARTITION, GROUP, REDUCE = range(5)

Port = tuple[int, int, int]  # step, task, record
Link = tuple[Port, Port, str]  # from, to, colour
Colours = dict[Hashable, str]


@dataclass(frozen=True)
class Step:
    """One column: what happens there, and a box for each task."""

    name: str
    boxes: Sequence[Box]


def _identity(key: Any) -> Hashable:
    """Equal for equal keys. The trace of a failed job may hold keys that cannot be hashed."""
    try:
        hash(key)
    except TypeError:
        return type(key).__name__, shown(key)
    return (key,)


def key_colours(traces: Sequence[Trace]) -> Colours:
    """A colour for each key that a mapper or combiner emitted, the same all along a chain."""
    tasks = [task for trace in traces for task in trace.maps]
    records = (record for task in tasks for record in (*task.emitted, *task.shuffled))
    keys = dict.fromkeys(_identity(record[-2]) for record in records)
    return {key: svg.colour(i) for i, key in enumerate(keys)}


def _rows(
    records: Sequence[tuple[Port, Any, Any]], colours: Colours, most: int = MOST_ROWS
) -> list[Row]:
    kept = len(records) if len(records) <= most else most - 1
    rows = [
        Row(shown(key), shown(value), colours.get(_identity(key)), [port])
        for port, key, value in records[:kept]
    ]
    if rest := [port for port, _, _ in records[kept:]]:
        rows.append(Row(None, f"… {len(rest)} more", ports=rest))
    return rows


def _box(noun: str, step: int, task: int, pairs: Sequence[Pair], colours: Colours) -> Box:
    records = [((step, task, i), key, value) for i, (key, value) in enumerate(pairs)]
    heading = Row(None, f"{noun} {task}", heading=True)
    return [heading, *(_rows(records, colours) or [Row(None, "nothing")])]


def _partitions(number: int, task: MapTrace, colours: Colours) -> Box:
    parts = defaultdict(list)
    for i, (reducer, key, value) in enumerate(task.shuffled):
        parts[reducer].append(((PARTITION, number, i), key, value))
    most = MOST_ROWS if len(task.shuffled) <= MOST_ROWS else max(2, MOST_ROWS // len(parts))
    rows: list[Row] = []
    for reducer in sorted(parts):
        rows.append(Row(None, f"to reducer {reducer}", heading=True))
        rows += _rows(parts[reducer], colours, most)
    return rows or [Row(None, "nothing sent")]


def steps(trace: Trace, colours: Colours) -> list[Step]:
    """The columns, as far as the job got."""
    maps, reduces = list(enumerate(trace.maps)), list(enumerate(trace.reduces))
    found = [
        Step("Split", [_box("split", SPLIT, i, task.inputs, {}) for i, task in maps]),
        Step("Map", [_box("mapper", MAP, i, task.emitted, colours) for i, task in maps]),
    ]
    if reduces or any(task.shuffled for task in trace.maps):
        name = "Combine, partition" if trace.combined else "Partition"
        found.append(Step(name, [_partitions(i, task, colours) for i, task in maps]))
    if reduces:
        groups = [_box("for reducer", GROUP, i, task.groups, colours) for i, task in reduces]
        output = [_box("reducer", REDUCE, i, task.emitted, colours) for i, task in reduces]
        found += [Step("Sort, group", groups), Step("Reduce", output)]
    return found


def _map_links(number: int, task: MapTrace, combined: bool, colours: Colours) -> Iterator[Link]:
    sent = defaultdict(list)
    for i, (_, key, _) in enumerate(task.shuffled):
        sent[_identity(key)].append(i)
    for i, (key, _) in enumerate(task.emitted):
        same, here = _identity(key), (MAP, number, i)
        if i < len(task.read_before):
            yield (SPLIT, number, task.read_before[i] - 1), here, colours[same]
        for j in sent[same] if combined else sent[same][:1]:
            yield here, (PARTITION, number, j), colours[same]
        if not combined:
            del sent[same][:1]


def _reduce_links(number: int, task: ReduceTrace, colours: Colours) -> Iterator[Link]:
    for i, begun in enumerate(task.read_before):
        if 0 < begun <= len(task.groups):
            colour = colours.get(_identity(task.groups[begun - 1][0]), svg.WIRE)
            yield (GROUP, number, begun - 1), (REDUCE, number, i), colour


def links(trace: Trace, colours: Colours) -> Iterator[Link]:
    """Which record led to which."""
    groups = {
        (reducer, _identity(key)): (GROUP, reducer, i)
        for reducer, task in enumerate(trace.reduces)
        for i, (key, _) in enumerate(task.groups)
    }
    for number, mapper in enumerate(trace.maps):
        yield from _map_links(number, mapper, trace.combined, colours)
        for i, (reducer, key, _) in enumerate(mapper.shuffled):
            if group := groups.get((reducer, _identity(key))):
                yield (PARTITION, number, i), group, colours[_identity(key)]
    for number, task in enumerate(trace.reduces):
        yield from _reduce_links(number, task, colours)
