"""A progress line for a phase that keeps the user waiting. A quick phase shows nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from course_lib.kernel import in_notebook

DELAY_SECONDS = 2.0


@contextmanager
def progress(phase: str, unit: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount done. An amount of 0 keeps the clock moving."""
    due, done = monotonic() + DELAY_SECONDS, 0
    bar: Any = None

    def advance(amount: int) -> None:
        nonlocal bar, done
        done += amount
        if bar is not None:
            bar.update(amount)
        elif monotonic() >= due:
            bar = _bar(desc=phase, unit=f" {unit}", total=total, initial=done)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()


def _bar(**options: Any) -> Any:
    from tqdm import tqdm

    options.update(leave=False, miniters=0, mininterval=0.4, unit_scale=options["total"] is None)
    if in_notebook():
        return tqdm(**options, file=_NotebookLine())
    return tqdm(**options, disable=None)  # shown on a terminal, and kept out of logs


class _NotebookLine:
    """A file for tqdm, each write to which replaces the last one in the cell's output.

    Printed text could not be taken back, and would be saved with the notebook. tqdm ends by
    writing a blank line, which here leaves nothing.
    """

    encoding = "utf-8"  # or tqdm draws its bar with digits
    _shown: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        content = {"text/plain": line} if (line := text.strip()) else {}
        if self._shown:
            self._shown.update(content, raw=True)
        elif content:
            self._shown = display(content, raw=True, display_id=True)
