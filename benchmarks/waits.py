"""Everything else that a user waits for, in seconds.

python benchmarks/waits.py [imports commands backends pictures checks]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path

from mutants import solutions

from autograder import lessons
from autograder.checks import catalog
from autograder.checks.notebook import judge_for
from course_lib import Job, datasets, draw, run, spark, words
from tests.answers.samples import Sample
from tests.autograder.handing_in import LESSON, Work, mrcourse

COUNT = Job(lambda _, text: [(word, 1) for word in words(text)], lambda key, ns: [(key, sum(ns))])


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def show(name: str, *actions: Callable[[], object]) -> None:
    print(f"{name:44}", *(f"{seconds(action):8.3f}" for action in actions), flush=True)


def imports() -> None:
    for line in ("pass", "import course_lib", "from autograder import check"):
        show(f"python -c {line!r}", partial(subprocess.check_call, [sys.executable, "-c", line]))


def commands() -> None:
    with tempfile.TemporaryDirectory() as root:
        for line in ("--help", "doctor", "init .", f"release {LESSON}", "release"):
            show(f"mrcourse {line}", partial(mrcourse, *line.split(), cwd=root))
        Path(root, "solved.ipynb").write_bytes(Work(Path(root)).solve().content())
        for line in (f"release --verify {LESSON}", "check solved.ipynb"):
            show(f"mrcourse {line}", partial(mrcourse, *line.split(), cwd=root))


def backends() -> None:
    lines = datasets.speech_lines()
    for backend in ("local", "spark", "mrjob"):
        runs = [partial(run, COUNT, lines[:n], backend=backend) for n in (10, 2_000, 20_000)]
        runs[1]()
        show(f"{backend}, on 10, 2,000 and 20,000 paragraphs", *runs)


def pictures() -> None:
    lines, graph, cells = datasets.speech_lines(), datasets.link_graph(), datasets.link_matrix()
    results = [run(COUNT, [(1, "to be or not to be")]), run(COUNT, lines, reducers=64)]
    counts = [dict(result) for result in results]
    for name, picture, small_and_large in (
        ("flow", draw.flow, results),
        ("loads", draw.loads, results),
        ("table", lambda rows: draw.table(rows)._repr_html_(), counts),
        ("bars", draw.bars, counts),
        ("curves", lambda found: draw.curves({"count": sorted(found.values())}), counts),
        ("histogram", lambda found: draw.histogram(dict(enumerate(found.values()))), counts),
        ("graph", draw.graph, [{1: [2], 2: [3], 3: [1]}, graph]),
        ("matrix", draw.matrix, [{(0, 0): 1, (2, 1): 5}, dict(cells)]),
    ):
        show(
            f"draw.{name}, first, small and large",
            *(partial(picture, small_and_large[n]) for n in (0, 0, 1)),
        )


def checks() -> None:
    spark().sparkContext.parallelize([1]).collect()
    times: dict[str, dict[str, float]] = {"engine": {}, "Spark": {}}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for lesson in lessons.names():
            for name, before, solution in solutions(lesson):
                judge = judge_for(name, Sample(lesson, name, "", before + solution).answer())
                times["Spark" if catalog.find(name).on_spark else "engine"][name] = seconds(
                    judge.report
                )
    for kind, found in times.items():
        slowest = ", ".join(f"{n} {found[n]:.1f}" for n in sorted(found, key=found.get)[:-5:-1])
        print(
            f"{len(found)} {kind} checks: median {statistics.median(found.values()):.2f}; {slowest}"
        )


if __name__ == "__main__":
    for section in (imports, commands, backends, pictures, checks):
        if section.__name__ in sys.argv or not sys.argv[1:]:
            section()
