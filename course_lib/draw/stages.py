"""The stages of a Spark action, read from top to bottom like the program that made them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from course_lib.draw import svg
from course_lib.draw.labels import fit, label, text_width
from course_lib.draw.picture import Picture
from course_lib.plurals import counted
from course_lib.spark_session.steps import Step
from course_lib.stages import SparkRun, Stage

MOST_STAGES, MOST_STEPS = 24, 14
WIDTH, HEAD, ROW, GAP = 418, 30, 20, 26  # the width lets two runs stand side by side

# PySpark builds these from `mapPartitions`, but they leave no RDD that could lack a partitioner.
_ACTIONS = """aggregate count countByKey countByValue first fold foreach foreachPartition histogram
    isEmpty lookup max mean min reduce reduceByKeyLocally saveAsPickleFile saveAsTextFile stats
    stdev sum take takeOrdered takeSample top variance"""

Place = tuple[int, int]  # a stage's id and a step's position in it


@dataclass(frozen=True)
class _Wire:
    start: Place
    end: Place
    shuffled: bool


def stages(
    runs: SparkRun[Any] | Mapping[str, SparkRun[Any]], *, title: str | None = None
) -> Picture:
    """The stages of one result of `course_lib.stages.measure`, or of several by name.

    Each stage lists its calls, with what they do to the partitioner and which are cached.
    """
    named = runs if isinstance(runs, Mapping) else {"": runs}
    if not named:
        raise ValueError("draw.stages got an empty dict. Give it measure(rdd), or several by name.")
    for run in named.values():
        if not isinstance(run, SparkRun):
            raise TypeError(
                f"draw.stages needs what course_lib.stages.measure returns, "
                f"not {type(run).__name__}. Write draw.stages(measure(rdd))."
            )
        if not all(stage.steps for stage in run.stages):
            raise ValueError("draw.stages needs a run that was measured without detail=False.")
    body = svg.beside(_column(label(name), run) for name, run in named.items())
    note = (
        "A stage runs one task per partition. Grey lines stay inside a task. Orange lines are "
        "shuffles, and the call that shuffles shows on both sides. hash(n) is a partitioner: "
        "by the key's hash, into n partitions."
    )
    return svg.card(body, title, alt="Spark stages", note=note)


def _size(n: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if n < 999.5:
            return f"{n:.3g} {unit}"
        n /= 1000
    return f"{n:,.1f} GB"


def _column(name: str, run: SparkRun[Any]) -> svg.Block:
    totals = f"{counted(len(run.stages), 'stage')}, {counted(run.tasks, 'task')}, "
    totals += f"{_size(run.shuffle_bytes)} shuffled"
    blocks = [svg.paragraph(name, WIDTH, size=13, fill=svg.INK, bold=True)] if name else []
    blocks = [svg.stack([*blocks, svg.paragraph(totals, WIDTH)], 1)]
    blocks.append(_pipeline(run.stages[:MOST_STAGES]))
    if len(run.stages) > MOST_STAGES:
        more = counted(len(run.stages) - MOST_STAGES, "more stage")
        blocks.append(svg.paragraph(f"… and {more}", WIDTH))
    return svg.stack(blocks, 8)


def _pipeline(shown: Sequence[Stage]) -> svg.Block:
    rows: dict[Place, float] = {}
    spans, y = [], 0.0
    for stage in shown:
        top, y = y, y + HEAD
        for i in range(len(stage.steps))[-MOST_STEPS:]:
            rows[stage.id, i], y = y + ROW / 2, y + ROW
        spans.append((top, y + 6))
        y += 6 + GAP
    wires = [wire for wire in _wires(shown) if wire.start in rows and wire.end in rows]
    lanes = _lanes(list(rows), wires)
    widest = max(lanes.values(), default=0)
    pitch = min(14, 70 / (widest or 1))
    dots = {place: (18 + pitch * lanes[place], rows[place]) for place in rows}
    left = 18 + pitch * widest + 16

    shapes = []
    for number, (stage, (top, bottom)) in enumerate(zip(shown, spans, strict=True), 1):
        shapes += _frame(number, stage, top, bottom, left)
    shapes += [_line(dots[wire.start], dots[wire.end], wire.shuffled) for wire in wires]
    for stage in shown:
        for i in range(len(stage.steps))[-MOST_STEPS:]:
            shapes += _row(stage, stage.steps[i], dots[stage.id, i], left)
    return svg.Block(shapes, WIDTH, max(0, y - 4))


def _wires(shown: Sequence[Stage]) -> Iterator[_Wire]:
    ends = {stage.id: (stage.id, len(stage.steps) - 1) for stage in shown}
    for stage in shown:
        for i, step in enumerate(stage.steps):
            yield from (_Wire((stage.id, j), (stage.id, i), False) for j in step.inputs)
            yield from (_Wire(ends[s], (stage.id, i), True) for s in step.shuffles if s is not None)


def _lanes(places: Sequence[Place], wires: Sequence[_Wire]) -> dict[Place, int]:
    """Each step takes the first lane down which no wire is passing, as in a commit graph."""
    needed_until = {wire.start: wire.end for wire in sorted(wires, key=lambda wire: wire.end)}
    lanes: dict[Place, int] = {}
    for place in places:
        busy = {lane for other, lane in lanes.items() if needed_until.get(other, other) > place}
        lanes[place] = min(set(range(len(busy) + 1)) - busy)
    return lanes


def _frame(number: int, stage: Stage, top: float, bottom: float, left: float) -> list[str]:
    facts = counted(stage.tasks, "partition")
    if len(stage.steps) > MOST_STEPS:
        facts = f"last {MOST_STEPS} of {len(stage.steps)} calls, {facts}"
    if stage.writes_shuffle:
        after, colour = f"shuffle: {_size(stage.shuffle_write_bytes)}", svg.ORANGE
    else:
        after, colour = "result", svg.MUTED
    return [
        svg.Block([svg.panel(WIDTH, bottom - top)], WIDTH, bottom - top).at(0, top),
        svg.text(left, top + 17, f"Stage {number}", bold=True),
        svg.text(WIDTH - 12, top + 17, facts, fill=svg.MUTED, anchor="end"),
        svg.text(left, bottom + GAP / 2, after, size=11.5, fill=colour),
    ]


def _line(start: svg.Point, end: svg.Point, shuffled: bool) -> str:
    """Down the lane of its start, and across just before its end."""
    turn, middle = end[1] - ROW, end[1] - ROW / 2
    return svg.path(
        "M{} L{} C{} {} {}",
        *(start, (start[0], turn), (start[0], middle), (end[0], middle), end),
        stroke=svg.ORANGE if shuffled else svg.WIRE,
        stroke_width=2,
        stroke_dasharray="5 3" if shuffled else None,
    )


def _row(stage: Stage, step: Step, dot: svg.Point, left: float) -> list[str]:
    fill = svg.PURPLE if step.storage else svg.ORANGE if step.shuffles else svg.MUTED
    shapes = [svg.circle(*dot, 4.5, fill, stroke=svg.PANEL, stroke_width=1.5)]
    tags = [(step.storage, svg.PURPLE), _partitioning(stage, step)]
    if None in step.shuffles:
        tags.insert(0, ("earlier shuffle", svg.ORANGE))
    right = WIDTH - 10.0
    for words, colour in reversed(tags):
        if words:
            words = fit(words, 150, 11)
            width = text_width(words, 11) + 10
            shapes += [
                svg.rect(right - width, dot[1] - 8, width, 16, svg.tint(colour), 8),
                svg.text(right - width / 2, dot[1], words, size=11, fill=colour, anchor="middle"),
            ]
            right -= width + 4
    name = fit(step.name, max(right - left, 30), mono=True)
    return [*shapes, svg.text(left, dot[1], name, mono=True)]


def _partitioning(stage: Stage, step: Step) -> tuple[str, str]:
    """What the step does to the partitioner, and the colour to say it in."""
    before = [one for i in step.inputs if (one := stage.steps[i].partitioner)]
    ends_after_shuffle = stage.writes_shuffle and step is stage.steps[-1]
    if ends_after_shuffle or step.name in _ACTIONS.split():
        return "", svg.MUTED
    if step.partitioner is None:
        return f"drops {before[0]}" if before else "", svg.PINK
    verb = "keeps " if step.partitioner in before else "sets " if step.shuffles else ""
    return verb + step.partitioner, svg.GREEN
