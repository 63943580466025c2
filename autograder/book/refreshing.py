"""Every lesson's outputs: recalled where nothing has changed, and otherwise made by running it."""

import sys
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event

from tqdm import tqdm

from autograder.book.cells import Cell
from autograder.book.fingerprint import fingerprint
from autograder.book.folder import BookFolder
from autograder.book.outputs import Shown
from autograder.book.running import run
from course_lib.backends.plan import usable_cores
from course_lib.plurals import counted

MOST_AT_ONCE = 3  # each lesson has a Spark of its own, and a laptop's memory must hold them all


def refreshed(lessons: dict[str, list[Cell]], folder: BookFolder) -> dict[str, Shown]:
    """A lesson is stored as soon as it has run, so that a build that stops loses little."""
    keys = {lesson: fingerprint(lesson, cells) for lesson, cells in lessons.items()}
    shown = {}
    for lesson, key in keys.items():
        if (stored := folder.recall(lesson, key)) is not None:
            print(f"{lesson}: unchanged")
            shown[lesson] = stored
    stale = [lesson for lesson in lessons if lesson not in shown]
    if not stale:
        return shown
    print(f"Running {counted(len(stale), 'lesson')}, which may take minutes. The outputs are kept.")
    stopping = Event()

    def after_cell() -> None:
        if stopping.is_set():  # a thread cannot be interrupted, so it has to look
            raise CancelledError
        bar.update()

    def refresh(lesson: str) -> Shown:
        bar.write(f"[{stale.index(lesson) + 1}/{len(stale)}] {lesson}: running")
        sys.stdout.flush()
        made = run(lesson, lessons[lesson], after_cell)
        folder.remember(lesson, keys[lesson], made)
        return made

    total = sum(bool(cell.code) for lesson in stale for cell in lessons[lesson])
    with (
        tqdm(total=total, unit="cell", leave=False, disable=None, file=sys.stdout) as bar,
        ThreadPoolExecutor(min(MOST_AT_ONCE, usable_cores())) as pool,
    ):
        try:
            return shown | dict(zip(stale, pool.map(refresh, stale), strict=True))
        finally:
            stopping.set()
