"""The commands, as a user types them."""

import json
import shutil
import subprocess
import sys

import pytest

from autograder import lessons
from tests.autograder.handing_in import LESSON, Work, mrcourse


def test_a_notebooks_imports_are_light():
    program = "import sys, course_lib; from autograder import check; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"nbgrader", "pyspark", "matplotlib"} & set(loaded)


@pytest.mark.slow
def test_wrong_names_get_one_line(fresh_course):
    for arguments, folder, said in (
        (["release", "wordcount"], fresh_course, "Did you mean '01_word_count'?"),
        (["grade", "7"], fresh_course, "Run `mrcourse release 07_local_aggregation`."),
        (["grade", "17"], fresh_course, "There is no lesson '17'."),
        (["grade", "12_pagerank"], fresh_course, "Run `mrcourse release 12_pagerank`."),
        (["grade", LESSON], fresh_course.parent, "Run `cd my course`."),
        (["check", "01_word.ipynb"], fresh_course / "source" / LESSON, f"'{LESSON}.ipynb'?"),
        (["init", "gradebook.db"], fresh_course, "is a file"),
    ):
        (line,) = mrcourse(*arguments, cwd=folder, ok=False).splitlines()
        assert said in line


@pytest.mark.slow
def test_init_keeps_what_is_there(fresh_course, tmp_path):
    root = shutil.copytree(fresh_course, tmp_path / "course")
    (root / "source" / LESSON / f"{LESSON}.ipynb").write_text("mine")
    shutil.rmtree(root / "source" / "12_pagerank")
    before = {file: file.read_bytes() for file in root.rglob("*") if file.is_file()}
    assert "Added 1 lesson" in mrcourse("init", ".", cwd=root)
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.slow
def test_release_gives_the_committed_notebook_and_no_solution(fresh_course, tmp_path):
    root = shutil.copytree(fresh_course, tmp_path / "course")
    for name in ("mrjob_word_count.py", "notes.txt"):  # running the source writes the first
        (root / "source" / LESSON / name).write_text("text")
    assert "verified" not in mrcourse("release", LESSON, cwd=root)
    released = {file.name for file in (root / "release" / LESSON).iterdir()}
    assert released == {f"{LESSON}.ipynb", "notes.txt"}
    committed = json.loads(lessons.notebook(LESSON).read_bytes())
    assert Work(root).cells == committed["cells"]


@pytest.mark.slow
def test_check_prints_points_and_exits_by_them(short_course, tmp_path):
    work = Work(short_course).solve()
    (tmp_path / "right.ipynb").write_bytes(work.content())
    (tmp_path / "wrong.ipynb").write_bytes(work.sample("word_count", "counts values").content())
    assert "right.ipynb: 6/6 points" in mrcourse("check", "right.ipynb", cwd=tmp_path)
    said = mrcourse("check", "wrong.ipynb", "right.ipynb", cwd=tmp_path, ok=False)
    assert "wrong.ipynb: 4/6 points" in said
    assert "the answer changes when the combiner runs" in said
    assert "right.ipynb: 6/6 points" in said


@pytest.mark.slow
def test_check_puts_deleted_tests_back(tmp_path):
    notebook = json.loads(lessons.notebook(LESSON).read_bytes())
    notebook["cells"] = notebook["cells"][:20]
    (tmp_path / "mine.ipynb").write_text(json.dumps(notebook))
    assert "0/15 points" in mrcourse("check", "mine.ipynb", cwd=tmp_path, ok=False)
