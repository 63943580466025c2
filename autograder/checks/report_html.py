"""A report as HTML. Styles are inline and colours translucent, for any theme and any sanitizer."""

import base64
import re
from html import escape

from autograder.checks.verdict import Finding, Report

_GREY, _GREEN, _RED = "128,128,128", "46,160,67", "218,84,60"
_CODE = "font-family:monospace;white-space:pre-wrap;overflow-wrap:anywhere"
_FOLDED = 400  # characters of a replay line


def forms(report: Report) -> dict[str, str]:
    """The report by MIME type, as a notebook's output holds it."""
    return {"text/html": html(report), "text/plain": report.text()}


def html(report: Report) -> str:
    blank = report.finding is not None and report.finding.kind == "unanswered"
    name = f"<b>{escape(report.exercise)}</b>"
    findings = "".join(map(_finding, report.to_explain))
    if report.asked not in (None, report.verdicts[0].part):  # the part "right" tells the story
        state = "not answered yet" if blank else 'waits for the part "right"'
        colour, body = _GREY, f"<div>{name} · {escape(str(report.asked))}: {state}</div>"
    elif blank:
        colour, body = _GREY, f"<div>{name}: not answered yet</div>{findings}"
    else:
        statuses = "".join(
            f"<div>{'✓' if verdict.passed else '✗'} {name} · {_prose(report.status(verdict))}</div>"
            for verdict in report.verdicts
        )
        colour, body = _GREEN if report.passed else _RED, statuses + findings
    style = (
        f"border-left:4px solid rgb({colour});background:rgba({colour},0.08);"
        "padding:6px 12px;line-height:1.5;border-radius:3px"
    )
    # The classes keep MathJax from reading a student's dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


def _prose(text: str) -> str:
    return re.sub("`([^`]+)`", _code(r"\1"), escape(text))


def _row(label: str, value: str) -> str:
    """On a phone, the value goes under its label."""
    return (
        '<div style="display:flex;flex-wrap:wrap;gap:0 12px">'
        f'<span style="flex:0 0 9em;opacity:0.75">{escape(label)}</span>'
        f'<div style="flex:1 1 18em;min-width:0">{value}</div></div>'
    )


def _code(text: str) -> str:
    return f'<span style="{_CODE}">{escape(text)}</span>'


def _finding(finding: Finding) -> str:
    rows = "".join(_row(label, _code(text)) for label, text in finding.rows)
    pieces = [f'<div style="margin:8px 0">{rows}</div>']
    if finding.picture:
        source = f"data:image/svg+xml;base64,{base64.b64encode(finding.picture.encode()).decode()}"
        alt = "The failing input as it flowed through your job"
        pieces.append(f'<img alt="{alt}" style="max-width:100%;margin:4px 0" src="{source}">')
    if finding.advice:
        pieces.append(f'<div style="margin:4px 0 8px">{_prose(finding.advice)}</div>')
    if finding.replay:
        line = _code(finding.replay)
        if len(finding.replay) > _FOLDED:
            line = f"<details><summary>A long line</summary>{line}</details>"
        pieces.append(_row("to replay it", line))
    return "".join(pieces)
