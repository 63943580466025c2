"""The course's one tokenizer."""

import re
import unicodedata
from functools import cache

# Lowers letters and turns all but digits into spaces, several times as fast as a pattern.
_ASCII_FOLD = bytes(ord(chr(n).lower()) if chr(n).isalnum() else 32 for n in range(256))


@cache
def _word_pattern() -> re.Pattern[str]:
    # `\w` leaves out combining marks, and would cut Hindi or Thai words at every vowel sign.
    planes = (range(0x20000), range(0xE0100, 0xE01F0))  # where Unicode has its marks
    marks = "".join(chr(n) for p in planes for n in p if unicodedata.category(chr(n))[0] == "M")
    return re.compile(rf"[^\W_]+(?:(?=[^\x00-\u02ff])[{marks}]+[^\W_]*)*")


def words(text: str) -> list[str]:
    """The lower-case words of `text`: runs of letters and digits, in any script.

    >>> words("Don't panic: 42 Éclairs!")
    ['don', 't', 'panic', '42', 'éclairs']
    """
    if not isinstance(text, str):
        raise TypeError(f"words() splits a string, but got {type(text).__name__} {text!r:.60}.")
    if text.isascii():
        return text.encode().translate(_ASCII_FOLD).decode().split()
    return _word_pattern().findall(unicodedata.normalize("NFC", text.lower()))
