"""Where the nodes of a graph go. The same graph always gets the same places."""

import cmath
import math
from collections.abc import Collection, Sequence
from itertools import combinations, pairwise

from course_lib.draw.svg import Point, polar

Edge = tuple[int, int]


def spread(n: int, edges: Collection[Edge], width: float, height: float) -> list[Point]:
    """Places in a box, with linked nodes near each other; a ring where that is less crowded."""
    first = -math.pi / 2 - (0 if n % 2 else math.pi / n)
    ring = _filling([polar((0, 0), 1, first + math.tau * i / n) for i in range(n)], width, height)
    if n <= 3:
        return ring
    sprung = _filling(_springs(n, edges), width, height)
    return sprung if _clearance(sprung, edges) >= min(34, _clearance(ring, edges)) else ring


def _springs(n: int, edges: Collection[Edge]) -> list[Point]:
    import networkx as nx

    graph = nx.empty_graph(n)
    graph.add_edges_from((a, b) for a, b in sorted(edges) if a != b)
    # Unconnected parts would fly apart, so they are tied by links that are not drawn.
    graph.add_edges_from(pairwise(sorted(min(part) for part in nx.connected_components(graph))))
    found = nx.kamada_kawai_layout(graph)
    points = [complex(*found[i]) for i in range(n)]
    # Turn the long axis to the horizontal, with node 0 towards the top left.
    turn = cmath.rect(1, -cmath.phase(sum(p * p for p in points)) / 2)
    points = [p * turn for p in points]
    flip_x, flip_y = (-1 if part > 0 else 1 for part in (points[0].real, points[0].imag))
    return [(flip_x * p.real, flip_y * p.imag) for p in points]


def _filling(points: Sequence[Point], width: float, height: float) -> list[Point]:
    def stretched(values: Sequence[float], room: float) -> list[float]:
        low, high = min(values), max(values)
        extent = max(high - low, 0.9)  # a straight chain stays straight
        return [room * (0.5 + (value - (low + high) / 2) / extent) for value in values]

    xs, ys = zip(*points, strict=True)
    return list(zip(stretched(xs, width), stretched(ys, height), strict=True))


def _clearance(points: Sequence[Point], edges: Collection[Edge]) -> float:
    """The radius that every node can have without touching another node or another's link."""
    z = [complex(*point) for point in points]
    gaps = [abs(a - b) / 2 for a, b in combinations(z, 2)]
    for a, b in edges:
        for i, node in enumerate(z):
            if i not in (a, b) and z[a] != z[b]:
                along = min(1, max(0, ((node - z[a]) / (z[b] - z[a])).real))
                gaps.append(abs(z[a] + along * (z[b] - z[a]) - node))
    return min(gaps)


def brackets(n: int, width: float, height: float) -> list[Point]:
    """Places down two facing arcs, so that each node has a line to itself for its name."""
    rows = math.ceil(n / 2)
    places = []
    for i in range(n):
        side, row = divmod(i, rows)
        down = row / (rows - 1)
        out = math.sqrt(1 - (1.86 * (down - 0.5)) ** 2)
        places.append((width / 2 * (1 + (out if side else -out)), height * down))
    return places


def widest_gap(angles: Sequence[float]) -> float:
    """The direction that is farthest from all the given ones."""
    ordered = sorted(angle % math.tau for angle in angles) or [-math.pi / 2]
    a, b = max(pairwise([*ordered, ordered[0] + math.tau]), key=lambda pair: pair[1] - pair[0])
    return (a + b) / 2
