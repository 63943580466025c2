import base64
import re
import shutil

import pytest
from typer.testing import CliRunner

from autograder import lessons
from autograder.book import fingerprint
from autograder.book.build import build_book
from autograder.book.cells import cells
from autograder.book.folder import OWN, BookFolder, opened
from autograder.book.outputs import WITHOUT_SERVER
from autograder.cli import app
from autograder.problems import Problem
from tests.autograder.book.small_course import FIRST, SECOND, SECRET, edit

slow = pytest.mark.slow


def holding(text, folder):
    """The files that hold `text`, also inside a picture or a download."""
    found = set()
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        content = file.read_bytes()
        packed = re.findall(rb"base64,([A-Za-z0-9+/]+=*)", content)
        if any(text.encode() in one for one in [content, *map(base64.b64decode, packed)]):
            found.add(file.name)
    return found


def command(*arguments):
    return CliRunner().invoke(app, ["book", *map(str, arguments)], catch_exceptions=False).output


@slow
def test_only_the_lesson_page_has_the_solution_and_nothing_has_a_marker(built):
    assert holding(SECRET, built) == {f"{FIRST}.html"}
    for marker in ("BEGIN SOLUTION", "END SOLUTION", "HIDDEN TESTS", "hidden=True"):
        assert not holding(marker, built)


@slow
def test_what_needs_a_running_notebook_is_left_out_of_the_page(built):
    page = (built / f"{FIRST}.html").read_text("utf-8")
    text = re.sub("<[^>]*>", "", page)
    for absent in ("big button", "hint(", "Run this cell again", "needs("):
        assert absent not in text
    assert WITHOUT_SERVER in text
    assert not holding("127.0.0.1:4040", built)


@slow
def test_lessons_run_in_a_folder_of_their_own(built):
    assert not list(built.parent.rglob("litter.txt"))


@slow
def test_every_link_leads_to_a_file(built):
    for page in built.glob("*.html"):
        for target in re.findall(r'(?:href|src)="([^"#?:]+)["#?]', page.read_text("utf-8")):
            assert (built / target).is_file(), (page.name, target)


@slow
def test_no_solutions_over_a_book_that_had_them(book):
    (book / "CNAME").write_text("mine")
    shutil.copy(book / f"{FIRST}.html", book / f".{'a' * 32}.tmp")  # as a killed build leaves
    said = command(book, "--no-solutions")
    assert said.count("unchanged") == 2
    assert not holding(SECRET, book)
    assert f"{FIRST}.html" in holding("Made by the solution", book)
    assert (book / "CNAME").read_text() == "mine"


@slow
def test_lesson_that_is_left_out_loses_its_page_and_its_links(book, capsys):
    build_book(book, [SECOND], solutions=False)
    assert capsys.readouterr().err == ""  # Sphinx has no warning
    assert not holding(SECRET, book)
    assert not holding(f"{FIRST}.html", book)


@slow
def test_only_changed_code_runs_again(book):
    edit(FIRST, "marmalade", "chutney")
    edit(SECOND, '"output"', '"thoughts"')
    said = command(book)
    assert f"{FIRST}: unchanged" in said
    assert f"{SECOND}: running" in said
    assert f"{FIRST}.html" in holding("chutney", book)
    assert f"{SECOND}.html" in holding("second thoughts", book)


@slow
@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "raised ZeroDivisionError: division by zero"),
        ("os._exit(1)", "stopped the kernel"),
    ],
)
def test_failing_cell_is_one_error_and_the_old_pages_stay(book, code, cause):
    before = (book / f"{SECOND}.html").read_bytes()
    edit(SECOND, 'print("second", "output")', f"import os\n{code}")
    with pytest.raises(Problem, match=f"^{SECOND}: code cell 1, .*`import os`, {cause}.*$"):
        build_book(book, [SECOND])
    assert (book / f"{SECOND}.html").read_bytes() == before


@slow
def test_build_that_stops_keeps_what_it_has_run(small, tmp_path):
    lessons.source(FIRST).write_text("# %% [markdown]\n# # 1. One\n\n# %%\nprint(1)\n")
    edit(SECOND, 'print("second", "output")', "raise KeyboardInterrupt")
    with pytest.raises(Problem, match="KeyboardInterrupt"):
        build_book(tmp_path / "book", [FIRST, SECOND])
    assert f"{FIRST}: unchanged" in command(tmp_path / "book", "--lesson", FIRST)


@slow
def test_failing_lesson_stops_the_ones_after_it(small, tmp_path):
    lessons.source(FIRST).write_text("# %% [markdown]\n# # 1. One\n\n# %%\n1 / 0\n")
    edit(SECOND, 'print("second", "output")', "import time" + "\n\n# %%\ntime.sleep(1)" * 100)
    with pytest.raises(Problem, match="ZeroDivisionError"):
        build_book(tmp_path / "book", [FIRST, SECOND])
    assert not (tmp_path / "book" / OWN / f"{SECOND}.json").exists()


def test_fingerprint_follows_the_engine_and_the_exercises_that_a_lesson_uses(tmp_path, monkeypatch):
    for name in ("ENGINE", "CHECKS"):
        copy = tmp_path / name
        shutil.copytree(getattr(fingerprint, name), copy, ignore=shutil.ignore_patterns("*.pyc"))
        monkeypatch.setattr(fingerprint, name, copy)
    found = cells(FIRST)

    def changes(file):
        before = fingerprint.fingerprint(FIRST, found)
        with (tmp_path / file).open("a") as stream:
            print("# changed", file=stream)
        return fingerprint.fingerprint(FIRST, found) != before

    assert changes("ENGINE/draw/flow.py")
    assert changes("CHECKS/checks/judge.py")
    assert not changes("CHECKS/cli.py")
    assert not changes(f"CHECKS/exercises/lesson_{SECOND}.py")
    assert changes(f"CHECKS/exercises/lesson_{FIRST}.py")


def test_no_exercises_build_on_a_lessons_file_that_the_fingerprint_leaves_out():
    for file in fingerprint.CHECKS.glob("exercises/*.py"):
        assert not re.search(r"(?m)^(from|import) .*\blesson_", file.read_text("utf-8")), file.name


def test_damaged_outputs_count_as_none(tmp_path):
    folder = BookFolder(tmp_path)
    folder.remember(FIRST, "key", [[{"text": "1"}]])
    assert folder.recall(FIRST, "key") == [[{"text": "1"}]]
    (tmp_path / OWN / f"{FIRST}.json").write_text('{"key": [[')
    assert folder.recall(FIRST, "key") is None


def test_somebody_elses_folder_or_file_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(Problem, match="did not make"):
        build_book(tmp_path, [FIRST])
    with pytest.raises(Problem, match="is a file"):
        build_book(tmp_path / "index.html", [FIRST])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_two_builds_do_not_share_a_folder(tmp_path):
    with opened(tmp_path), pytest.raises(Problem, match="Another"):
        build_book(tmp_path, [FIRST])


def test_unknown_lesson_is_refused_before_a_folder_is_made(tmp_path):
    with pytest.raises(Problem, match=f"Did you mean '{FIRST}'"):
        command(tmp_path / "book", "--lesson", "word_count")
    assert not (tmp_path / "book").exists()
