"""Time each reader beside the obvious library call, at one size and at ten times that size.

    python benchmarks/readers.py [READER ...] [--records N]

Both sides make Python records from the same file, each in a fresh process. Prints a Markdown
table of CPU seconds, without imports, and of the process's peak memory. Needs Linux or macOS.
"""

import argparse
import csv
import importlib
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_lib import read

RECORDS_PER_PAGE = 500


def sentence(draw: random.Random) -> str:
    return " ".join(f"word{n}" for n in draw.choices(range(5000), k=10))


def text_file(size: int, draw: random.Random) -> Iterator[str]:
    return (sentence(draw) + "\n" for _ in range(size))


def table_file(size: int, draw: random.Random) -> Iterator[str]:
    yield "id,name,city,delay,distance\n"
    for n in range(size):
        yield f'{n},name{n},"Town {n % 99}, NY",{draw.randrange(99)},{draw.random():.3f}\n'


def edge_file(size: int, draw: random.Random) -> Iterator[str]:
    return (f"{n // 10}\t{draw.randrange(size // 10)}\n" for n in range(size))


def adjacency_file(size: int, draw: random.Random) -> Iterator[str]:
    for n in range(size):
        yield " ".join(map(str, [n, *draw.sample(range(size), 5)])) + "\n"


def matrix_file(size: int, draw: random.Random) -> Iterator[str]:
    yield f"%%MatrixMarket matrix coordinate real general\n{size} {size} {size}\n"
    for n in range(1, size + 1):
        yield f"{n} {draw.randint(1, size)} {draw.random()}\n"


def warc_file(size: int, draw: random.Random) -> Iterator[str]:
    for n in range(size // RECORDS_PER_PAGE):
        body = "".join(f'<p>{sentence(draw)} <a href="/{n + k}">more</a></p>' for k in range(100))
        block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{body}"
        yield (
            f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://example.org/{n}\r\n"
            f"Content-Length: {len(block)}\r\n\r\n{block}\r\n\r\n"
        )


def open_lines(file: Path, _: Any) -> Iterator[object]:
    with file.open() as text:
        yield from enumerate((line.rstrip("\n") for line in text), 1)


def dict_reader(file: Path, _: Any) -> Iterator[object]:
    with file.open(newline="") as text:
        yield from enumerate(csv.DictReader(text), 1)


def networkx_edges(file: Path, networkx: Any) -> Iterator[object]:
    yield from networkx.read_edgelist(file, create_using=networkx.MultiDiGraph).edges()


def networkx_adjacency(file: Path, networkx: Any) -> Iterator[object]:
    graph = networkx.read_adjlist(file, create_using=networkx.DiGraph)
    return ((node, list(targets)) for node, targets in graph.adjacency())


def scipy_entries(file: Path, scipy_io: Any) -> Iterator[object]:
    matrix = scipy_io.mmread(file)
    places = zip(matrix.row.tolist(), matrix.col.tolist(), strict=True)
    return zip(places, matrix.data.tolist(), strict=True)


def warcio_pages(file: Path, warcio: Any) -> Iterator[object]:
    from urllib.parse import urljoin

    from selectolax.lexbor import LexborHTMLParser

    with file.open("rb") as stream:
        for record in warcio.ArchiveIterator(stream):
            url = record.rec_headers["WARC-Target-URI"]
            tree = LexborHTMLParser(record.content_stream().read())
            links = [urljoin(url, a.attributes["href"]) for a in tree.css("a[href]")]
            yield url, (tree.text(), links)


@dataclass(frozen=True)
class Case:
    content: Callable[[int, random.Random], Iterator[str]]
    label: str
    module: str
    baseline: Callable[[Path, Any], Iterable[object]]


CASES = {
    "lines": Case(text_file, "open", "io", open_lines),
    "table": Case(table_file, "csv.DictReader", "csv", dict_reader),
    "edges": Case(edge_file, "networkx.read_edgelist", "networkx", networkx_edges),
    "adjacency": Case(adjacency_file, "networkx.read_adjlist", "networkx", networkx_adjacency),
    "matrix": Case(matrix_file, "scipy.io.mmread", "scipy.io", scipy_entries),
    "pages": Case(warc_file, "warcio and selectolax", "warcio", warcio_pages),
}


def measure(name: str, file: Path, ours: bool) -> tuple[int, float, float]:
    """The number of records, CPU seconds and peak megabytes of one walk."""
    case = CASES[name]
    module = None if ours else importlib.import_module(case.module)
    if name == "pages":
        importlib.import_module("warcio")
        importlib.import_module("selectolax.lexbor")
    start = time.process_time()
    records = getattr(read, name)(file) if ours else case.baseline(file, module)
    count = sum(1 for _ in records)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return count, seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def in_fresh_process(name: str, file: Path, ours: bool) -> tuple[int, float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, name, file, ours).result()


def compare(name: str, size: int, file: Path) -> str:
    case = CASES[name]
    with file.open("w", newline="") as text:
        text.writelines(case.content(size, random.Random(0)))
    count, seconds, peak = in_fresh_process(name, file, ours=True)
    their_count, their_seconds, their_peak = in_fresh_process(name, file, ours=False)
    if count != their_count:
        sys.exit(f"read.{name} gave {count} records, but {case.label} gave {their_count}.")
    return (
        f"| `{name}` | {count:,} | {file.stat().st_size / 1e6:.1f} | {seconds:.2f} | {peak:.0f} "
        f"| {case.label} | {their_seconds:.2f} | {their_peak:.0f} | {seconds / their_seconds:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the readers beside library baselines.")
    parser.add_argument("readers", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--records", type=int, default=100_000, help="the smaller size")
    options = parser.parse_args()
    if unknown := set(options.readers) - set(CASES):
        parser.error(f"no reader {unknown.pop()!r}. Choose from: {', '.join(CASES)}.")
    if options.records < RECORDS_PER_PAGE:
        parser.error(f"--records must be at least {RECORDS_PER_PAGE}.")
    print("| Reader | Records | File MB | CPU s | Peak MB | Baseline | CPU s | Peak MB | Ratio |")
    print("|---|--:|--:|--:|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.readers or CASES:
            for size in (options.records, 10 * options.records):
                print(compare(name, size, Path(folder, "input")), flush=True)


if __name__ == "__main__":
    main()
