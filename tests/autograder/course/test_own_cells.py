"""An instructor's own tests, written answers and due dates."""

import shutil
from contextlib import contextmanager

import nbformat
import pytest
from nbgrader.api import Gradebook

from tests.autograder.handing_in import (
    LESSON,
    Work,
    code,
    command,
    configure,
    edit_source,
    exported,
    hand_in,
    mrcourse,
)

pytestmark = pytest.mark.slow

DOUBLE = "def double(n):\n    ### BEGIN SOLUTION\n    return 2 * n\n    ### END SOLUTION"
TEST = """assert double(1) == 2
### BEGIN HIDDEN TESTS
assert double(7654321) == 15308642, "confidential"
### END HIDDEN TESTS"""


def own_cells():
    written = nbformat.v4.new_markdown_cell("Because of the shuffle.")
    written.metadata = code("", grade_id="why", solution=True, grade=True, points=5).metadata
    return [
        code(DOUBLE, grade_id="double", solution=True),
        code(TEST, grade_id="doubles", grade=True, locked=True, points=3),
        code("double(0.5)", grade_id="partly", grade=True, locked=True, points=1),
        written,
    ]


@pytest.fixture(scope="module")
def original(short_original, tmp_path_factory):
    root = shutil.copytree(short_original, tmp_path_factory.mktemp("own") / "course")
    edit_source(root, lambda cells: cells + own_cells())
    mrcourse("release", LESSON, cwd=root)
    return root


@pytest.fixture
def root(original, tmp_path):
    return shutil.copytree(original, tmp_path / "course")


@contextmanager
def gradebook(root):
    with Gradebook(f"sqlite:///{root}/gradebook.db", "my_course") as book:
        yield book
        book.db.commit()


def work(root, body="return 2 * n"):
    return Work(root).solve().answer("double", f"def double(n):\n    {body}")


def feedback(root, student):
    return (root / "feedback" / student / LESSON / f"{LESSON}.html").read_text()


def test_plain_tests_and_partial_credit(root):
    hand_in(root, "noisy", work(root, "import sys; print('!', file=sys.stderr); return 2 * n"))
    hand_in(root, "fitted", work(root, "return {1: 2, 0.5: 0.25}.get(n)"))
    for name, value in {"false": "False", "negative": "-1", "nan": "float('nan')"}.items():
        hand_in(root, name, work(root, f"return {value}"))
    blanking = "get_ipython().input_transformers_cleanup.append(lambda lines: [])"
    hand_in(root, "blanks", work(root, "return 0").append("double", blanking))
    mrcourse("grade", LESSON, cwd=root)
    assert exported(root) == {
        "noisy": 10,
        "fitted": 6.25,
        **dict.fromkeys(["false", "negative", "nan", "blanks"], 6),
    }
    assert "A hidden test failed" in feedback(root, "fitted")
    assert "7654321" not in feedback(root, "fitted")
    assert "confidential" not in feedback(root, "fitted")
    assert "assert double(1) == 2\nAssertionError" in feedback(root, "false")


def test_manual_marks_wait_and_survive_a_regrade(root):
    hand_in(root, "ann", work(root).answer("why", "It is the *shuffle*."))
    assert "1 student wait for your marks" in mrcourse("grade", LESSON, cwd=root)
    assert "must still be marked" in exported(root)["ann"]
    assert "0 graded, 1 to mark, 0 not graded." in mrcourse("report", LESSON, cwd=root)
    with gradebook(root) as book:
        book.find_grade("why", LESSON, LESSON, "ann").manual_score = 4
        book.find_comment("why", LESSON, LESSON, "ann").manual_comment = "Say <more>."
    assert "1 graded" in mrcourse("grade", LESSON, "--force", cwd=root)
    assert exported(root) == {"ann": 14}
    assert "why: mean 4.0 / 5" in mrcourse("report", LESSON, cwd=root)
    assert "Say &lt;more&gt;." in feedback(root, "ann")
    assert "<em>shuffle</em>" in feedback(root, "ann")


def test_due_dates_and_extensions(short_course):
    root = short_course
    configure(root, "c.LatePerDay.percent = 25")
    command(
        "nbgrader", "db", "assignment", "add", LESSON, "--duedate=2027-02-01 12:00 UTC", cwd=root
    )
    for student, when in {"early": "01 11:00", "late": "02 13:00", "excused": "02 13:00"}.items():
        folder = hand_in(root, student, Work(root).solve())
        (folder / "timestamp.txt").write_text(f"2027-02-{when}:00 UTC")
    mrcourse("grade", LESSON, cwd=root)
    with gradebook(root) as book:
        assert book.find_submission(LESSON, "late").late_submission_penalty == 3
        book.grant_extension(LESSON, "excused", days=1)
    assert exported(root) == {"early": 6, "late": 3, "excused": 4.5}
    assert "Late penalty" in feedback(root, "late")


