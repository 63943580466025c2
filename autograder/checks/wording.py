"""Values, inputs and schedules as a report writes them."""

import json
from typing import Any

from autograder.checks.exercise import Case, Exercise
from course_lib.schedule import REVERSED, Schedule

WIDTH = 400  # characters of one value
ONE_LINE = 70  # beyond this, each task's input has a line of its own


def literal(value: Any, digits: int | None = None) -> str:
    """Python source for plain data, the same in every process."""

    def each(items: Any) -> list[str]:
        return [literal(item, digits) for item in items]

    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if isinstance(value, float) and digits:
        return repr(float(f"{value:.{digits}g}"))
    if isinstance(value, tuple):
        return f"({', '.join(each(value))}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{', '.join(each(value))}]"
    if isinstance(value, dict):
        entries = zip(each(value), each(value.values()), strict=True)
        return "{" + ", ".join(f"{key}: {item}" for key, item in entries) + "}"
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(each(value))) + "}" if value else "set()"
    return "a huge number" if isinstance(value, int) and value.bit_length() > 9000 else repr(value)


def shown(value: Any) -> str:
    return _cut(literal(value, digits=10))


def _cut(text: str) -> str:
    return text if len(text) <= WIDTH else text[: WIDTH - 1] + "…"


def shown_like(expected: Any, output: Any) -> str:
    """`output`, laid out as `expected` is, so that the eye can compare the two."""
    if isinstance(expected, dict) and isinstance(output, list | dict):
        try:
            found = dict(output)
        except (TypeError, ValueError):
            return shown(output)
        if len(found) == len(output):
            return shown({key: found[key] for key in expected if key in found} | found)
    return shown(output)


def input_rows(
    exercise: Exercise, case: Case, schedule: Schedule, label: str
) -> list[tuple[str, str]]:
    rows = []
    if exercise.given != "nothing":
        bounds = schedule.bounds(len(case.records))
        splits = [" ".join(map(shown, case.records[a:b])) or "no records" for a, b in bounds]
        if len(splits) > 1 and exercise.form != "driver" and len(exercise.inputs) < 2:
            unit = "partition" if exercise.on_spark else "map task"
            tasks = [f"{unit} {n}: {split}" for n, split in enumerate(splits)]
            text = ("    " if sum(map(len, tasks)) <= ONE_LINE else "\n").join(tasks)
        elif exercise.given == "dict" and not exercise.inputs:
            text = shown(dict(case.records))
        else:
            text = " ".join(map(shown, case.records)) or "no records"
        rows.append((label, _cut(text)))
    return rows + [(name, shown(value)) for name, value in case.params.items()]


def schedule_words(exercise: Exercise, schedule: Schedule) -> str:
    """What a schedule changes, other than the combiner's passes."""
    words = []
    if schedule.maps > 1:
        words.append(f"{schedule.maps} {'partitions' if exercise.on_spark else 'map tasks'}")
    if schedule.reducers > 1:
        words.append(f"{schedule.reducers} reducers")
    if schedule.value_order:
        words.append(f"values {'reversed' if schedule.value_order == REVERSED else 'shuffled'}")
    return ", ".join(words)


def passes_words(schedule: Schedule) -> str:
    words = {0: "no combiner", 1: "one pass", 2: "two passes"}
    text = words.get(schedule.combiner_passes, f"{schedule.combiner_passes} passes")
    return f"{text} on half a group" if schedule.partial else text
