"""What a notebook calls: `check`, `hint`, `needs` and `replay`."""

import os
from collections import Counter
from dataclasses import fields, replace
from functools import partial
from typing import Any

from autograder.checks import catalog
from autograder.checks.cases import PLAIN, costed
from autograder.checks.exercise import Case
from autograder.checks.faults import fault_in
from autograder.checks.judge import Judge, trial_for
from autograder.checks.report_html import forms
from autograder.checks.verdict import Report
from autograder.checks.wording import shown, shown_like
from autograder.runner.protocol import Outcome
from autograder.runner.trials import perform, perform_aloud
from course_lib import draw
from course_lib.kernel import in_notebook
from course_lib.schedule import Schedule

PUBLIC_SEED = "public"
DRAWN_JOBS = 4

_hints_given: Counter[str] = Counter()


class CheckFailed(AssertionError):
    """Its message is the text report."""

    def __init__(self, report: Report) -> None:
        super().__init__(report.text())
        self.report = report

    def _render_traceback_(self) -> list[str]:
        """The report is on show above, so IPython needs no traceback."""
        return [f"{self.report.exercise} has not passed yet."]


class Waiting(Exception):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def judge_for(exercise_id: str, answer: Any) -> Judge:
    return Judge(catalog.find(exercise_id), partial(perform, answer))


def check(exercise_id: str, answer: Any, *, part: str | None = None, hidden: bool = False) -> None:
    """Check `answer`, show a report, and raise an AssertionError if anything fails.

    `part` is "right", "lawful" or "cheap"; without it, all are checked.
    `hidden` checks on other and larger inputs, drawn from the seed in MRCOURSE_SEED, if any.
    """
    seed = os.environ.get("MRCOURSE_SEED", PUBLIC_SEED) if hidden else None
    report = judge_for(exercise_id, answer).report(part, seed)
    if in_notebook():
        from IPython.display import publish_display_data

        passed = {verdict.part: verdict.passed for verdict in report.verdicts}
        publish_display_data(
            forms(report),
            {"mrcourse": {"exercise": exercise_id, "passed": passed}},  # read by `progress`
        )
    else:
        print(report.text())
    if not report.passed:
        raise CheckFailed(report)


def hint(exercise_id: str) -> None:
    """Show one more hint each time that this is called."""
    hints = catalog.find(exercise_id).hints
    _hints_given[exercise_id] += 1
    for number, text in enumerate(hints[: _hints_given[exercise_id]], 1):
        print(f"Hint {number} of {len(hints)}: {text}")
    if _hints_given[exercise_id] < len(hints):
        print("Run this cell again for the next hint.")


def needs(**answers: Any) -> None:
    """Stop a cell that builds on answers, until each of them works on its exercise's example."""
    for exercise_id, answer in answers.items():
        if not judge_for(exercise_id, answer).works_on_example():
            raise Waiting(f"This cell waits for your answer to {exercise_id}.")


def replay(
    exercise_id: str, answer: Any, records: list[Any] | None = None, /, **options: Any
) -> None:
    """Run `answer` on one case, with what it prints, and draw the run. A failure gives the call.

    Without `records`, the case is the large one on which the budget is measured.
    """
    judge = judge_for(exercise_id, answer)
    exercise = judge.exercise
    if records is None:
        large = costed(exercise) or [(exercise.example, PLAIN)]
        case, schedule = next((one for one in large if judge.fault("cheap", *one)), large[0])
    else:
        chosen = {f.name: options.pop(f.name) for f in fields(Schedule) if f.name in options}
        if chosen.get("splits"):
            chosen["maps"] = len(chosen["splits"])
        case = Case(list(records), {**exercise.example.params, **options})
        schedule = replace(PLAIN, **chosen)
    trial = replace(trial_for(exercise, case, schedule), traced=True)
    outcome, expected = Outcome.from_plain(perform_aloud(answer, trial)), exercise.expected(case)
    print("expected ", shown(expected))
    if outcome.error:
        print("error    ", outcome.error[1].replace("\n", "\n" + " " * 10))
    else:
        print("got      ", shown_like(expected, outcome.output))
    fault = fault_in(exercise, "cheap", case, schedule, outcome)
    # A budget that does not shrink holds for large inputs only.
    if fault and fault.budget and (records is None or fault.budget.shrinks):
        print("cost     ", fault.detail)
    if outcome.traces and in_notebook():
        from IPython.display import display

        display(draw.flow(outcome.traces[:DRAWN_JOBS]))
