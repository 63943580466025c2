"""How many mechanical mutants of the lessons' solutions do the checks catch?

    python benchmarks/mutants.py [LESSON...]

A mutant is caught if it fails the visible or the hidden check, or does not stop. One that passes
counts against the checks, unless harmless_mutants/LESSON.toml says why it is still right.
"""

import resource
import signal
import sys
import tempfile
import tomllib
from collections import ChainMap
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from mutating import mutants
from resuming import digest, resumed
from verdicts import judge

from autograder.authoring.source import solved
from autograder.checks import catalog
from autograder.checks.notebook import PUBLIC_SEED
from course_lib import spark
from tests.answers.samples import Sample

CPU_SECONDS = 30
WALL_SECONDS = 300  # for a loop inside a Spark task


class NeverStops(BaseException):
    pass


def solutions(lesson: str) -> Iterator[tuple[str, str, str]]:
    """Each exercise, what must come before its solution, and the solution."""
    given = ""
    for cell in solved(lesson).cells:
        marks = cell.metadata.get("nbgrader", {})
        if "setup" in cell.metadata.get("tags", []):
            given += cell.source + "\n"
        elif marks.get("solution") and cell.source.startswith("%%writefile"):
            first, _, rest = cell.source.partition("\n")
            yield marks["grade_id"], first + "\n", rest
        elif marks.get("solution"):
            yield marks["grade_id"], given, cell.source


def fate(sample: Sample) -> str:
    def stop(*_: object) -> None:
        raise NeverStops

    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    for timer, alarm, seconds in (
        (signal.ITIMER_PROF, signal.SIGPROF, CPU_SECONDS),
        (signal.ITIMER_REAL, signal.SIGALRM, WALL_SECONDS),
    ):
        signal.signal(alarm, stop)
        signal.setitimer(timer, seconds)
    try:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            try:
                answer = sample.answer()
            except Exception:
                return "does not load"
            judging = judge(sample.exercise, answer)
            return "passes" if judging.passes(None) and judging.passes(PUBLIC_SEED) else "fails"
    except NeverStops:
        if catalog.find(sample.exercise).on_spark:
            spark().stop()
        return "never stops"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


def main(lessons: list[str]) -> None:
    every = [
        Sample(lesson, exercise, change, before + source)
        for lesson in lessons
        for exercise, before, solution in solutions(lesson)
        for change, source in [("unchanged", solution), *mutants(solution)]
    ]
    # Two changes that give the same code are one mutant.
    tasks = {f"{one.exercise} {digest(one.cell)}": (one,) for one in every}
    fates = [(tasks[key][0], found) for key, found in resumed("mutants", fate, tasks).items()]
    if broken := [one.exercise for one, f in fates if one.about == "unchanged" and f != "passes"]:
        sys.exit(f"These solutions fail without a mutation: {broken}")
    reviews = Path(__file__).with_name("harmless_mutants").glob("*.toml")
    harmless = ChainMap(*(tomllib.loads(file.read_text("utf-8")) for file in reviews))
    judged = [(one, f) for one, f in fates if one.about != "unchanged" and f != "does not load"]
    passing = [one for one, found in judged if found == "passes"]
    missed = [one for one in passing if one.about not in harmless.get(one.exercise, {})]
    for one in missed:
        print(f"{one.exercise}: {one.about}")
    caught = len(judged) - len(passing)
    print(f"{len(judged)} mutants that load; {len(passing) - len(missed)} are still right answers")
    changed = caught + len(missed)
    print(f"caught {caught} of the other {changed}: {caught / changed:.1%}")


if __name__ == "__main__":
    main(sys.argv[1:] or catalog.lessons())
