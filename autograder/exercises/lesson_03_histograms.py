"""Lesson 3: counts by key, by bin, and without repeats."""

from collections import Counter
from itertools import groupby
from random import Random
from typing import Any

from autograder.checks import (
    Budget,
    Case,
    Difference,
    Exercise,
    Law,
    Mistake,
    Outcome,
    Schedule,
    balanced,
    close,
    like,
    off_the_driver,
)
from autograder.exercises.limits import records_per_task, shuffled_once
from autograder.exercises.placement import parts_ascend
from course_lib import stable_hash
from course_lib.plurals import counted

Register = list[tuple[int, str]]
Readings = list[tuple[int, int | None]]
Parts = list[list[tuple[Any, list[Any]]]]

COURSES = ["SE256", "SE252", "E0 259", "M9", "M10", "M1"]
REGISTER = [
    (2482, "SE256"),
    (6427, "SE252"),
    (1635, "E0 259"),
    (1635, "SE256"),
    (2482, "E0 259"),
    (9051, "SE256"),
]
REPEATED = [(1, "SE256"), (2, "SE256"), (1, "SE256"), (1, "SE252")]
AWKWARD: list[Register] = [
    [],
    [(0, "M1")] * 3,
    [(9, "M1"), (10, "M1"), (9, "M1"), (9, "M9"), (10, "M1")],
    [(1, "M10"), (11, "M1"), (0, "M11"), (10, "M1"), (1, "E0 259")],
]


def register(rng: Random, size: int) -> Case:
    return Case([(rng.choice([0, 1, 9, 10, 2482]), rng.choice(COURSES)) for _ in range(size)])


def large_register(rng: Random, size: int, courses: int, students: int) -> Case:
    """Equally popular courses. Few courses and students make many repeats."""
    return Case([(rng.randrange(students), f"C{rng.randrange(courses)}") for _ in range(size)])


def per_course(records: Register) -> dict[str, int]:
    return dict(sorted(Counter(course for _, course in records).items()))


def distinct_per_course(records: Register) -> dict[str, int]:
    return per_course(list(set(records)))


ONE_EACH = shuffled_once(
    "More is shuffled than was read. What is the least that a reducer needs to hear of a record?"
)

enrolments = Exercise(
    id="enrolments",
    takes="(student number, course)",
    gives="(course, number of records)",
    example=Case(REGISTER),
    edge_cases=[Case(records) for records in AWKWARD],
    generate=register,
    specify=per_course,
    mistakes=[
        Mistake(
            "wrong-key",
            "the records are counted by student",
            like(lambda records: Counter(student for student, _ in records)),
            "The input's key need not be the shuffle's. Which records have to meet?",
        ),
        Mistake(
            "adds-students",
            "student numbers are added up",
            like(lambda records: {c: sum(s for s, d in records if d == c) for _, c in records}),
            "`add_up` sums the values that it is sent. What should each record add to the total?",
        ),
        Mistake(
            "drops-repeats",
            "a repeated record is counted once",
            like(distinct_per_course),
            "This exercise counts records, whether or not they are equal.",
        ),
    ],
    costly=lambda rng, size: large_register(rng, size, courses=40, students=100),
    budgets=[ONE_EACH, balanced()],
    hints=[
        "The mapper's first argument is the student. Does the reducer need to know who it was?",
        "What you want one total *for* is the key.",
    ],
    points={"right": 1, "lawful": 1, "cheap": 1},
)


def shuffled(records: list[tuple[Any, Any]], reducers: int) -> Parts:
    in_order = sorted(records, key=lambda pair: pair[0])
    groups = [(key, [v for _, v in run]) for key, run in groupby(in_order, lambda pair: pair[0])]
    return [[g for g in groups if stable_hash(g[0]) % reducers == n] for n in range(reducers)]


