"""`mrcourse grade` gives every lesson's solution full marks, and its blank notebook zero.

python benchmarks/all_lessons.py [LESSON...]
"""

import sys
import tempfile
import time
from pathlib import Path

from resuming import resumed

from autograder import lessons
from autograder.checks import catalog
from tests.autograder.handing_in import Work, exported, hand_in, mrcourse


def scores(lesson: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        mrcourse("init", ".", cwd=root)
        mrcourse("release", lesson, cwd=root)
        hand_in(root, "solved", Work(root, lesson).solve(), lesson)
        hand_in(root, "blank", Work(root, lesson), lesson)
        start = time.perf_counter()
        mrcourse("grade", lesson, "--jobs", 1, cwd=root)
        return {"seconds": round(time.perf_counter() - start), **exported(root)}


def main(names: list[str]) -> None:
    wrong = 0
    for lesson, found in resumed("all_lessons", scores, {one: (one,) for one in names}).items():
        most = sum(sum(exercise.points.values()) for exercise in catalog.of_lesson(lesson))
        wrong += (found["solved"], found["blank"]) != (most, 0)
        print(f"{lesson:24} out of {most}: {found}")
    sys.exit(f"{wrong} lesson(s) are graded wrongly" if wrong else 0)


if __name__ == "__main__":
    main(sys.argv[1:] or lessons.names())
