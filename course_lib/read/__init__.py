"""Your own files as `(key, value)` records."""

from course_lib.read.files import ReadError
from course_lib.read.page import Page
from course_lib.read.text import lines
from course_lib.read.warc import pages

__all__ = ["Page", "ReadError", "lines", "pages"]
