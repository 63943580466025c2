"""A lesson and its outputs as one page of MyST Markdown."""

import base64
import re
from collections.abc import Iterator
from html import escape

from autograder.book.cells import Cell
from autograder.book.outputs import Output, Shown
from autograder.checks import catalog

_FOLDED = re.compile("<details>.*?</details>", re.DOTALL)


def chapter(lesson: str, cells: list[Cell], shown: Shown, notebook: str, solutions: bool) -> str:
    """`notebook` is the text of the student's copy."""
    blocks: list[str] = []
    outputs, predicting = iter(shown), False
    for cell in cells:
        if cell.kind == "prose":
            predicting = cell.text.endswith("</details>")  # a question, with its folded answer
            blocks.append(_FOLDED.sub(lambda answer: _group("no-search", answer[0]), cell.text))
            continue
        results = [_output(output) for output in next(outputs)]
        if cell.kind == "answer":
            blocks += _answer(cell, solutions)
        elif cell.kind == "check":
            blocks.append(_check(cell, results))
        elif results and predicting:
            blocks += [_code(cell.text), _fold("Output", *results)]
        else:
            blocks += [_code(cell.text), *results]
    title, _, rest = "\n\n".join(blocks).partition("\n")
    return f"{title}\n\n{_download(lesson, notebook)}\n{rest}\n"


def _answer(cell: Cell, solutions: bool) -> Iterator[str]:
    yield _group("stub no-search", _code(cell.text))
    hints: list[str] = []  # each holds the next, so that they are read one at a time
    for number, hint in reversed(list(enumerate(catalog.find(cell.exercise).hints, 1))):
        text = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(hint))
        hints = [_fold(f"Hint {number}", _html(f"<p>{text}</p>"), *hints, kind="hint")]
    yield from hints
    if solutions:
        yield _fold("Solution", _code(cell.solution), kind="solution")


def _check(cell: Cell, results: list[str]) -> str:
    points = sum(catalog.find(cell.exercise).points.values())
    summary = f"<code>{escape(cell.text)}</code> <span>{points} points</span>"
    lead = _html("<p>For a right answer, the check reports:</p>")
    return _fold(summary, lead, *results, kind="check")


def _download(lesson: str, notebook: str) -> str:
    # From disk, a browser shows a linked file as text. It saves only one that the link holds.
    data = base64.b64encode(notebook.encode()).decode()
    link = f'download="{lesson}.ipynb" href="data:application/x-ipynb+json;base64,{data}"'
    how = '<a href="index.html#reading-and-doing">do the exercises</a>'
    line = f'<p class="take"><a {link}>Download the notebook</a> to {how}.</p>'
    return _group("no-search", _html(line))


def _output(output: Output) -> str:
    if "html" in output:
        return _html(f'<div class="output">{output["html"]}</div>')
    if "note" in output:
        return _html(f'<p class="output stand-in">{escape(output["note"])}</p>')
    return _html(f'<pre class="output">\n{escape(output["text"].rstrip())}</pre>')


def _fold(summary: str, *blocks: str, kind: str = "result") -> str:
    """A search does not look inside, since it would quote what it found."""
    start = _html(f'<details class="{kind}"><summary>{summary}</summary>')
    return _group("no-search", start, *blocks, _html("</details>"))


def _group(classes: str, *blocks: str) -> str:
    return _fenced(f"{{container}} {classes}", "\n" + "\n\n".join(blocks))


def _code(source: str) -> str:
    return _fenced("python", source)


def _html(markup: str) -> str:
    return _fenced("{raw} html", f"\n{markup}")


def _fenced(info: str, content: str) -> str:
    """The fence is longer than any inside it, so that no content can close it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}{info}\n{content}\n{fence}"