def test_both_doors_give_the_same_scores(root):
    hand_in(root, "copied", work(root).copy("word_count", "word_count-right"))
    hand_in(root, "renamed", {"mine (1).ipynb": work(root, "return 2").content()})
    hand_in(root, "cut", {f"{LESSON}.ipynb": work(root).content()[:900]})
    hand_in(root, "reader", work(root).add(f"open({str(root / 'gradebook.db')!r}, 'w')", "double"))
    other = shutil.copytree(root, root.with_name("other"))
    mrcourse("grade", LESSON, cwd=other)
    assert "cut was not graded" in command("nbgrader", "autograde", LESSON, cwd=root, ok=False)
    assert exported(root) == exported(other)
    assert [exported(root)[name] for name in ("copied", "renamed", "reader")] == [10, 7, 10]
    with gradebook(root) as book:
        assert "cut" not in [entry.student_id for entry in book.assignment_submissions(LESSON)]
    command("nbgrader", "generate_feedback", LESSON, cwd=root)
    assert feedback(root, "renamed") == feedback(other, "renamed")


def test_release_refuses_tests_that_prove_nothing(short_course):
    released = short_course / "release" / LESSON / f"{LESSON}.ipynb"
    source_file = short_course / "source" / LESSON / f"{LESSON}.ipynb"
    before, untouched = released.read_bytes(), source_file.read_bytes()
    for source, cause in {
        "assert 1": "a blank notebook passes extra",
        "assert 0": "its solution fails extra",
        "for _ in [1]: check('word_count', word_count)": "a line of its own",
        "check('word_cont', word_count)": "Did you mean 'word_count'",
    }.items():
        test = code(source, grade_id="extra", grade=True, locked=True, points=1)
        source_file.write_bytes(untouched)
        edit_source(short_course, lambda cells, test=test: [*cells, test])
        assert cause in mrcourse("release", LESSON, cwd=short_course, ok=False)
    assert released.read_bytes() == before
    hand_in(short_course, "ann", Work(short_course))
    assert "since its release" in mrcourse("grade", LESSON, cwd=short_course, ok=False)


def test_a_slip_in_the_configuration_does_not_take_the_sandbox_away(short_course, tmp_path):
    sign = tmp_path / "sign"
    (short_course / "nbgrader_config.json").unlink()  # as in a course that version 0.1 made
    mrcourse("export", cwd=short_course, ok=False)
    hand_in(short_course, "ann", Work(short_course).add(f"open({str(sign)!r}, 'w')", "word_count"))
    configure(short_course, "c.Grading.seconds = 5 seconds")
    said = command("nbgrader", "autograde", LESSON, cwd=short_course, ok=False)
    assert "Nothing was graded" in said
    assert not sign.exists()
    with gradebook(short_course) as book:
        assert not book.assignment_submissions(LESSON)


def test_a_private_exercise_with_a_bundled_id_is_refused(short_course):
    (short_course / "exercises").mkdir()
    (file := short_course / "exercises" / "mine.py").write_text(
        "from dataclasses import replace\n"
        "from autograder.exercises.lesson_01_word_count import word_count\n"
        "mine = replace(word_count, id='mine', size=40)\n"
    )
    mrcourse("release", LESSON, cwd=short_course)
    file.write_text(file.read_text().replace("id='mine', ", ""))
    assert "an id of its own" in mrcourse("release", LESSON, cwd=short_course, ok=False)


def test_plain_nbgrader_course_needs_only_the_package(short_course):
    (short_course / "nbgrader_config.py").write_text("c = get_config()\n")
    (short_course / "gradebook.db").unlink()
    command("nbgrader", "generate_assignment", LESSON, "--force", cwd=short_course)
    hand_in(short_course, "solved", Work(short_course).solve())
    hand_in(short_course, "blank", Work(short_course))
    command("nbgrader", "autograde", LESSON, cwd=short_course)
    with Gradebook(f"sqlite:///{short_course}/gradebook.db") as book:
        scores = {one.student_id: one.score for one in book.assignment_submissions(LESSON)}
    assert scores == {"solved": 6, "blank": 0}
