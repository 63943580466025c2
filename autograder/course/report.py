"""One page on a class: its scores, its commonest mistakes, and who needs attention."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from statistics import mean, median

from autograder.course import standing
from autograder.course.folder import Course
from autograder.course.pages import page
from autograder.grading.graded import about
from autograder.platforms import roster
from autograder.platforms.grades import NotGraded
from autograder.platforms.text import printable
from autograder.problems import Problem
from autograder.saving import save
from course_lib import draw

COMMONEST = 4


@dataclass
class Exercise:
    scores: list[float] = field(default_factory=list)
    maximum: float = 0
    mistakes: Counter[tuple[str, str]] = field(default_factory=Counter)  # (diagnosis, headline)


def report(course: Course, lesson: str) -> tuple[Path, list[str]]:
    """Write the page. Returns it, and the same facts as lines for a terminal."""
    maximum, names = standing.maximum(course, lesson), roster.names(course.root)
    late = roster.marked_late(course.root, lesson)
    scores: list[float] = []
    exercises: dict[str, Exercise] = defaultdict(Exercise)
    notes: dict[str, list[tuple[str, str]]] = {
        heading: []
        for heading in ("Not graded", "To review", "Under half marks", "Late", "Repaired")
    }
    for one in standing.standings(course, lesson):
        who = f"{names[one.student]} ({one.student})" if one.student in names else one.student
        if isinstance(one.score, NotGraded):
            notes["Not graded"].append((who, one.score.cause))
        else:
            scores.append(one.score)
            notes["Under half marks"] += [(who, f"{one.score:g} points")] * (
                one.score < maximum / 2
            )
        notes["To review"] += [(who, "Regraded since it was marked by hand.")] * one.to_review
        if one.penalty:
            notes["Late"].append((who, f"A penalty of {one.penalty:g}."))
        elif one.student in late and not one.timed:
            notes["Late"].append((who, "The platform says so, but gave no time: no penalty."))
        for notebook in one.notebooks:
            if repairs := about(notebook)["repairs"]:
                notes["Repaired"].append((who, " ".join(repairs)))
            _count(notebook["cells"], exercises)
    if not scores and not notes["Not graded"]:
        raise Problem(f"Nobody has handed in {lesson}. See `mrcourse collect --help`.")
    summary = f"{len(scores)} graded, {len(notes['Not graded'])} not graded."
    if scores:
        summary += f" Mean {mean(scores):.1f} and median {median(scores):g}, out of {maximum:g}."
    rows = [
        (name, f"{mean(e.scores):.1f} / {e.maximum:g}", e.mistakes.most_common(COMMONEST))
        for name, e in exercises.items()
    ]
    notes = {heading: entries for heading, entries in notes.items() if entries}
    file, chart = course.root / "reports" / f"{lesson}.html", _chart(scores, maximum)
    save(
        file,
        page("report.html", title=lesson, summary=summary, chart=chart, rows=rows, notes=notes),
    )
    lines = [summary]
    for name, average, mistakes in rows:
        lines.append(f"{name}: mean {average}")
        lines += [f"  {n:4} × {headline} ({kind})" for (kind, headline), n in mistakes]
    for heading, entries in notes.items():
        lines += [f"{heading}:", *(f"  {who}: {what}" for who, what in entries)]
    return file, list(map(printable, lines))


def _count(
    cells: list[dict[str, dict[str, dict[str, float]]]], totals: dict[str, Exercise]
) -> None:
    tests = defaultdict(list)
    for cell in (cell for cell in cells if about(cell)["role"] == "test"):
        tests[about(cell)["exercise"]].append((about(cell), cell["metadata"]["nbgrader"]["points"]))
    for name, parts in tests.items():
        totals[name].scores.append(sum(facts["score"] for facts, _ in parts))
        totals[name].maximum = sum(points for _, points in parts)
        failures = [(f["diagnosis"], f["headline"]) for f, _ in parts if f["diagnosis"]]
        totals[name].mistakes.update(failures[:1])


def _chart(scores: list[float], maximum: float) -> str:
    if not scores:
        return ""
    width = max(1, ceil(maximum / 25))
    counts = Counter(int(score // width) * width for score in scores)
    bins = dict.fromkeys(range(0, int(maximum) + 1, width), 0) | counts
    return draw.histogram(bins, xlabel="score", ylabel="students", width=width).html
