"""What a student writes: a job, and the few helpers that its functions call."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, fields
from functools import partial, update_wrapper
from os import PathLike
from typing import Any

Pair = tuple[Any, Any]
Function = Callable[..., Iterable[Pair]]

ENGINE_COUNTERS = (
    "map_input_records",
    "map_output_records",
    "shuffle_records",
    "shuffle_bytes",
    "reduce_input_groups",
    "reduce_output_records",
    "spilled_records",
)

task_counters: ContextVar[Counter[str] | None] = ContextVar("task_counters", default=None)


@dataclass(frozen=True, repr=False)
class Job:
    """The functions of one MapReduce job. Without a reducer it is map-only: nothing is shuffled.

    `mapper(key, value)`, `reducer(key, values)` and `combiner(key, values)` yield pairs.
    `partitioner(key, reducers)` returns a reducer's number.
    `sort_key(key)` orders the keys inside a reducer.
    """

    mapper: Function
    reducer: Function | None = None
    _: KW_ONLY
    combiner: Function | None = None
    partitioner: Callable[[Any, int], int] | None = None
    sort_key: Callable[[Any], Any] | None = None

    def __post_init__(self) -> None:
        for role, function in self._functions().items():
            if not callable(function):
                raise TypeError(
                    f"A job's {role} must be a function, not {function!r}. "
                    "Pass the function's name, without calling it."
                )
            if self.reducer is None and role != "mapper":
                raise ValueError(f"A job without a reducer has no shuffle, so no use for a {role}.")
        if is_task(self.combiner):
            raise ValueError("A combiner cannot be a @task: it is called on one group at a time.")

    def _functions(self) -> dict[str, Any]:
        roles = {field.name: getattr(self, field.name) for field in fields(self)}
        return {role: f for role, f in roles.items() if f is not None or role == "mapper"}

    def __repr__(self) -> str:
        named = (f"{role}={getattr(f, '__name__', f)}" for role, f in self._functions().items())
        return f"Job({', '.join(named)})"


class _Task:
    def __init__(self, function: Function) -> None:
        update_wrapper(self, function, updated=())
        self.function = function

    def __call__(self, *arguments: Any, **options: Any) -> Iterable[Pair]:
        return self.function(*arguments, **options)

    def __get__(self, instance: Any, owner: type) -> "_Task":
        return self if instance is None else _Task(partial(self.function, instance))


def task(function: Function) -> Function:
    """Have a mapper or reducer called once per task, with the task's whole stream.

    A mapper gets `(key, value)` records, and a reducer `(key, values)` groups.
    Its local variables are the state that lasts from one to the next.
    """
    return _Task(function)


def is_task(function: object) -> bool:
    return is_task(function.func) if isinstance(function, partial) else isinstance(function, _Task)


def count(name: str, n: float = 1) -> None:
    """Add `n` to a counter of the running job. Outside a job, as when trying a mapper, a no-op."""
    if name in ENGINE_COUNTERS:
        raise ValueError(f"The engine keeps the counter {name!r} itself. Choose another name.")
    if (counters := task_counters.get()) is not None:
        counters[name] += n  # type: ignore[assignment]


@dataclass(frozen=True)
class Tagged:
    inputs: dict[str, Iterable[Any]]

    def __iter__(self) -> Iterator[Pair]:
        return ((name, item) for name, items in self.inputs.items() for item in items)


def tagged(**inputs: Iterable[Any]) -> Tagged:
    """Several inputs as one, as `(input name, item)` records."""
    for name, items in inputs.items():
        if isinstance(items, str | bytes | PathLike):  # walking a file's name gives its letters
            raise TypeError(
                f"tagged() takes collections of items, but {name} is a text or a path. "
                f"For a file, write {name}=read.lines(path)."
            )
    return Tagged(inputs)
