"""One class with every kind of damage, graded once."""

import json
import shutil

import nbformat
import pytest

from tests.autograder import damage
from tests.autograder.handing_in import LESSON, Work, exported, hand_in, mrcourse

pytestmark = pytest.mark.slow

KINDS = damage.FILES | damage.CELLS | damage.LIMITS
POINTS = {"line_lengths": 2, "word_count": 4}


@pytest.fixture(scope="module")
def root(short_original, tmp_path_factory):
    root = shutil.copytree(short_original, tmp_path_factory.mktemp("class") / "course")
    for kind, (change, _) in KINDS.items():
        hand_in(root, kind, change(Work(root).solve()))
    with (hand_in(root, "too large", {}) / f"{LESSON}.ipynb").open("wb") as file:
        file.truncate(300 << 20)
    mrcourse("grade", LESSON, cwd=root)
    return root


@pytest.fixture(scope="module")
def scores(root):
    return exported(root)


def feedback(root, student):
    return (root / "feedback" / student / LESSON / f"{LESSON}.html").read_text()


def graded(root, student):
    return root / "autograded" / student / LESSON / f"{LESSON}.ipynb"


@pytest.mark.parametrize("kind", KINDS)
def test_result(root, scores, kind):
    result = KINDS[kind][1]
    if isinstance(result, str):
        assert result in scores[kind]
        assert "Not graded" in feedback(root, kind)
    else:
        assert scores[kind] == sum(n for name, n in POINTS.items() if name not in result)
        nbformat.validate(json.loads(graded(root, kind).read_bytes()))


def test_notebook_over_the_limit_is_refused_by_name(scores):
    assert f"{LESSON}.ipynb has 300 MB, and the limit is 100 MB" in scores["too large"]


def test_repairs_are_reported(root):
    assert "word_count was copied" in feedback(root, "answer copied")
    assert "repaired" not in feedback(root, "warning")
    said = mrcourse("report", LESSON, cwd=root)
    assert "renamed: The file 01_word_count (1).ipynb was graded as" in said
    assert "truncated: 01_word_count.ipynb is cut short" in said
    assert "2 × the code ran for over 4 seconds" in said
    assert "image/svg+xml" in (root / "reports" / f"{LESSON}.html").read_text()


def test_long_output_is_cut_with_a_note(root):
    assert graded(root, "huge line").stat().st_size < 200_000
    assert "output was cut" in feedback(root, "huge line")


def test_feedback_says_why_code_was_stopped(root):
    assert "ran for over 4 seconds" in feedback(root, "endless mapper")
    assert "too much memory" in feedback(root, "memory hog")
    assert "too much to disk" in feedback(root, "disk filler")
    assert "too many processes" in feedback(root, "many processes")


def test_feedback_has_the_smallest_input_and_nothing_secret(root):
    page = feedback(root, "check replaced")
    assert "smallest input" in page
    assert 'src="data:image/svg+xml' in page
    seed = (root / ".mrcourse" / "seed").read_text()
    for text in (page, graded(root, "check replaced").read_text()):
        assert seed not in text
        assert "hidden=True" not in text


def test_script_stays_text(root):
    page = feedback(root, "script")
    assert "<script" not in page
    assert "<img src" not in page
    assert 'href="javascript' not in page
    assert page.count("&lt;script&gt;") >= 4
