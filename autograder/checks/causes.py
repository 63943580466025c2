"""Which of the cluster's choices a failure needs, and what to say of each."""

from dataclasses import replace
from typing import TYPE_CHECKING

from autograder.checks.cases import PLAIN, fitted
from autograder.checks.faults import Fault
from autograder.checks.shrink import Attempt

if TYPE_CHECKING:
    from autograder.checks.judge import Judge

# The headline and the advice, by diagnosis.
CAUSES = {
    "builtin-hash": (
        "the answer changes from one interpreter to the next",
        "Python's built-in hash of text is different in every process. "
        "Which hash is the same on every machine?",
    ),
    "combiner": (
        "the answer changes when the combiner runs",
        "A combiner may run any number of times. What must it emit so that nothing is lost?",
    ),
    "combiner-type": (
        "the job breaks when the combiner runs",
        "The combiner's output goes where the mapper's would: to the reducer, or to the combiner "
        "again. Do the two have the same shape?",
    ),
    "combiner-key": (
        "the combiner changes a key",
        "A cluster may skip the combiner, so it must leave keys as they are.",
    ),
    "combiner-required": (
        "the job only works when the combiner runs",
        "A cluster may skip the combiner, and then the reducer gets the mapper's own output. "
        "Can it handle that?",
    ),
    "value-order": (
        "the answer depends on the order of a key's values",
        "Values reach a reducer in whatever order the map tasks finish. "
        "What does your code assume comes first?",
    ),
    "reducers": (
        "the answer changes with the number of reducers",
        "Each reducer sees only the keys that the partitioner sends it, and keys are sorted "
        "within one reducer only. Which keys have to meet?",
    ),
    "splits": (
        "the answer changes when the input is split between map tasks",
        "Each map task sees only its own split, and has its own copy of every variable. "
        "What does your code assume that one task sees, or remembers?",
    ),
    "partitioning": (
        "the answer changes with the partitioning",
        "Spark works on each partition alone, then merges the results in any grouping. Does your "
        "function give one result however it is grouped, also when a partition is empty?",
    ),
}


def cause_of(judge: "Judge", attempt: Attempt, fault: Fault) -> str:
    """A key of `CAUSES`, or "" if no schedule is to blame. Shrinking has left one choice."""
    exercise, (case, schedule) = judge.exercise, attempt
    if fault.family != "output" and fault.kind not in ("crash", "values-not-list"):
        return ""
    outcome = judge.outcome(case, schedule)
    plain = fitted(exercise, case, PLAIN)
    if schedule == plain or judge.fault("right", case, plain):
        combined = fitted(exercise, case, replace(schedule, combiner_passes=1))
        rescued = combined != schedule and not judge.fault("right", case, combined)
        return "combiner-required" if rescued else ""
    if exercise.on_spark:
        return "partitioning"
    if schedule.own_hash:
        return "builtin-hash"
    if schedule.combiner_passes:
        if outcome.costs.get("keys_made_by_combiner"):
            return "combiner-key"
        return "combiner-type" if fault.family == "error" else "combiner"
    if schedule.value_order:
        return "value-order"
    return "reducers" if schedule.reducers != plain.reducers else "splits"
