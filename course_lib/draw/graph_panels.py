"""One ranking of a graph as discs and arrows: placed freely, or listed down two arcs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from course_lib.draw import svg
from course_lib.draw.graph_layout import Edge, brackets, spread, widest_gap
from course_lib.draw.labels import fit, text_width


@dataclass(frozen=True)
class Node:
    """A node as one panel shows it."""

    name: str
    rank: str
    size: float  # radius, as a share of the largest
    colour: str
    dangling: bool


def _tail(name: str, width: float) -> str:
    """Cut from the left, because URLs and paths differ at their ends."""
    return fit(name[::-1], width)[::-1]


def _towards(start: svg.Point, end: svg.Point) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


def _disc(node: Node, place: svg.Point, radius: float) -> str:
    fill = svg.PANEL if node.dangling else svg.tint(node.colour, 0.2)
    dashes = f"{radius * math.tau / 20:.2f}" if node.dangling else None
    return svg.circle(
        *place, radius, fill, stroke=node.colour, stroke_width=1.5, stroke_dasharray=dashes
    )


def _arrow(
    a: tuple[svg.Point, float], via: svg.Point, b: tuple[svg.Point, float], ink: str, weight: float
) -> str:
    """From the rim of one disc, bent towards `via`, to the rim of another."""
    start = svg.polar(a[0], a[1] + 1, _towards(a[0], via))
    tip, neck = (svg.polar(b[0], b[1] + gap, _towards(b[0], via)) for gap in (2, 7))
    shaft = svg.path("M{} Q{} {}", start, via, neck, stroke=ink, stroke_width=weight)
    return shaft + svg.arrowhead(via, tip, ink, 4 + 3.5 * weight)


def _loop(place: svg.Point, radius: float, angle: float, reach: float) -> str:
    start, tip = (svg.polar(place, radius + 1.5, angle + turn) for turn in (-0.45, 0.45))
    out, back = (svg.polar(place, radius + reach, angle + turn) for turn in (-0.6, 0.6))
    shaft = svg.path("M{} C{} {} {}", start, out, back, tip, stroke=svg.MUTED, stroke_width=1.2)
    return shaft + svg.arrowhead(back, tip, svg.MUTED)


def free_panel(nodes: Sequence[Node], edges: Sequence[Edge], panels: int) -> svg.Block:
    """For a few nodes. `panels` is how many such pictures must share a card."""
    inside = all(text_width(node.name) <= 20 for node in nodes)  # whether names fit in the discs
    if panels == 1:
        width, height, largest = (560, 320, 30) if len(nodes) <= 6 and inside else (760, 440, 28)
    elif panels in (2, 4) or len(nodes) > 6 or not inside:
        width, height, largest = 423, 330, 24
    else:
        width, height, largest = 277, 270, 22
    if len(nodes) <= 2:
        width, height = min(width, 380), 160
    pad_x, pad_y = largest + (42 if inside else 70), largest + (30 if inside else 42)
    inner = spread(len(nodes), edges, width - 2 * pad_x, height - 2 * pad_y)
    places = [(x + pad_x, y + pad_y) for x, y in inner]
    radii = [max(10 if inside else 5, largest * node.size) for node in nodes]
    shapes = []
    for a, b in edges:
        if a != b:
            (ax, ay), (bx, by) = places[a], places[b]
            bend = 16 if (b, a) in edges else 0
            across = _towards(places[a], places[b]) - math.pi / 2
            via = svg.polar(((ax + bx) / 2, (ay + by) / 2), bend, across)
            shapes.append(_arrow((places[a], radii[a]), via, (places[b], radii[b]), svg.MUTED, 1.2))
    for i, (node, place, radius) in enumerate(zip(nodes, places, radii, strict=True)):
        near = [a + b - i for a, b in edges if a != b and i in (a, b)]
        taken = [_towards(place, places[other]) for other in near]
        if (i, i) in edges:
            taken.append(widest_gap(taken))
            shapes.append(_loop(place, radius, taken[-1], 36))
        shapes.append(_disc(node, place, radius))
        if inside:
            shapes.append(svg.text(*place, node.name, anchor="middle", bold=True))
        lines = [("" if inside else _tail(node.name, 130), svg.INK), (node.rank, node.colour)]
        shapes += _caption([one for one in lines if one[0]], place, radius, taken, width)
    return svg.Block(shapes, width, height)


def _caption(
    lines: Sequence[tuple[str, str]],
    place: svg.Point,
    radius: float,
    taken: Sequence[float],
    width: float,
) -> list[str]:
    """Coloured lines of text beside a node, on the side that its links leave free."""
    angle = widest_gap(taken)
    half_x, half_y = max((text_width(text) for text, _ in lines), default=0) / 2, 7 * len(lines)
    x, y = svg.polar(place, radius + 5, angle)
    edge = max(abs(math.cos(angle)), abs(math.sin(angle)))
    x, y = x + half_x * math.cos(angle) / edge, y + half_y * math.sin(angle) / edge
    if not half_x + 4 <= x <= width - half_x - 4:  # no room at the side, so above or below
        x = min(max(x, half_x + 4), width - half_x - 4)
        y = place[1] + math.copysign(radius + 4 + half_y, math.sin(angle))
    return [
        svg.text(x, y - half_y + 7 + 14 * i, text, fill=ink, anchor="middle")
        for i, (text, ink) in enumerate(lines)
    ]


def listed_panel(nodes: Sequence[Node], edges: Sequence[Edge]) -> svg.Block:
    """For more nodes than could each find room for a name among the links."""
    names = [_tail(node.name, 200) for node in nodes]
    side = 44 + max(text_width(text) for text in [*names, "0.000001"])
    inner_x, inner_y = min(svg.ROOM - 2 * side, 480), max(280, 40 * ((len(nodes) - 1) // 2))
    width, height = inner_x + 2 * side, inner_y + 72
    places = [(x + side, y + 36) for x, y in brackets(len(nodes), inner_x, inner_y)]
    radii = [max(5, 18 * node.size) for node in nodes]
    faint = svg.tint(svg.MUTED, 0.36 if len(edges) > 60 else 0.6)
    shapes = []
    # The links of highlighted nodes come last, so that they lie on top.
    lit = {i for i, node in enumerate(nodes) if node.colour == svg.ORANGE}
    for a, b in sorted(edges, key=lambda edge: not lit.isdisjoint(edge)):
        (ax, ay), (bx, by) = places[a], places[b]
        if a == b:
            shapes.append(_loop(places[a], radii[a], 0 if ax < width / 2 else math.pi, 28))
            continue
        x, y = (ax + bx) / 2, (ay + by) / 2
        pull = min(0.6, math.dist(places[a], places[b]) / 400)  # long links bend more
        via = x + pull * (width / 2 - x), y + pull * (height / 2 - y)
        ink = faint if lit.isdisjoint((a, b)) else svg.tint(svg.ORANGE, 0.7)
        shapes.append(_arrow((places[a], radii[a]), via, (places[b], radii[b]), ink, 0.8))
    for node, name, (x, y), radius in zip(nodes, names, places, radii, strict=True):
        shapes.append(_disc(node, (x, y), radius))
        x, anchor = (x - radius - 9, "end") if x < width / 2 else (x + radius + 9, "start")
        shapes.append(svg.text(x, y - 7 * bool(node.rank), name, anchor=anchor))
        shapes.append(svg.text(x, y + 7, node.rank, size=11, fill=node.colour, anchor=anchor))
    return svg.Block(shapes, width, height)
