"""The course's one SparkSession: local, quiet and quick to start.

`java` finds a Java, `jvm` starts it, from the class `archive` if there is one, and `local` makes
the session in it. `daemon` forks its Python workers. `lineage` and `steps` tell
`course_lib.stages` which Python calls ran in each stage. `classes` keeps a notebook's classes
out of the shuffles that the checks weigh.

Every import of `course_lib` runs this file, so it loads those modules only when Spark is wanted.
"""

import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from course_lib.spark_session.jvm import Jvm

_lock = threading.Lock()
_jvm: "Jvm | None" = None


def spark(*, ui: bool = False) -> "SparkSession":
    """The running SparkSession, or else a new local one. Safe to call again, also after `stop()`.

    A session that you made yourself, on a cluster say, is returned as it is. The local one
    listens on loopback only and runs tasks on all cores. Unless told otherwise, `parallelize`
    makes 2 partitions of fewer than 10,000 records, so that a small run is the same on every
    machine, and one partition per core of more. What tasks print goes to a log, not to the screen.

    `ui=True` also serves the Spark UI, at `spark().sparkContext.uiWebUrl`. That restarts a local
    session that has no UI, so RDDs made before it must be made again.
    """
    global _jvm
    with _lock:
        if _jvm is not None and _jvm.process.poll() is not None:
            from course_lib.spark_session.local import forget

            forget(_jvm)  # it was killed, say for taking too much memory
            _jvm = None
        # Until PySpark is imported there is no session, and the JVM can start during the import.
        if "pyspark" in sys.modules or "SPARK_REMOTE" in os.environ:
            from course_lib.spark_session.local import running

            if session := running(ui=ui):
                return session
        if _jvm is None:
            from course_lib.spark_session import archive, jvm
            from course_lib.spark_session.java import find_java

            java = find_java()
            _jvm = jvm.launch(java, archive.options(java, cache_folder()))
        from course_lib.spark_session.local import start

        return start(_jvm, ui=ui)


def cache_folder() -> Path:
    """This user's folder for files that can be made again. MRCOURSE_CACHE overrides it."""
    import platformdirs

    chosen = os.environ.get("MRCOURSE_CACHE") or platformdirs.user_cache_dir("mrcourse", False)
    return Path(chosen).absolute()


def prepared() -> bool:
    """Whether `prepare` has already done its work for this Java and this Spark."""
    from course_lib.spark_session import archive
    from course_lib.spark_session.java import find_java

    return bool(archive.options(find_java(), cache_folder()))


def prepare() -> Path | None:
    """Build, if it is missing, the class-data archive that makes Spark start sooner.

    Returns the archive, or None where it cannot be built. Spark works without it.
    """
    from course_lib.spark_session import archive
    from course_lib.spark_session.java import find_java

    return archive.build(find_java(), cache_folder())
