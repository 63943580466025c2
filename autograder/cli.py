"""The `mrcourse` command. Each command imports what it needs, so that the others start quickly."""

import logging
import os
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from autograder import lessons
from autograder.problems import Problem

if TYPE_CHECKING:
    from autograder.course.folder import Course

STUDENTS, INSTRUCTORS = "For students and readers", "For instructors, in the course folder"
Lesson = Annotated[str, Argument(help="The notebook's stem, such as 01_word_count, or its number.")]

app = typer.Typer(
    help="A course on MapReduce and Spark algorithm design. Start with: mrcourse lab",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command(rich_help_panel=STUDENTS, context_settings={"ignore_unknown_options": True})
def lab(
    arguments: Annotated[
        list[str] | None,
        Argument(metavar="[DIR] [JUPYTERLAB OPTIONS]", help="Such as: my-work --no-browser"),
    ] = None,
) -> None:
    """Open the course in JupyterLab. Missing lessons are copied to DIR; your work is kept."""
    from autograder.study.lab import lab

    lab(arguments or [])


@app.command(rich_help_panel=STUDENTS)
def check(notebooks: Annotated[list[Path], Argument(help="Saved notebooks.")]) -> None:
    """Run a notebook's visible checks and print its points. Exits with 0 only if all pass."""
    from autograder.study.checking import check_notebook

    passed = True
    for notebook in notebooks:
        try:
            passed &= check_notebook(notebook)
        except Problem as problem:
            print(problem, file=sys.stderr)
            passed = False
    raise typer.Exit(not passed)


@app.command(rich_help_panel=STUDENTS)
def doctor(
    fix: Annotated[bool, Option("--fix", help="Install a missing Java or bubblewrap.")] = False,
) -> None:
    """Test Python, Java, Spark and the grading sandbox, and name the fix for each."""
    from autograder.doctor import doctor

    raise typer.Exit(not doctor(fix))


@app.command(rich_help_panel=STUDENTS)
def book(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where the site goes.")] = Path("book"),
    no_solutions: Annotated[
        bool, Option("--no-solutions", help="Leave every solution out of the folder.")
    ] = False,
    lesson: Annotated[
        list[str] | None, Option(help="Put only this lesson in the book. May be repeated.")
    ] = None,
) -> None:
    """Build the course as a site that opens from disk. Only lessons that have changed are run."""
    chosen = sorted({lessons.named(one, lessons.names()) for one in lesson or lessons.names()})
    from autograder.book.build import build_book

    first = build_book(folder.expanduser(), chosen, solutions=not no_solutions)
    print(f"Open {first.resolve().as_uri()}")


@app.command(rich_help_panel=INSTRUCTORS)
def init(folder: Annotated[Path, Argument(metavar="DIR", help="The course folder.")]) -> None:
    """Make an nbgrader course with all of the lessons. Nothing that is there is overwritten."""
    from autograder.course.init import init

    print(*init(folder), sep="\n")


@app.command(rich_help_panel=INSTRUCTORS)
def release(
    names: Annotated[
        list[str] | None, Argument(metavar="[LESSON]...", help="Default: all.")
    ] = None,
    verify: Annotated[
        bool, Option("--verify", help="Prove full marks for the solution, and 0 for a blank.")
    ] = False,
) -> None:
    """Write the students' notebooks to release/. A source that you have edited is verified."""
    from autograder.course.release import release

    course = _course()
    with course.locked():
        for lesson in [lessons.named(one, course.lessons()) for one in names or course.lessons()]:
            print(f"{lesson} ...", end=" ", flush=True)
            verified = release(course, lesson, verify)
            print("verified and released" if verified else "released")


@app.command(rich_help_panel=INSTRUCTORS)
def collect(
    lesson: Lesson,
    archive: Annotated[Path, Argument(metavar="ZIP", help="The download of all submissions.")],
    times: Annotated[
        Path | None, Option(help="A sheet with submission times, such as Moodle's worksheet.")
    ] = None,
) -> None:
    """Unpack a Canvas or Moodle download to submitted/. Earlier submissions are kept."""
    from autograder.platforms.collect import collect

    course = _course()
    with course.locked():
        lesson = lessons.named(lesson, course.lessons())
        print(*collect(course.root, lesson, archive, times).lines(), sep="\n")


@app.command(rich_help_panel=INSTRUCTORS)
def grade(
    lesson: Lesson,
    force: Annotated[bool, Option("--force", help="Grade unchanged submissions too.")] = False,
    jobs: Annotated[
        int | None, Option(min=1, help="Submissions at a time. Default: enough to fill the cores.")
    ] = None,
    no_sandbox: Annotated[
        bool, Option("--no-sandbox", help="Run student code as you. Only for work that you trust.")
    ] = False,
) -> None:
    """Grade what is new in submitted/, into gradebook.db, autograded/ and feedback/."""
    from autograder.course.classroom import grade_class

    course = _course()
    with course.locked():
        lesson, setting = course.released(lesson), course.setting()
        if no_sandbox:
            setting = replace(setting, limits=replace(setting.limits, sandbox=False))
        print(*grade_class(course, lesson, setting, force=force, jobs=jobs).lines(), sep="\n")


@app.command(rich_help_panel=INSTRUCTORS)
def export(
    to: Annotated[
        Path, Option(help="A new CSV file, or a sheet from Canvas or Moodle to fill in.")
    ] = Path("grades.csv"),
    lesson: Annotated[str | None, Option(help="Export only this lesson.")] = None,
    column: Annotated[
        str | None, Option(help="The Canvas column, if its title is not the lesson's.")
    ] = None,
) -> None:
    """Write the grades as CSV, or fill in a downloaded sheet. Ungraded work is left blank."""
    from autograder.course import standing
    from autograder.platforms import sheets

    course = _course()
    with course.locked():
        chosen = course.released(lesson) if lesson else None
        handed_in = [one for one in course.lessons("release") if course.has_work(one)]
        grades = {one: standing.grades(course, one) for one in ([chosen] if chosen else handed_in)}
        print(*sheets.export(course.root, grades, to, chosen, column).lines(), sep="\n")


@app.command(rich_help_panel=INSTRUCTORS)
def report(lesson: Lesson) -> None:
    """Write one page on the class: scores, the commonest mistakes, and who needs attention."""
    from autograder.course.report import report

    course = _course()
    with course.locked():
        file, lines = report(course, course.released(lesson))
    print(*lines, f"The page is {file}", sep="\n")


@app.command(rich_help_panel="For authors")
def build(
    names: Annotated[
        list[str] | None, Argument(metavar="[LESSON]...", help="Default: all.")
    ] = None,
) -> None:
    """Regenerate the student notebooks in notebooks/ from the sources in notebooks/source/."""
    from autograder.authoring.build import build

    if lessons.INSTALLED:
        raise Problem("`mrcourse build` is for a checkout of the project, not an installed copy.")
    for lesson in [lessons.named(one, lessons.names()) for one in names or lessons.names()]:
        print(f"{lesson}: {'written' if build(lesson) else 'up to date'}")


def _course() -> "Course":
    from autograder.course.folder import Course

    # nbgrader logs a traceback here for each database error, and then raises it as well.
    logging.getLogger("tornado.application").disabled = True
    return Course.open(Path.cwd())


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # names come in any script, and terminals do not
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # The environment may not be active, and nbgrader and JupyterLab run its programs by name.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    # nbformat loads this optional grammar through jsonschema. It takes seconds, and is never used.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        app(prog_name="mrcourse")
    except Problem as problem:
        sys.exit(str(problem))
    except OSError as error:
        sys.exit(f"{error.filename or 'The command failed'}: {error.strerror or error}")
