"""Set the course up in `.venv`, if that is not yet done, and run a command there.

python3 bootstrap.py lab            open the course; any other `mrcourse` command works too
python3 bootstrap.py test [ARGS]    run pytest, from the project's folder
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036 - this file is the first that any Python meets
    sys.exit("The course needs Python 3.11 or later, and this is " + sys.version.split()[0] + ".")

import hashlib
import os
import shutil
import signal
import sqlite3
import subprocess
import tomllib
from contextlib import closing
from pathlib import Path
from subprocess import PIPE, STDOUT

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PACKAGES = VENV / "course-packages"  # what is installed, and where; empty while that changes
TOOLS = VENV / "course-tools"  # exists once `autograder.install` has succeeded


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    # Standard output is kept for the command that the user asked for.
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0


def pip_installs() -> bool:
    """pip's hundreds of lines are shown only if it fails. Dots show that it is at work."""
    command = [PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", ".[dev]"]
    with subprocess.Popen(command, cwd=ROOT, stdout=PIPE, stderr=STDOUT) as pip:
        while pip.returncode is None:
            try:
                said, _ = pip.communicate(timeout=3)
            except subprocess.TimeoutExpired:
                print(".", end="", file=sys.stderr, flush=True)
    say(said.decode(errors="replace") if pip.returncode else "")
    return pip.returncode == 0


def wanted() -> list[str]:
    """Digests of the two things that an install depends on: its places and its requirements."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    fields = ("dependencies", "optional-dependencies", "scripts", "entry-points")
    needs = [settings["project"].get(field) for field in fields]
    places = [str(ROOT), str(PYTHON.resolve())]  # a system upgrade may point it at another Python
    return [hashlib.sha256(ascii(part).encode()).hexdigest() for part in (places, needs)]


def install_packages() -> None:
    goal = wanted()
    have = PACKAGES.read_text().split() if PACKAGES.exists() else None
    if have == goal and PYTHON.exists():
        return
    # pip trusts what it finds, so an install that was cut short or moved must start again.
    afresh = not PYTHON.exists() or (have is not None and have[:1] != goal[:1])
    say(f"Installing the course's packages in {VENV}. The first time takes a few minutes.")
    PACKAGES.write_text("")
    TOOLS.unlink(missing_ok=True)
    if afresh:
        base = getattr(sys, "_base_executable", sys.executable)  # this may be .venv's own Python
        for folder in ("bin", "lib"):
            shutil.rmtree(VENV / folder, ignore_errors=True)
        if not succeeds(base, "-m", "venv", VENV):
            sys.exit("Python could not make .venv. On Debian or Ubuntu, install python3-venv.")
    if not pip_installs():
        sys.exit("The install failed, as pip explains above. Run this command again to retry.")
    PACKAGES.write_text("\n".join(wanted()))
    if afresh:
        activate = VENV / "Scripts/activate" if os.name == "nt" else "source .venv/bin/activate"
        say(f"Installed. To have the command `mrcourse` in a terminal, run: {activate}")


def set_up() -> None:
    VENV.mkdir(exist_ok=True)
    # SQLite has the standard library's only lock that works everywhere and ends with its process.
    with closing(sqlite3.connect(VENV / "course-lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            say("Waiting for another set-up of this folder to finish.")
            lock.executescript("PRAGMA busy_timeout = 3600000; BEGIN EXCLUSIVE")
        install_packages()
        # Without Java, all but Spark still works, so go on and try again next time.
        if not TOOLS.exists() and succeeds(PYTHON, "-m", "autograder.install"):
            TOOLS.touch()


def main(arguments: list[str]) -> int:
    try:
        set_up()
    except KeyboardInterrupt:
        sys.exit("\nThe set-up was interrupted. Run this command again to finish it.")
    except (OSError, sqlite3.Error, tomllib.TOMLDecodeError) as error:
        sys.exit(f"The set-up of {ROOT} failed: {error}")
    module = ["autograder", *(arguments or ["--help"])]
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        module = ["pytest", *arguments[1:]]
    # -P: a student's own random.py, say, must not stand in for a library.
    command = [str(PYTHON), "-P", "-m", *module]
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    if os.name == "posix":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the command to answer
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