def same_parts(expected: Parts, outcome: Outcome, case: Case) -> Difference | None:
    """The first step of the shuffle that went wrong. A group's values may be in any order."""
    if not isinstance(outcome.output, list | tuple):
        return Difference("wrong-shape", "It should be a list, with one list for each reducer.")
    if len(outcome.output) != len(expected):
        text = (
            f"There should be {counted(len(expected), 'part')}: an idle reducer has an empty one."
        )
        return Difference("wrong-parts", text)
    for number, (wanted, got) in enumerate(zip(expected, outcome.output, strict=True)):
        if not isinstance(got, list | tuple):
            return Difference("wrong-shape", "Each part should be a list of (key, values).")
        keys, found = [key for key, _ in wanted], [key for key, _ in got]
        if set(keys) != set(found):
            owned = f"the keys {keys}" if keys else "no key"
            return Difference("wrong-reducer", f"`stable_hash` sends reducer {number} {owned}.")
        if len(keys) != len(found):
            return Difference("not-grouped", f"A key comes twice at reducer {number}.")
        if keys != found:
            return Difference("wrong-order", f"Reducer {number} should meet its keys as {keys}.")
        for (key, values), (_, others) in zip(wanted, got, strict=True):
            if not close(sorted(values, key=repr), sorted(others, key=repr)):
                return Difference("wrong-values", f"The key {key!r} should have {values}.")
    return None


def some_pairs(rng: Random, size: int) -> Case:
    kinds: list[list[Any]] = [COURSES, [-10, 0, 2, 9, 10, 100], [("a", 9), ("a", 10), ("b", 1)]]
    keys = rng.choice(kinds)
    pairs = [(rng.choice(keys), rng.choice([0, 1, 1, "x", None])) for _ in range(size)]
    return Case(pairs, {"reducers": rng.randint(1, 5)})


shuffle_by_hand = Exercise(
    id="shuffle_by_hand",
    form="function",
    takes="a list of (key, value) pairs, and the number of reducers",
    gives="for each reducer, a list of (key, list of values) in order of key",
    example=Case([(10, "a"), (3, "b"), (4, "c"), (10, "d")], {"reducers": 2}),
    edge_cases=[
        Case([], {"reducers": 2}),
        Case([(100, 1), (9, 1), (10, 1), (9, 1)], {"reducers": 1}),
        Case([(1, 1)], {"reducers": 4}),
        Case([(course, 1) for course in COURSES * 2], {"reducers": 3}),
        Case([(2, "x"), (2, None), (2, 0)], {"reducers": 3}),
    ],
    generate=some_pairs,
    specify=shuffled,
    compare=same_parts,
    mistakes=[
        Mistake(
            "sorts-values",
            "the sort compares values",
            lambda case, outcome: "'<' not supported" in str(outcome.error),
            "Two pairs with equal keys are compared by their values, which may have no order. "
            "The shuffle sorts keys alone.",
        )
    ],
    hints=[
        "There are three steps: choose a part, collect each key's values, and order the keys.",
        "Start with one empty container for each reducer. Beware: `[[]] * 3` is one list, thrice.",
    ],
    points={"right": 3},
)


def per_bin(records: Readings, width: int) -> list[tuple[int, int]]:
    found = Counter(value - value % width for _, value in records if value is not None)
    return sorted(found.items())


def readings(values: list[int | None], width: int) -> Case:
    return Case(list(enumerate(values, 1)), {"width": width})


