"""A class for lesson 1, mixed from the sample answers and the kinds of damage, with its scores."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import psutil
import resuming  # noqa: F401 - it puts tests/ within reach

from autograder.checks import catalog
from tests.answers import samples
from tests.autograder import damage
from tests.autograder.handing_in import LESSON, Work, activated

POINTS = {exercise.id: sum(exercise.points.values()) for exercise in catalog.of_lesson(LESSON)}
Student = tuple[dict[str, bytes], float | None]  # the files, and the score that they must get


def ordinary(root: Path, number: int) -> Student:
    """Three answers in four are right. No two notebooks are the same."""
    rng, work, score = Random(number), Work(root), 0
    for exercise in POINTS:
        wrong = rng.random() < 0.25
        own = [one for one in samples.of_lesson(LESSON) if one.exercise == exercise]
        chosen = rng.choice([one for one in own if bool(one.fails) == wrong])
        work.answer(exercise, f"{chosen.cell}\n# student {number}")
        score += chosen.points
    return work.files(), score


def damaged(root: Path, kind: str) -> Student:
    change, result = damage.KINDS[kind]
    changed = change(Work(root).solve())
    files = changed.files() if isinstance(changed, Work) else changed
    if isinstance(result, str):
        return files, None
    return files, sum(points for name, points in POINTS.items() if name not in result)


def timed(root: Path, program: str, *arguments: str) -> tuple[float, float]:
    """A command's seconds, and the peak memory in MB of its processes outside the sandboxes."""
    start, peak = time.perf_counter(), 0
    with (root / "log.txt").open("a") as log:
        line = [sys.executable, "-P", "-m", program, *arguments]
        process = psutil.Popen(line, cwd=root, env=activated(), stdout=log, stderr=log)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children()]))
        with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
            process.wait(0.5)
    if process.returncode:
        sys.exit(f"{program} {' '.join(arguments)} failed. See {root / 'log.txt'}")
    return time.perf_counter() - start, peak / 1e6
