"""A course folder: its configuration, its places and its lock."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook, InvalidEntry, MissingEntry
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import DatabaseError
from traitlets import TraitError
from traitlets.config.loader import Config, PyFileConfigLoader

from autograder import lessons
from autograder.course.settings import Grading
from autograder.grading import cells, submission
from autograder.grading.marking import Setting
from autograder.problems import Problem
from autograder.saving import save

CONFIG = "nbgrader_config.py"
OWN = ".mrcourse"  # holds the seed and the lock

# nbgrader goes on without a CONFIG that does not load, and would then run student code with no
# sandbox. It also reads this file, which nobody edits, and the class that is named here stops it.
_GUARD = "nbgrader_config.json"
_GUARDING = {"Autograde": {"exporter_class": "autograder.course.preprocessors.Unread"}}


@dataclass
class Course:
    config: Config

    @staticmethod
    def open(folder: Path) -> "Course":
        """The course that `folder` is, or is inside."""
        folder = folder.resolve()
        root = next((up for up in (folder, *folder.parents) if (up / CONFIG).is_file()), None)
        if root is None:
            near = next(iter(sorted(folder.glob(f"*/{CONFIG}"))), None)
            fix = f"`cd {near.parent.name}`" if near else "`mrcourse init DIR` to make one"
            raise Problem(f"{folder} is not a course folder. Run {fix}.")
        try:
            config = PyFileConfigLoader(CONFIG, str(root)).load_config()
        except Exception as error:
            raise Problem(f"{root / CONFIG} does not load: {error}") from error
        config.CourseDirectory.setdefault("root", str(root))
        return Course(config)

    @cached_property
    def directory(self) -> CourseDirectory:
        return CourseDirectory(config=self.config)

    @property
    def root(self) -> Path:
        return Path(self.directory.root)

    @property
    def configured(self) -> bool:
        """Whether the configuration has called `configure`."""
        return bool(self.config.Grading.get("configured"))

    def place(self, step: str, lesson: str, student: str = ".") -> Path:
        """`step` is "source", "release", "submitted", "autograded" or "feedback"."""
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, lesson))

    def lessons(self, step: str = "source") -> list[str]:
        folders = {file.parent for file in self.place(step, ".").glob("*/*.ipynb")}
        return sorted(folder.name for folder in folders if not folder.name.startswith("."))

    def released(self, text: str) -> str:
        lesson = lessons.named(text, sorted({*self.lessons(), *self.lessons("release")}))
        if lesson not in self.lessons("release"):
            raise Problem(f"{lesson} has not been released. Run `mrcourse release {lesson}`.")
        return lesson

    def students(self, lesson: str) -> list[str]:
        """Those who have handed something in."""
        everyone = sorted(path.name for path in self.place("submitted", ".").glob("[!.]*"))
        return [name for name in everyone if self.place("submitted", lesson, name).is_dir()]

    def has_work(self, lesson: str) -> bool:
        graded = self.place("autograded", ".").glob(f"*/{lesson}")
        return bool(self.students(lesson)) or any(graded)

    def gradebook(self) -> Gradebook:
        return Gradebook(self.directory.db_url, self.directory.course_id)

    def setting(self) -> Setting:
        file = self.root / OWN / "seed"
        if not file.is_file() or not (seed := file.read_text(encoding="utf-8").strip()):
            raise Problem(
                f"The secret seed, {file}, is missing. `mrcourse init .` makes a new one."
            )
        try:
            return Setting(self.root, Grading(config=self.config).limits(), seed)
        except TraitError as error:
            raise Problem(f"{CONFIG}: {error}") from error

    def templates(self, lesson: str) -> list[cells.Template]:
        """The lesson's notebooks as released. As in nbgrader, the gradebook has the whole tests."""
        folder, found = self.place("release", lesson), []
        try:
            with self.gradebook() as book:
                files = submission.companions(folder)
                for notebook in book.find_assignment(lesson).notebooks:
                    tests = {cell.name: cell.source for cell in notebook.source_cells}
                    released = json.loads((folder / f"{notebook.name}.ipynb").read_bytes())
                    found.append(cells.template(notebook.name, released, tests, files))
        except (MissingEntry, FileNotFoundError, json.JSONDecodeError):
            found = []
        except cells.NotGradable as cause:
            raise Problem(f"In {folder}: {cause}") from None
        if not found:
            raise Problem(f"The release of {lesson} is not whole. Run `mrcourse release {lesson}`.")
        return found

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One command at a time changes the course. The lock ends with the process."""
        (self.root / OWN).mkdir(exist_ok=True)
        lock = FileLock(self.root / OWN / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another command in this course to finish.", file=sys.stderr)
            lock.acquire()
        try:
            if self.configured and not (self.root / _GUARD).exists():
                save(self.root / _GUARD, json.dumps(_GUARDING, indent=1).encode())
            yield
        except (DatabaseError, InvalidEntry) as error:
            raise Problem(
                f"The gradebook cannot be used: {error.args[0]}. What it held is unchanged, "
                "and the command goes on from there when you run it again."
            ) from None
        finally:
            lock.release()
