"""The picture of which lesson builds on which, as SVG that takes its colours from the page."""

import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from autograder import lessons
from course_lib.draw.svg import Point, arrowhead, element, escape, path

WIDTH, HEIGHT, ACROSS, DOWN = 114, 68, 136, 104  # a box, and the steps from one to the next
THEMES = {
    "basics": "First patterns",
    "order": "Joins and order",
    "counting": "Counting cheaply",
    "matrices": "Matrices",
    "graphs": "Graphs and search",
}


@dataclass(frozen=True)
class Stop:
    column: float
    row: int
    theme: str
    builds_on: tuple[int, ...] = ()

    def at(self, across: float, down: float) -> Point:
        """A point of the box, in fractions of its size."""
        return self.column * ACROSS + across * WIDTH, self.row * DOWN + down * HEIGHT


STOPS = {
    1: Stop(0, 0, "basics"),
    2: Stop(1, 0, "basics", (1,)),
    3: Stop(2, 0, "basics", (2,)),
    4: Stop(3, 0, "basics", (3,)),
    5: Stop(2, 1, "order", (4,)),
    6: Stop(0.5, 2, "order", (5,)),
    7: Stop(0, 3, "counting", (6,)),
    8: Stop(0, 4, "counting", (7,)),
    9: Stop(0, 5, "counting", (8,)),
    10: Stop(3, 2, "matrices", (5,)),
    11: Stop(3, 3, "matrices", (10,)),
    12: Stop(2, 2, "graphs", (5,)),
    13: Stop(1, 3, "graphs", (6, 12)),
    14: Stop(2, 4, "graphs", (13,)),
    15: Stop(2, 3, "graphs", (12,)),
    16: Stop(1, 4, "order", (7,)),
}


def course_map(linked: Collection[str]) -> str:
    """Lessons that are not in `linked` are drawn faint."""
    names = {int(lesson.partition("_")[0]): lesson for lesson in lessons.names()}
    arrows = [_arrow(STOPS[before], stop) for stop in STOPS.values() for before in stop.builds_on]
    boxes = [_box(STOPS[n], name, name in linked) for n, name in names.items() if n in STOPS]
    width, height = Stop(3, 5, "").at(1, 1)
    shapes = "".join([*arrows, *boxes, *_legend()])
    label = {"class": "map", "aria-label": "Which lesson builds on which"}
    return element("svg", shapes, viewBox=f"-2 -2 {width + 4} {height + 4}", **label)


def _arrow(start: Stop, end: Stop) -> str:
    if start.row == end.row:
        tail, tip = start.at(1, 0.5), end.at(0, 0.5)
        line = path("M{} L{}", tail, tip, stroke="currentColor")
        return line + arrowhead(tail, tip, "currentColor", 8)
    lean = 0.25 * ((end.column > start.column) - (end.column < start.column))
    tail, tip = start.at(0.5 + lean, 1), end.at(0.5 - lean, 0)
    neck = (tip[0], tip[1] - 7)
    bends = (tail[0], tail[1] + 24), (neck[0], neck[1] - 24)
    line = path("M{} C{} {} {}", tail, *bends, neck, stroke="currentColor")
    return line + arrowhead(neck, tip, "currentColor", 8)


def _box(stop: Stop, lesson: str, linked: bool) -> str:
    number, _, name = lessons.title(lesson).partition(". ")
    (left, top), (x, y) = stop.at(0, 0), stop.at(0.5, 0.5)
    lines = [number, *textwrap.wrap(name, 12)]
    shapes = element("rect", x=left, y=top, width=WIDTH, height=HEIGHT, rx=9) + "".join(
        element("text", escape(line), x=x, y=y + 5 + 18 * (place - (len(lines) - 1) / 2))
        for place, line in enumerate(lines)
    )
    if linked:
        return element("a", shapes, href=f"{lesson}.html", **{"class": f"stop {stop.theme}"})
    return element("g", shapes, **{"class": f"stop absent {stop.theme}"})


def _legend() -> Iterator[str]:
    left, top = Stop(1.3, 5, "").at(0, 0)
    for place, (theme, name) in enumerate(THEMES.items()):
        x, y = left + 170 * (place // 3), top + 24 * (place % 3)
        shapes = element("rect", x=x, y=y + 2, width=15, height=15, rx=4)
        shapes += element("text", name, x=x + 22, y=y + 15)
        yield element("g", shapes, **{"class": f"key {theme}"})
