"""Directed graphs: which nodes are shown, and how large their ranks make them."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from course_lib.draw import svg
from course_lib.draw.axes import finite
from course_lib.draw.graph_panels import Node, free_panel, listed_panel
from course_lib.draw.labels import fit, label, shown
from course_lib.draw.picture import Picture
from course_lib.plurals import counted

FEW = 12  # up to here nodes are placed freely; more are listed down two arcs
MANY = 50  # a larger graph shows only its best nodes, even without `top`

Adjacency = Mapping[Any, Iterable[Any]]
Ranks = Mapping[Any, float]


def graph(
    adjacency: Adjacency,
    ranks: Ranks | None = None,
    *,
    title: str | None = None,
    top: int | None = None,
    highlight: Collection[Any] = (),
) -> Picture:
    """Draw `{node: targets}`. `top` keeps the best-ranked nodes; `highlight` colours some."""
    return graphs(adjacency, {"": ranks}, title=title, top=top, highlight=highlight)


def graphs(
    adjacency: Adjacency,
    steps: Mapping[str, Ranks | None],
    *,
    title: str | None = None,
    top: int | None = None,
    highlight: Collection[Any] = (),
) -> Picture:
    """One panel for each `{name: ranks}`, all on one layout and one scale."""
    targets = {node: set(out) for node, out in dict(adjacency).items()}
    inward = Counter(target for out in targets.values() for target in out)
    everyone = sorted({*targets, *inward}, key=lambda node: (len(shown(node)), shown(node)))
    if not everyone or not steps or (top is not None and top < 1):
        raise ValueError("draw.graph has nothing to draw. It needs at least one node and one step.")
    ranked = [_checked(ranks, everyone) for ranks in steps.values()]
    merit = ranked[-1] or inward
    best = sorted(everyone, key=lambda node: -merit.get(node, 0))
    best = best[: top or (25 if len(best) > MANY else MANY)]
    listed = len(best) > FEW or 6 <= len(best) < len(everyone)  # a top is best read in order
    nodes = best if listed else [node for node in everyone if node in best]
    index = {node: i for i, node in enumerate(nodes)}
    edges = sorted((index[a], index[b]) for a in nodes for b in targets.get(a, ()) if b in index)
    peak = max((ranks.get(node, 0) for ranks in ranked for node in nodes), default=0) or 1
    marked = [highlight] if isinstance(highlight, str) else highlight

    def dressed(node: Any, ranks: Ranks) -> Node:
        rank = f"{ranks[node]:#.3g}".rstrip(".") if node in ranks else "no rank" if ranks else ""
        size = math.sqrt(max(0, ranks.get(node, 0)) / peak) if ranks else 0.6
        colour = svg.ORANGE if node in marked else svg.BLUE
        return Node(label(node), rank, size, colour, not targets.get(node))

    panels = []
    for name, ranks in zip(steps, ranked, strict=True):
        dress = [dressed(node, ranks) for node in nodes]
        body = listed_panel(dress, edges) if listed else free_panel(dress, edges, len(steps))
        heading = svg.text(14, 20, fit(label(name), body.width - 28, 14), size=13, bold=True)
        drop = 22 if name != "" else 0
        shapes = [svg.panel(body.width, body.height + drop), heading, body.at(0, drop)]
        panels.append(svg.Block(shapes, body.width, body.height + drop))

    notes = []
    if len(nodes) < len(everyone):
        which = "best-ranked" if ranked[-1] else "most linked-to"
        links = counted(len(edges), "link")
        notes.append(f"The {len(nodes)} {which} of {len(everyone):,} nodes, and their {links}.")
    if not all(targets.get(node) for node in nodes):
        notes.append("A dashed ring marks a dangling node: it has no out-links.")
    return svg.card(svg.beside(panels, 14), title, alt="A directed graph", note=" ".join(notes))


def _checked(ranks: Ranks | None, nodes: Sequence[Any]) -> Ranks:
    given = {} if ranks is None else dict(ranks)
    if given and not any(node in given for node in nodes):
        raise ValueError(
            f"draw.graph: the ranks have keys like {shown(next(iter(given)))}, but the nodes are "
            f"like {shown(nodes[0])}. Use the same names in both."
        )
    return {n: finite(rank, f"draw.graph: the rank of {shown(n)}") for n, rank in given.items()}
