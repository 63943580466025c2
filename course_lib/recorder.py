"""Taps on a task's streams, which fill in a trace."""

from collections.abc import Iterable, Iterator
from typing import Any

from course_lib.emit import snapshot
from course_lib.job import Pair
from course_lib.shuffle import Row
from course_lib.trace import MapTrace, ReduceTrace, Trace

Group = tuple[Any, Iterable[Any]]


class Recorder:
    """Records nothing, and costs nothing."""

    def inputs(self, records: Iterable[Pair]) -> Iterable[Pair]:
        return records

    def groups(self, groups: Iterator[Group]) -> Iterator[Group]:
        return groups

    def emitted(self, pairs: Iterator[Pair]) -> Iterator[Pair]:
        return pairs

    def shuffled(self, reducer: int, rows: Iterable[Row]) -> Iterable[Row]:
        return rows


class Tracer(Recorder):
    """Records a run whose tasks take turns in this process, until `room` records are used up."""

    def __init__(self, room: float) -> None:
        self.room = room
        self.traces: list[Trace] = []
        self._read: list[Any] = []
        self._task: MapTrace | ReduceTrace = MapTrace()

    @property
    def complete(self) -> bool:
        return self.room > 0

    def inputs(self, records: Iterable[Pair]) -> Iterable[Pair]:
        self._task = MapTrace()
        self._read = self._task.inputs
        self.traces[-1].maps.append(self._task)
        return map(self._input, records)

    def groups(self, groups: Iterator[Group]) -> Iterator[Group]:
        self._task = ReduceTrace()
        self._read = self._task.groups
        self.traces[-1].reduces.append(self._task)
        return map(self._group, groups)

    def emitted(self, pairs: Iterator[Pair]) -> Iterator[Pair]:
        task, read = self._task, self._read
        for pair in pairs:
            task.emitted.append(snapshot(pair))
            task.read_before.append(len(read))
            self.room -= 1
            yield pair
            if self.room <= 0:
                yield from pairs

    def shuffled(self, reducer: int, rows: Iterable[Row]) -> Iterable[Row]:
        if self.complete and isinstance(self._task, MapTrace):
            rows = list(rows)
            self._task.shuffled += [(reducer, key, v) for key, values in rows for v in values]
        return rows

    def _input(self, record: Pair) -> Pair:
        if self.complete:
            self._read.append(snapshot(record))
        return record

    def _group(self, group: Group) -> Group:
        if self.complete:
            key, values = group = group[0], list(group[1])
            self._read.append((snapshot(key), snapshot(values)))
        return group
