"""An instructor's course folder. Its `nbgrader_config.py` calls `configure`."""

from pathlib import Path
from typing import Any

_OURS = "autograder.course.preprocessors"


def configure(c: Any, config_file: str) -> None:
    """Make nbgrader and formgrader release, grade and give feedback as `mrcourse` does."""
    from nbgrader import preprocessors
    from nbgrader.converters import GenerateAssignment

    c.CourseDirectory.root = str(Path(config_file).resolve().parent)
    ours = {preprocessors.ClearSolutions: "autograder.authoring.blanking.ClearSolutions"}
    releasing = [ours.get(step, step) for step in GenerateAssignment.preprocessors.default()]
    c.GenerateAssignment.preprocessors = [*releasing, f"{_OURS}.ShipExercises"]
    c.Autograde.pre_convert_hook = f"{_OURS}.expect_released_names"
    c.Autograde.exporter_class = f"{_OURS}.Unread"
    c.Autograde.sanitize_preprocessors = [f"{_OURS}.Grade"]
    c.Autograde.autograde_preprocessors = []
    c.GenerateFeedback.exporter_class = f"{_OURS}.Feedback"
    c.GenerateFeedback.preprocessors = []
    c.AssignLatePenalties.plugin_class = "autograder.course.settings.LatePerDay"
