"""What only the Spark back end does: RDDs in and out, and real executors."""

import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest

from course_lib import Job, JobError, run, spark, tagged
from course_lib.spark_session.java import find_java
from tests.course_lib.backends.reference_jobs import COUNTS, LINES, emit_words, same, total

pytestmark = pytest.mark.slow


@pytest.fixture
def context():
    return spark().sparkContext


def test_an_rdd_goes_in_and_an_rdd_comes_out(context):
    result = run(Job(emit_words, total), context.parallelize(LINES, 3), backend="spark")
    assert dict(result) == result.rdd.collectAsMap() == COUNTS
    assert result.counters["lines"] == len(LINES)


@pytest.mark.parametrize("maps", [2, 7])
def test_an_rdd_is_split_as_a_list_is(context, maps):
    found = run(Job(same), context.parallelize(LINES, 4), maps=maps, backend="spark")
    assert found.parts == run(Job(same), LINES, maps=maps).parts


def test_rdds_can_be_tagged(context):
    records = tagged(big=context.parallelize("ab"), small=["c"])
    found = run(Job(same), records, backend="spark")
    assert list(found) == [("big", "a"), ("big", "b"), ("small", "c")]


def test_an_rdd_needs_pairs_and_the_spark_back_end(context):
    with pytest.raises(JobError, match=r"'a' is not a \(key, value\) pair"):
        run(Job(same), context.parallelize("a"), backend="spark")
    with pytest.raises(TypeError, match='backend="spark"'):
        run(Job(same), context.parallelize(LINES))


def test_a_large_result_stays_on_the_cluster_until_it_is_dropped(context, monkeypatch):
    monkeypatch.setattr("course_lib.backends.spark.MEMORY_BYTES", 10_000)
    monkeypatch.setattr("course_lib.backends.spark.FETCHED_BLOCKS", 2)
    records = [(n, f"{n:0300}") for n in range(3000)]
    gc.collect()
    before = len(context._jsc.getPersistentRDDs())
    result = run(Job(same), records, backend="spark")
    held = [block for part in result.parts for block in part.blocks if not block.on_disk]
    assert sum(block.size for block in held) <= 10_000
    assert list(result) == list(run(Job(same), result)) == records
    assert list(run(Job(same), result, backend="spark")) == records
    assert len(context._jsc.getPersistentRDDs()) == before + 1
    del result
    assert len(context._jsc.getPersistentRDDs()) == before


ON_TWO_EXECUTORS = """
import os, sys, time
from pathlib import Path
from pyspark.sql import SparkSession
from course_lib import Job, count, run, spark, task
from tests.course_lib.backends.reference_jobs import LINES, REFERENCES
from tests.course_lib.backends.test_conformance import conforms

session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map={
    "spark.ui.enabled": "false",
    "spark.executor.memory": "512m",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.task.maxFailures": "3",
}).getOrCreate()
assert spark() is session
here = Path.cwd()

@task
def meet(records):
    import course_lib
    daemon = os.getppid()  # each executor has one, which forks its Python workers
    (here / f"daemon-{daemon}").touch()
    while len(list(here.glob("daemon-*"))) < 2:
        time.sleep(0.1)
    yield daemon, ".zip" in course_lib.__file__

print(*dict(run(Job(meet), LINES, backend="spark")).values())
for name in "combiner", "order inversion", "a local class", "chain":
    conforms(REFERENCES[name], {"backend": "spark"})

def die_once(key, value):
    count("mapped")
    if key == 25 and not (here / "died").exists():
        (here / "died").touch()
        os._exit(1)
    yield key, value

result = run(Job(die_once), LINES, backend="spark")
print((here / "died").exists(), list(result) == LINES, result.counters["mapped"])
session.stop()
"""


def test_two_executor_processes_get_the_library_and_retry_a_task(tmp_path):
    import pyspark

    # Spark's workers write under SPARK_HOME, which must not be the installed package.
    home = tmp_path / "spark"
    home.mkdir()
    for name in "bin", "jars", "python":
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    root = str(Path(__file__).parents[3])
    (tmp_path / "driver.py").write_text(f"import sys; sys.path.append({root!r})" + ON_TWO_EXECUTORS)
    environment = os.environ | {
        "JAVA_HOME": str(find_java().home),
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(tmp_path),
        "PYSPARK_PYTHON": sys.executable,
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1",
    }
    done = subprocess.run(
        [sys.executable, "driver.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.stdout == "True True\nTrue True 30\n", done.stderr[-3000:]
