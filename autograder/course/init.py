"""Making a course folder. Whatever is already there is kept."""

import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat

from autograder import lessons
from autograder.authoring.source import solved
from autograder.course.folder import CONFIG, OWN, Course
from autograder.problems import Problem
from autograder.saving import save
from course_lib.plurals import counted

_TEMPLATE = Path(__file__).resolve().parent.parent / "templates" / f"{CONFIG}.txt"


def init(root: Path) -> list[str]:
    """Returns what to tell the instructor."""
    if root.exists() and not root.is_dir():
        raise Problem(f"{root} is a file. Name a new folder, or a course folder.")
    (root / OWN).mkdir(0o700, parents=True, exist_ok=True)
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", root.resolve().name).strip("_") or "course"
    config = _TEMPLATE.read_text(encoding="utf-8").replace("COURSE", name)
    first = {CONFIG: config, f"{OWN}/seed": secrets.token_hex(32), f"{OWN}/.gitignore": "*\n"}
    for file, text in ((root / name, text) for name, text in first.items()):
        if not file.exists():
            save(file, text.encode())
    course = Course.open(root)
    with course.locked(), ThreadPoolExecutor(1) as background:
        # For a new gradebook, nbgrader waits some seconds for another program.
        gradebook = background.submit(lambda: course.gradebook().close())
        course.place("submitted", ".").mkdir(exist_ok=True)
        files = {one: course.place("source", one) / f"{one}.ipynb" for one in lessons.names()}
        new = [lesson for lesson, file in files.items() if not file.exists()]
        for lesson in new:
            save(files[lesson], nbformat.writes(solved(lesson)).encode())
        gradebook.result()
    said = [f"Added {counted(len(new), 'lesson')} to {course.root}; kept {len(files) - len(new)}."]
    if not course.configured:
        said.append(
            f"Your {CONFIG} was kept. For nbgrader's own commands to grade in the sandbox, add:\n"
            "    from autograder.course import configure\n    configure(c, __file__)"
        )
    return [*said, "Next, in that folder: mrcourse release"]
