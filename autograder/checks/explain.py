"""From a shrunk failure to its explanation."""

from dataclasses import fields, replace
from typing import TYPE_CHECKING

from autograder.checks.cases import PLAIN, fitted
from autograder.checks.exercise import Case, Exercise, Part
from autograder.checks.faults import Fault, guarded
from autograder.checks.shrink import Attempt
from autograder.checks.verdict import Finding
from autograder.checks.wording import (
    input_rows,
    literal,
    passes_words,
    schedule_words,
    shown,
    shown_like,
)
from autograder.runner.protocol import Outcome
from course_lib import draw
from course_lib.schedule import Schedule

if TYPE_CHECKING:
    from autograder.checks.judge import Judge

DRAWN_RECORDS = 16

_CAUSES = {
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


def unanswered(exercise: Exercise) -> Finding:
    rows = [("input", exercise.takes), ("output", exercise.gives)]
    rows += [("budget", budget.rule) for budget in exercise.budgets]
    rows += input_rows(exercise, exercise.example, PLAIN, "example input")
    rows.append(("should give", shown(exercise.expected(exercise.example))))
    return Finding("unanswered", "not answered yet", rows, _offer_of_a_hint(exercise))


def _offer_of_a_hint(exercise: Exercise) -> str:
    return f'Stuck? In a new cell, run: from autograder import hint; hint("{exercise.id}")'


def explain(judge: "Judge", part: Part, smallest: Attempt, fault: Fault, first: Attempt) -> Finding:
    exercise, (case, schedule) = judge.exercise, smallest
    outcome = judge.outcome(case, schedule)
    if fault.kind in ("form", "no-spark"):
        return Finding(fault.kind, fault.headline, [("problem", fault.detail)], "")
    cause = _cause(judge, part, smallest, fault)
    kind, (headline, advice) = cause or fault.kind, _CAUSES.get(cause, (fault.headline, ""))
    for attempt in (smallest, first) if fault.family in ("error", "output") else ():
        found = judge.outcome(*attempt)
        fits = (m for m in exercise.mistakes if guarded(lambda: m.fits(attempt[0], found), False))  # noqa: B023
        if mistake := next(fits, None):
            kind, headline, advice = mistake.name, mistake.headline, mistake.advice
            break
    small = len(case.records) <= DRAWN_RECORDS
    if small:
        rows = input_rows(exercise, case, schedule, "smallest input")
    else:
        rows = [("input", f"{len(case.records):,} records, such as {shown(case.records[0])}")]
        rows += [(name, shown(value)) for name, value in case.params.items()]
    if words := schedule_words(exercise, schedule):
        rows += [("schedule", words)] * (words != f"{schedule.maps} map tasks" or not small)
    rows += _comparison(judge, smallest, fault, cause)
    traces = judge.outcome(case, schedule, traced=True).traces if small else []
    picture = guarded(lambda: _picture(exercise, replace(outcome, traces=traces)), "")
    advice = advice or fault.advice or _offer_of_a_hint(exercise)
    line = replay_line(exercise, case, schedule)
    return Finding(kind, headline, rows, advice, line, picture, smallest)


def _cause(judge: "Judge", part: Part, attempt: Attempt, fault: Fault) -> str:
    """The choice of the cluster's that the failure needs. Shrinking has removed the others."""
    exercise, (case, schedule) = judge.exercise, attempt
    if fault.family not in ("error", "output") or (
        fault.family == "error" and fault.kind not in ("crash", "values-not-list")
    ):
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


def _comparison(
    judge: "Judge", attempt: Attempt, fault: Fault, cause: str
) -> list[tuple[str, str]]:
    exercise, (case, schedule) = judge.exercise, attempt
    if fault.budget:
        return [("cost", fault.detail), ("budget", fault.budget.rule)]
    expected = exercise.expected(case)

    def row(label: str, schedule: Schedule) -> tuple[str, str]:
        outcome = judge.outcome(case, fitted(exercise, case, schedule))
        return label, outcome.error[1] if outcome.error else shown_like(expected, outcome.output)

    rows = [("expected", shown(expected))]
    if cause == "combiner-required":
        return [*rows, row("no combiner", schedule), row("one pass", Schedule(own_hash=False))]
    if cause.startswith("combiner"):
        without = replace(schedule, combiner_passes=0, partial=False)
        return [*rows, row("no combiner", without), row(passes_words(schedule), schedule)]
    if cause:
        label = "one partition" if exercise.on_spark else "one task each"
        return [*rows, row(label, PLAIN), row("this schedule", schedule)]
    if fault.family not in ("error", "output"):  # a law is broken, though the output is right
        return [row("right output", schedule), *[("note", fault.detail)] * bool(fault.detail)]
    rows.append(row("error" if fault.family == "error" else "got", schedule))
    return rows + [("note", fault.detail)] * (fault.family != "error" and bool(fault.detail))


def _picture(exercise: Exercise, outcome: Outcome) -> str:
    if outcome.traces:
        first = exercise.form == "driver" and len(outcome.traces) > 2
        return str(draw.flow(outcome.traces[:1] if first else outcome.traces).svg)
    return str(draw.loads(outcome.loads[:64]).svg) if outcome.loads else ""


def replay_line(exercise: Exercise, case: Case, schedule: Schedule) -> str:
    """A line that runs the case again. An answer has the name of its exercise."""
    options = dict(case.params)
    for option in fields(Schedule):
        if (value := getattr(schedule, option.name)) != getattr(PLAIN, option.name):
            options[option.name] = value
    if "splits" in options:
        options.pop("maps", None)
    written = "".join(f", {name}={literal(value)}" for name, value in options.items())
    answer = literal(f"{exercise.id}.py") if exercise.form == "script" else exercise.id
    call = f'replay("{exercise.id}", {answer}, {literal(case.records)}{written})'
    return f"from autograder import replay; {call}"
