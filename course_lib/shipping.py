"""Sending jobs and records to tasks, as a cluster must: pickled."""

import builtins
import gc
import io
import marshal
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from types import CodeType, FunctionType
from typing import Any, cast

import cloudpickle

from course_lib.errors import JobError, is_own
from course_lib.job import Job
from course_lib.keys import stable_hash

_CACHED: Any = type(cache(len))

# Searching a pickle for a name costs far less than preparing for what it seldom holds.
_NOTEBOOK_MODULE = b"\x08__main__"  # with its length, as pickle writes it
_CLASS_BY_VALUE = b"_class_setstate"  # cloudpickle's function that fills in such a class


def pack(items: Any) -> bytes:
    """Pickle records, each in full, so that sizes do not depend on which objects they share."""
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.fast = True
    try:
        pickler.dump(items)
        if _NOTEBOOK_MODULE not in (data := buffer.getvalue()):
            return data
    except (pickle.PicklingError, AttributeError, ValueError, TypeError, RecursionError):
        pass
    except KeyError:
        pass  # CPython's fast pickler loses count of its depth after some fifty frozensets
    # The records hold something that another process cannot import, such as a notebook's class.
    return _by_value(items, "A record")


def unpack(data: bytes) -> Any:
    collecting = gc.isenabled()
    if collecting:
        gc.disable()  # nothing that is being loaded is garbage, so looking for any is a waste
    try:
        if _CLASS_BY_VALUE not in data:
            return pickle.loads(data)
        with notebook_classes_kept():
            return pickle.loads(data)
    finally:
        if collecting:
            gc.enable()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):  # cloudpickle drops the file name, which errors must show
            return marshal.loads, (marshal.dumps(thing),)
        return super().reducer_override(thing)

    @classmethod
    def dumps(cls, thing: Any) -> bytes:
        cls(buffer := io.BytesIO()).dump(thing)
        return buffer.getvalue()


class _JobPickler(_Pickler):
    """Sends the functions in the user's own modules as it does a notebook's: whole."""

    def reducer_override(self, thing: Any) -> Any:
        if _is_own_function(thing):
            return self._dynamic_function_reduce(thing)
        if isinstance(thing, _CACHED) and _is_own_function(thing.__wrapped__):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        return super().reducer_override(thing)


def _is_own_function(thing: Any) -> bool:
    return isinstance(thing, FunctionType) and is_own(thing.__code__.co_filename)


def _cached(function: FunctionType, options: dict[str, Any]) -> Any:
    return lru_cache(**options)(function)


def pack_job(job: Job) -> bytes:
    """The job's functions, with the notebook globals that they use."""
    with suppress(Exception):
        return _JobPickler.dumps(job)
    # A module may hold what cannot be pickled, such as a lock. Then tasks have to import it.
    return _by_value(job, "The job, or a global variable that its functions use,")


def unpack_job(data: bytes, salt: str | None) -> Job:
    """A fresh copy of a job. With a salt, its built-in `hash` acts as in a new interpreter."""
    if salt is None or b"hash" not in data:
        return cast(Job, pickle.loads(data))
    unpickler = _SaltedUnpickler(io.BytesIO(data))
    unpickler.own_hash = _salted_hash(salt)
    return cast(Job, unpickler.load())


class _SaltedUnpickler(pickle.Unpickler):
    """Gives each function that cloudpickle rebuilds a global `hash`, which hides the built-in."""

    own_hash: Callable[[Any], int]

    def find_class(self, module: str, name: str) -> Any:
        found, own_hash = super().find_class(module, name), self.own_hash
        if name != "_make_function":
            return found

        def make(*parts: Any) -> FunctionType:
            function: FunctionType = found(*parts)
            function.__globals__.setdefault("hash", own_hash)
            return function

        return make


def _salted_hash(salt: str) -> Callable[[Any], int]:
    def has_text(item: Any) -> bool:
        if isinstance(item, tuple | frozenset):
            return any(map(has_text, item))
        return isinstance(item, str | bytes)

    def hash(item: Any) -> int:
        # A `__hash__` method must agree with the sets and dicts that were built before this task.
        if has_text(item) and sys._getframe(1).f_code.co_name != "__hash__":
            return builtins.hash((stable_hash(salt), stable_hash(item))) >> 7
        return builtins.hash(item)

    return hash


def _by_value(thing: Any, what: str) -> bytes:
    try:
        return _Pickler.dumps(thing)
    except Exception as error:
        problem = (
            f"{what} cannot be sent to a task ({error}). Tasks run on other machines, so they "
            "can use plain data and functions, but no open file, generator or Spark session."
        )
        raise JobError("not-serializable", problem, "", []) from error


@contextmanager
def notebook_classes_kept() -> Iterator[None]:
    """Loading a notebook's class in this process overwrites its attributes. Put them back."""
    classes = [
        (found, dict(vars(found)))
        for found in list(vars(sys.modules["__main__"]).values())
        if isinstance(found, type) and found.__module__ == "__main__"
    ]
    try:
        yield
    finally:
        for found, attributes in classes:
            for name, value in attributes.items():
                if vars(found).get(name) is not value:
                    setattr(found, name, value)
