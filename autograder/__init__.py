"""The checks that a notebook calls. Class grading is in `autograder.grading`."""

from autograder.checks.notebook import check, hint, needs, replay

__all__ = ["check", "hint", "needs", "replay"]
