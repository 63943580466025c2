"""The palette and the shapes that pictures are made of.

A shape is a string of SVG. A `Block` is shapes with a size; `stack` and `beside` arrange blocks,
and `card` turns one into a `Picture`. Keyword arguments become attributes: `stroke_width=2`.
"""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from course_lib.draw.labels import printable, text_width, wrap
from course_lib.draw.picture import Picture

# A picture cannot see the page's theme, so it brings its own paper.
PAPER = "#f7f6f2"
PANEL = "#ffffff"
BORDER = "#dcd9d0"
NEUTRAL = "#eceae4"
WIRE = "#a9adb5"
MUTED = "#646a75"
INK = "#23272f"
# Each is dark enough to be read as text on its own tint.
COLOURS = (
    "#2563b0",
    "#b4500f",
    "#177552",
    "#8347b5",
    "#b8306b",
    "#7d6500",
    "#0b7186",
    "#80523c",
    "#52701a",
    "#4b4fc4",
)
BLUE, ORANGE, GREEN, PURPLE, PINK = COLOURS[:5]

SANS = "system-ui, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
MONO = "Menlo, 'DejaVu Sans Mono', 'Liberation Mono', Consolas, monospace"
MARGIN = 20
ROOM = 860  # the widest block that a card should hold

Point = tuple[float, float]
Attribute = str | float | None


@dataclass(frozen=True)
class Block:
    """Shapes that lie between (0, 0) and (width, height)."""

    shapes: Sequence[str]
    width: float
    height: float

    def at(self, x: float, y: float) -> str:
        """The block as one shape, moved."""
        return element("g", "\n".join(self.shapes), transform=f"translate({x:.1f} {y:.1f})")


def colour(index: int) -> str:
    """The colour for the series or key with this number."""
    return COLOURS[index % len(COLOURS)]


def tint(colour: str, strength: float = 0.14) -> str:
    """The colour mixed with white: 0 is white, and 1 the colour itself."""
    mixed = (round(255 + (part - 255) * strength) for part in bytes.fromhex(colour[1:]))
    return "#" + bytes(mixed).hex()


def escape(content: str) -> str:
    """Any text, made safe as the content of an element or an attribute."""
    return html.escape(printable(content), quote=False).replace('"', "&quot;")


def _written(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 2):g}"


def element(tag: str, inner: str = "", **attributes: Attribute) -> str:
    """Any element. `inner` is markup, so text must go through `escape` first."""
    written = "".join(
        f' {name.replace("_", "-")}="{_written(v)}"'
        for name, v in attributes.items()
        if v is not None
    )
    return f"<{tag}{written}>{inner}</{tag}>" if inner else f"<{tag}{written}/>"


def text(
    x: float,
    y: float,
    content: str,
    *,
    size: float = 12,
    fill: str = INK,
    anchor: str | None = None,
    bold: bool = False,
    mono: bool = False,
    **more: Attribute,
) -> str:
    """One line, centred vertically on y. `anchor` may be "middle" or "end"."""
    content = printable(content)
    if any(char > "\u052f" and char not in "…→−–—‘’“”" for char in content):
        # Other scripts come from fonts of unknown width: hold them to the room they were given.
        more |= {"textLength": text_width(content, size, mono=mono)}
        more |= {"lengthAdjust": "spacingAndGlyphs"}
    return element(
        "text",
        escape(content),
        x=x,
        y=y + 0.35 * size,
        font_size=size,
        fill=fill,
        text_anchor=anchor,
        font_weight=600 if bold else None,
        font_family=MONO if mono else None,
        **more,
    )


def rect(
    x: float, y: float, width: float, height: float, fill: str, rx: float = 4, **more: Attribute
) -> str:
    """A rectangle with round corners."""
    return element("rect", "", x=x, y=y, width=width, height=height, rx=rx, fill=fill, **more)


def panel(width: float, height: float) -> str:
    """A white box on the card."""
    return rect(0, 0, width, height, PANEL, 7, stroke=BORDER)


