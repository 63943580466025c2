"""`mrcourse grade` beside `nbgrader autograde` and `generate_feedback` with their defaults.

    python benchmarks/grading.py [STUDENTS]

Both grade the same distinct submissions to lesson 1, PySpark included, and must agree on the
scores. nbgrader's time is split by the cell times that its kernel records.
"""

import json
import shutil
import sys
import tempfile
from collections import Counter
from datetime import datetime
from pathlib import Path

from nbgrader.api import Gradebook
from simulated_class import ordinary, timed

from autograder.grading.limits import Limits
from autograder.grading.session import Session
from tests.autograder.handing_in import LESSON, edit_source, exported, hand_in, mrcourse


def is_demo(cell: dict) -> bool:
    return "demo" in cell["metadata"].get("tags", [])


def compare(folder: Path, size: int, demos: bool) -> None:
    ours, theirs = folder / "ours", folder / "theirs"
    mrcourse("init", ours, cwd=folder)
    edit_source(ours, lambda cells: [cell for cell in cells if demos or not is_demo(cell)])
    shutil.copytree(ours, theirs)
    (theirs / "nbgrader_config.py").write_text("c = get_config()\n")
    mrcourse("release", LESSON, cwd=ours)
    timed(theirs, "nbgrader", "generate_assignment", LESSON)
    expected = {}
    for number in range(size):
        files, expected[f"s{number}"] = ordinary(ours, number)
        for root in (ours, theirs):
            hand_in(root, f"s{number}", files)
    our_time, _ = timed(ours, "autograder", "grade", LESSON)
    again, _ = timed(ours, "autograder", "grade", LESSON)
    their_time = sum(
        timed(theirs, "nbgrader", c, LESSON)[0] for c in ("autograde", "generate_feedback")
    )
    with Gradebook(f"sqlite:///{theirs}/gradebook.db") as book:
        scores = {entry.student_id: entry.score for entry in book.assignment_submissions(LESSON)}
    if not scores == exported(ours) == expected:
        sys.exit(f"The scores differ: {scores}, {exported(ours)}, {expected}")
    spent = cell_seconds(theirs)
    spent["all else"] = their_time - spent.total()
    print(
        f"{'with' if demos else 'without'} demonstrations, {size} submissions: "
        f"mrcourse {our_time:.1f} s (unchanged: {again:.1f} s), nbgrader {their_time:.1f} s, "
        f"ratio {their_time / our_time:.1f}\n  nbgrader, seconds for each: "
        + ", ".join(f"{name} {seconds / size:.1f}" for name, seconds in spent.items()),
        flush=True,
    )


def cell_seconds(root: Path) -> Counter[str]:
    spent: Counter[str] = Counter()
    for file in root.glob("autograded/*/*/*.ipynb"):
        for cell in json.loads(file.read_bytes())["cells"]:
            if times := cell["metadata"].get("execution"):
                start, end = (times[f"iopub.status.{state}"] for state in ("busy", "idle"))
                test = cell["metadata"].get("nbgrader", {}).get("grade")
                name = "demonstrations" if is_demo(cell) else "checks" if test else "other cells"
                spent[name] += (
                    datetime.fromisoformat(end) - datetime.fromisoformat(start)
                ).total_seconds()
    return spent


def start_up() -> None:
    with Session(Limits()) as session:
        session.meter.look()
        python = session.meter.seconds
        session.ask("cell", "from course_lib import spark; spark().sparkContext.range(1).collect()")
        session.meter.look()
        spark = session.meter.seconds - python
    print(f"mrcourse, processor seconds for each: sandbox {python:.1f}, Spark's start {spark:.1f}")


if __name__ == "__main__":
    for with_demos in (True, False):
        with tempfile.TemporaryDirectory() as name:
            compare(Path(name), int(sys.argv[1]) if sys.argv[1:] else 10, with_demos)
    start_up()
