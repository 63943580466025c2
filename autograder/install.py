"""Install what pip cannot: Java for Spark and, on Linux, bubblewrap for the grading sandbox.

Both come from conda-forge and go inside the Python environment, so they need no administrator.
"""

import compileall
import re
import shutil
import subprocess
import sys
from pathlib import Path

import course_lib
from autograder.problems import Problem
from course_lib import spark_session
from course_lib.spark_session.java import JavaMissing, find_java, tools_folder

CHANNEL = "conda-forge"
JAVA = "21"
BUBBLEWRAP = (0, 8)  # the first with --disable-userns


def find_bubblewrap() -> Path | None:
    """The first `bwrap` that is new enough: the environment's own, then the PATH's."""
    for folder in (tools_folder() / "bubblewrap" / "bin", Path(sys.prefix, "bin"), None):
        program = shutil.which("bwrap", path=folder)
        if program and _version(program) >= BUBBLEWRAP:
            return Path(program).absolute()
    return None


def _version(program: str) -> tuple[int, ...]:
    try:
        answer = subprocess.run([program, "--version"], capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return ()
    return tuple(map(int, re.findall(rb"\d+", answer.stdout)))


def install() -> bool:
    """Install whatever is missing, and say so. Returns whether there is now a Java for Spark."""
    # pip leaves a checkout uncompiled, and a read-only sandbox would compile it for each student.
    for module in (__file__, course_lib.__file__):
        compileall.compile_dir(Path(module).parent, quiet=2)
    if sys.platform == "linux" and find_bubblewrap() is None:
        oldest = ".".join(map(str, BUBBLEWRAP))
        _say(f"Found no bubblewrap {oldest} or later, which grading needs.")
        try:
            _fetch("bubblewrap", f">={oldest}")
        except Problem as problem:
            _say(f"{problem}\nOnly instructors need it: the lessons work without it.")
    try:
        find_java()
    except JavaMissing as missing:
        _say(missing.cause)
        try:
            _fetch("openjdk", f"{JAVA}.*")
            find_java()
        except (Problem, JavaMissing) as problem:
            _say(f"{problem}\nSpark will not start until Java {JAVA} is installed.")
            return False
    if not spark_session.prepared():
        _say("Preparing Spark to start quickly. This is done once.")
        if spark_session.prepare() is None:
            _say("That did not work, so Spark will take a little longer to start.")
    return True


def _fetch(package: str, versions: str) -> None:
    """Put a package and its dependencies in the tools folder, whole or not at all."""
    import asyncio

    import rattler
    from filelock import FileLock

    target, draft = tools_folder() / package, tools_folder() / f"{package}.partial"
    _say(f"Installing {package} from {CHANNEL} in {target}")

    async def download() -> None:
        machine = rattler.VirtualPackage.detect()
        found = await rattler.solve([CHANNEL], [f"{package} {versions}"], virtual_packages=machine)
        await rattler.install(
            found, draft, alternative_target_prefix=target, show_progress=sys.stderr.isatty()
        )

    try:
        tools_folder().mkdir(exist_ok=True)
        with FileLock(tools_folder() / "install.lock"):
            shutil.rmtree(draft, ignore_errors=True)
            asyncio.run(download())
            shutil.rmtree(target, ignore_errors=True)
            draft.rename(target)
    except Exception as error:  # rattler's errors have no base class of their own
        cause = " ".join(str(error).split())
        raise Problem(f"Could not install {package}: {cause}") from error


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(0 if install() else 1)
    except KeyboardInterrupt:
        sys.exit(130)
