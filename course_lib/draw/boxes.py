"""A task's records as a box of rows, with places where lines can attach."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from course_lib.draw import svg
from course_lib.draw.labels import text_width, wrap

SIZE = 11.5
LINE = 15  # height of a line of text
PAD = 7


@dataclass(frozen=True)
class Row:
    """A record, or without a `key` a remark such as "… 12 more"."""

    key: str | None
    value: str
    colour: str | None = None
    ports: Sequence[Hashable] = ()  # the records that the row stands for
    heading: bool = False


Box = Sequence[Row]  # one task at one step of the job


def wanted_width(box: Box) -> float:
    """The width at which nothing is wrapped or cut."""
    rows = (
        text_width(row.value, 12) if row.key is None else _mono(row.key + row.value) + 14
        for row in box
    )
    return max(rows) + 2 * PAD


def _mono(text: str) -> float:
    return text_width(text, SIZE, mono=True)


def _row(row: Row, width: float) -> svg.Block:
    if row.key is None:
        remark = svg.text(1, 10, row.value, size=11, fill=svg.MUTED, bold=row.heading)
        return svg.Block([remark], width, LINE + 5)
    key = wrap(row.key, width - 8, SIZE, lines=2, mono=True)
    chip = max(map(_mono, key)) + 8
    fill = svg.tint(row.colour) if row.colour else svg.NEUTRAL
    shapes = [svg.rect(0, 1.5, chip, LINE * len(key) + 2, fill)]
    for i, part in enumerate(key):
        ink = row.colour or svg.MUTED
        shapes.append(svg.text(4, 10 + LINE * i, part, size=SIZE, fill=ink, mono=True))
    # A value with little room beside its key goes under it.
    room = width - chip - 6
    beside = room + 0.01 >= _mono(row.value) or room >= 0.58 * width
    x, first = (chip + 6, 0.0) if beside else (4, len(key) + 0.15)
    value = wrap(row.value, width - x, SIZE, lines=5, mono=True)
    for i, part in enumerate(value):
        shapes.append(svg.text(x, 10 + LINE * (first + i), part, size=SIZE, mono=True))
    return svg.Block(shapes, width, LINE * max(len(key), first + len(value)) + 5)


def draw_box(box: Box, width: float) -> tuple[svg.Block, dict[Hashable, float]]:
    """The box, and the height at which each of its records lies."""
    shapes: list[str] = []
    ports: dict[Hashable, float] = {}
    y = 4.0
    for row in box:
        if row.heading and shapes:
            shapes.append(svg.line((0, y + 4), (width, y + 4), svg.BORDER))
            y += 7
        drawn = _row(row, width - 2 * PAD)
        shapes.append(drawn.at(PAD, y))
        ports |= dict.fromkeys(row.ports, y + 10)
        y += drawn.height
    frame = svg.panel(width, y + 6)
    return svg.Block([frame, *shapes], width, y + 6), ports
