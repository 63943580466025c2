"""The score of one test cell: checks are judged here, and plain tests run beside the answer."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder import cell_code
from autograder.cell_code import Call
from autograder.checks import catalog
from autograder.checks.judge import Judge
from autograder.checks.report_html import forms
from autograder.checks.verdict import Finding, Report
from autograder.grading import outputs
from autograder.grading.cells import Cell
from autograder.grading.limits import Stopped
from autograder.grading.session import Session


@dataclass(frozen=True)
class Mark:
    """What came of running a cell."""

    score: float = 0
    passed: bool = False
    outputs: list[dict[str, Any]] = field(default_factory=list)
    diagnosis: str = ""
    headline: str = ""
    error: str = ""  # the whole text of a failure, which is not for the student's eyes
    crashed: bool = False

    @staticmethod
    def stopped(why: Stopped) -> "Mark":
        shown = [outputs.error("Stopped", f"The code was stopped: it {why}.")]
        headline = f"the code {str(why).partition(' (')[0]}"
        crowded = why.limit == "memory"  # which an earlier cell may be holding
        return Mark(0, False, shown, f"stopped:{why.limit}", headline, crashed=crowded)


@dataclass
class Scorer:
    session: Session
    root: Path
    seed: str | None
    _judging: tuple[tuple[str, str], Judge] | None = None
    _explained: frozenset[str] = frozenset()  # the diagnoses that this judge has given so far

    def forget(self) -> None:
        """Other code has run, so an answer may no longer do what it did."""
        self._judging = None

    def score(self, cell: Cell) -> Mark:
        points, shown = float(cell.marks["points"]), list[dict[str, Any]]()
        visible = cell_code.steps(cell.source)
        value = None
        for step in cell.steps:
            if isinstance(step, str):
                self.forget()
                reply = self.session.ask("test", step)
                shown += outputs.of_reply(reply) if step in visible else []
                if "error" in reply:
                    return _failed_test(reply, step, visible, shown)
                value = reply.get("value")
            elif self.seed is not None or not step.hidden:
                report, value = self._report(step), None
                if report.finding:
                    return self._failed_check(report, report.finding)
                # A part is checked twice, and its points are shown once.
                repeated = replace(step, hidden=True) in cell.steps and not step.hidden
                if not (repeated and self.seed):
                    shown.append(_displayed(report))
        score = _credit(value, points)
        if score < points:
            return Mark(score, False, shown, "partial-credit", "the test gave part of its points")
        return Mark(score, True, shown)

    def _failed_check(self, report: Report, finding: Finding) -> Mark:
        shown = [
            _displayed(replace(report, explained=self._explained)),
            # nbgrader's own tools take an error output as the sign of a failed cell.
            outputs.error("CheckFailed", f"{report.exercise} has not passed."),
        ]
        self._explained |= {finding.kind}
        crashed = finding.kind == "form" or any(label == "error" for label, _ in finding.rows)
        kind = outputs.text(finding.kind)
        return Mark(0, False, shown, kind, finding.headline, report.text(), crashed)

    def _report(self, call: Call) -> Report:
        subject = call.exercise, call.answer
        if self._judging is None or self._judging[0] != subject:
            ask, exercise = self.session.ask, catalog.find(call.exercise, self.root)
            ask("take", call.answer)
            judge = Judge(exercise, lambda trial: ask("trial", trial.to_plain()).get("outcome"))
            self._judging, self._explained = (subject, judge), frozenset()
        return self._judging[1].report(call.part, self.seed if call.hidden else None)


def _displayed(report: Report) -> dict[str, Any]:
    whole = {kind: outputs.text(form, len(form)) for kind, form in forms(report).items()}
    return outputs.displayed(whole)


def _credit(value: Any, points: float) -> float:
    """nbgrader's partial credit, a number as the last expression. False, -1 and nan earn none."""
    if value is True or not isinstance(value, int | float):
        return points
    return float(min(value, points)) if value > 0 else 0


def _failed_test(
    reply: dict[str, Any], step: str, visible: list[Call | str], shown: list[dict[str, Any]]
) -> Mark:
    name, message = outputs.text(reply["error"], 60), outputs.text(reply.get("message"))
    number = reply.get("line")
    line = dict(enumerate(step.splitlines(), 1)).get(number if isinstance(number, int) else 0)
    public = {one for code in visible if isinstance(code, str) for one in code.splitlines()}
    said = f"{line}\n{message}" if line in public else f"A hidden test failed: {name}"
    failure = [*shown, outputs.error(name, said)]
    return Mark(0, False, failure, name, f"a test raised {name}", message, name != "AssertionError")
