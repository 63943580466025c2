"""An instructor's course folder. Its `nbgrader_config.py` calls `configure`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.grading import submission
from autograder.grading.cells import NotGradable

_OURS = "autograder.course.preprocessors"


def configure(c: Any, config_file: str) -> None:
    """Make nbgrader and formgrader release, grade and give feedback as `mrcourse` does."""
    from nbgrader import preprocessors
    from nbgrader.converters import GenerateAssignment
    from nbgrader.coursedir import CourseDirectory

    root = Path(config_file).resolve().parent
    c.Grading.configured = True
    c.CourseDirectory.root = str(root)
    # Running a source notebook leaves such files beside it, and nbgrader would hand them out.
    c.CourseDirectory.ignore = [*CourseDirectory.ignore.default(), *_written_by_answers(root)]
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


def _written_by_answers(root: Path) -> Iterator[str]:
    for notebook in root.glob("source/*/*.ipynb"):
        with suppress(NotGradable, OSError):  # `release` reports a source that cannot be read
            for cell in submission.read(notebook)[0]:
                written = re.match(r"\s*%%writefile +(?:-a +)?(.+)", cell.source)
                if written and cell.role == "answer":
                    yield Path(written[1].strip(" '\"")).name
