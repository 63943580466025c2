"""Bars, histograms and curves."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

from course_lib.draw import svg
from course_lib.draw.axes import Frame, axis_name, finite, legend, scale
from course_lib.draw.labels import fit, label, number, shown, text_width
from course_lib.draw.picture import Picture
from course_lib.plurals import counted

MOST_BARS = 40
THINNEST = 1.0  # pixels; a thinner column fades from sight
MOST_DOTS = 40  # a longer curve is only a line
DASHES = (None, "7 4", "2 4", "10 4 2 4")  # so that a curve shows through one that covers it


def _numbers(values: Any, caller: str) -> dict[Any, float]:
    return {k: finite(v, f"draw.{caller}: the value at {shown(k)}") for k, v in values.items()}


def _nonempty(found: object, caller: str) -> None:
    if not found:
        raise ValueError(f"draw.{caller} got no values. Give it at least one.")


def bars(
    values: Mapping[Any, Any], *, title: str | None = None, xlabel: str = "", log: bool = False
) -> Picture:
    """Horizontal bars, in the order given, for `{name: number}` or `{series: {name: number}}`."""
    values = dict(values)
    grouped = all(isinstance(one, Mapping) for one in values.values())
    series = [_numbers(one, "bars") for one in (values.values() if grouped else [values])]
    names = list(dict.fromkeys(name for one in series for name in one))
    _nonempty(names, "bars")
    note = f"… {len(names) - MOST_BARS:,} more" if len(names) > MOST_BARS else ""
    names = names[:MOST_BARS]
    lengths = [one[name] for one in series for name in names if name in one]
    if log:
        positive = [n for n in lengths if n > 0] or [1]
        axis = scale([min(positive) / 2, *positive], log=True)
    else:
        axis = scale([0, *lengths], tight=True)

    texts = [fit(label(name), 250) for name in names]
    width, thick = 680, 17 if len(series) == 1 else 15
    left = 26 + max(map(text_width, texts))
    span = width - left - 24 - max(text_width(number(n), 11) for n in lengths)
    pitch = (thick + 2) * len(series) + (5 if len(series) == 1 else 12)
    bottom = 16 + pitch * len(names)
    height = bottom + (48 if xlabel or log else 28)
    zero = left + (0 if log else span * axis(0))
    caption = axis_name(xlabel, log, span)
    shapes = [
        svg.panel(width, height),
        svg.text(left + span / 2, bottom + 31, caption, fill=svg.MUTED, anchor="middle"),
    ]
    for tick in axis.ticks:
        x, name = left + span * axis(tick), axis.name(tick)
        shapes.append(svg.line((x, 12), (x, bottom), svg.NEUTRAL))
        shapes.append(svg.text(x, bottom + 12, name, size=11, fill=svg.MUTED, anchor="middle"))
    for i, name in enumerate(names):
        middle = 14 + pitch * (i + 0.5)
        shapes.append(svg.text(left - 10, middle, texts[i], anchor="end"))
        for j, one in enumerate(series):
            if (n := one.get(name)) is None:
                continue
            y = middle + (thick + 2) * (j - (len(series) - 1) / 2)
            start, end = sorted([zero, zero if log and n <= 0 else left + span * axis(n)])
            fill = svg.tint(svg.colour(j), 0.75)
            shapes.append(svg.rect(start, y - thick / 2, end - start, thick, fill, 2))
            shapes.append(svg.text(end + 6, y, number(n), size=11))
    key = [legend([label(name) for name in values])] if grouped else []
    body = svg.stack([*key, svg.Block(shapes, width, height)], 10)
    return svg.card(body, title, alt="A bar chart", note=note)


def histogram(
    counts: Mapping[Any, float],
    *,
    title: str | None = None,
    xlabel: str = "",
    ylabel: str = "count",
    width: float | None = None,
    log: bool = False,
) -> Picture:
    """Columns for `{bin start: count}`. Bins are `width` wide: by default, the smallest step."""
    heights = _numbers(dict(counts), "histogram")
    _nonempty(heights, "histogram")
    starts = sorted(finite(start, "draw.histogram: the start of a bin") for start in heights)
    if width is None:
        width = min((b - a for a, b in pairwise(starts)), default=1)
    if width <= 0:
        raise ValueError(f"draw.histogram: width is {width}, but a bin must be wider than 0.")
    drawn = [start for start in starts if heights[start] > 0 or not log]
    base = min((heights[start] for start in drawn), default=1) / 2 if log else 0
    frame = Frame(
        scale([starts[0], starts[-1] + width], tight=True),
        scale([base, *(heights[start] for start in drawn)], log=log),
    )
    marks = []
    for start in drawn:
        left, floor = frame.place(start, frame.y.low if log else 0)
        right, top = frame.place(start + width, heights[start])
        gap = min(0.75, (right - left) / 10)
        size = max(THINNEST, right - left - 2 * gap), abs(floor - top)
        marks.append(svg.rect(left + gap, min(top, floor), *size, svg.tint(svg.BLUE, 0.7), 1))
    return svg.card(frame.around(marks, xlabel, ylabel), title, alt="A histogram")


def _points(name: Any, curve: Any, first: int) -> list[svg.Point]:
    place = f"draw.curves: in {shown(name)},"
    if not isinstance(curve, Iterable):
        raise TypeError(f"{place} give {{x: y}} or a list of y, not {shown(curve)}.")
    pairs = curve.items() if isinstance(curve, Mapping) else enumerate(curve, first)
    return sorted((finite(x, f"{place} an x"), finite(y, f"{place} y at {x}")) for x, y in pairs)


def curves(
    series: Mapping[str, Mapping[Any, float] | Sequence[float]],
    *,
    title: str | None = None,
    xlabel: str = "",
    ylabel: str = "",
    logx: bool = False,
    logy: bool = False,
    start: int = 1,
) -> Picture:
    """A line for each `{x: y}`, or for each list of y, whose x counts from `start`."""
    if not isinstance(series, Mapping):
        raise TypeError('draw.curves needs its curves by name, as in {"error": [0.5, 0.1]}.')
    given = [_points(name, curve, start) for name, curve in series.items()]
    _nonempty(any(given), "curves")
    kept = [[(x, y) for x, y in c if (x > 0 or not logx) and (y > 0 or not logy)] for c in given]
    xs, ys = [x for c in kept for x, _ in c], [y for c in kept for _, y in c]
    frame = Frame(scale(xs, log=logx, tight=True), scale(ys if logy else [0, *ys], log=logy))
    marks = []
    for i, curve in enumerate(kept):
        marks += _line([frame.place(x, y) for x, y in curve], i)
    lost = sum(map(len, given)) - len(xs)
    note = f"Left out: {counted(lost, 'point')} at or below 0, which a log scale cannot show."
    key = legend([label(name) for name in series])
    body = svg.stack([key, frame.around(marks, xlabel, ylabel)], 10)
    return svg.card(body, title, alt="A line chart", note=note if lost else "")


def _line(points: Sequence[svg.Point], index: int) -> list[str]:
    if not points:
        return []
    colour, dashes = svg.colour(index), DASHES[index % len(DASHES)]
    # Of the points that share a pixel, one is enough.
    corners = [next(same) for _, same in groupby(points, lambda p: (round(p[0]), round(p[1])))]
    steps = "M" + "{} " * len(corners)
    line = svg.path(
        steps,
        *corners,
        stroke=colour,
        stroke_width=2,
        stroke_linejoin="round",
        stroke_dasharray=dashes,
    )
    dots = points if len(points) <= MOST_DOTS else []
    return [line, *(svg.circle(x, y, 3.2, colour, stroke=svg.PANEL) for x, y in dots)]
