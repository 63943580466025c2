import json
import shutil
from pathlib import Path

import nbformat
import pytest

from autograder import lessons, progress
from autograder.study import lab, work_folder

LESSON = "01_word_count"


def test_work_is_never_overwritten_and_a_newer_copy_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "FOLDER", shutil.copytree(lessons.FOLDER, tmp_path / "package"))
    folder = tmp_path / "my work"
    assert work_folder.fill(folder) == lessons.names()
    nbformat.validate(nbformat.read(folder / work_folder.START, 4))
    (mine := folder / f"{LESSON}.ipynb").write_text("mine")
    assert work_folder.outdated(folder) == ""
    lessons.notebook(LESSON).write_text("upgraded")
    assert work_folder.fill(folder) == []
    assert mine.read_text() == "mine"
    assert f"newer copy of {LESSON}." in work_folder.outdated(folder)
    mine.rename(folder / "old.ipynb")
    assert work_folder.fill(folder) == [LESSON]
    assert work_folder.outdated(folder) == ""


def test_progress_counts_the_latest_report_of_each_part(tmp_path):
    def cell(count, **passed):
        report = {"mrcourse": {"exercise": "line_lengths", "passed": passed}}
        return {"execution_count": count, "outputs": [{"metadata": report}]}

    cells = [cell(9, lawful=False), cell(2, right=True, lawful=True)]
    (tmp_path / f"{LESSON}.ipynb").write_text(json.dumps({"cells": cells}))
    row = next(line for line in repr(progress(tmp_path)).splitlines() if "Word count" in line)
    assert "1 / 15" in row
    assert "line_lengths" in row


@pytest.mark.parametrize(
    ("line", "folder", "options"),
    [
        ("mine --port 8899", "mine", "--port 8899"),
        ("--no-browser --port=8899 mine", "mine", "--no-browser --port=8899"),
        ("--port 8899", work_folder.default(), "--port 8899"),
    ],
)
def test_lab_tells_its_folder_from_jupyterlabs_options(line, folder, options):
    assert lab.split(line.split()) == (Path(folder), options.split())
