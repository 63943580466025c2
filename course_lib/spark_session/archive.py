"""A class-data sharing archive: Spark's classes, parsed and verified once for every later JVM.

A training run lists the classes that lessons load, and Java dumps them to one file. The file
holds nothing from any session, and Java ignores it if it does not match.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from operator import add
from pathlib import Path

from course_lib.spark_session import jvm
from course_lib.spark_session.java import Java, find_java

_PATIENCE = 600  # seconds for each of the two steps, which take about ten


def location(java: Java, cache: Path) -> Path:
    """The archive's path. The name changes with all that Java requires to be unchanged."""
    core = next(jvm.jars_folder().glob("spark-core_*.jar"))
    release = core.stem.partition("-core_")[2].partition("-")[2]
    stamp = (java.version, jvm.OPTIONS, int(core.stat().st_mtime))
    place = _digest((str(java.home), str(core.parent)))
    return cache / f"{place}-spark-{release}-java-{java.version}-{_digest(stamp)}.jsa"


def options(java: Java, cache: Path) -> list[str]:
    """Java's options for using the archive, if there is one."""
    archive = location(java, cache)
    with suppress(OSError):
        if archive.is_file():
            return ["-Xshare:auto", f"-XX:SharedArchiveFile={archive}"]
    return []


def build(java: Java, cache: Path) -> Path | None:
    """Make the archive unless it exists. Of two processes at once, one waits for the other."""
    from filelock import FileLock

    archive = location(java, cache)
    with suppress(OSError, subprocess.SubprocessError):
        if not archive.is_file():
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "archive.lock"):
                if not archive.is_file():
                    _dump(java, archive)
        return archive
    return None


def _dump(java: Java, archive: Path) -> None:
    # Archives are large: drop those that this one replaces, and any half-built one.
    for stale in archive.parent.glob(archive.name.partition("-")[0] + "-*.jsa"):
        stale.chmod(0o644)  # Java writes it read-only, and then Windows will not delete it
        stale.unlink()
    for abandoned in archive.parent.glob("building-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix="building-", dir=archive.parent) as folder:
        classes, draft = Path(folder, "classes"), Path(folder, "archive")
        dump = ["-Xshare:dump", f"-XX:SharedClassListFile={classes}"]
        for command in (
            [sys.executable, "-P", "-m", "course_lib.spark_session.archive", str(classes)],
            jvm.command(java, [*dump, f"-XX:SharedArchiveFile={draft}"]),
        ):
            subprocess.run(command, check=True, capture_output=True, timeout=_PATIENCE)
        with draft.open("rb") as written, suppress(OSError):
            os.fsync(written.fileno())
        draft.replace(archive)


def _digest(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:8]


def _train(classes: str) -> None:
    """Do once each kind of thing that lessons do, in a JVM that lists the classes it loads."""
    from course_lib.spark_session import local
    from course_lib.stages import measure

    training = jvm.launch(find_java(), [f"-XX:DumpLoadedClassList={classes}"])
    session = local.start(training, ui=False)
    context, table = session.sparkContext, training.scratch / "table.csv"
    table.write_text("a,b\n1,2\n")
    shared = context.broadcast(1)
    pairs = context.textFile(str(table)).map(lambda line: (line, shared.value)).cache()
    measure(pairs.join(pairs.reduceByKey(add)).distinct().sortByKey())
    context.parallelize(range(9)).repartition(3).zipWithIndex().take(2)
    with suppress(Exception):
        pairs.map(lambda _: 1 / 0).count()
    pairs.unpersist()
    session.read.csv(str(table), header=True).rdd.collect()
    session.stop()
    training.process.communicate()  # the list is complete once the JVM has exited


if __name__ == "__main__":
    _train(sys.argv[1])
