"""One page on a class: its scores, its commonest mistakes, and who needs attention."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from statistics import mean, median

from autograder.course import standing
from autograder.course.folder import Course
from autograder.course.pages import page
from autograder.course.standing import Standing
from autograder.grading.graded import about
from autograder.platforms import roster
from autograder.platforms.grades import NotGraded
from autograder.platforms.text import printable
from autograder.problems import Problem
from autograder.saving import save
from course_lib import draw

COMMONEST = 4
_HEADINGS = ("Not graded", "To mark", "To review", "Under half marks", "Late", "Repaired")


@dataclass
class Results:
    """How the class did on one exercise or question."""

    scores: list[float] = field(default_factory=list)
    maximum: float = 0
    mistakes: Counter[tuple[str, str]] = field(default_factory=Counter)  # (diagnosis, headline)

    @property
    def average(self) -> str:
        return f"{mean(self.scores):.1f} / {self.maximum:g}"


def report(course: Course, lesson: str) -> tuple[Path, list[str]]:
    """Write the page. Returns it, and the same facts as lines for a terminal."""
    maximum, names = standing.maximum(course, lesson), roster.names(course.root)
    late = roster.marked_late(course.root, lesson)
    scores: list[float] = []
    results: dict[str, Results] = defaultdict(Results)
    noted: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for one in standing.standings(course, lesson):
        if not isinstance(one.score, NotGraded):
            scores.append(one.score)
        for heading, note in _notes(one, maximum, one.student in late):
            noted[heading].append((_who(one.student, names.get(one.student, "")), note))
        _count(one, results)
    if not scores and not noted:
        raise Problem(f"Nobody has handed in {lesson}. See `mrcourse collect --help`.")
    notes = {heading: noted[heading] for heading in _HEADINGS if heading in noted}
    to_mark = f", {len(notes['To mark'])} to mark" if "To mark" in notes else ""
    summary = f"{len(scores)} graded{to_mark}, {len(noted['Not graded'])} not graded."
    if scores:
        summary += f" Mean {mean(scores):.1f} and median {median(scores):g}, out of {maximum:g}."
    rows = [(name, r.average, r.mistakes.most_common(COMMONEST)) for name, r in results.items()]
    file, chart = course.root / "reports" / f"{lesson}.html", _chart(scores, maximum)
    html = page("report.html", title=lesson, summary=summary, chart=chart, rows=rows, notes=notes)
    save(file, html)
    lines = [summary]
    for name, average, mistakes in rows:
        lines.append(f"{name}: mean {average}")
        lines += [f"  {n:4} × {headline} ({kind})" for (kind, headline), n in mistakes]
    for heading, entries in notes.items():
        lines += [f"{heading}:", *(f"  {who}: {what}" for who, what in entries)]
    return file, list(map(printable, lines))


def _who(student: str, name: str) -> str:
    """Canvas gives only the name that the id is made of."""
    return student if student.startswith(name) else f"{name} ({student})"


def _notes(one: Standing, maximum: float, marked_late: bool) -> Iterator[tuple[str, str]]:
    """What needs attention, under one of `_HEADINGS`."""
    if isinstance(one.score, NotGraded):
        yield "To mark" if one.unmarked else "Not graded", one.score.cause
    elif one.score < maximum / 2:
        yield "Under half marks", f"{one.score:g} points"
    if one.to_review:
        yield "To review", "Regraded since it was marked by hand."
    if one.penalty:
        yield "Late", f"A penalty of {one.penalty:g}."
    elif marked_late and not one.timed:
        yield "Late", "The platform says so, but gave no time: no penalty."
    for notebook in one.notebooks.values():
        if repairs := about(notebook)["repairs"]:
            yield "Repaired", " ".join(repairs)


def _count(one: Standing, results: dict[str, Results]) -> None:
    for name, notebook in one.notebooks.items():
        parts = defaultdict(list)
        for cell in notebook["cells"]:
            facts, marks = about(cell), cell["metadata"].get("nbgrader", {})
            if "points" in marks and (name, marks["grade_id"]) in one.points:
                earned = one.points[name, marks["grade_id"]]
                subject = facts.get("exercise", marks["grade_id"])
                parts[subject].append((earned, marks["points"], facts))
        for subject, found in parts.items():
            scores, offered, about_them = zip(*found, strict=True)
            results[subject].scores.append(sum(scores))
            results[subject].maximum = sum(offered)
            failed = [(f["diagnosis"], f["headline"]) for f in about_them if f.get("diagnosis")]
            results[subject].mistakes.update(failed[:1])


def _chart(scores: list[float], maximum: float) -> str:
    if not scores:
        return ""
    width = max(1, ceil(maximum / 25))
    counts = Counter(int(score // width) * width for score in scores)
    bins = dict.fromkeys(range(0, int(maximum) + 1, width), 0) | counts
    return draw.histogram(bins, xlabel="score", ylabel="students", width=width).html
