"""Graphs as text: one edge a line, or one node and its targets a line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from course_lib.read import layout
from course_lib.read.files import Location, Source, excerpt, find, problem, text_lines

Line = tuple[int, str]

_SUFFIX = r"[ _-]?(node|page|url|vertex)?[ _-]?(id)?"
_SOURCE = re.compile(rf"(source|src|from|origin|parent|(node|id|vertex)[ _]?1){_SUFFIX}", re.I)
_TARGET = re.compile(
    rf"(target|dst|dest|destination|to|child|(node|id|vertex)[ _]?2){_SUFFIX}", re.I
)
_NODE = re.compile(rf"(node|source|src|vertex|page|id){_SUFFIX}", re.I)
_TARGETS = re.compile(r"targets|neighbou?rs|(out[ _-]?)?links|edges|adjacency([ _]list)?", re.I)
_TITLE_LINES = 10


@dataclass(frozen=True)
class _Options:
    delimiter: str | None
    header: bool | None
    comments: str
    encoding: str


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
    layout.check_delimiter(delimiter)
    options = _Options(delimiter, header, comments, encoding)
    return Source(find(path), partial(_edges, options=options))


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
    layout.check_delimiter(delimiter)
    options = _Options(delimiter, header, comments, encoding)
    return Source(find(path), partial(_adjacency, options=options))


def _content(file: Path, options: _Options) -> Iterator[Line]:
    """The numbered lines, less comments and blank rows."""
    marks = tuple(options.comments)
    # Only a mark that stands alone starts a comment mid-line: "page#top" and "50%" are names.
    remark = re.compile(rf"\s[{re.escape(options.comments)}](\s|$)") if marks else None
    for number, line in enumerate(text_lines(file, options.encoding), 1):
        text = line.lstrip(' \t,;"')
        if not text or text.isspace():
            continue
        if text.startswith(marks):
            if text.lower().startswith("%%matrixmarket"):
                raise problem(file, number, "this is a Matrix Market file. Use read.matrix.")
            continue
        yield number, line[: found.start()] if remark and (found := remark.search(line)) else line


def _choose_delimiter(texts: Sequence[str]) -> str:
    """The delimiter that most lines hold, or a space. Lines with a single name have no say."""
    several = [text for text in texts if re.search(r"[\s,;|]", text.strip())]
    for delimiter in "\t;,|":
        if 2 * sum(delimiter in text.strip() for text in several) > len(several):
            return delimiter
    return " "


def _cells(file: Path, number: int, text: str, delimiter: str) -> list[str]:
    if '"' in text:
        cells = next(layout.rows(file, [text], delimiter, number), (number, []))[1]
    elif delimiter == " ":
        return text.split()
    else:
        cells = list(map(str.strip, text.split(delimiter)))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _bare_edge(text: str) -> str:
    """Without the attributes that networkx writes after an edge, and with a tab for an arrow."""
    if text.endswith("}"):
        text = re.sub(r"[\s,;]\{.*", "", text)
    return text.replace(" -> ", "\t") if ">" in text else text


def _edges(file: Path, options: _Options) -> Iterator[tuple[str, str]]:
    lines = _content(file, options)
    head = list(islice(lines, layout.SAMPLE_LINES))
    if not head:
        return
    delimiter = options.delimiter or _choose_delimiter([_bare_edge(text) for _, text in head])

    def split(number: int, text: str) -> list[str]:
        text = _bare_edge(text)
        # Lists typed by hand mix tabs and spaces.
        spaced = delimiter == "\t" and "\t" not in text.strip()
        return _cells(file, number, text, " " if spaced else delimiter)

    sample = [layout.Row(number, split(number, text)) for number, text in head]
    skip, source, target = _edge_header(file, sample, options.header)
    model = sample[max(skip - 1, 0)]
    width = max(len(model.cells), 2)
    for number, text in chain(head[skip:], lines):
        cells = split(number, text)
        if len(cells) <= max(source, target) or not (cells[source] and cells[target]):
            raise problem(file, number, f"expected a source and a target in {excerpt(text)}.")
        if skip and cells == model.cells:
            continue  # The header again, where files were joined.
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


def _edge_header(
    file: Path, sample: Sequence[layout.Row], header: bool | None
) -> tuple[int, int, int]:
    """How many rows come before the first edge, and the columns of the source and the target."""
    if header is False:
        return 0, 0, 1
    for index, row in enumerate(sample[:_TITLE_LINES]):
        sources = [n for n, cell in enumerate(row.cells) if _SOURCE.fullmatch(cell)]
        targets = [n for n, cell in enumerate(row.cells) if _TARGET.fullmatch(cell)]
        # "node1 node2" is an edge if those names, or "node3", come up below it.
        below = (cell for later in sample[index + 1 :] for cell in later.cells[:2])
        if sources and targets:
            if row.cells[sources[0]][-1] == "1" and any(
                cell.startswith(row.cells[sources[0]][:-1]) for cell in below
            ):
                break
            return index + 1, sources[0], targets[0]
        if len(row.cells) == len(sample[-1].cells):
            break  # This could be an edge, so nothing below it is a header.
    if header:
        return 1, 0, 1
    _reject_unknown_header(file, sample)
    return 0, 0, 1


def _reject_unknown_header(file: Path, sample: Sequence[layout.Row]) -> None:
    first, *rest = sample
    numbered = rest and all(layout.is_number(cell) for row in rest for cell in row.cells[:2])
    if numbered and not any(map(layout.is_number, first.cells[:1])):
        raise problem(
            file,
            first.line,
            f"{excerpt(' '.join(first.cells))} stands above numbered nodes. "
            "Pass header=True to skip it, or header=False if it is part of the graph.",
        )


def _choose_marker(texts: Sequence[str]) -> str | None:
    """What sets a node apart from its list of targets, if that differs from the delimiter."""
    for marker in ("->", ": ", ":"):
        counts = [f"{text} ".replace("://", "").count(marker) for text in texts]
        if max(counts) == 1 and 2 * sum(counts) > len(texts):
            return marker
    # Hadoop's form: the node, one tab, the list. Names with spaces mean that tabs part them all.
    parts = [text.strip().split("\t") for text in texts]
    if max(map(len, parts)) == 2 and not any(" " in part[0].strip() for part in parts):
        return "\t"
    return None


def _adjacency(file: Path, options: _Options) -> Iterator[tuple[str, list[str]]]:
    lines = _content(file, options)
    head = list(islice(lines, layout.SAMPLE_LINES))
    if not head:
        return
    texts = [text for _, text in head]
    marker = _choose_marker(texts)
    if marker == options.delimiter:
        marker = None
    delimiter = options.delimiter or _choose_delimiter(
        [text.partition(marker)[2] for text in texts] if marker else texts
    )

    def split(number: int, text: str) -> list[str]:
        if not marker:
            return _cells(file, number, text, delimiter)
        node, found, targets = f"{text} ".partition(marker)
        if not found and len(_cells(file, number, text, delimiter)) > 1:
            raise problem(file, number, f"expected {marker!r} after the node in {excerpt(text)}.")
        targets = targets.strip()
        if targets.startswith("[") and targets.endswith("]"):  # A printed Python or JSON list.
            names = _cells(file, number, targets[1:-1], ",")
            return [node.strip(" \t\"'"), *(name.strip("'") for name in names)]
        return [node.strip(' \t"'), *_cells(file, number, targets, delimiter)]

    sample = [layout.Row(number, split(number, text)) for number, text in head]
    skip = options.header
    if skip is None:
        node, *targets = sample[0].cells
        skip = bool(_NODE.fullmatch(node) and targets and _TARGETS.fullmatch(targets[0]))
        if not skip:
            _reject_unknown_header(file, sample)
    previous = None
    for number, text in chain(head[skip:], lines):
        node, *targets = split(number, text)
        if not node:
            raise problem(file, number, f"the node's name is missing in {excerpt(text)}.")
        if node == previous:
            cause = f"node {node!r} has a second line. For one edge a line, use read.edges."
            raise problem(file, number, cause)
        previous = node
        yield node, list(filter(None, targets))
