"""A trial goes in to the student's answer, and an outcome comes back."""

from dataclasses import dataclass, field
from typing import Any, Literal

from course_lib.schedule import Schedule
from course_lib.trace import Trace

Form = Literal["job", "driver", "spark", "spark_action", "script", "function"]
Given = Literal["list", "dict", "nothing"]


@dataclass(frozen=True)
class Trial:
    """One input under one schedule. `Exercise` explains the fields that it shares."""

    form: Form
    given: Given
    inputs: tuple[str, ...]
    records: list[Any]
    params: list[Any]
    schedule: Schedule
    traced: bool = False
    lose_output: bool = False  # every job that a driver runs puts out nothing

    def to_plain(self) -> dict[str, Any]:
        return {**vars(self), "schedule": dict(vars(self.schedule))}

    @staticmethod
    def from_plain(data: dict[str, Any]) -> "Trial":
        return Trial(**{**data, "schedule": Schedule(**data["schedule"])})


@dataclass
class Outcome:
    """What an answer did, in plain data."""

    output: Any = None  # a job's or an RDD's records, part after part; else what was returned
    parts: list[list[Any]] = field(default_factory=list)  # by reducer or by Spark partition
    costs: dict[str, float] = field(default_factory=dict)  # see `checks.budgets.MEASURES`
    jobs: list[dict[str, float]] = field(default_factory=list)  # the costs of each engine job
    counters: dict[str, float] = field(default_factory=dict)
    loads: list[int] = field(default_factory=list)  # records per reducer in the most uneven job
    traces: list[Trace] = field(default_factory=list)  # only when the trial asks for them
    error: tuple[str, str] | None = None  # (kind, text)

    def to_plain(self) -> dict[str, Any]:
        traces = [
            {
                "maps": [vars(task) for task in trace.maps],
                "reduces": [vars(task) for task in trace.reduces],
                "combined": trace.combined,
            }
            for trace in self.traces
        ]
        return {**vars(self), "traces": traces}

    @staticmethod
    def from_plain(data: Any) -> "Outcome":
        """`data` may come from student code, so its shape is checked."""
        try:
            found = Outcome(**{**data, "traces": list(map(Trace.from_dict, data["traces"]))})
            found.costs = {str(name): float(cost) for name, cost in found.costs.items()}
            found.jobs = list(map(dict, found.jobs))
            found.loads = list(map(int, found.loads))
            if found.error is not None:
                kind, text = found.error
                found.error = str(kind)[:40], str(text)[:2000]
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            return Outcome(error=("crash", "The answer's result could not be read."))
        return found
