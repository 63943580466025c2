"""How evenly the shuffle spread its records over the reducers."""

import math
from collections.abc import Mapping, Sequence
from typing import Protocol

from course_lib.draw import svg
from course_lib.draw.labels import fit, label, number, text_width
from course_lib.draw.picture import Picture

HOT = 1.5  # times the even share; a hash alone is seldom so uneven


class Loaded(Protocol):
    """What `loads` needs of a result."""

    @property
    def loads(self) -> Sequence[int]: ...


Loads = Loaded | Sequence[int]


def loads(runs: Loads | Mapping[str, Loads], *, title: str | None = None) -> Picture:
    """Records per reducer, of one result or list or of several by name, on one scale."""
    named = runs if isinstance(runs, Mapping) else {"Records per reducer": runs}
    counts = {label(name): _counts(name, run) for name, run in named.items()}
    if not counts:
        raise ValueError("draw.loads got an empty dict. Give it a result, or results by name.")
    across = 2 if len(counts) == 4 else min(len(counts), 3)
    width = min(560, (svg.ROOM - 16 * (across - 1)) / across)
    peak = max(map(max, counts.values()))
    body = svg.beside((load_panel(name, one, peak, width, 250) for name, one in counts.items()), 16)
    note = "Records per reducer, on one scale. " if len(counts) > 1 else ""
    note += f"Orange is over {HOT} × the even share."
    return svg.card(body, title, alt="Records per reducer", note=note)


def _counts(name: str, run: Loads) -> list[int]:
    counts = list(run.loads if hasattr(run, "loads") else run)
    if not counts:
        raise ValueError(f"draw.loads: {name!r} has no reducers. A map-only job shuffles nothing.")
    return counts


def load_panel(
    name: str, counts: Sequence[int], peak: float, width: float, height: float
) -> svg.Block:
    """A bar for each reducer, where `peak` records fill the height."""
    most, even = max(counts), sum(counts) / len(counts)
    verdict = f"busiest: {number(most)}, or {most / even:.1f} × even" if most else "no records"
    shapes = [
        svg.panel(width, height),
        svg.text(14, 20, fit(name, width - 28, 14), size=13, bold=True),
        svg.text(14, 39, verdict, fill=svg.MUTED),
    ]
    left, right, base = 14, width - 50, height - 42
    slot, scale = (right - left) / len(counts), (base - 72) / (peak or 1)
    bar = min(slot * 0.76, 64)
    labelled = text_width(number(most), 10.5) < slot
    every = math.ceil((text_width(str(len(counts)), 11) + 6) / slot)
    level = base - even * scale
    values = []
    for i, n in enumerate(counts):
        x, y = left + (i + 0.5) * slot, base - n * scale
        hot = n > HOT * even
        fill = svg.tint(svg.ORANGE, 0.8) if hot else svg.tint(svg.BLUE, 0.6)
        shapes.append(svg.rect(x - bar / 2, y, bar, base - y, fill, min(2, bar / 4)))
        if labelled:
            above = level if 0 < y - level < 16 else y  # keep the number off the dashed line
            values.append(svg.text(x, above - 9, number(n), size=10.5, anchor="middle"))
        if i % every == 0:
            values.append(svg.text(x, base + 12, str(i), size=11, fill=svg.MUTED, anchor="middle"))
    shapes += [
        svg.line((left, base), (right, base)),
        svg.line((left, level), (right + 2, level), svg.INK, stroke_dasharray="4 3", opacity=0.7),
        svg.text(right + 7, level - 6, "even", size=11, fill=svg.MUTED),
        svg.text(right + 7, level + 6, "share", size=11, fill=svg.MUTED),
        svg.text(
            (left + right) / 2, base + 28, "reducer", size=11, fill=svg.MUTED, anchor="middle"
        ),
    ]
    return svg.Block([*shapes, *values], width, height)
