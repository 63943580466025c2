"""A lesson's notebooks in `source/`, and how they differ from the bundled and released ones."""

from autograder import cell_code, lessons
from autograder.authoring.source import solved
from autograder.course.folder import Course
from autograder.grading import submission
from autograder.grading.cells import Cell, NotGradable, Template, cells_in
from autograder.problems import Problem

Sources = dict[str, list[Cell]]  # by the notebook's name


def read(course: Course, lesson: str) -> Sources:
    found = {}
    for file in sorted(course.place("source", lesson).glob("*.ipynb")):
        try:
            found[file.stem] = submission.read(file)[0]
        except NotGradable as cause:
            raise Problem(f"{file} {cause}.") from None
    return found


def edited(lesson: str, sources: Sources) -> bool:
    def content(cells: list[Cell]) -> list[object]:
        return [(one.role, one.source, one.grade_id, one.marks.get("points")) for one in cells]

    if lesson not in lessons.names() or list(sources) != [lesson]:
        return True
    return content(sources[lesson]) != content(cells_in(solved(lesson)))


def require_current(course: Course, lesson: str, templates: list[Template]) -> None:
    """Grading by tests that the instructor has since changed would be a quiet surprise."""
    sources = read(course, lesson)
    for template in templates:
        released = {cell.grade_id: cell for cell in template.cells if cell.role == "test"}
        for cell in (one for one in sources.get(template.name, []) if one.role == "test"):
            old = released.get(cell.grade_id)
            # nbgrader expands an AUTOTEST line into tests when it releases.
            same = old and (
                "AUTOTEST" in cell.source or [*old.steps] == cell_code.steps(cell.source)
            )
            if not (old and same and old.marks["points"] == cell.marks.get("points")):
                raise Problem(
                    f"The test {cell.grade_id} has changed in the source since its release. "
                    f"Run `mrcourse release {lesson}` first."
                )
