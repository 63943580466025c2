"""The local Spark session's classes and settings. `spark()` is the way in."""

import logging
import os
import shutil
import sys
from collections.abc import Iterable, Sized
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pyspark import RDD, SparkConf, SparkContext
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from course_lib.spark_session import lineage
from course_lib.spark_session.jvm import LOOPBACK, Jvm

T = TypeVar("T")

SMALL_PARTITIONS = 2
LARGE_RECORDS = 10_000

# macOS allows a socket's path 103 bytes, and Spark's file name takes 43 of them.
_LONGEST_SOCKET_FOLDER = 60


class LocalContext(SparkContext):
    """A SparkContext that splits small data in the same way on every machine.

    Setting `spark.default.parallelism` would do that too, but it would also hold large jobs to a
    few cores, and change how many partitions a join has from what a stock Spark does.
    """

    @property
    def defaultMinPartitions(self) -> int:
        return SMALL_PARTITIONS

    def parallelize(self, c: Iterable[T], numSlices: int | None = None) -> "RDD[T]":
        if numSlices is None:
            records = c if isinstance(c, Sized) else list(c)
            large = len(records) >= LARGE_RECORDS
            c, numSlices = records, max(SMALL_PARTITIONS, self.defaultParallelism if large else 0)
        return super().parallelize(c, numSlices)


class LocalSession(SparkSession):
    """A SparkSession that pays for SQL when SQL is first used, and not when it starts."""

    def __init__(self, context: SparkContext) -> None:
        super().__init__(context)
        self._unused = vars(self).pop("_jsparkSession")

    @cached_property
    def _jsparkSession(self) -> Any:
        # Spark's only bundled extension, which `settings` holds back, adds MLlib's SQL functions.
        getattr(self._jvm, "org.apache.spark.sql.ml.InternalFunctionRegistration")().apply(None)
        return self._unused


def settings(scratch: Path, *, ui: bool) -> dict[str, str]:
    """The session's Spark configuration."""
    chosen = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.ui.enabled": str(ui).lower(),
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(scratch),
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.sql.extensions.test.loadFromCp": "false",
        # Compression would hide the repetition that a combiner removes.
        "spark.shuffle.compress": "false",
        # Nothing crosses a network, so these only cost time and files.
        "spark.broadcast.compress": "false",
        "spark.shuffle.checksum.enabled": "false",
        "spark.diskStore.subDirectories": "1",
    }
    if os.name == "posix":  # Windows has neither fork nor, in Python, Unix sockets
        chosen["spark.python.daemon.module"] = "course_lib.spark_session.daemon"
        if len(os.fsencode(scratch)) <= _LONGEST_SOCKET_FOLDER:
            chosen["spark.python.unix.domain.socket.enabled"] = "true"
            chosen["spark.python.unix.domain.socket.dir"] = str(scratch)
    return chosen


def start(jvm: Jvm, *, ui: bool) -> SparkSession:
    """Start a session in `jvm`, where none is running."""
    SparkContext._gateway, SparkContext._jvm = jvm.gateway, jvm.gateway.jvm
    context = LocalContext(conf=SparkConf().setAll(list(settings(jvm.scratch, ui=ui).items())))
    context.pythonExec = sys.executable
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)  # for a context that the user makes
    lineage.watch()
    # These print a failed query's error as JSON on stderr, before raising the same error.
    for name in ("DataFrameQueryContextLogger", "SQLQueryContextLogger"):
        PySparkLogger.getLogger(name).setLevel(logging.CRITICAL)
    return LocalSession(context)


def running(*, ui: bool) -> SparkSession | None:
    """The session in use, if any. A local one that lacks the UI that is asked for is stopped."""
    context, session = SparkContext._active_spark_context, SparkSession._instantiatedSession
    if context is None and not {"SPARK_CONNECT_MODE_ENABLED", "SPARK_REMOTE"} & os.environ.keys():
        return None
    if session is None or session.sparkContext is not context:
        session = SparkSession.builder.getOrCreate()
    if ui and isinstance(context, LocalContext) and not context.uiWebUrl:
        session.stop()
        return None
    return session


def forget(jvm: Jvm) -> None:
    """Drop PySpark's references to a JVM that has died, so that another can start."""
    if SparkContext._gateway is jvm.gateway:
        SparkContext._gateway = SparkContext._jvm = SparkContext._active_spark_context = None
        SparkSession._instantiatedSession = SparkSession._activeSession = None
    shutil.rmtree(jvm.scratch, ignore_errors=True)
