"""Plain text."""

from functools import partial

from course_lib.read.files import Location, Numbered, Source, find, text_lines


def lines(path: Location, *, encoding: str = "utf-8") -> Numbered[str]:
    """`(line number, text)` for every line, blank ones too, without its line ending.

    Numbers start at 1 and run on from one file to the next.
    """
    return Numbered(Source(find(path), partial(text_lines, encoding=encoding)))
