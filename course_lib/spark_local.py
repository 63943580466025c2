"""Make and keep the local Spark session. `spark_session.spark` is the way in."""

import logging
import os
import sys
import threading
from collections.abc import Iterable, Sized
from pathlib import Path
from typing import TypeVar

from pyspark import RDD, SparkConf, SparkContext
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from course_lib import spark_jvm
from course_lib.java import find_java
from course_lib.spark_jvm import LOOPBACK, Jvm

T = TypeVar("T")

SMALL_PARTITIONS = 2
LARGE_RECORDS = 10_000

# macOS allows a socket's path 103 bytes, and Spark's file name takes 43 of them.
_LONGEST_SOCKET_FOLDER = 60

_lock = threading.Lock()
_jvm: Jvm | None = None


class LocalContext(SparkContext):
    """A SparkContext that splits small data in the same way on every machine.

    Setting `spark.default.parallelism` would do that too, but it would also hold large jobs to a
    few cores, and change how many partitions a join has from what a stock Spark does.
    """

    def parallelize(self, c: Iterable[T], numSlices: int | None = None) -> "RDD[T]":
        if numSlices is None:
            c = c if isinstance(c, Sized) else list(c)
            numSlices = SMALL_PARTITIONS if len(c) < LARGE_RECORDS else self.defaultParallelism
        return super().parallelize(c, numSlices)


def session(*, ui: bool) -> SparkSession:
    with _lock:
        _forget_dead_jvm()
        context = SparkContext._active_spark_context
        if ui and isinstance(context, LocalContext) and not context.uiWebUrl:
            SparkSession.builder.getOrCreate().stop()
            context = None
        if context is None and not _wants_spark_connect():
            return _start(ui)
        running = SparkSession._instantiatedSession
        if running is not None and running.sparkContext is context:
            return running
        return SparkSession.builder.getOrCreate()


def settings(scratch: Path, *, ui: bool) -> dict[str, str]:
    """The session's Spark configuration."""
    from loky import cpu_count  # knows about affinity and a container's quota

    cores = max(cpu_count(), SMALL_PARTITIONS)
    chosen = {
        "spark.master": f"local[{cores}]",
        "spark.app.name": "mapreduce-course",
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.ui.enabled": str(ui).lower(),
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(scratch),
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.sql.shuffle.partitions": str(cores),
        # Compression would hide the repetition that a combiner removes.
        "spark.shuffle.compress": "false",
        "spark.shuffle.spill.compress": "false",
        "spark.broadcast.compress": "false",
    }
    if os.name == "posix":  # Windows has neither fork nor, in Python, Unix sockets
        chosen["spark.python.daemon.module"] = "course_lib.spark_daemon"
        if len(os.fsencode(scratch)) <= _LONGEST_SOCKET_FOLDER:
            chosen["spark.python.unix.domain.socket.enabled"] = "true"
            chosen["spark.python.unix.domain.socket.dir"] = str(scratch)
    return chosen


def _start(ui: bool) -> SparkSession:
    global _jvm
    if _jvm is None:
        _jvm = spark_jvm.launch(find_java())
    SparkContext._gateway, SparkContext._jvm = _jvm.gateway, _jvm.gateway.jvm
    context = LocalContext(conf=SparkConf().setAll(list(settings(_jvm.scratch, ui=ui).items())))
    context.pythonExec = sys.executable
    # These print a failed query's error as JSON on stderr, before raising the same error.
    for name in ("DataFrameQueryContextLogger", "SQLQueryContextLogger"):
        PySparkLogger.getLogger(name).setLevel(logging.CRITICAL)
    return SparkSession(context)


def _wants_spark_connect() -> bool:
    return "SPARK_CONNECT_MODE_ENABLED" in os.environ or "SPARK_REMOTE" in os.environ


def _forget_dead_jvm() -> None:
    """Let a new session start after the JVM was killed, say for taking too much memory."""
    global _jvm
    if _jvm is not None and _jvm.process.poll() is not None:
        if SparkContext._gateway is _jvm.gateway:
            SparkContext._gateway = SparkContext._jvm = SparkContext._active_spark_context = None
            SparkSession._instantiatedSession = SparkSession._activeSession = None
        _jvm = None
