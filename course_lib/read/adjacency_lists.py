"""Graphs as text, one node and its targets a line."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from course_lib.read import graph_lines, layout
from course_lib.read.files import Location, Source, excerpt, find, problem
from course_lib.read.graph_lines import NODE, SOURCE, TARGET, Options, split_cells

_TARGETS = re.compile(r"targets|neighbou?rs|(out[ _-]?)?links|edges|adjacency([ _]list)?", re.I)
# Enough to tell an edge list from an adjacency list, in memory that does not grow with the file.
_REMEMBERED_NODES = 10_000


def adjacency(
    path: Location,
    *,
    delimiter: str | None = None,
    header: bool | None = None,
    comments: str = "#%",
    encoding: str = "utf-8",
) -> Source[tuple[str, list[str]]]:
    """`(node, [targets])`, all strings, for lines such as "a b c", "a: b, c" or "a -> b c".

    The options are those of `edges`.
    """
    options = Options(delimiter, header, comments, encoding)
    return Source(find(path), partial(_adjacency, options=options))


def _choose_marker(texts: Sequence[str]) -> str | None:
    """What sets a node apart from its list of targets, if that differs from the delimiter."""
    several = [f"{text} " for text in texts if re.search(r"[\s,;|:>]", text.strip())]
    addresses = any("://" in text for text in texts)
    for marker in ("->", ": ") if addresses else ("->", ": ", ":"):
        counts = [text.count(marker) for text in several]
        if max(counts, default=0) == 1 and 2 * sum(counts) > len(several):
            return marker
    # Hadoop's form: the node, one tab, the list. Names with spaces mean that tabs part them all.
    parts = [text.strip().split("\t") for text in texts]
    if max(map(len, parts)) == 2 and not any(" " in part[0].strip() for part in parts):
        return "\t"
    return None


def _targets(file: Path, number: int, text: str, delimiter: str) -> list[str]:
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):  # A printed Python or JSON list.
        return [name.strip("'") for name in split_cells(file, number, text[1:-1], ",")]
    return split_cells(file, number, text, delimiter)


def _named_header(file: Path, sample: Sequence[layout.Row]) -> int:
    """The number of rows up to and including a header such as "node,targets"; 0 without one."""
    for index, row in enumerate(sample[: graph_lines.TITLE_LINES]):
        if len(row.cells) > 1:
            node, second, *_ = row.cells
            if SOURCE.fullmatch(node) and TARGET.fullmatch(second) and not node.endswith("1"):
                raise problem(file, row.line, "this is an edge list's header. Use read.edges.")
            return index + 1 if NODE.fullmatch(node) and _TARGETS.fullmatch(second) else 0
    return 0


def _adjacency(file: Path, options: Options) -> Iterator[tuple[str, list[str]]]:
    lines = graph_lines.content(file, options)
    head = list(islice(lines, layout.SAMPLE_LINES))
    if not head:
        return
    texts = [text for _, text in head]
    marker = _choose_marker(texts)
    if marker == options.delimiter:
        marker = None
    delimiter = options.delimiter or graph_lines.choose_delimiter(
        [text.partition(marker)[2] for text in texts] if marker else texts
    )
    inner = None

    def split(number: int, text: str) -> list[str]:
        if not marker:
            cells = split_cells(file, number, text, delimiter)
            if inner and len(cells) == 2:
                return [cells[0], *_targets(file, number, cells[1], inner)]
            return cells or [""]
        node, found, targets = f"{text} ".partition(marker)
        if not found and len(split_cells(file, number, text, delimiter)) > 1:
            raise problem(file, number, f"expected {marker!r} after the node in {excerpt(text)}.")
        return [node.strip(" \t\"'"), *_targets(file, number, targets, delimiter)]

    sample = [layout.Row(number, split(number, text)) for number, text in head]
    named = 0 if options.header is False else _named_header(file, sample)
    skip = named or int(bool(options.header))
    if named and not marker and all(len(row.cells) <= 2 for row in sample):
        # A table of two columns, with a whole list in each cell of the second.
        inner = graph_lines.choose_delimiter([row.cells[-1] for row in sample[skip:]])
        sample = [layout.Row(number, split(number, text)) for number, text in head]
    if options.header is None and not named:
        graph_lines.reject_unknown_header(file, options, sample)
    if not options.delimiter:
        graph_lines.reject_bad_split(file, sample[skip:])
    seen: set[str] = set()
    for number, text in chain(head[skip:], lines):
        node, *targets = split(number, text)
        if not node:
            raise problem(file, number, f"the node's name is missing in {excerpt(text)}.")
        if node in seen:
            cause = f"node {node!r} has a second line. For one edge a line, use read.edges."
            raise problem(file, number, cause)
        if len(seen) == _REMEMBERED_NODES:
            seen.clear()
        seen.add(node)
        yield node, list(filter(None, targets))
