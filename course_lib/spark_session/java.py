"""Find a Java that Spark can run on."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SUPPORTED = (17, 21, 25)
"""The major versions that Spark 4.3 is released for."""

_PROGRAM = "java.exe" if os.name == "nt" else "java"


class JavaMissing(RuntimeError):
    """There is no Java on this machine that Spark can run on."""

    FIX = "Run `mrcourse doctor --fix` to install one into the course's environment."

    @property
    def cause(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return f"{self.cause} {self.FIX}"


@dataclass(frozen=True)
class Java:
    """A Java installation: its home folder and its full version, such as "21.0.6"."""

    home: Path
    version: str

    @property
    def major(self) -> int:
        return int(re.split(r"\D", self.version.removeprefix("1."))[0])

    @property
    def program(self) -> Path:
        return self.home / "bin" / _PROGRAM


def tools_folder() -> Path:
    """Where the set-up puts the conda-forge programs that this Python environment lacks."""
    return Path(sys.prefix, "mrcourse-tools")


def find_java() -> Java:
    """The first suitable Java: the environment's own, then JAVA_HOME's, then the PATH's."""
    unsuitable = []
    for home in _homes():
        if java := _read(home):
            if java.major in SUPPORTED:
                return java
            unsuitable.append(f"Java {java.version} in {java.home}")
    found = "only " + " and ".join(dict.fromkeys(unsuitable)) if unsuitable else "none"
    named = os.environ.get("JAVA_HOME")
    if named and not _read(Path(named)):
        found += f" (JAVA_HOME is {named}, which holds no Java)"
    wanted = ", ".join(map(str, SUPPORTED[:-1])) + f" or {SUPPORTED[-1]}"
    raise JavaMissing(f"Spark needs Java {wanted}, and this machine has {found}.")


def _homes() -> Iterator[Path]:
    for prefix in (tools_folder() / "openjdk", Path(sys.prefix)):
        yield prefix / "lib" / "jvm"
        yield prefix / "Library" / "lib" / "jvm"  # conda's layout on Windows
    if named := os.environ.get("JAVA_HOME"):
        yield Path(named)
    if program := shutil.which("java"):
        home = Path(program).resolve().parent.parent
        yield home if _read(home) else _ask_home(program) or home


def _read(home: Path) -> Java | None:
    """Read the version from the installation's `release` file, which costs no JVM start."""
    try:
        release = (home / "release").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None
    version = re.search(r'^JAVA_VERSION="(\d[^"]*)"', release, re.MULTILINE)
    if version and (home / "bin" / _PROGRAM).is_file():
        return Java(home.resolve(), version[1])
    return None


def _ask_home(program: str) -> Path | None:
    """On macOS, on Windows and under version managers, `java` is a stub that starts another."""
    try:
        answer = subprocess.run(
            [program, "-XshowSettings:properties", "-version"],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=30,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    home = re.search(r"^\s*java\.home = (.+)$", answer.stderr, re.MULTILINE)
    return Path(home[1].strip()) if home else None
