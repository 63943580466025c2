"""Matrices: numbers in a grid when small, a heat plot when large."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from course_lib.draw import svg
from course_lib.draw.grid import Blocks, Cells, Entries, Grid, Shape, Side, grid
from course_lib.draw.labels import fit, label, number, text_width
from course_lib.draw.picture import Picture

MOST_NUMBERED = 20  # rows or columns
FINEST = 2  # pixels; smaller cells are merged
SHADES = 8


def matrix(
    entries: Entries,
    shape: Shape | None = None,
    *,
    block: Blocks | None = None,
    title: str | None = None,
    highlight: Cells = (),
    row_labels: Sequence[Any] | None = None,
    column_labels: Sequence[Any] | None = None,
) -> Picture:
    """Draw `{(row, column): value}`.

    `block` is a size, `(height, width)`, or two lists of sizes. `highlight` lists cells, where
    `(2, None)` is all of row 2. If rows and columns are words, the labels choose and order them.
    """
    one = grid(entries, shape, block, highlight, row_labels, column_labels)
    return _picture({"": one}, title)


def matrices(
    named: Mapping[str, Entries],
    shapes: Mapping[str, Shape] | None = None,
    *,
    block: Blocks | Mapping[str, Blocks] | None = None,
    title: str | None = None,
    highlight: Mapping[str, Cells] | None = None,
    row_labels: Sequence[Any] | None = None,
    column_labels: Sequence[Any] | None = None,
) -> Picture:
    """Matrices side by side. `shapes` and `highlight` go by name, and `block` may."""
    blocks = block if isinstance(block, Mapping) else dict.fromkeys(named, block)
    shapes, highlight = shapes or {}, highlight or {}
    if not named:
        raise ValueError("draw.matrices got no matrices. Give it at least one, by name.")
    if unknown := [name for name in (*shapes, *highlight, *blocks) if name not in named]:
        raise ValueError(
            f"draw.matrices: {unknown[0]!r} is not one of {list(named)}. "
            "Give shapes and highlights by the name of their matrix."
        )
    grids = {
        label(k): grid(
            v, shapes.get(k), blocks.get(k), highlight.get(k, ()), row_labels, column_labels
        )
        for k, v in named.items()
    }
    return _picture(grids, title)


def _written(value: float) -> str:
    return number(value if abs(value) >= 100 else float(f"{value:.3g}")).replace("-", "−")


def _gutter(rows: Side) -> float:
    names = [fit(name, 110, 11) for name in rows.names] or [str(rows.size)]
    return 10 + max(text_width(name, 11) for name in names)


def _picture(grids: Mapping[str, Grid], title: str | None) -> Picture:
    every = list(grids.values())
    longest = max(max(one.rows.size, one.columns.size) for one in every)
    if longest <= MOST_NUMBERED:
        texts = [_written(value) for one in every for value in one.values.values()]
        wide = max([36, *(text_width(text) + 13 for text in texts)])
        if all(_gutter(one.rows) + wide * one.columns.size + 30 <= svg.ROOM for one in every):
            cell = wide, min(wide, 36)
            panels = [_panel(name, one, cell, True) for name, one in grids.items()]
            return svg.card(svg.beside(panels, 28), title, alt="Matrix entries")

    room = svg.ROOM - sum(_gutter(one.rows) + 40 for one in every[:3])
    across = sum(sorted(one.columns.size for one in every)[-3:])
    side = min(22, room / across, 540 / max(one.rows.size for one in every))
    panels = [_panel(name, one, (side, side), False) for name, one in grids.items()]
    values = {value for one in every for value in one.values.values()}
    note = "Darker is larger." if len(values) > 1 else ""
    if min(values, default=0) < 0:
        note = "Darker is farther from 0, and orange is negative."
    if (merged := math.ceil(FINEST / side)) > 1:
        note += f" A dot stands for {merged:,} × {merged:,} cells."
    return svg.card(
        svg.beside(panels, 28), title, alt="Heat plot of matrix entries", note=note.strip()
    )


def _shade(value: float, peak: float, lightest: float, darkest: float) -> str:
    # The square root keeps small values visible beside a few huge ones.
    level = round(math.sqrt(abs(value) / peak) * SHADES) / SHADES
    return svg.tint(svg.ORANGE if value < 0 else svg.BLUE, lightest + level * (darkest - lightest))


def _numbers(one: Grid, cell: svg.Point, peak: float) -> list[str]:
    w, h = cell
    shapes = []
    for r in range(one.rows.size):
        for c in range(one.columns.size):
            value, x, y = one.values.get((r, c)), (c + 0.5) * w, (r + 0.5) * h
            fill = _shade(value, peak, 0.02, 0.34) if value else svg.PANEL
            shapes.append(svg.rect(c * w, r * h, w, h, fill, 0, stroke=svg.PAPER))
            if value is None:
                shapes.append(svg.circle(x, y, 1.3, svg.WIRE))
            else:
                shapes.append(svg.text(x, y, _written(value), anchor="middle"))
    return shapes


def _heat(one: Grid, side: float, peak: float) -> list[str]:
    merged = math.ceil(FINEST / side)
    dots: dict[tuple[int, int], float] = {}
    for (r, c), value in sorted(one.values.items()):
        if value:
            dot = r // merged, c // merged
            dots[dot] = max(dots.get(dot, 0), value, key=abs)
    # One path for each shade, in units of a dot, keeps the file small.
    squares = defaultdict(list)
    for (r, c), value in dots.items():
        squares[_shade(value, peak, 0.04 if side > 4 else 0.45, 0.9)].append(f"M{c} {r}h1v1h-1z")
    paths = "".join(svg.element("path", d="".join(d), fill=fill) for fill, d in squares.items())
    scaled = f"scale({side * merged:.5f})"
    return [svg.element("g", paths, transform=scaled, shape_rendering="crispEdges")]


def _ticks(side: Side, cell: float, needed: float) -> list[tuple[float, str]]:
    """Positions and names, at a round step that leaves `needed` pixels for each."""
    steps = (lead * 10**power for power in range(20) for lead in (1, 2, 5))
    step = next(step for step in steps if step * cell >= needed)
    return [
        ((i + 0.5) * cell, fit(side.names[i], 110, 11) if side.names else str(i))
        for i in range(0, side.size, step)
    ]


def _panel(name: str, one: Grid, cell: svg.Point, numbered: bool) -> svg.Block:
    w, h = cell
    width, height = w * one.columns.size, h * one.rows.size
    peak = max(map(abs, one.values.values()), default=0) or 1
    shapes = [svg.rect(0, 0, width, height, svg.PANEL, 0)]
    shapes += _numbers(one, cell, peak) if numbered else _heat(one, w, peak)
    shapes.append(svg.rect(0, 0, width, height, "none", 0, stroke=svg.WIRE))
    walls = [((0.0, r * h), (width, r * h)) for r in one.rows.cuts]
    walls += [((c * w, 0), (c * w, height)) for c in one.columns.cuts]
    shapes += [svg.line(*wall, svg.INK, stroke_width=1.6 if numbered else 0.7) for wall in walls]
    for r, down, c, across in one.marks:
        box = c * w, r * h, across * w, down * h
        shapes.append(svg.rect(*box, "none", 3, stroke=svg.PURPLE, stroke_width=3))

    for y, text in _ticks(one.rows, h, 12 if one.rows.names else 24):
        shapes.append(svg.text(-7, y, text, size=11, fill=svg.MUTED, anchor="end"))
    spacing = 12 if one.columns.names else text_width(str(one.columns.size), 11) + 14
    heads = _ticks(one.columns, w, spacing)
    longest = max(text_width(text, 11) for _, text in heads)
    slanted = bool(one.columns.names) and longest > w - 3
    for x, text in heads:
        turn, anchor = (f"rotate(-55 {x:.1f} -8)", None) if slanted else (None, "middle")
        y = -8 if slanted else -10
        shapes.append(svg.text(x, y, text, size=11, fill=svg.MUTED, anchor=anchor, transform=turn))

    left, top = _gutter(one.rows), 14 + 0.82 * longest if slanted else 20
    body = svg.Block(shapes, width, height).at(left, top)
    whole = svg.Block([body], left + width + (0.58 * longest if slanted else 4), top + height)
    size = f"{one.rows.size:,} × {one.columns.size:,}"
    if not numbered:
        size += f", {sum(map(bool, one.values.values())):,} non-zero"
    name = fit(name, 240, 14)
    offset = left + (text_width(name, 14) + 8 if name else 0)
    heading = [
        svg.text(left, 8, name, size=13, bold=True),
        svg.text(offset, 8, size, size=11, fill=svg.MUTED),
    ]
    return svg.stack([svg.Block(heading, offset + text_width(size, 11), 16), whole], 4)
