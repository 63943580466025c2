"""Errors that the user can put right. Each is shown as one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class Problem(ValueError):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def unknown(what: str, name: object, known: Iterable[str]) -> Problem:
    """The problem that there is no `what` of this name, with the nearest one that there is."""
    options, wanted = list(known), str(name).lower()
    nearest = [one for one in options if wanted and wanted in one.lower()]
    nearest = get_close_matches(wanted, nearest or options, 1, 0)
    advice = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return Problem(f"There is no {what} {name!r}.{advice}")
