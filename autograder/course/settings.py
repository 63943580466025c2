"""The settings that the course adds to `nbgrader_config.py`."""

from math import ceil

from nbgrader.plugins import LateSubmissionPlugin
from traitlets import Bool, Float, Int
from traitlets.config import Configurable

from autograder.grading.limits import Limits

DAY = 24 * 60 * 60


class Grading(Configurable):
    seconds = Float(Limits.seconds, min=0.5).tag(config=True)
    memory_mb = Int(Limits.memory_mb, min=200).tag(config=True)
    disk_mb = Int(Limits.disk_mb, min=10).tag(config=True)
    processes = Int(Limits.processes, min=60).tag(config=True)
    sandbox = Bool(Limits.sandbox).tag(config=True)
    configured = Bool(False).tag(config=True)  # set by `configure`

    def limits(self) -> Limits:
        return Limits(self.seconds, self.memory_mb, self.disk_mb, self.processes, self.sandbox)


class LatePerDay(LateSubmissionPlugin):  # type: ignore[misc]
    """Takes a percentage of the score for each day, or part of a day, after the due date."""

    percent = Float(0, min=0, max=100).tag(config=True)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if self.penalty_method == "zero":
            return score
        return score * self.percent / 100 * ceil(total_seconds_late / DAY)
