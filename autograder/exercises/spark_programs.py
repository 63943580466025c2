"""Small Spark programs as data, and the stages that Spark would plan for them."""

from random import Random

from autograder.checks import Case

Line = tuple[str, str, list[str], int | None]  # name, call, inputs, partitions

INPUTS = {"read": 0, "map": 1, "mapValues": 1, "reduceByKey": 1, "join": 2}


def stages_and_partitions(records: list[Line]) -> tuple[int, int]:
    made: dict[str, tuple[int, bool, set[str]]] = {}  # partitions, partitioned, shuffles behind it
    for name, call, inputs, wanted in records:
        parents = [made[one] for one in inputs]
        shuffles = {shuffle for *_, behind in parents for shuffle in behind}
        aligned = len({n for n, *_ in parents}) == 1 and all(known for _, known, _ in parents)
        size = parents[0][0] if aligned else sum(n for n, *_ in parents)
        if call not in ("reduceByKey", "join"):
            made[name] = wanted or size, aligned and call == "mapValues", shuffles
        elif aligned and wanted in (None, size):
            made[name] = size, True, shuffles
        else:
            made[name] = wanted or size, True, shuffles | {name}
    size, _, shuffles = made[records[-1][0]]
    return len(shuffles) + 1, size


def is_program(records: list[Line]) -> bool:
    known: set[str] = set()
    for name, call, inputs, wanted in records:
        if len(inputs) != INPUTS[call] or not known.issuperset(inputs) or wanted == 0:
            return False
        known.add(name)
    return bool(records)


def program(rng: Random, size: int) -> Case:
    lines: list[Line] = [("r0", "read", [], rng.randint(1, 3))]
    for n in range(1, size):
        call = rng.choices(list(INPUTS), [1, 2, 3, 4, 4])[0]
        inputs = [line[0] for line in rng.choices(lines[-3:], k=INPUTS[call])]
        wanted = rng.choice([None, None, 2, 3]) if call in ("reduceByKey", "join") else None
        lines.append((f"r{n}", call, inputs, rng.randint(1, 3) if call == "read" else wanted))
    return Case(lines)
