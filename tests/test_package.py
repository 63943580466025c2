"""The package as others install it: outside the checkout, with the notebooks and data inside."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest

from autograder import lessons
from tests.autograder.handing_in import LESSON, Work, hand_in
from tests.browser.server import serving

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parent.parent
WHEELS_PYTHON = os.environ.get("MRCOURSE_TEST_PYTHON", sys.executable)


def run(*line, cwd, ok=True):
    done = subprocess.run(list(map(str, line)), cwd=cwd, capture_output=True, text=True)
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The project's files as they are now, committed to a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *words, cwd=folder)
    return folder


def test_wheel_holds_the_notebooks_data_and_licences(repository, tmp_path):
    run(sys.executable, "-m", "uv", "build", "--wheel", "-o", tmp_path, cwd=repository)
    (wheel,) = tmp_path.glob("*.whl")
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {f"autograder/_notebooks/{lesson}.ipynb" for lesson in lessons.names()} <= names
    assert {"course_lib/_data/pages.warc.gz", "course_lib/_data/LICENSE-python.txt"} <= names
    assert sum("licenses/LICENSE" in name for name in names) == 2
    assert {name.partition("/")[0] for name in names if "dist-info" not in name} == {
        "autograder",
        "course_lib",
    }


def test_every_command_works_when_installed_from_git(repository, tmp_path):
    uv, python = [sys.executable, "-m", "uv"], tmp_path / "env" / "bin" / "python"
    run(*uv, "venv", "--python", WHEELS_PYTHON, "env", cwd=tmp_path)
    run(*uv, "pip", "install", "--python", python, f"git+{repository.as_uri()}", cwd=tmp_path)
    mrcourse, root = python.with_name("mrcourse"), tmp_path / "course"
    run(mrcourse, "doctor", "--fix", cwd=tmp_path)

    run(mrcourse, "init", root, cwd=tmp_path)
    run(mrcourse, "release", LESSON, cwd=root)
    package = next(tmp_path.glob("env/lib/*/site-packages/autograder"))
    looking = f"import os; print('in sight:', os.listdir({str(package)!r}))"
    folder = hand_in(root, "ann", Work(root).solve().add(looking, "word_count"))
    run(mrcourse, "grade", LESSON, cwd=root)
    page = (root / "feedback" / "ann" / LESSON / f"{LESSON}.html").read_text()
    assert "<b>15 / 15</b>" in page
    assert "in sight: [&#39;runner&#39;]" in page
    assert "15/15 points" in run(mrcourse, "check", f"{LESSON}.ipynb", cwd=folder)

    run(mrcourse, "book", "site", "--lesson", LESSON, cwd=tmp_path)
    assert "commonest words" in next((tmp_path / "site").rglob(f"{LESSON}.html")).read_text()

    with serving([mrcourse, "lab", "work"], tmp_path, tmp_path) as address:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(address("api/contents")) as reply:
            listed = {entry["name"] for entry in json.load(reply)["content"]}
    assert {f"{lesson}.ipynb" for lesson in lessons.names()} <= listed
