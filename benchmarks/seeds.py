"""No verdict depends on the secret seed: every sample answer, under 20 seeds (3 on Spark).

    python benchmarks/seeds.py [LESSON...]

Only the hidden check is run, so a wrong answer cannot be caught by the visible one instead.
"""

import sys
import tempfile
from contextlib import chdir

from resuming import digest, resumed
from verdicts import judge

from autograder.checks import catalog
from tests.answers import samples


def seeds(sample: samples.Sample) -> list[str]:
    return [f"sweep {n}" for n in range(3 if catalog.find(sample.exercise).on_spark else 20)]


def misjudged(sample: samples.Sample) -> list[str]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        judging = judge(sample.exercise, sample.answer())
        return [seed for seed in seeds(sample) if judging.passes(seed) == bool(sample.fails)]


def main(lessons: list[str]) -> None:
    chosen = [sample for lesson in lessons for sample in samples.of_lesson(lesson)]
    tasks = {f"{one} {digest(one.cell)}": (one,) for one in chosen}
    flaky = {name: found for name, found in resumed("seeds", misjudged, tasks).items() if found}
    for name, found in flaky.items():
        print(name, "is misjudged under", *found)
    right = sum(not sample.fails for sample in chosen)
    print(f"{right} right and {len(chosen) - right} wrong answers")
    print(f"{sum(map(len, flaky.values()))} of {sum(len(seeds(s)) for s in chosen)} verdicts wrong")
    sys.exit(bool(flaky))


if __name__ == "__main__":
    main(sys.argv[1:] or catalog.lessons())
