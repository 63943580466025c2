"""Your own files as `(key, value)` records.

Every reader takes a file, a folder or a glob pattern, compressed or not. What it returns streams,
and can be walked any number of times. A file that cannot be read as asked raises `ReadError`.
"""

from course_lib.read.adjacency_lists import adjacency
from course_lib.read.edge_lists import edges
from course_lib.read.files import ReadError
from course_lib.read.matrices import matrix
from course_lib.read.page import Page
from course_lib.read.tables import table
from course_lib.read.text import lines
from course_lib.read.warc import pages

__all__ = ["Page", "ReadError", "adjacency", "edges", "lines", "matrix", "pages", "table"]
