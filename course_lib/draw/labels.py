"""Values as short, safe text, and how much room that text takes."""

import re
import reprlib
import unicodedata
from numbers import Integral
from typing import Any

LONGEST = 400  # characters; more than any picture has room for


class _Short(reprlib.Repr):
    """`repr`, bounded and repeatable: sets are sorted, and addresses are left out."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = self.maxfrozenset = 30
        self.maxlevel = 4

    def repr_str(self, x: str, level: int) -> str:
        return repr(x[:LONGEST])

    def repr_int(self, x: int, level: int) -> str:
        return self.repr_instance(x, level)  # `repr` refuses an integer of thousands of digits

    def repr_instance(self, x: Any, level: int) -> str:
        if isinstance(x, float):
            return repr(round(float(x), 1) if abs(x) >= 1000 else float(f"{x:.4g}"))
        if isinstance(x, dict):
            return self.repr_dict(x, level)
        try:
            return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(x))
        except Exception:  # a broken __repr__ must not hide the picture of a failure
            return f"<{type(x).__name__}>"


def printable(text: str) -> str:
    """Spell out control characters and lone surrogates, which XML and UTF-8 cannot hold."""
    return text if text.isprintable() else "".join(map(_spelled, text))


def _spelled(char: str) -> str:
    return char if char.isprintable() else repr(char)[1:-1]


def shown(value: Any) -> str:
    """A value as Python would write it, with floats shortened."""
    return printable(_Short().repr(value)[:LONGEST])


def label(value: Any) -> str:
    """Like `shown`, but a string goes without quotes."""
    return printable(value) if isinstance(value, str) else shown(value)


def number(value: float) -> str:
    """A number for reading: thousands separators, and four significant digits in a fraction."""
    if isinstance(value, Integral):
        return f"{int(value):,}"
    return f"{float(value):,.0f}" if 1000 <= abs(value) < 1e15 else f"{float(value):,.4g}"


def _ems(char: str, mono: bool) -> float:
    if char > "\u02ff":
        if unicodedata.category(char) in ("Mn", "Me"):
            return 0
        if unicodedata.east_asian_width(char) in "WF":
            return 1.2 if unicodedata.category(char) == "So" else 1.0
    if mono:
        return 0.602
    if char in "ijlft.,:;'|!()[]/ rI-":
        return 0.34
    return 0.95 if char in "mwMW@%…" else 0.72 if char.isupper() else 0.58


def text_width(text: str, size: float = 12, *, mono: bool = False) -> float:
    """Pixels that the text takes. The reader's fonts are unknown, so this errs on the wide side."""
    return size * sum(_ems(char, mono) for char in text)


def _fitting(text: str, width: float, size: float, mono: bool) -> int:
    """How many leading characters fit."""
    for i, char in enumerate(text):
        width -= size * _ems(char, mono)
        if width < -0.01:
            return i
    return len(text)


def fit(text: str, width: float, size: float = 12, *, mono: bool = False) -> str:
    """The text, cut with an ellipsis if it is wider than `width` pixels."""
    text = printable(text)
    if _fitting(text, width, size, mono) == len(text):
        return text
    return text[: _fitting(text, width - size * _ems("…", mono), size, mono)].rstrip() + "…"


def wrap(text: str, width: float, size: float = 12, *, lines: int, mono: bool = False) -> list[str]:
    """The text on at most `lines` lines, broken at spaces where it has them."""
    text = printable(text)
    done: list[str] = []
    while len(done) < lines - 1 and 0 < (end := _fitting(text, width, size, mono)) < len(text):
        space = text.rfind(" ", 0, end + 1)
        end = space if space > end // 3 else end
        done.append(text[:end])
        text = text[end:].removeprefix(" ")
    return [*done, fit(text, width, size, mono=mono)]
