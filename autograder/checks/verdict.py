"""What a check decides, as data and as text."""

from dataclasses import dataclass
from typing import Any

from autograder.checks.exercise import Part


@dataclass(frozen=True)
class Finding:
    """A failure, explained. In the headline and the advice, `backticks` mark code."""

    kind: str  # the diagnosis
    headline: str
    rows: list[tuple[str, str]]
    advice: str
    replay: str = ""
    picture: str = ""  # SVG
    attempt: Any = None  # the (case, schedule) that shows it


@dataclass(frozen=True)
class Verdict:
    part: Part
    points: int  # at stake
    passed: bool
    summary: str = ""
    finding: Finding | None = None


@dataclass(frozen=True)
class Report:
    exercise: str
    verdicts: list[Verdict]
    asked: str | None = None  # the one part that was asked for
    hidden: bool = False
    explained: frozenset[str] = frozenset()  # diagnoses that the reader has just seen in full

    @property
    def passed(self) -> bool:
        return all(verdict.passed for verdict in self.verdicts)

    @property
    def finding(self) -> Finding | None:
        return next((verdict.finding for verdict in self.verdicts if verdict.finding), None)

    @property
    def to_explain(self) -> list[Finding]:
        """A wrong combiner fails two parts. It is explained once."""
        first: dict[str, Finding] = {}
        for verdict in self.verdicts:
            if verdict.finding and verdict.finding.kind not in self.explained:
                first.setdefault(verdict.finding.kind, verdict.finding)
        return list(first.values())

    def status(self, verdict: Verdict) -> str:
        said = verdict.summary
        if verdict.finding:
            said = verdict.finding.headline
            said += ", as above" if verdict.finding.kind in self.explained else ""
        said += " (hidden check)" if self.hidden else ""
        return f"{verdict.part} {verdict.points if verdict.passed else 0}/{verdict.points}: {said}"

    def text(self) -> str:
        if not self.to_explain:
            statuses = (f"  {self.status(verdict)}" for verdict in self.verdicts)
            headline = self.finding.headline if self.finding else "passed"
            return "\n".join([f"{self.exercise}: {headline}", *statuses])
        lines = []
        for finding in self.to_explain:
            lines.append(f"{self.exercise}: {finding.headline}")
            width = max(16, *(len(label) for label, _ in finding.rows)) + 1
            for label, text in finding.rows:
                lines.append(f"  {label:{width}}" + text.replace("\n", "\n" + " " * (width + 2)))
            lines += [f"  {line}" for line in (finding.advice, finding.replay) if line]
        return "\n".join(lines)
