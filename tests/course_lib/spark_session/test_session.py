"""Each test that stops or breaks Spark has its own process, so the suite's session lives on."""

import ipaddress
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from autograder.install import find_bubblewrap
from course_lib import spark, spark_session

pytestmark = pytest.mark.slow

PRELUDE = """
import os, sys
from operator import add
from course_lib import spark, spark_session

def works(context):
    def python(_):
        print("a task's own output")
        return sys.executable, 1

    counts = context.parallelize(range(4), 2).map(python).reduceByKey(add).collect()
    assert counts == [(sys.executable, 4)], counts
"""


def python(code, *, inside=(), **environment):
    """Run code that must succeed with nothing on stderr, and return what it printed."""
    done = subprocess.run(
        [*inside, sys.executable, "-c", PRELUDE + textwrap.dedent(code)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert not done.returncode and not done.stderr, done.stderr
    return done.stdout


def test_a_second_call_gives_the_same_session():
    assert spark() is spark()


def test_small_data_has_two_partitions_on_any_machine():
    context = spark().sparkContext
    assert context.parallelize(iter("abcd")).glom().collect() == [["a", "b"], ["c", "d"]]
    assert context.parallelize("abcd", 3).getNumPartitions() == 3


def test_data_frames_work(tmp_path):
    (tmp_path / "my table.csv").write_text("a,b\nx,1\nx,2\n")
    table = spark().read.csv(str(tmp_path / "my table.csv"), header=True)
    assert table.groupBy("a").count().rdd.map(tuple).collect() == [("x", 2)]


def test_it_starts_again_after_a_stop_or_a_crash():
    python("""
        from pyspark.sql import SparkSession

        first = spark()
        first.stop()
        assert spark() is not first
        spark().sparkContext.stop()
        works(spark().sparkContext)
        assert spark().range(3).count() == 3

        spark().stop()
        own = SparkSession.builder.getOrCreate()
        assert spark() is own
        works(own.sparkContext)

        sys.stderr = sys.stdout  # PySpark reports the broken connection
        spark_session._jvm.process.kill()
        spark_session._jvm.process.wait()
        works(spark().sparkContext)
    """)


def test_another_sparks_settings_do_not_leak_in_and_all_ports_are_on_loopback(tmp_path):
    (tmp_path / "my temp").mkdir()
    printed = python(
        """
        import psutil, urllib.request

        assert spark().sparkContext.uiWebUrl is None
        context = spark(ui=True).sparkContext
        works(context)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"Spark Jobs" in direct.open(context.uiWebUrl + "/jobs/").read()
        for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
            print(*(one.laddr.ip for one in process.net_connections() if one.status == "LISTEN"))
        """,
        PYSPARK_PYTHON=tmp_path / "another python",
        JAVA_HOME=os.environ.get("JAVA_HOME", tmp_path / "nowhere"),
        SPARK_HOME=tmp_path / "another spark",
        SPARK_LOCAL_IP="0.0.0.0",
        TMPDIR=tmp_path / "my temp",
    )
    addresses = [ipaddress.ip_address(one.removeprefix("::ffff:")) for one in printed.split()]
    assert len(addresses) >= 4  # the gateway, the driver, the block manager and the UI
    assert all(address.is_loopback for address in addresses)


def test_a_killed_kernel_leaves_no_process_or_file():
    code = "works(spark().sparkContext); print(spark_session._jvm.scratch, flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PRELUDE + code], **pipes) as kernel:
        scratch = Path(kernel.stdout.readline().strip())
        started = psutil.Process(kernel.pid).children(recursive=True)
        assert (scratch / "jvm.log").exists()
        kernel.kill()

    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(600):
        if not (started := list(filter(running, psutil.wait_procs(started, timeout=0.1)[1]))):
            break
    assert not started
    assert not scratch.exists()


def test_a_java_that_cannot_start_is_quoted(tmp_path):
    printed = python(
        """
        try:
            spark()
        except RuntimeError as error:
            print(error)
        """,
        JAVA_TOOL_OPTIONS="-Xmx1",
        _JAVA_OPTIONS="-Xmx1",
        TMPDIR=tmp_path,
    )
    assert "mrcourse doctor" in printed
    assert "heap" in printed
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_it_starts_from_a_read_only_archive_with_no_network_user_name_or_host_name(tmp_path):
    archive = spark_session.prepare()
    sandbox = [find_bubblewrap(), "--unshare-all", "--die-with-parent"]
    for folder in sorted(Path("/").iterdir()):
        if folder.name not in ("dev", "proc", "sys"):  # the grading sandbox has no /sys either
            sandbox += ["--ro-bind-try", folder, folder]
    sandbox += ["--dev", "/dev", "--proc", "/proc", "--bind", tmp_path, tmp_path]
    sandbox += ["--unshare-user", "--uid", "54321", "--gid", "54321", "--hostname", "unresolved"]
    sandbox += [word for name in ("USER", "LOGNAME", "HOME") for word in ("--unsetenv", name)]
    printed = python(
        """
        works(spark().sparkContext)
        table = os.path.join(os.environ["TMPDIR"], "table.csv")
        with open(table, "w") as file:
            file.write("a,b")
        assert spark().read.csv(table).rdd.map(tuple).collect() == [("a", "b")]
        assert spark().sparkContext.textFile(table).collect() == ["a,b"]
        print(open(f"/proc/{spark_session._jvm.process.pid}/maps").read())
        """,
        inside=sandbox,
        MRCOURSE_CACHE=archive.parent,
        TMPDIR=tmp_path,
    )
    assert str(archive) in printed


def test_spark_needs_no_archive_and_no_cache(tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("MRCOURSE_CACHE", str(tmp_path / "a file" / "cache"))
    assert spark_session.prepare() is None
    assert not spark_session.prepared()
    python("works(spark().sparkContext)")
