"""Scales from numbers to pixels, and the frame that a chart is drawn in."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from course_lib.draw import svg
from course_lib.draw.labels import fit, shown, text_width


def finite(value: Any, place: str) -> float:
    """The value, if it can be drawn."""
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{place} is {shown(value)}, but only finite numbers can be drawn.")
    return int(value) if isinstance(value, Integral) else float(value)


@dataclass(frozen=True)
class Scale:
    """A range of numbers, and the round ones to mark in it."""

    low: float
    high: float
    ticks: Sequence[float]
    log: bool = False

    def __call__(self, value: float) -> float:
        """Where the value lies, from 0 to 1."""
        f = math.log10 if self.log else float
        return (f(value) - f(self.low)) / (f(self.high) - f(self.low))

    def name(self, tick: float, *, years: bool = False) -> str:
        """A tick as text. With `years`, a scale of four-digit numbers has no separators."""
        if self.log and not (self.ticks[0] >= 1e-3 and self.ticks[-1] <= 1e7):
            lead, power = f"{tick:.0e}".split("e")
            return f"{lead}e{int(power)}" if int(power) else lead
        plain = years and self.low >= 1000 and self.high < 3000
        return f"{tick:.12g}" if plain else f"{tick:,.12g}"


def scale(values: Iterable[float], *, log: bool = False, tight: bool = False) -> Scale:
    """A scale that holds the values. Unless it is `tight`, it ends on round numbers."""
    from matplotlib.ticker import MaxNLocator

    seen = list(values) or [1]
    low, high = float(min(seen)), float(max(seen))
    if low == high:
        low, high = (low / 2, high * 2) if log else (min(0, 2 * low), max(0, 2 * high) or 1)
    if log:
        first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
        leads = (1, 2, 5) if high / low < 100 else (1,)
        step = math.ceil((last - first) / 8) or 1
        powers = range(first // step * step, last + step, step)
        ticks = [float(f"{lead}e{power}") for power in powers for lead in leads]
    else:
        whole = all(value == int(value) for value in seen)
        locator = MaxNLocator(7 if tight else 6, steps=[1, 2, 5, 10], integer=whole)
        ticks = [float(f"{tick:.12g}") + 0.0 for tick in locator.tick_values(low, high)]
    if not tight or sum(low <= tick <= high for tick in ticks) < 2:
        low = max((tick for tick in ticks if tick <= low), default=low)
        high = min((tick for tick in ticks if tick >= high), default=high)
    return Scale(low, high, [tick for tick in ticks if low <= tick <= high], log)


@dataclass(frozen=True)
class Frame:
    """Two scales on a panel."""

    x: Scale
    y: Scale
    width: float = 680
    height: float = 340

    def place(self, x: float, y: float) -> svg.Point:
        """The pixel for a point."""
        left = 26 + max((text_width(self.y.name(tick), 11) for tick in self.y.ticks), default=0)
        right, top, bottom = self.width - 34, 42, self.height - 52
        return left + self.x(x) * (right - left), bottom - self.y(y) * (bottom - top)

    def around(self, marks: Sequence[str], xlabel: str, ylabel: str) -> svg.Block:
        """The marks, with a grid behind them and the axes named."""
        left, bottom = self.place(self.x.low, self.y.low)
        right, _ = self.place(self.x.high, self.y.low)
        xlabel = axis_name(xlabel, self.x.log, right - left)
        shapes = [
            svg.panel(self.width, self.height),
            svg.text(14, 20, axis_name(ylabel, self.y.log, self.width - 28), fill=svg.MUTED),
            svg.text((left + right) / 2, bottom + 35, xlabel, fill=svg.MUTED, anchor="middle"),
        ]
        for tick in self.y.ticks:
            _, y = self.place(self.x.low, tick)
            name = self.y.name(tick)
            shapes.append(svg.line((left, y), (right, y), svg.NEUTRAL))
            shapes.append(svg.text(left - 9, y, name, size=11, fill=svg.MUTED, anchor="end"))
        for tick in self.x.ticks:
            x, _ = self.place(tick, self.y.low)
            name = self.x.name(tick, years=True)
            shapes.append(svg.line((x, bottom), (x, bottom + 4)))
            shapes.append(svg.text(x, bottom + 15, name, size=11, fill=svg.MUTED, anchor="middle"))
        shapes.append(svg.line((left, bottom), (right, bottom)))
        return svg.Block([*shapes, *marks], self.width, self.height)


def axis_name(name: str, log: bool, width: float) -> str:
    """What an axis measures, with a warning if it is logarithmic."""
    return fit(name, width - 80) + (" (log scale)" if name else "log scale") * log


def legend(names: Sequence[str]) -> svg.Block:
    """The name of each series beside its colour."""
    entries = []
    for i, name in enumerate(fit(name, 260) for name in names):
        shapes = [svg.rect(0, 3, 12, 12, svg.tint(svg.colour(i), 0.85), 3), svg.text(18, 9, name)]
        entries.append(svg.Block(shapes, 24 + text_width(name), 18))
    return svg.beside(entries, 10)
