"""The costs that a trial measures, and the budgets that many exercises share."""

from collections.abc import Callable, Iterable
from typing import Any

from autograder.checks.exercise import Budget, Case
from course_lib.schedule import Schedule

# An item is one number or string, so packing many into one record does not hide them.
MEASURES = {
    # The engine. Over several jobs the first five are summed, and the rest are the largest seen.
    "jobs": "jobs run",
    "map_output_records": "records emitted by mappers",
    "shuffle_records": "records shuffled",
    "shuffle_items": "items shuffled",
    "shuffle_bytes": "bytes shuffled",
    "largest_record": "items in the largest shuffled record",
    "largest_group": "values in the largest group",
    "largest_group_items": "items in the largest group",
    "largest_load": "records sent to the busiest reducer",
    "busiest_share": "share of the shuffle that goes to one task",
    # Spark, which also has shuffle_bytes and busiest_share.
    "spark_jobs": "Spark jobs",
    "stages": "stages",
    "shuffles": "shuffles",
    "tasks": "tasks",
    "most_tasks": "tasks in the widest stage",
    "partitions": "partitions in the result",
    "driver_items": "items that pass through the driver",
}
# Laws can also read has_reducer and has_combiner, and on Spark, partitioned.


def per_task(case: Case, schedule: Schedule, keys: Callable[[Any], Iterable[Any]]) -> int:
    """The distinct keys of each map task, summed: what a shuffle holds after full combining."""
    splits = (case.records[start:stop] for start, stop in schedule.bounds(len(case.records)))
    return sum(len({key for record in split for key in keys(record)}) for split in splits)


def balanced(share: float = 0.75) -> Budget:
    """No reducer gets most of the shuffle. The costly input needs many keys and no hot one."""
    return Budget(
        "busiest_share",
        lambda case, schedule: share,
        f"no reducer gets more than {share:.0%} of the shuffle",
        "One reducer does nearly all the work, so more machines would not help. "
        "Which records really have to meet?",
        shrinks=False,
    )


def off_the_driver(limit: Callable[[Case], float] = lambda case: 40) -> Budget:
    """The data stays on the cluster. The default leaves room for a count or a small sample."""
    return Budget(
        "driver_items",
        lambda case, schedule: limit(case),
        "the data stays on the cluster",
        "The driver is one machine, and real data does not fit on it. "
        "Which transformations do this work where the data lies?",
        shrinks=False,
    )
