"""The side that judges, and the names with which an exercise is declared."""

from autograder.checks.budgets import balanced, off_the_driver, per_task
from autograder.checks.compare import close, difference, like, ordered, unordered
from autograder.checks.exercise import Budget, Case, Difference, Exercise, Law, Mistake
from autograder.checks.laws import counter_law
from autograder.runner.protocol import Outcome
from course_lib.schedule import Schedule

__all__ = [
    "Budget",
    "Case",
    "Difference",
    "Exercise",
    "Law",
    "Mistake",
    "Outcome",
    "Schedule",
    "balanced",
    "close",
    "counter_law",
    "difference",
    "like",
    "off_the_driver",
    "ordered",
    "per_task",
    "unordered",
]
