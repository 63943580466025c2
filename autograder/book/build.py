"""`mrcourse book`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.build import student_text
from autograder.book.cells import cells
from autograder.book.chapter import chapter
from autograder.book.folder import opened
from autograder.book.front_matter import front_matter
from autograder.book.refreshing import refreshed
from autograder.book.typesetting import typeset


def build_book(root: Path, chosen: list[str], solutions: bool = True) -> Path:
    """Returns the first page. The pages in `root` change only once every lesson has run."""
    with opened(root) as folder, TemporaryDirectory() as scratch:
        found = {lesson: cells(lesson) for lesson in chosen}
        pages = front_matter(chosen, solutions)
        for lesson, shown in refreshed(found, folder).items():
            pages[lesson] = chapter(lesson, found[lesson], shown, student_text(lesson), solutions)
        print("Writing the pages", flush=True)
        folder.publish(typeset(pages, Path(scratch)))
    return root / "index.html"