bin_counts = Exercise(
    id="bin_counts",
    takes="the width of a bin; the job takes (row number, integer or None)",
    gives="a Job that outputs (start of a bin, count) for the bins that are not empty",
    example=readings([3, 10, -4, None, 19, 0], 10),
    edge_cases=[
        readings([], 5),
        readings([None], 5),
        readings([-11, -10, -9, -1, 0, 1, 9, 10, 11], 10),
        readings([100, 9, 10, 9, 9, -1, -2], 1),
        readings([6, 7, 7, 13, 14, -7, -8, 1301], 7),
    ],
    generate=lambda rng, size: readings(
        [rng.choice([None, 0, *rng.choices(range(-30, 130), k=5)]) for _ in range(size)],
        rng.choice([1, 2, 5, 15, 60]),
    ),
    specify=per_bin,
    laws=[
        Law(
            "bins-out-of-order",
            "a reducer's bins are not in ascending order",
            parts_ascend,
            'A reducer meets its keys in sorted order, and as text "10" sorts before "9". '
            "What type has the key that your mapper yields?",
        )
    ],
    mistakes=[
        Mistake(
            "rounds-to-zero",
            "negative values are put one bin too high",
            like(
                lambda records, width: Counter(
                    int(value / width) * width for _, value in records if value is not None
                )
            ),
            "`int` rounds towards zero, which makes the bin at 0 twice as wide as the others. "
            "Which division always rounds down?",
        ),
        Mistake(
            "drops-zero",
            "a value of 0 is taken to be missing",
            like(lambda records, width: per_bin([r for r in records if r[1]], width)),
            "`if value` is false for 0 as well as for None.",
        ),
    ],
    costly=lambda rng, size: readings([rng.randint(-100, 200) for _ in range(size)], 7),
    budgets=[ONE_EACH, balanced()],
    hints=[
        "All the values in one bin must get the same key, by arithmetic on the value alone.",
        "Try your formula by hand with a width of 10, on 19, 10, 0 and -4.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)


def counted_for_one_course(case: Case, outcome: Outcome) -> bool:
    """The input that this mistake shrinks to: one student, with several courses."""
    students = {student for student, _ in case.records}
    total = sum(n for _, n in outcome.output)
    return len(students) == 1 and len(set(case.records)) > 1 and total == 1


COUNTS_REPEATS = Mistake(
    "counts-repeats",
    "a student who enrolled twice is counted twice",
    like(per_course),
    "A repeat can only be noticed where both copies are. Which key would make them meet?",
)
ONE_COURSE_EACH = Mistake(
    "one-course-each",
    "a student counts for only one of their courses",
    counted_for_one_course,
    "Two records are repeats only if the student and the course are both the same.",
)


def twice_the_largest_class(case: Case, schedule: Schedule) -> int:
    return 2 * max(distinct_per_course(case.records).values(), default=0)


def crowded(rng: Random, size: int) -> Case:
    """Two courses and every record eight times, so that only a repeat-free class is small."""
    records = [(student, course) for student in range(size // 16) for course in COURSES[:2]] * 8
    return Case(rng.sample(records, len(records)))


class_sizes = Exercise(
    id="class_sizes",
    takes="(student number, course), with repeats",
    gives="(course, number of different students)",
    example=Case(REPEATED),
    edge_cases=[Case(records) for records in [*AWKWARD, REGISTER]],
    generate=register,
    specify=distinct_per_course,
    mistakes=[COUNTS_REPEATS, ONE_COURSE_EACH],
    costly=crowded,
    costly_size=800,
    budgets=[
        Budget(
            "largest_group_items",
            twice_the_largest_class,
            "no group holds more than twice as many items as the largest class has students",
            "One group receives a course's students with their repeats, so its reducer must "
            "remember them all. Can the repeats be gone before that job starts?",
            shrinks=False,
        )
    ],
    draws=8,
    hints=[
        "There are two questions: which records are the same, and which belong to one course. "
        "Each needs a shuffle with its own key.",
        "A key may be a tuple. A reducer is called once for a key, however many values it has.",
        "What the first job yields is what the second job's mapper is given.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 2},
)

spark_class_sizes = Exercise(
    id="spark_class_sizes",
    form="spark",
    takes="an RDD of (student number, course), with repeats",
    gives="an RDD of (course, number of different students)",
    example=Case(REPEATED),
    edge_cases=[Case([]), Case([*AWKWARD[2], *AWKWARD[3], *REGISTER, *AWKWARD[1], *AWKWARD[2]])],
    generate=register,
    specify=distinct_per_course,
    mistakes=[COUNTS_REPEATS, ONE_COURSE_EACH],
    costly=lambda rng, size: large_register(rng, size, courses=20, students=4),
    costly_size=20_000,
    budgets=[
        off_the_driver(),
        Budget(
            "shuffle_bytes",
            lambda case, schedule: 80 * records_per_task(case, schedule),
            "80 shuffled bytes for each distinct record of each partition",
            "Every repeat crosses the shuffle. Which transformation drops them before it?",
            shrinks=False,
        ),
        balanced(),
    ],
    hints=[
        "Lesson 2 warned that one transformation looks like a filter, and costs a shuffle.",
        "Once no record is repeated, this is the count by key that you wrote in exercise 1.",
    ],
    points={"right": 2, "lawful": 1, "cheap": 1},
)
