"""nbgrader's door to the grader: the steps that `configure` puts into its converters."""

from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter, NotebookExporter
from nbformat import NotebookNode
from nbgrader.converters import NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import default

from autograder.checks import catalog
from autograder.course import gradebook
from autograder.course.feedback import feedback
from autograder.course.folder import CONFIG, Course
from autograder.course.sources import require_current
from autograder.grading import graded
from autograder.grading.cells import NotGradable, cells_in, checks_in
from autograder.problems import Problem


class ShipExercises(NbGraderPreprocessor):  # type: ignore[misc]
    """Releases the private exercises that a notebook checks, so that its checks run at home."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        checked = {call.exercise for call in checks_in(cells_in(nb))}
        for file, declared in catalog.private(Course(self.config).root).items():
            if checked & {exercise.id for exercise in declared}:
                resources.setdefault("outputs", {})[f"exercises/{file.name}"] = file.read_bytes()
        return nb, resources


def expect_released_names(assignment: str, student: str, notebooks: list[str]) -> None:
    """nbgrader skips a renamed file. Give it the names that it knows: `Grade` finds the files."""
    folder = Path(notebooks[0]).parent
    released = Course.open(Path.cwd()).place("release", folder.name).glob("*.ipynb")
    notebooks[:] = [str(folder / file.name) for file in sorted(released)]


class Unread(NotebookExporter):
    """Leaves a submitted file to `Grade`, where nbgrader's reader would refuse it or give up.

    A course's `nbgrader_config.json` names this class, so it must stay here, under this name.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        try:
            if not Course(self.config).configured and Course.open(Path.cwd()).configured:
                raise Problem(f"{CONFIG} was not loaded at the start. Start JupyterLab again.")
        except Problem as problem:
            self.log.error("Nothing was graded, as there would be no sandbox. %s", problem)
            raise NbGraderException(str(problem)) from None

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        course = Course(self.config)
        student, lesson = (resources["nbgrader"][key] for key in ("student", "assignment"))
        submitted = course.place("submitted", lesson, student)
        if course.configured and Path(filename).parent == submitted:
            return self.from_notebook_node(nbformat.v4.new_notebook(), resources)  # type: ignore[no-untyped-call]
        return super().from_filename(filename, resources, **options)


class Grade(NbGraderPreprocessor):  # type: ignore[misc]
    """Rebuilds the submission, runs it in the sandbox, and saves its scores."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        course, asked = Course(self.config), resources["nbgrader"]
        lesson, student, name = asked["assignment"], asked["student"], asked["notebook"]
        with course.locked(), course.gradebook() as book:
            try:
                templates = course.templates(lesson)
                require_current(course, lesson, templates)
                template = next(one for one in templates if one.name == name)
                folder = course.place("submitted", lesson, student)
                notebook = graded.grade(template, folder, course.setting())
                with gradebook.transaction(book):
                    gradebook.record(course, book, lesson, student, {name: notebook}, fresh=True)
            except BaseException as error:
                # nbgrader has already made an entry, which it would export as 0.
                with gradebook.transaction(book):
                    gradebook.withdraw(book, lesson, student)
                if isinstance(error, NotGradable | Problem):
                    cause = str(error).replace("--no-sandbox", "--Grading.sandbox=False")
                    raise Problem(f"{student} was not graded. {cause}") from None
                raise
        for repair in graded.about(notebook)["repairs"]:
            self.log.warning("%s: %s", student, repair)
        return nbformat.from_dict(notebook), resources


class Feedback(Exporter):
    """The page that `mrcourse grade` writes, with the marks and comments as they are now."""

    @default("file_extension")
    def _html(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **_: Any) -> Any:
        asked = resources["nbgrader"]
        if "checks" not in graded.about(nb):
            raise Problem(f"{asked['student']} was graded by other means. Grade them again first.")
        with Course(self.config).gradebook() as book:
            names = asked["notebook"], asked["assignment"], asked["student"]
            page = feedback(nb, book.find_submission_notebook(*names))
        return page.decode(), {**resources, "output_extension": ".html"}
