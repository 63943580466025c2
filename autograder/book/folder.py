"""The folder that a book is built in. Only files that a build wrote are ever removed from it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from autograder import lessons
from autograder.book.outputs import Shown
from autograder.problems import Problem
from autograder.saving import save

OWN = ".mrcourse-book"  # marks the folder as a book's, and holds the lessons' outputs


@dataclass(frozen=True)
class BookFolder:
    root: Path

    def recall(self, lesson: str, fingerprint: str) -> Shown | None:
        """The outputs of an earlier run of the same code, if they are there and whole."""
        try:
            stored: dict[str, Shown] = json.loads((self.root / OWN / f"{lesson}.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return stored.get(fingerprint)

    def remember(self, lesson: str, fingerprint: str, shown: Shown) -> None:
        save(self.root / OWN / f"{lesson}.json", json.dumps({fingerprint: shown}).encode())

    def publish(self, site: Path) -> None:
        """Make the folder hold `site`, and nothing of an earlier build."""
        listing = self.root / OWN / "files.txt"
        new, present = _files(site), _files(self.root)
        old = set(listing.read_text(encoding="utf-8").splitlines()) if listing.exists() else set()
        # These may hold solutions, so they go even if the list has been lost.
        old |= {f"{lesson}.html" for lesson in lessons.names()}
        old |= {draft.name for draft in self.root.glob(f".{'[0-9a-f]' * 32}.tmp")}  # from `save`
        for name in (old & present) - new:
            (self.root / name).unlink()
        # The list is written first, so that it covers a build that is cut short.
        save(listing, "\n".join(sorted(new)).encode())
        for name in sorted(new):
            save(self.root / name, (site / name).read_bytes())


@contextmanager
def opened(root: Path) -> Iterator[BookFolder]:
    if root.exists() and not root.is_dir():
        raise Problem(f"{root} is a file. Name a new or empty folder for the book.")
    if root.exists() and any(root.iterdir()) and not (root / OWN).is_dir():
        raise Problem(
            f"{root} holds files that `mrcourse book` did not make, so it is left alone. "
            "Name a new or empty folder."
        )
    (root / OWN).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(root / OWN / "lock").acquire(timeout=0)
    except Timeout:
        raise Problem(f"Another `mrcourse book` is building in {root}. Let it finish.") from None
    with lock:
        yield BookFolder(root)


def _files(folder: Path) -> set[str]:
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}
