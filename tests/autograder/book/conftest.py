import shutil

import pytest

from autograder import lessons
from autograder.book.build import build_book
from tests.autograder.book import small_course


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The small course's book, to be read and not changed."""
    folder = tmp_path_factory.mktemp("book")
    with pytest.MonkeyPatch.context() as monkeypatch:
        small_course.install(folder / "lessons", monkeypatch)
        monkeypatch.chdir(folder)
        build_book(folder / "my book", lessons.names())
    return folder / "my book"


@pytest.fixture
def small(tmp_path, monkeypatch):
    small_course.install(tmp_path / "lessons", monkeypatch)


@pytest.fixture
def book(built, small, tmp_path):
    """A copy to build again."""
    return shutil.copytree(built, tmp_path / "book")
