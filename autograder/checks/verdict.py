"""What a check decides, as data, and as text and HTML."""

import base64
from dataclasses import dataclass
from html import escape
from typing import Any

from autograder.checks.exercise import Part


@dataclass(frozen=True)
class Finding:
    """A failure, explained."""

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

    @property
    def passed(self) -> bool:
        return all(verdict.passed for verdict in self.verdicts)

    @property
    def finding(self) -> Finding | None:
        return next((verdict.finding for verdict in self.verdicts if verdict.finding), None)

    @property
    def headline(self) -> str:
        return f"{self.exercise}: {self.finding.headline if self.finding else 'passed'}"

    def _findings(self) -> list[Finding]:
        """A wrong combiner fails two parts. It is explained once."""
        found = [verdict.finding for verdict in self.verdicts if verdict.finding]
        return [one for n, one in enumerate(found) if one.kind not in (f.kind for f in found[:n])]

    def _status(self, verdict: Verdict) -> tuple[str, str]:
        earned = verdict.points * verdict.passed
        said = verdict.finding.headline if verdict.finding else verdict.summary
        return f"{verdict.part}{' (hidden inputs)' * self.hidden} {earned}/{verdict.points}", said

    def text(self) -> str:
        findings = self._findings()
        statuses = ["  {}: {}".format(*self._status(verdict)) for verdict in self.verdicts]
        lines = [] if findings else [self.headline, *statuses]
        for finding in findings:
            lines.append(f"{self.exercise}: {finding.headline}")
            width = max(16, *(len(label) for label, _ in finding.rows)) + 1
            for label, text in finding.rows:
                lines.append(f"  {label:{width}}" + text.replace("\n", "\n" + " " * (width + 2)))
            lines += [f"  {line}" for line in (finding.advice, finding.replay) if line]
        return "\n".join(lines)

    def html(self) -> str:
        """Styles are inline and colours translucent, to suit any theme and survive sanitizers."""
        findings = self._findings()
        blank = bool(findings) and findings[0].kind == "unanswered"
        waiting = self.asked not in (None, self.verdicts[0].part)
        colour = "128,128,128" if blank or waiting else "46,160,67" if self.passed else "218,84,60"
        name = f"<b>{escape(self.exercise)}</b>"
        if waiting:  # the cell of the part "right" tells the whole story
            state = "not answered yet" if blank else 'waits for the part "right"'
            body = f"<div>{name} · {escape(str(self.asked))}: {state}</div>"
        elif blank:
            body = f"<div>{name}: not answered yet</div>{_finding_html(findings[0])}"
        else:
            body = ""
            for verdict in self.verdicts:
                label, said = self._status(verdict)
                mark = "✓" if verdict.passed else "✗"
                body += f"<div>{mark} {name} · {label}: {escape(said)}</div>"
            body += "".join(map(_finding_html, findings))
        style = (
            f"border-left:4px solid rgb({colour});background:rgba({colour},0.08);"
            "padding:6px 12px;line-height:1.5;border-radius:3px"
        )
        # The classes keep MathJax from reading a student's dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


_CODE = "font-family:monospace;white-space:pre-wrap;overflow-wrap:anywhere;min-width:0"


def _finding_html(finding: Finding) -> str:
    html = "".join(
        f'<div style="display:flex;gap:12px"><span style="flex:0 0 9em;opacity:0.75">'
        f'{escape(label)}</span><span style="{_CODE}">{escape(text)}</span></div>'
        for label, text in finding.rows
    )
    html = f'<div style="margin:8px 0">{html}</div>'
    if finding.picture:
        data = base64.b64encode(finding.picture.encode()).decode()
        alt = "The failing input as it flowed through your job"
        source = f"data:image/svg+xml;base64,{data}"
        html += f'<img alt="{alt}" style="max-width:100%;margin:4px 0" src="{source}">'
    if finding.advice:
        html += f'<div style="margin:4px 0">{escape(finding.advice)}</div>'
    if finding.replay:
        code = f'<div style="{_CODE};opacity:0.8">{escape(finding.replay)}</div>'
        if len(finding.replay) > 400:
            code = f"<details><summary>The line that replays this case</summary>{code}</details>"
        html += code
    return html
