"""The checks that a notebook calls. Class grading is in `autograder.grading`."""

from autograder.checks.notebook import check, hint, needs, replay
from autograder.study.progress import progress

__all__ = ["check", "hint", "needs", "progress", "replay"]
