"""Sending jobs and records to tasks, as a cluster must: pickled."""

import builtins
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any, cast

import cloudpickle

from course_lib.errors import JobError
from course_lib.job import Job
from course_lib.keys import stable_hash


def pack(items: Any) -> bytes:
    """Pickle records, each in full, so that sizes do not depend on which objects they share."""
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.fast = True
    try:
        pickler.dump(items)
        if b"\x08__main__" not in (data := buffer.getvalue()):
            return data
    except (pickle.PicklingError, AttributeError, ValueError, TypeError, RecursionError):
        pass
    # The records hold something that another process cannot import, such as a notebook's class.
    return _by_value(items, "A record")


def unpack(data: bytes) -> Any:
    if b"_class_setstate" not in data:
        return pickle.loads(data)
    with notebook_classes_kept():
        return pickle.loads(data)


def pack_job(job: Job) -> bytes:
    """The job's functions, with the notebook globals that they use."""
    return _by_value(job, "The job, or a global variable that its functions use,")


def unpack_job(data: bytes, salt: str | None) -> Job:
    """A fresh copy of a job. With a salt, its built-in `hash` acts as in a new interpreter."""
    if salt is None or b"hash" not in data:
        return cast(Job, pickle.loads(data))
    own_hash = _salted_hash(salt)

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            found = super().find_class(module, name)
            if name != "_make_function":
                return found

            def make(*parts: Any) -> FunctionType:
                function: FunctionType = found(*parts)
                function.__globals__.setdefault("hash", own_hash)
                return function

            return make

    return cast(Job, Unpickler(io.BytesIO(data)).load())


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
        data: bytes = cloudpickle.dumps(thing)
    except Exception as error:
        problem = (
            f"{what} cannot be sent to a task ({error}). Tasks run on other machines, so they "
            "can use plain data and functions, but no open file, generator or Spark session."
        )
        raise JobError("not-serializable", problem, "", []) from error
    return data


@contextmanager
def notebook_classes_kept() -> Iterator[None]:
    """Loading a notebook's class in this process overwrites its attributes. Put them back."""
    classes = [
        (found, dict(vars(found)))
        for found in list(vars(sys.modules["__main__"]).values())
        if type(found) is type and found.__module__ == "__main__"
    ]
    try:
        yield
    finally:
        for found, attributes in classes:
            for name, value in attributes.items():
                if vars(found).get(name) is not value:
                    setattr(found, name, value)
