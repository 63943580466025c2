"""A learner's points across the lessons, read from the check reports in their saved notebooks."""

import json
import os
from pathlib import Path

from autograder import lessons
from autograder.checks import catalog
from autograder.study import work_folder
from course_lib import draw


def progress(folder: str | os.PathLike[str] = ".") -> draw.Table:
    """The points of each lesson in `folder`, and the exercise to do next."""
    if note := work_folder.outdated(Path(folder)):
        print(note)
    rows, earned, offered = [], 0, 0
    for lesson in lessons.names():
        passed = _passed(Path(folder, f"{lesson}.ipynb"))
        parts = [(e.id, part, n) for e in catalog.of_lesson(lesson) for part, n in e.points.items()]
        points = sum(n for name, part, n in parts if (name, part) in passed)
        most = sum(n for *_, n in parts)
        waiting = next((name for name, part, _ in parts if (name, part) not in passed), "done ✓")
        bar = ("█" * (10 * points // most)).ljust(10, "░")
        rows.append((lessons.title(lesson), bar, f"{points} / {most}", waiting))
        earned, offered = earned + points, offered + most
    title = f"{earned} of {offered} points"
    return draw.table(rows, ["lesson", "", "points", "next"], title=title, limit=None)


def _passed(file: Path) -> set[tuple[str, str]]:
    try:
        cells = json.loads(file.read_bytes())["cells"]
    except (FileNotFoundError, KeyError, ValueError):
        return set()
    latest: dict[tuple[str, str], bool] = {}
    for cell in sorted(cells, key=lambda cell: cell.get("execution_count") or 0):
        for output in cell.get("outputs", []):
            if report := output.get("metadata", {}).get("mrcourse"):
                latest |= {(report["exercise"], part): ok for part, ok in report["passed"].items()}
    return {part for part, ok in latest.items() if ok}
