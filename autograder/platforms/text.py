"""Comparing and showing text that students and platforms wrote."""

import re
import unicodedata
from collections.abc import Sequence


def words(text: str) -> list[str]:
    """Runs of letters or of digits, without case or accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+|\d+", bare)


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey or could not encode."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]", "?", text)


def listed(heading: str, items: Sequence[str]) -> list[str]:
    """Lines for the terminal; none when there are no items."""
    return [f"{heading} ({len(items)}):", *(f"  {item}" for item in items)] if items else []
