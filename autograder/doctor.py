"""Test the set-up by using it, and name the fix for whatever fails."""

import platform
import subprocess
import sys
from dataclasses import dataclass
from operator import add
from typing import Literal

from autograder.install import install
from course_lib import spark_session
from course_lib.spark_session.java import JavaMissing, find_java

# mrjob's runner imports `distutils` and `pipes`, which newer Pythons get from other packages.
LIBRARIES = ("jupyterlab", "nbgrader", "pyspark", "networkx", "mrjob.job", "mrjob.local")
REINSTALL = (
    "Delete .venv and run `python3 bootstrap.py doctor`; "
    "with conda, make the environment again from environment.yml."
)


@dataclass(frozen=True)
class Finding:
    """How one part is. A "note" is a lack that does not fail the set-up."""

    state: Literal["ok", "note", "FAILED"]
    detail: str
    fix: str = ""


def doctor(fix: bool) -> bool:
    """Print the state of Python, Java, Spark and the sandbox, and return whether all is well.

    With `fix`, first install a missing Java or bubblewrap.
    """
    if fix:
        install()
    well = True
    tests = {"Python": _python, "Java": _java, "Spark": _spark, "Sandbox": _sandbox}
    for part, test in tests.items():
        print(f"{part:<9}", end="", flush=True)
        found = test()
        lines = "\n".join(filter(None, (found.detail, found.fix))).splitlines()
        print(f"{found.state:<8}" + ("\n" + " " * 17).join(lines), flush=True)
        well = well and found.state != "FAILED"
    return well


def _python() -> Finding:
    python = f"{platform.python_version()} in {sys.prefix}"
    command = [sys.executable, "-P", "-c", f"import {', '.join(LIBRARIES)}"]
    tried = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if tried.returncode:
        cause = tried.stderr.strip().rpartition("\n")[2]
        return Finding("FAILED", f"{python} cannot load its libraries: {cause}", REINSTALL)
    return Finding("ok", python)


def _java() -> Finding:
    try:
        java = find_java()
    except JavaMissing as missing:
        return Finding("FAILED", missing.cause, missing.FIX)
    return Finding("ok", f"{java.version} in {java.home}")


def _spark() -> Finding:
    try:
        slow = "" if spark_session.prepared() else "`mrcourse doctor --fix` makes it start sooner."
        session = spark_session.spark()
        pairs = session.sparkContext.parallelize("aba").map(lambda letter: (letter, 1))
        counts = pairs.reduceByKey(add).collectAsMap()
    except JavaMissing:
        return Finding("FAILED", "It cannot start without Java.")
    except Exception as error:
        fix = "Unset JAVA_TOOL_OPTIONS and _JAVA_OPTIONS, and let a firewall pass 127.0.0.1."
        return Finding("FAILED", str(error).strip()[:1500], f"{fix}\nOr else: {REINSTALL}")
    if counts != {"a": 2, "b": 1}:
        return Finding("FAILED", f"It counted the letters of 'aba' as {counts}.", REINSTALL)
    return Finding("ok", f"{session.version} ran a job with a shuffle", slow)


def _sandbox() -> Finding:
    from autograder.grading import sandbox

    problem = sandbox.problem()
    if problem is None:
        return Finding("ok", "Submissions can be graded in isolation")
    matters = "This matters only to instructors, for grading. The lessons work without it."
    return Finding("FAILED" if sys.platform == "linux" else "note", problem, matters)
