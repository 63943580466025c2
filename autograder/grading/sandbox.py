"""The bubblewrap command for student code: no network, and only the files listed here."""

import os
import secrets
import site
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import course_lib
from autograder import lessons
from autograder.grading.limits import MB, Limits, Stopped
from autograder.install import find_bubblewrap
from autograder.problems import Problem
from course_lib import datasets
from course_lib.spark_session import cache_folder
from course_lib.spark_session.java import JavaMissing, find_java, tools_folder

_PACKAGE = Path(__file__).resolve().parent.parent
_SYSTEM = "usr bin sbin lib lib32 lib64 etc/alternatives etc/fonts etc/ld.so.cache etc/java*"
_TRUST = "To grade work that you trust without it, pass --no-sandbox."

# Each submission gets a small share of the machine, the same on every machine.
# Its JVM is soon thrown away, so Spark need not tidy up after each job.
ENVIRONMENT = {
    "JAVA_TOOL_OPTIONS": "-XX:ActiveProcessorCount=2 -Dspark.cleaner.referenceTracking=false",
    "LOKY_MAX_CPU_COUNT": "2",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NBGRADER_EXECUTION": "autograde",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}


def user() -> int | None:
    """The id to run under when the grader is root, for whom process limits do not hold."""
    return None if os.getuid() else 1_000_000_000 + secrets.randbelow(1_000_000_000)


def command(limits: Limits, private: Iterable[Path]) -> list[str]:
    """bubblewrap and its options. `private` folders stay hidden, wherever they lie."""
    if sys.platform != "linux":
        raise Problem(f"The grading sandbox needs Linux, or WSL 2 on Windows. {_TRUST}")
    if (bwrap := find_bubblewrap()) is None:
        raise Problem(
            f"The grading sandbox needs bubblewrap: run `mrcourse doctor --fix`. {_TRUST}"
        )
    options = [str(bwrap), "--die-with-parent", "--new-session", "--clearenv", "--cap-drop", "ALL"]
    options += [f"--unshare-{space}" for space in ("ipc", "pid", "net", "uts", "cgroup-try")]
    if os.getuid():
        options += ["--unshare-user", "--disable-userns"]
    else:  # the runner gives these up, with root itself, before it reads any student code
        options += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    options += ["--hostname", "localhost", "--proc", "/proc", "--dev", "/dev"]
    for folder, size in (("/tmp", limits.disk_mb), ("/dev/shm", 64)):
        options += ["--perms", "1777", "--size", str(size * MB), "--tmpfs", folder]
    environment = ENVIRONMENT | {
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "MRCOURSE_CACHE": str(cache_folder()),
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "PYTHONUSERBASE": site.getuserbase(),
        "USER": "student",
    }
    shown = _libraries()
    with suppress(JavaMissing):
        shown.append(home := find_java().home)
        environment["JAVA_HOME"] = str(home)
    for name, value in environment.items():
        options += ["--setenv", name, value]
    options += _mounts(shown, [*private, *_solutions()])
    options += ["--ro-bind", str(Path(__file__).with_name("hosts")), "/etc/hosts"]
    return [*options, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]


def _prefixes() -> list[Path]:
    # A virtual environment's `python` is a link, which may lead through other names of the base.
    base = Path(getattr(sys, "_base_executable", sys.executable))
    named = [Path(sys.prefix), Path(sys.base_prefix), base.parent.parent]
    return list(dict.fromkeys([*named, *(prefix.resolve() for prefix in named)]))


def _libraries() -> list[Path]:
    """Not a prefix as a whole: it may be a home folder, or hold other environments."""
    parts = ("bin", "lib", "lib64", "pyvenv.cfg")
    found = [path for name in _SYSTEM.split() for path in Path("/").glob(name)]
    found += [prefix / part for prefix in _prefixes() for part in parts]
    if site.ENABLE_USER_SITE:
        found.append(Path(site.getusersitepackages()))
    engine = Path(course_lib.__file__).resolve().parent
    found += [tools_folder(), engine, datasets.FOLDER, _PACKAGE / "runner"]
    return [path for path in [*found, *cache_folder().glob("*.jsa")] if path.exists()]


def _solutions() -> list[Path]:
    """The checkout, the home folder, and every installed copy of this package."""
    prefixes = [*_prefixes(), Path("/usr"), Path("/usr/local"), Path(site.getuserbase())]
    copies = [one for at in prefixes for one in at.glob("lib*/python*/*-packages/autograder")]
    checkout = [] if lessons.INSTALLED else [_PACKAGE.parent]
    return [Path.home(), _PACKAGE, *checkout, *copies]


def _mounts(shown: list[Path], hidden: list[Path]) -> list[str]:
    """Outer folders come first, so that the innermost rule for a path is the one that holds."""
    # A folder may be in sight under several names: /lib is often /usr/lib.
    covered = {
        place / secret.resolve().relative_to(place.resolve())
        for place in shown
        for secret in hidden
        if secret.is_dir() and place.resolve() in secret.resolve().parents
    }
    options, made = [], {Path("/"), Path("/tmp")}
    for path in sorted({*shown, *covered}):
        # bubblewrap would make the folders on the way, but for their owner alone.
        for folder in reversed(path.parents):
            if folder not in made:
                options += ["--dir", str(folder)]
        made |= {path, *path.parents}
        if path in covered:
            options += ["--tmpfs", str(path)]
        else:
            options += ["--ro-bind", str(path), str(path)]
    return options + [word for path in covered for word in ("--remount-ro", str(path))]


def problem() -> str | None:
    """Why no sandbox can run here, with the fix. None if one has just run."""
    from autograder.grading.session import Session

    try:
        with Session(Limits()):
            return None
    except (Problem, Stopped) as error:
        return str(error)


def did_not_start(said: str) -> Problem:
    return Problem(
        f"The grading sandbox did not start: {said}\n"
        "It needs namespaces. On Ubuntu 24.04 or later, run `sudo sysctl "
        "kernel.apparmor_restrict_unprivileged_userns=0`; start a container with --privileged. "
        f"When root grades, the Python environment must be readable by all users. {_TRUST}"
    )
