"""From a shrunk failure to its explanation."""

from dataclasses import fields, replace
from typing import TYPE_CHECKING

from autograder.checks.cases import PLAIN, costed, fitted
from autograder.checks.causes import CAUSES, cause_of
from autograder.checks.exercise import Case, Exercise, Mistake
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
LONGEST_REPLAY = 1000  # characters; `replay` makes a budget's larger input by itself

_ITEMS = "Every number and string is an item, also a tag or the name of a field in a dict."


def unanswered(exercise: Exercise) -> Finding:
    rows = [("input", exercise.takes), ("output", exercise.gives)]
    rows += [("budget", budget.rule) for budget in exercise.budgets]
    rows += input_rows(exercise, exercise.example, PLAIN, "example input")
    rows.append(("should give", shown(exercise.expected(exercise.example))))
    return Finding("unanswered", "not answered yet", rows, _offer_of_a_hint(exercise))


def _offer_of_a_hint(exercise: Exercise) -> str:
    return f'Stuck? In a new cell, run `from autograder import hint; hint("{exercise.id}")`'


def explain(
    judge: "Judge", smallest: Attempt, fault: Fault, mistake: Mistake | None = None
) -> Finding:
    exercise, (case, schedule) = judge.exercise, smallest
    if fault.kind in ("form", "no-spark"):
        return Finding(fault.kind, fault.headline, [("problem", fault.detail)], "")
    cause = cause_of(judge, smallest, fault)
    if mistake:
        kind, headline, advice = mistake.name, mistake.headline, mistake.advice
    elif cause:
        kind, (headline, advice) = cause, CAUSES[cause]
    else:
        kind, headline, advice = fault.kind, fault.headline, fault.advice
    rows = _input(exercise, case, schedule) + _comparison(judge, smallest, fault, cause)
    small = len(case.records) <= DRAWN_RECORDS
    traces = judge.outcome(case, schedule, traced=True).traces if small else []
    outcome = replace(judge.outcome(case, schedule), traces=traces)
    picture = guarded(lambda: _picture(exercise, outcome), "")
    line = _replay_line(exercise, case, schedule)
    if len(line) > LONGEST_REPLAY and smallest in costed(exercise):
        line = _call(exercise)
    advice = advice or _offer_of_a_hint(exercise)
    return Finding(kind, headline, rows, advice, line, picture, smallest)


def _input(exercise: Exercise, case: Case, schedule: Schedule) -> list[tuple[str, str]]:
    words = schedule_words(exercise, schedule)
    if len(case.records) <= DRAWN_RECORDS:
        rows = input_rows(exercise, case, schedule, "smallest input")
        if words == f"{schedule.maps} map tasks":  # the input shows that already
            return rows
    else:
        rows = [("input", f"{len(case.records):,} records, such as {shown(case.records[0])}")]
        rows += [(name, shown(value)) for name, value in case.params.items()]
    return [*rows, ("schedule", words)] if words else rows


def _comparison(
    judge: "Judge", attempt: Attempt, fault: Fault, cause: str
) -> list[tuple[str, str]]:
    exercise, (case, schedule) = judge.exercise, attempt
    if fault.budget:
        rows = [("cost", fault.detail), ("budget", fault.budget.rule)]
        return [*rows, ("note", _ITEMS)] if "items" in fault.detail else rows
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
    if fault.family == "error":
        return [*rows, row("error", schedule)]
    note = [("note", fault.detail)] if fault.detail else []
    if fault.family == "output":
        return [*rows, row("got", schedule), *note]
    return [row("right output", schedule), *note]  # a law is broken


def _picture(exercise: Exercise, outcome: Outcome) -> str:
    if outcome.traces:
        first = exercise.form == "driver" and len(outcome.traces) > 2
        return str(draw.flow(outcome.traces[:1] if first else outcome.traces).svg)
    return str(draw.loads(outcome.loads[:64]).svg) if outcome.loads else ""


def _replay_line(exercise: Exercise, case: Case, schedule: Schedule) -> str:
    options = dict(case.params)
    for option in fields(Schedule):
        if (value := getattr(schedule, option.name)) != getattr(PLAIN, option.name):
            options[option.name] = value
    if "splits" in options:
        options.pop("maps", None)
    written = (f"{name}={literal(value)}" for name, value in options.items())
    return _call(exercise, literal(case.records), *written)


def _call(exercise: Exercise, *arguments: str) -> str:
    """A line that calls `replay`. An answer has the name of its exercise."""
    answer = literal(f"{exercise.id}.py") if exercise.form == "script" else exercise.id
    written = ", ".join([literal(exercise.id), answer, *arguments])
    return f"from autograder import replay; replay({written})"
