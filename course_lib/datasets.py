"""The course's real data. Sources and licences are in the data folder's README.md.

Record sets are fresh lists of `(key, value)` pairs: walk, slice or change them freely.
"""

import csv
import gzip
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from course_lib import read

Row = dict[str, Any]

_PACKAGE = Path(__file__).resolve().parent
FOLDER = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent / "data"
SITE = "https://docs.python.org/3.11/"

_FILES = {
    "speeches": "speeches",
    "pages": "pages.warc.gz",
    "links": "links.csv",
    "link_matrix": "link_matrix.mtx",
    "page_ranks": "page_ranks.csv",
    "flights": "flights.csv.gz",
    "planes": "planes.csv",
    "airports": "airports.csv",
    "airlines": "airlines.csv",
}
_TITLES = ("Mr", "Mrs", "Ms", "Messrs", "Dr", "St", "Gen", "Col", "Capt", "Lieut", "Hon", "Gov")
# Closing punctuation before a capital, unless the stop belongs to an initial or a title.
_SENTENCE_END = re.compile(
    r"([.!?](?<!\b[A-Z]\.)"
    + "".join(rf"(?<!\b{title}\.)" for title in _TITLES)
    + r"""["'”’)\]]*) +(?=["'“‘(\[]?[A-Z])"""
)


def path(name: str) -> str:
    """Where a data set is stored, by its name ("links") or its file's ("links.csv").

    A string, because Spark's readers take no `Path`. The edge list has no header row:
    `spark().read.csv(path("links"))` gives one row per link.
    """
    file = _FILES.get(name, name)
    if file not in _FILES.values():
        raise ValueError(f"There is no data set {name!r}. Choose from: {', '.join(_FILES)}.")
    return str(FOLDER / file)


def speeches(since: int | None = None, until: int | None = None) -> list[tuple[str, str]]:
    """`(name, text)` of the State of the Union addresses of these years, both included.

    A name reads "1961-Kennedy"; a further text of the same year reads "1790-Washington-2".
    """
    if since is not None and until is not None and since > until:
        raise ValueError(f"since={since} is later than until={until}. Swap them.")
    files = {f.name.removesuffix(".txt.gz"): f for f in Path(path("speeches")).glob("[0-9]*.gz")}
    return [
        (name, gzip.decompress(files[name].read_bytes()).decode())
        for name in sorted(files)
        if (since is None or since <= int(name[:4])) and (until is None or int(name[:4]) <= until)
    ]


def speech_lines(since: int | None = None, until: int | None = None) -> list[tuple[int, str]]:
    """`(line number, paragraph)` of those addresses, numbered from 1. None is blank."""
    paragraphs = (line for _, text in speeches(since, until) for line in text.splitlines())
    return list(enumerate(paragraphs, 1))


def sentences(since: int | None = None, until: int | None = None) -> list[tuple[int, str]]:
    """`(number, sentence)` of those addresses, numbered from 1 and split by punctuation alone."""
    texts = (_SENTENCE_END.sub("\\1\n", text) for _, text in speeches(since, until))
    return list(enumerate((sentence for text in texts for sentence in text.splitlines()), 1))


def pages() -> list[tuple[str, read.Page]]:
    """`(url, page)` of the Python 3.11 documentation, in the order of `link_graph()`.

    `page.links` holds full addresses, those of other sites too.
    """
    return list(_parsed_pages())


@cache
def _parsed_pages() -> tuple[tuple[str, read.Page], ...]:
    return tuple(read.pages(path("pages")))


def page_name(url: str) -> str:
    """A page's short name, such as "library/os.html". Other sites' addresses are unchanged."""
    return url.removeprefix(SITE)


def links() -> list[tuple[str, str]]:
    """`(source, target)` by short name, sorted: each link once, and none from a page to itself."""
    return [(source, target) for source, target in csv.reader(_lines("links"))]


def link_graph() -> dict[str, list[str]]:
    """Every page, in order of name, with its sorted distinct targets."""
    graph: dict[str, list[str]] = {name: [] for name in page_ranks()}
    for source, target in links():
        graph[source].append(target)
    return graph


def link_matrix() -> list[tuple[tuple[int, int], int]]:
    """`((row, column), 1)` where page `row` links to page `column`.

    Page `n`, from zero, is `list(link_graph())[n]`.
    """
    number = {name: n for n, name in enumerate(page_ranks())}
    return [((number[source], number[target]), 1) for source, target in links()]


def page_ranks() -> dict[str, float]:
    """Every page's PageRank, by networkx with a jump probability of 0.15. They sum to 1."""
    return {row["page"]: row["rank"] for _, row in _table("page_ranks", rank=float)}


def flights(month: int | None = None) -> list[tuple[int, Row]]:
    """`(row number, flight)` for the departures from New York in 2013, or in one month of it.

    Columns: month, day, carrier, tailnum, origin, dest, dep_delay (minutes), distance (miles).
    `tailnum` may be None, and `dep_delay` is None for a flight that never left.
    """
    if month is not None and month not in range(1, 13):
        raise ValueError(f"month must be a number from 1 to 12, or None for all, not {month!r}.")
    prefix = "" if month is None else f"{int(month)},"
    # Equal cells share one object, which saves time and memory.
    text = cache(lambda cell: cell or None)
    integer = cache(lambda cell: int(cell) if cell else None)

    def flight(line: str) -> Row:
        # Spelled out because this runs a third of a million times.
        month, day, carrier, tailnum, origin, dest, delay, distance = line.split(",")
        return {
            "month": integer(month),
            "day": integer(day),
            "carrier": text(carrier),
            "tailnum": text(tailnum),
            "origin": text(origin),
            "dest": text(dest),
            "dep_delay": integer(delay),
            "distance": integer(distance),
        }

    lines = enumerate(_lines("flights")[1:], 1)
    return [(number, flight(line)) for number, line in lines if line.startswith(prefix)]


def planes() -> list[tuple[int, Row]]:
    """`(row number, plane)`: tailnum, year, type, manufacturer, model, engines, seats, speed,
    engine."""
    return _table("planes", year=int, engines=int, seats=int, speed=int)


def airports() -> list[tuple[int, Row]]:
    """`(row number, airport)`: faa (a flight's origin or dest), name, lat, lon, alt, tz, dst,
    tzone."""
    return _table("airports", lat=float, lon=float, alt=int, tz=int)


def airlines() -> list[tuple[int, Row]]:
    """`(row number, airline)`: carrier, name."""
    return _table("airlines")


def _lines(name: str) -> list[str]:
    file = Path(path(name))
    data = file.read_bytes()
    return (gzip.decompress(data) if file.suffix == ".gz" else data).decode().splitlines()


def _table(name: str, **types: Callable[[str], Any]) -> list[tuple[int, Row]]:
    rows = (
        {column: types.get(column, str)(cell) if cell else None for column, cell in row.items()}
        for row in csv.DictReader(_lines(name))
    )
    return list(enumerate(rows, 1))
