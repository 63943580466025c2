"""bootstrap.py, with the real venv and pip, on a project that needs no download."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]

[project]
name = "small"
version = "1"
dependencies = []
"""
BACKEND = """
import os, signal, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    if "CUT_POWER" in os.environ:
        os.killpg(0, signal.SIGKILL)
    assert "BREAK" not in os.environ, "the build broke"
    name = "small-1-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("small.pth", os.getcwd())
        for file, text in {
            "METADATA": "Metadata-Version: 2.1\\nName: small\\nVersion: 1\\nProvides-Extra: dev",
            "WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true",
            "RECORD": "",
        }.items():
            wheel.writestr("small-1.dist-info/" + file, text)
    return name
"""
INSTALLING = "Installing the course's packages"


def bootstrap(root, *arguments, **environment):
    return subprocess.run(
        [sys.executable, root / "bootstrap.py", *arguments],
        cwd=root.parent,
        env=os.environ | {"PIP_NO_INDEX": "1"} | environment,
        capture_output=True,
        text=True,
        start_new_session=True,
        timeout=300,
    )


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("bootstrap") / "my course"
    (root / "autograder").mkdir(parents=True)
    shutil.copy(Path(__file__).parent.parent / "bootstrap.py", root)
    (root / "pyproject.toml").write_text(PROJECT)
    (root / "backend.py").write_text(BACKEND)
    (root / "autograder" / "install.py").write_text(
        "import os, sys; print('tools'); sys.exit('OFFLINE' in os.environ)"
    )
    (root / "autograder" / "__main__.py").write_text(
        "import random, sys; print(sys.prefix, sys.argv[1:]); sys.exit(3)"
    )
    (root.parent / "random.py").write_text("raise SystemExit('a file of the student')")
    assert INSTALLING in bootstrap(root).stderr
    return root


def add_a_dependency(root, extra):
    extras = f"[project.optional-dependencies]\n{extra} = []\n"
    (root / "pyproject.toml").write_text(PROJECT + extras)


def test_a_second_run_only_runs_the_command(root):
    done = bootstrap(root, "lab", "my work")
    assert done.stdout == f"{root / '.venv'} ['lab', 'my work']\n"
    assert (done.returncode, done.stderr) == (3, "")


def test_changed_dependencies_are_installed_and_missing_tools_are_tried_again(root):
    kept = root / ".venv" / "lib" / "kept"
    kept.touch()
    add_a_dependency(root, "first")
    done = bootstrap(root, OFFLINE="1")
    assert INSTALLING in done.stderr
    assert done.returncode == 3
    assert kept.exists()
    assert bootstrap(root).stderr == "tools\n"


def test_pip_speaks_only_when_it_fails(root):
    add_a_dependency(root, "third")
    assert "the build broke" in bootstrap(root, BREAK="1").stderr
    assert "small" not in bootstrap(root).stderr


def test_an_interrupted_install_starts_afresh(root):
    add_a_dependency(root, "second")
    assert bootstrap(root, CUT_POWER="1").returncode == -signal.SIGKILL
    half_written = root / ".venv" / "lib" / "half written"
    half_written.touch()
    assert bootstrap(root).returncode == 3
    assert not half_written.exists()


def test_a_moved_checkout_is_installed_again(root, tmp_path):
    moved = shutil.copytree(root, tmp_path / "moved", symlinks=True)
    (moved / "autograder" / "__main__.py").write_text("print('the moved one')")
    assert bootstrap(moved).stdout == "the moved one\n"
