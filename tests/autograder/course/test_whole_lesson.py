"""Real lessons, through both doors."""

import shutil

import pytest

from tests.autograder import damage
from tests.autograder.handing_in import Work, command, exported, hand_in, mrcourse
from tests.autograder.platforms import downloads

pytestmark = pytest.mark.slow


@pytest.fixture
def root(fresh_course, tmp_path):
    return shutil.copytree(fresh_course, tmp_path / "course")


def maximum(work):
    return sum(cell["metadata"].get("nbgrader", {}).get("points", 0) for cell in work.cells)


@pytest.mark.parametrize("lesson", ["01_word_count", "07_local_aggregation", "12_pagerank"])
def test_nbgrader_autograde_and_feedback(root, lesson):
    mrcourse("release", lesson, cwd=root)
    most = maximum(Work(root, lesson))
    expected = {"solved": most, "blank": 0}
    hand_in(root, "solved", Work(root, lesson).solve(), lesson)
    hand_in(root, "blank", Work(root, lesson), lesson)
    if lesson == "07_local_aggregation":
        work = Work(root, lesson).solve().answer("mean_by_key", MEAN_OF_MEANS)
        hand_in(root, "means", work, lesson)
        parts = [work.cell(f"mean_by_key-{part}") for part in ("lawful", "cheap")]
        expected["means"] = most - sum(part["metadata"]["nbgrader"]["points"] for part in parts)
    command("nbgrader", "autograde", lesson, cwd=root)
    command("nbgrader", "generate_feedback", lesson, cwd=root)
    assert exported(root) == expected
    for student, score in expected.items():
        page = (root / "feedback" / student / lesson / f"{lesson}.html").read_text()
        assert f"<b>{score:g} / {most:g}</b>" in page
        assert page.count("A combiner may run any number of times") == (student == "means")


MEAN_OF_MEANS = """
def mean(key, values):
    values = list(values)
    yield key, sum(values) / len(values)

mean_by_key = Job(lambda key, number: [(key, number)], mean, combiner=mean)
"""


def test_from_zip_to_filled_sheet(root):
    lesson = "01_word_count"
    mrcourse("release", lesson, cwd=root)
    stopped, _ = damage.SPARK["spark stopped"]
    handed_in = {
        "Zoë O'Neil": stopped(Work(root).solve()).files(),
        "李 明": Work(root).solve().sample("spark_word_count", "groupByKey").files(),
        "Sam Pdf": {"work.pdf": b"%PDF-1.7"},
    }
    archive = downloads.canvas_zip(root / "download.zip", handed_in)
    sheet = downloads.canvas_sheet(root / "sheet.csv", handed_in, {lesson: 15})
    mrcourse("collect", lesson, archive, cwd=root)
    assert "2 graded, 0 unchanged, 1 not graded" in mrcourse("grade", lesson, cwd=root)
    mrcourse("export", "--to", sheet, cwd=root)
    assert list(downloads.column(sheet, lesson).values()) == ["15.00", "14.00", ""]
