"""The records of a run, flowing from the splits to the reducers."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Protocol

from course_lib.draw import svg
from course_lib.draw.boxes import draw_box, wanted_width
from course_lib.draw.labels import fit, number, text_width
from course_lib.draw.loads import load_panel
from course_lib.draw.picture import Picture
from course_lib.draw.steps import GROUP, PARTITION, Colours, Step, key_colours, links, steps
from course_lib.plurals import counted
from course_lib.trace import Trace

MOST_RECORDS = 300  # at any one step; beyond this, nearly every row would be left out
MOST_TASKS = 12
MOST_JOBS = 5
MOST_COUNTERS = 24
TOP = 28  # room for the names of the steps
BETWEEN = 12  # between the boxes of a column


class Run(Protocol):
    """What `flow` needs of a result."""

    @property
    def traces(self) -> Sequence[Trace]: ...
    @property
    def counters(self) -> Mapping[str, float]: ...
    @property
    def loads(self) -> Sequence[int]: ...


def flow(x: Run | Trace | Sequence[Trace], *, title: str | None = None) -> Picture:
    """Draw a result, a trace or a chain of traces. A large run shows counters and loads."""
    if isinstance(x, Trace):
        x = [x]
    if isinstance(x, list | tuple) and x and all(isinstance(one, Trace) for one in x):
        traces: Sequence[Trace] = x
    elif not isinstance(x, Sequence) and hasattr(x, "traces"):
        if not x.traces or not all(map(_readable, x.traces)):
            note = "Too large to draw record by record. Run the job on a few records to see them."
            body = _summary(x.counters, x.loads)
            return svg.card(body, title, alt="The counters and loads of a run", note=note)
        traces = x.traces
    else:
        raise TypeError(
            f"draw.flow needs the result of run(job, records), but got a {type(x).__name__}."
        )
    return svg.card(_chain(traces), title, alt="Records flowing through a MapReduce job")


def _counters(trace: Trace) -> dict[str, int]:
    return {
        "map_input_records": sum(len(task.inputs) for task in trace.maps),
        "map_output_records": sum(len(task.emitted) for task in trace.maps),
        "shuffle_records": sum(len(task.shuffled) for task in trace.maps),
        "reduce_input_groups": sum(len(task.groups) for task in trace.reduces),
        "reduce_output_records": sum(len(task.emitted) for task in trace.reduces),
    }


def _readable(trace: Trace) -> bool:
    tasks = max(len(trace.maps), len(trace.reduces))
    return tasks <= MOST_TASKS and max(_counters(trace).values()) <= MOST_RECORDS


def _summary(counters: Mapping[str, float], loads: Sequence[int]) -> svg.Block:
    rows = [(str(name), number(n)) for name, n in counters.items()]
    if len(rows) > MOST_COUNTERS:
        rows[MOST_COUNTERS - 1 :] = [(f"… {len(rows) - MOST_COUNTERS + 1} more", "")]
    width, height = 330, max(22 * len(rows) + 46, 230 if loads else 0)
    shapes = [
        svg.panel(width, height),
        svg.text(14, 20, "Counters", size=13, bold=True),
    ]
    for i, (name, value) in enumerate(rows):
        name = fit(name, width - 40 - text_width(value, mono=True), mono=True)
        shapes.append(svg.text(14, 47 + 22 * i, name, fill=svg.MUTED, mono=True))
        shapes.append(svg.text(width - 14, 47 + 22 * i, value, anchor="end", mono=True))
    panels = [svg.Block(shapes, width, height)]
    if loads:
        panels.append(load_panel("Records per reducer", loads, max(loads), 440, height))
    return svg.beside(panels, 16)


def _chain(traces: Sequence[Trace]) -> svg.Block:
    kept = list(enumerate(traces, 1))
    if len(kept) > MOST_JOBS:
        del kept[MOST_JOBS - 2 : -1]
    colours = key_colours([trace for _, trace in kept if _readable(trace)])
    blocks = []
    for i, (position, trace) in enumerate(kept):
        if i and (skipped := position - kept[i - 1][0] - 1):
            blocks.append(svg.paragraph(f"… {counted(skipped, 'more job')}", svg.ROOM))
        if _readable(trace):
            body = _job(trace, colours)
        else:
            sent = [reducer for task in trace.maps for reducer, _, _ in task.shuffled]
            body = _summary(_counters(trace), [sent.count(r) for r in range(len(trace.reduces))])
        if len(traces) > 1:
            name = f"Job {position} of {len(traces)}"
            body = svg.stack([svg.paragraph(name, svg.ROOM, size=13, bold=True), body], 6)
        blocks.append(body)
    return svg.stack(blocks, 26)


def _widths(columns: Sequence[Step], room: float) -> list[float]:
    """Narrow columns get what they want, and the others share what is left."""
    wanted = [max([text_width(c.name, 13), 84, *map(wanted_width, c.boxes)]) for c in columns]
    widths = list(wanted)
    for done, i in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[i] = min(wanted[i], room / (len(wanted) - done))
        room -= widths[i]
    return widths


def _job(trace: Trace, colours: Colours) -> svg.Block:
    columns = steps(trace, colours)
    # The third gap is the shuffle, whose lines cross and so need the most room.
    gaps = [24.0, 28.0, 72.0, 22.0][: len(columns) - 1]
    widths = _widths(columns, svg.ROOM - sum(gaps))
    stretch = min(1.7, (svg.ROOM - sum(widths)) / sum(gaps))
    lefts = [sum(widths[:i]) + stretch * sum(gaps[:i]) for i in range(len(columns))]
    drawn = [[draw_box(box, w) for box in c.boxes] for c, w in zip(columns, widths, strict=True)]

    # The boxes of one task share a lane, and the shorter side of the shuffle is centred.
    lanes = [
        [max(block.height for block, _ in task) + BETWEEN for task in zip(*side, strict=True)]
        for side in (drawn[:GROUP], drawn[GROUP:])
    ]
    height = max(*map(sum, lanes), BETWEEN) - BETWEEN
    shapes: list[str] = []
    ports: dict[Hashable, float] = {}
    for step, column in enumerate(columns):
        shapes.append(svg.text(lefts[step] + 1, 9, column.name, bold=True))
        side = lanes[step >= GROUP]
        top = TOP + (height + BETWEEN - sum(side)) / 2
        for (block, heights), lane in zip(drawn[step], side, strict=True):
            shapes.append(block.at(lefts[step], top))
            ports |= {port: top + y for port, y in heights.items()}
            top += lane

    wires = []
    if len(columns) > GROUP:
        left, right = lefts[PARTITION] + widths[PARTITION] + 7, lefts[GROUP] - 7
        wires.append(svg.rect(left, -4, right - left, TOP + height + 8, svg.NEUTRAL, 7))
        wires.append(svg.text((left + right) / 2, 9, "Shuffle", anchor="middle", bold=True))
    for source, target, colour in links(trace, colours):
        if source in ports and target in ports:
            start = lefts[source[0]] + widths[source[0]], ports[source]
            end = lefts[target[0]], ports[target]
            weight, opacity = (1.5, 0.75) if source[0] == PARTITION else (1.1, 0.5)
            wires.append(svg.curve(start, end, colour, stroke_width=weight, opacity=opacity))
    return svg.Block([*dict.fromkeys(wires), *shapes], lefts[-1] + widths[-1], TOP + height)
