"""`mrcourse book`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.build import student_text
from autograder.book.cells import cells
from autograder.book.chapter import chapter
from autograder.book.fingerprint import fingerprint
from autograder.book.folder import opened
from autograder.book.front_matter import front_matter
from autograder.book.running import run
from autograder.book.typesetting import typeset


def build_book(root: Path, chosen: list[str], solutions: bool = True) -> Path:
    """Returns the first page. The pages in `root` change only once every lesson has run."""
    with opened(root) as folder, TemporaryDirectory() as scratch:
        pages = front_matter(chosen, solutions)
        for number, lesson in enumerate(chosen, 1):
            found, notebook = cells(lesson), student_text(lesson)
            key = fingerprint(lesson, found)
            shown = folder.recall(lesson, key)
            state = "running" if shown is None else "unchanged"
            print(f"[{number}/{len(chosen)}] {lesson}: {state}", flush=True)
            if shown is None:
                folder.remember(lesson, key, shown := run(lesson, found))
            pages[lesson] = chapter(lesson, found, shown, notebook, solutions)
        print("Writing the pages", flush=True)
        folder.publish(typeset(pages, Path(scratch)))
    return root / "index.html"