def circle(x: float, y: float, radius: float, fill: str, **more: Attribute) -> str:
    """A disc."""
    return element("circle", "", cx=x, cy=y, r=radius, fill=fill, **more)


def path(steps: str, *points: Point, stroke: str = WIRE, **more: Attribute) -> str:
    """A line whose `steps`, such as "M{} Q{} {}", are filled in with the points."""
    d = steps.format(*(f"{x:.1f},{y:.1f}" for x, y in points))
    return element("path", "", d=d, stroke=stroke, **{"fill": "none", **more})


def line(start: Point, end: Point, stroke: str = WIRE, **more: Attribute) -> str:
    """A straight line."""
    return path("M{} L{}", start, end, stroke=stroke, **more)


def curve(start: Point, end: Point, stroke: str = WIRE, **more: Attribute) -> str:
    """An S-shaped line that leaves and arrives horizontally."""
    x = (start[0] + end[0]) / 2
    return path("M{} C{} {} {}", start, (x, start[1]), (x, end[1]), end, stroke=stroke, **more)


def arrowhead(tail: Point, tip: Point, fill: str = WIRE, size: float = 7) -> str:
    """A head at `tip` that points away from `tail`. Markers need ids, which clash in a page."""
    angle = math.atan2(tail[1] - tip[1], tail[0] - tip[0])
    left, right = (polar(tip, size, angle + turn) for turn in (-0.42, 0.42))
    return path("M{} L{} L{} Z", tip, left, right, stroke="none", fill=fill)


def polar(origin: Point, distance: float, angle: float) -> Point:
    """The point at a distance and an angle from the origin."""
    return origin[0] + distance * math.cos(angle), origin[1] + distance * math.sin(angle)


def paragraph(
    content: str, width: float, *, size: float = 12, fill: str = MUTED, bold: bool = False
) -> Block:
    """Text on up to three lines."""
    scale = size * (1.08 if bold else 1)
    lines, step = wrap(content, width, scale, lines=3), size * 1.4
    shapes = [
        text(0, (i + 0.5) * step, one, size=size, fill=fill, bold=bold)
        for i, one in enumerate(lines)
    ]
    return Block(shapes, max(text_width(one, scale) for one in lines), step * len(lines))


def stack(blocks: Iterable[Block], gap: float = 16) -> Block:
    """Blocks one under the other."""
    shapes, width, y = [], 0.0, 0.0
    for block in blocks:
        shapes.append(block.at(0, y))
        width, y = max(width, block.width), y + block.height + gap
    return Block(shapes, width, max(0, y - gap))


def beside(blocks: Iterable[Block], gap: float = 24) -> Block:
    """Blocks side by side, going on to a new row when a card has no more room."""
    rows, x = [Block([], 0, 0)], 0.0
    for block in blocks:
        if x and x + block.width > ROOM + 0.5:
            rows, x = [*rows, Block([], 0, 0)], 0
        shapes = [*rows[-1].shapes, block.at(x, 0)]
        rows[-1] = Block(shapes, x + block.width, max(rows[-1].height, block.height))
        x += block.width + gap
    return stack(rows, gap)


def card(body: Block, title: str | None, *, alt: str, note: str = "") -> Picture:
    """The finished picture: a heading, the body and a footnote. `alt` names an untitled one."""
    room = max(body.width, 420)
    heading = [paragraph(title, room, size=15, fill=INK, bold=True)] if title else []
    whole = stack([*heading, body, *([paragraph(note, room)] if note else [])], 12)
    width, height = math.ceil(whole.width) + 2 * MARGIN, math.ceil(whole.height) + 2 * MARGIN
    name = printable(title or alt)
    shapes = [
        element("title", escape(name)),
        rect(0.5, 0.5, width - 1, height - 1, PAPER, 10, stroke=BORDER),
        whole.at(MARGIN, MARGIN),
    ]
    document = element(
        "svg",
        "\n".join(shapes),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        role="img",
        font_family=SANS,
        **{"xml:space": "preserve"},
    )
    return Picture(document, name, width, height)
