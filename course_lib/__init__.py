"""A small MapReduce engine that behaves as a cluster does.

To see how it works, read `job`, `tasks` and `shuffle`, in that order.
"""

from course_lib import datasets, draw, read
from course_lib.engine import run
from course_lib.errors import JobError
from course_lib.job import Job, count, tagged, task
from course_lib.keys import stable_hash
from course_lib.result import Result
from course_lib.spark_session import spark
from course_lib.text import words

__all__ = [
    "Job",
    "JobError",
    "Result",
    "count",
    "datasets",
    "draw",
    "read",
    "run",
    "spark",
    "stable_hash",
    "tagged",
    "task",
    "words",
]
