import shutil

import pytest

from tests.autograder.handing_in import LESSON, configure, edit_source, grade_id, mrcourse


@pytest.fixture(scope="session")
def fresh_course(tmp_path_factory):
    """A course as `init` leaves it. Copy it before changing it."""
    root = tmp_path_factory.mktemp("fresh") / "my course"
    mrcourse("init", root, cwd=root.parent)
    return root


@pytest.fixture(scope="session")
def short_original(fresh_course, tmp_path_factory):
    root = shutil.copytree(fresh_course, tmp_path_factory.mktemp("short") / "my course")

    def first_two_exercises(cells):
        return cells[: [grade_id(cell) for cell in cells].index("word_count-cheap") + 1]

    edit_source(root, first_two_exercises)
    configure(root, "c.Grading.seconds = 4", "c.Grading.memory_mb = 600", "c.Grading.disk_mb = 20")
    assert "verified" in mrcourse("release", LESSON, cwd=root)
    return root


@pytest.fixture
def short_course(short_original, tmp_path):
    """Lesson 1, released with only line_lengths (2 points) and word_count (4), and low limits."""
    return shutil.copytree(short_original, tmp_path / "my course")
