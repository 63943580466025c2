"""What flowed through a job, as data. Pictures and checks are made from it."""

from dataclasses import dataclass, field
from typing import Any

from course_lib.job import Pair


@dataclass
class MapTrace:
    """One map task. A task that failed has the records up to the failure."""

    inputs: list[Pair] = field(default_factory=list)
    emitted: list[Pair] = field(default_factory=list)
    read_before: list[int] = field(default_factory=list)  # inputs read when each pair was emitted
    shuffled: list[tuple[int, Any, Any]] = field(default_factory=list)  # (reducer, key, value)


@dataclass
class ReduceTrace:
    """One reduce task: its groups in the order that it saw them, and what it emitted."""

    groups: list[tuple[Any, list[Any]]] = field(default_factory=list)
    emitted: list[Pair] = field(default_factory=list)
    read_before: list[int] = field(default_factory=list)  # groups begun when each pair was emitted


@dataclass
class Trace:
    """One job. A map-only job has no `reduces`, and its output is what the mappers emitted."""

    maps: list[MapTrace] = field(default_factory=list)
    reduces: list[ReduceTrace] = field(default_factory=list)
    combined: bool = False  # whether a combiner ran between `emitted` and `shuffled`

    @staticmethod
    def from_dict(data: dict[str, Any]) -> "Trace":
        """The inverse of `dataclasses.asdict`."""
        maps = [MapTrace(**one) for one in data["maps"]]
        return Trace(maps, [ReduceTrace(**one) for one in data["reduces"]], data["combined"])
