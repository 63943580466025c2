"""Remember which Python call made each RDD.

The JVM sees `map`, `mapValues` and `filter` fused into one nameless "PythonRDD", and cannot tell
which of them kept the partitioner. PySpark has no hook for this, so `watch` listens to two of
its attributes. It changes no value, and keeps no RDD alive.
"""

import itertools
import sys
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from pyspark.core.rdd import RDD, PipelinedRDD, portable_hash


@dataclass(eq=False)
class Note:
    """One Python RDD. `fused` is the one before it that runs inside the same JVM RDD."""

    method: str  # the method that the user called, which may make several RDDs
    call: int  # the same for all the RDDs of one call, and greater for later calls
    fused: "Note | None"
    partitioner: str | None = None


_calls = itertools.count()
_notes: "WeakKeyDictionary[Any, dict[int, Note]]" = WeakKeyDictionary()


def notes(context: Any) -> dict[int, Note]:
    """The last Python RDD inside each JVM RDD of `context`, by the JVM's id."""
    return _notes.setdefault(context, {})


def watch() -> None:
    """Take notes on every RDD that is made from now on."""
    RDD.partitioner = _PartitionerListener()  # type: ignore[assignment]
    PipelinedRDD._jrdd_val = _JvmRddListener()


# A descriptor with no __get__ hears assignments, and leaves reads to the instance's dictionary.
class _PartitionerListener:
    """Every RDD's constructor ends by setting this, and `partitionBy` and `union` set it again."""

    def __set__(self, rdd: Any, partitioner: Any) -> None:
        state = vars(rdd)
        state["partitioner"] = partitioner
        if "_note" not in state:
            state["_note"] = Note(*_caller(), _fused(rdd))
            if not isinstance(rdd, PipelinedRDD):
                notes(rdd.ctx)[rdd.id()] = rdd._note
        rdd._note.partitioner = partitioner and _describe(partitioner)


class _JvmRddListener:
    """A fused chain gets its JVM RDD only when something needs it."""

    def __set__(self, rdd: Any, made: Any) -> None:
        vars(rdd)["_jrdd_val"] = made
        if made is not None and hasattr(rdd, "_note"):
            notes(rdd.ctx)[rdd.id()] = rdd._note


def _fused(rdd: Any) -> Note | None:
    before = getattr(rdd, "prev", None)
    if isinstance(before, PipelinedRDD) and before._prev_jrdd is rdd._prev_jrdd:
        return getattr(before, "_note", None)
    return None


def _caller() -> tuple[str, int]:
    """The outermost of the PySpark methods that are running, and the number of that call."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_back.f_globals.get("__name__", "").startswith("pyspark."):
        frame = frame.f_back
    # Kept in the frame, the number lasts exactly as long as the call does.
    return frame.f_code.co_name, frame.f_locals.setdefault("_call_number", next(_calls))


def _describe(partitioner: Any) -> str:
    function = partitioner.partitionFunc
    name = getattr(function, "__name__", type(function).__name__)
    name = "hash" if function is portable_hash else name
    name = {"rangePartitioner": "range", "<lambda>": "custom"}.get(name, name)
    return f"{name}({partitioner.numPartitions})"
