"""Graphs as text, one edge a line."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from course_lib.read import graph_lines, layout
from course_lib.read.files import Location, Source, excerpt, find, problem
from course_lib.read.graph_lines import SOURCE, TARGET, Options, split_cells


def edges(
    path: Location,
    *,
    delimiter: str | None = None,
    header: bool | None = None,
    comments: str = "#%",
    encoding: str = "utf-8",
) -> Source[tuple[str, str]]:
    """`(source, target)`, both strings, for each line of an edge list. Weights are left out.

    A header with usual names, such as "source,target" or "from to", is recognised; `header`
    says outright whether there is one. Lines that start with a character of `comments` are skipped.
    """
    options = Options(delimiter, header, comments, encoding)
    return Source(find(path), partial(_edges, options=options))


def _bare_edge(text: str) -> str:
    """Without the attributes that networkx writes after an edge, and with a tab for an arrow."""
    if text.endswith("}"):
        text = re.sub(r"[\s,;]\{.*", "", text)
    return text.replace(" -> ", "\t") if ">" in text else text


def _edges(file: Path, options: Options) -> Iterator[tuple[str, str]]:
    lines = graph_lines.content(file, options)
    head = list(islice(lines, layout.SAMPLE_LINES))
    if not head:
        return
    delimiter = options.delimiter or graph_lines.choose_delimiter(
        [_bare_edge(text) for _, text in head]
    )

    def split(number: int, text: str) -> list[str]:
        text = _bare_edge(text)
        # Lists typed by hand mix tabs and spaces.
        spaced = delimiter == "\t" and "\t" not in text.strip()
        return split_cells(file, number, text, " " if spaced else delimiter)

    sample = [layout.Row(number, split(number, text)) for number, text in head]
    named = None if options.header is False else _named_columns(sample)
    skip, source, target = named or (int(bool(options.header)), 0, 1)
    ends = [
        layout.Row(row.line, row.cells[source : source + 1] + row.cells[target : target + 1])
        for row in sample[skip:]
    ]
    if options.header is None and not named:
        graph_lines.reject_unknown_header(file, options, ends)
    if not options.delimiter:
        graph_lines.reject_bad_split(file, ends)
    header = sample[skip - 1].cells if skip else []
    # Files joined end to end repeat their header. A line of counts could well be an edge too.
    repeated = None if any(map(layout.is_number, header)) else header
    # The row that sets the width. A first line that is skipped unread may be a mere title.
    model = sample[skip - 1] if named else max(sample[: skip + 1], key=lambda row: len(row.cells))
    width, last = max(len(model.cells), 2), max(source, target)
    for number, text in chain(head[skip:], lines):
        cells = split(number, text)
        if len(cells) <= last or not (cells[source] and cells[target]):
            raise problem(file, number, f"expected a source and a target in {excerpt(text)}.")
        if cells == repeated:
            continue
        if len(cells) > width or (not skip and len(cells) < width):
            raise problem(
                file,
                number,
                f"{excerpt(text)} has {len(cells)} cells, but line {model.line} has "
                f"{len(model.cells)}. For a node and all its targets, use read.adjacency.",
            )
        if width > 2 and not skip and not all(map(layout.is_number, cells[2:])):
            raise problem(
                file,
                number,
                f"only numbers may follow the source and target in {excerpt(text)}. Start a title "
                "with #, quote names that hold the delimiter, or name the columns in a header.",
            )
        yield cells[source], cells[target]


def _named_columns(sample: Sequence[layout.Row]) -> tuple[int, int, int] | None:
    """How many rows come before the first edge, and the columns of the source and the target."""
    for index, row in enumerate(sample[: graph_lines.TITLE_LINES]):
        sources = [n for n, cell in enumerate(row.cells) if SOURCE.fullmatch(cell)]
        targets = [n for n, cell in enumerate(row.cells) if TARGET.fullmatch(cell)]
        if sources and targets:
            # "node1 node2" is an edge if those names, or "node3", come up below it.
            name = row.cells[sources[0]]
            below = (cell for later in sample[index + 1 :] for cell in later.cells[:2])
            if name[-1] == "1" and any(cell.startswith(name[:-1]) for cell in below):
                return None
            return index + 1, sources[0], targets[0]
        if len(row.cells) == len(sample[-1].cells):
            return None  # This could be an edge, so nothing below it is a header.
    return None
