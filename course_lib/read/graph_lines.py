"""What edge lists and adjacency lists share: comments, delimiters and doubtful first lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from course_lib.read import layout
from course_lib.read.files import excerpt, problem, text_lines

Line = tuple[int, str]

TITLE_LINES = 10
_TITLE_WORDS = 15
_SUFFIX = r"[ _-]?(node|page|url|vertex)?[ _-]?(id)?"
SOURCE = re.compile(rf"(source|src|from|origin|parent|(node|id|vertex)[ _]?1){_SUFFIX}", re.I)
TARGET = re.compile(
    rf"(target|dst|dest|destination|to|child|(node|id|vertex)[ _]?2){_SUFFIX}", re.I
)
NODE = re.compile(rf"(node|source|src|vertex|page|id){_SUFFIX}", re.I)

_SHEET_ERROR = re.compile(r"#(N/A|REF!|DIV/0!|VALUE!|NAME\?|NUM!)")
# What a wrong split leaves: "a,", "(1", "[b" or "3 4". Or a fence pasted with the data.
_BADLY_SPLIT = re.compile(r"[,;:]$|^\([^)]*$|\[[^\[\]]*$|\{[^{}]*$|^\d+(\s+-?\d+)+$|^```")


@dataclass(frozen=True)
class Options:
    delimiter: str | None
    header: bool | None
    comments: str
    encoding: str

    def __post_init__(self) -> None:
        layout.check_delimiter(self.delimiter)
        if self.header is not None and not isinstance(self.header, bool):
            raise ValueError(f"header must be True, False or None, not {self.header!r}.")


def content(file: Path, options: Options) -> Iterator[Line]:
    """The numbered lines, less comments and blank rows."""
    marks = tuple(options.comments)
    # Only a mark that stands alone starts a comment mid-line: "page#top" and "50%" are names.
    remark = re.compile(rf"\s[{re.escape(options.comments)}](\s|$)") if marks else None
    for number, line in enumerate(text_lines(file, options.encoding), 1):
        text = line.lstrip(' \t,;"')
        if not text or text.isspace() or (number == 1 and layout.DELIMITER_HINT.fullmatch(line)):
            continue
        if text.startswith(marks):
            if text.lower().startswith("%%matrixmarket"):
                raise problem(file, number, "this is a Matrix Market file. Use read.matrix.")
            if error := _SHEET_ERROR.match(text):
                raise problem(file, number, f"the spreadsheet error {error[0]} stands for a node.")
            continue
        yield number, line[: found.start()] if remark and (found := remark.search(line)) else line


def choose_delimiter(texts: Sequence[str]) -> str:
    """The delimiter that most lines hold, or a space. Lines with a single name have no say."""
    several = [text for text in texts if re.search(r"[\s,;|]", text.strip())]
    for delimiter in "\t;,|":
        if 2 * sum(delimiter in text.strip() for text in several) > len(several):
            return delimiter
    return " "


def split_cells(file: Path, number: int, text: str, delimiter: str) -> list[str]:
    if '"' in text:
        cells = next(layout.rows(file, [text], delimiter, number), (number, []))[1]
    elif delimiter == " ":
        return text.split()
    else:
        cells = list(map(str.strip, text.split(delimiter)))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def reject_bad_split(file: Path, names: Sequence[layout.Row]) -> None:
    """Stop where the names show that the delimiter was guessed wrongly, or is not the only one."""
    for row in names:
        for name in filter(_BADLY_SPLIT.search, row.cells):
            raise problem(
                file,
                row.line,
                f"{excerpt(name)} does not look like one node's name. Separate the names in "
                "one way throughout, or pass delimiter= if this is a name.",
            )


def reject_unknown_header(file: Path, options: Options, names: Sequence[layout.Row]) -> None:
    """Stop where the first row is as likely a title or a header as a part of the graph."""
    first, *rest = names
    if not rest or any(map(layout.is_number, first.cells[:1])):
        return
    uses = Counter(name for row in rest for name in set(row.cells))
    if any(name in uses for name in first.cells):
        return
    linked = sum(any(uses[name] > 1 for name in row.cells) for row in rest)
    # One word alone is a node without links, unless a gap sets it apart.
    wordy = 1 < len(" ".join(first.cells).split()) <= _TITLE_WORDS
    apart = rest[0].line > first.line + 1
    if all(map(layout.is_number, uses)):
        doubt = "stands above numbered nodes"
    elif (wordy or apart) and 4 * linked >= 3 * len(rest) and not _recurs(file, options, first):
        doubt = "shares no node with the lines below it"
    else:
        return
    raise problem(
        file,
        first.line,
        f"{excerpt(' '.join(first.cells))} {doubt}. "
        "Pass header=True to skip it, or header=False if it is part of the graph.",
    )


def _recurs(file: Path, options: Options, row: layout.Row) -> bool:
    """Whether one of the row's names comes up again anywhere below it."""
    names = "|".join(map(re.escape, filter(None, row.cells)))
    mention = re.compile(rf"(?<!\w)({names})(?!\w)")
    return any(mention.search(text) for number, text in content(file, options) if number > row.line)
