"""The inputs and schedules that each part of a check tries."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from random import Random

from autograder.checks.exercise import Case, Exercise, Part
from course_lib.schedule import REVERSED, Schedule

PLAIN = Schedule(combiner_passes=0, own_hash=False)  # one task each side, and no combiner
COSTED = Schedule(maps=4, reducers=4)

# A trial takes a millisecond on the engine, and a tenth of a second or more on Spark.
_DRAWS = {"job": 14, "function": 30, "driver": 4, "spark": 2, "spark_action": 2, "script": 2}


def attempts(exercise: Exercise, part: Part, seed: str | None) -> Iterator[tuple[Case, Schedule]]:
    """Fixed cases first, then draws of growing size. A `seed` makes the hidden, larger draws."""
    scale = 1 if seed is None else 2
    # A digest, so that the inputs that feedback shows tell nothing of the secret seed.
    rng = Random(hashlib.sha256(f"{exercise.id} {seed}".encode()).digest())
    if part == "cheap":
        for _ in range(2 if exercise.form in ("job", "function") else 1):
            case = (exercise.costly or exercise.generate)(rng, exercise.costly_size * scale)
            for maps in exercise.costly_maps:
                yield case, fitted(exercise, case, replace(COSTED, maps=maps))
        return
    fixed = [exercise.example, *exercise.edge_cases]
    draws = exercise.draws or _DRAWS[exercise.form]
    sizes = [-(-exercise.size * scale * (n + 1) // draws) for n in range(draws)]
    for number, case in enumerate(fixed + [exercise.generate(rng, size) for size in sizes]):
        # Fixed cases keep their schedules under every seed: what they catch is always caught.
        chance = Random(number) if number < len(fixed) else rng
        for schedule in [PLAIN] if part == "right" else _legal(exercise, case, number, chance):
            yield case, fitted(exercise, case, schedule)


def costed(exercise: Exercise) -> list[tuple[Case, Schedule]]:
    """Where the visible check measures the budgets, if there are any."""
    return list(attempts(exercise, "cheap", None)) if exercise.budgets else []


def fitted(exercise: Exercise, case: Case, schedule: Schedule) -> Schedule:
    """`schedule`, with the choices taken out that this exercise does not leave open."""
    if exercise.form not in ("job", "driver"):
        return replace(PLAIN, maps=schedule.maps, splits=schedule.splits)
    if exercise.reducers:
        return replace(schedule, reducers=exercise.reducers(**case.params))
    return schedule


def _legal(exercise: Exercise, case: Case, number: int, rng: Random) -> list[Schedule]:
    records = len(case.records)

    def cut(maps: int) -> Schedule:
        cuts = sorted(rng.randint(0, records) for _ in range(maps - 1))
        return Schedule(maps, splits=tuple(b - a for a, b in pairwise([0, *cuts, records])))

    def drawn() -> Schedule:
        return replace(
            cut(rng.randint(2, 5)),
            reducers=rng.randint(1, 5),
            combiner_passes=rng.randint(0, 3),
            partial=rng.random() < 0.3,
            value_order=rng.randint(0, 99),
        )

    if exercise.form not in ("job", "driver"):
        return [Schedule(2), cut(4)] if number == 0 else [Schedule((2, 3)[number % 2])]
    schedules = [
        Schedule(),
        Schedule(maps=2, reducers=2, value_order=REVERSED),
        Schedule(maps=max(3, min(records, 6)), reducers=3, combiner_passes=0),
        Schedule(combiner_passes=2, partial=True, value_order=2),
        Schedule(maps=2, reducers=7, combiner_passes=2),
        Schedule(combiner_passes=0, value_order=REVERSED),
        Schedule(partial=True, reducers=4),
        drawn(),
        drawn(),
    ]
    if exercise.form == "driver":  # a driver may run hundreds of jobs in one trial
        return schedules if number == 0 else [schedules[1], schedules[2 + number % 7]]
    if records <= 6:
        schedules += [Schedule(2, splits=(n, records - n)) for n in range(1, records)]
    return schedules
