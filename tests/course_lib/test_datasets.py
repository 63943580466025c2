import re
from collections import Counter
from pathlib import Path

import networkx
import pytest

from course_lib import datasets, read, words


@pytest.fixture(scope="module")
def flights():
    return datasets.flights()


def test_the_data_is_small_and_carries_its_notice():
    files = [file for file in datasets.FOLDER.rglob("*") if file.is_file()]
    assert sum(file.stat().st_size for file in files) < 15_000_000
    notice = (datasets.FOLDER / "LICENSE-python.txt").read_text("utf-8")
    assert "PYTHON SOFTWARE FOUNDATION LICENSE" in notice


def test_the_counts_in_the_readme_are_true(flights):
    readme = (datasets.FOLDER / "README.md").read_text("utf-8")
    rows = [line.split("|") for line in readme.splitlines() if line.startswith("| `")]
    stated = {
        name: int(count.replace(",", ""))
        for _, calls, _, counts, *_ in rows
        for name, count in zip(re.findall(r"`(\w+)\(", calls), counts.split(";"), strict=True)
    }
    assert len(stated) == 12
    assert stated == {
        name: len(flights if name == "flights" else getattr(datasets, name)()) for name in stated
    }


def test_speeches():
    speeches = dict(datasets.speeches())
    assert len(speeches) == 249
    assert round(sum(len(text.encode()) for text in speeches.values()) / 1e6, 1) == 12.2
    assert list(speeches)[:2] == ["1790-Washington", "1790-Washington-2"]


def test_both_years_are_included():
    names = [name for name, _ in datasets.speeches(1961, 1962)]
    assert names == ["1961-Eisenhower", "1961-Kennedy", "1962-Kennedy"]
    assert datasets.speeches(until=1900) + datasets.speeches(since=1901) == datasets.speeches()


@pytest.mark.parametrize("load", [datasets.speech_lines, datasets.sentences])
def test_splitting_the_speeches_loses_no_word(load):
    numbers, texts = zip(*load(1950, 1970), strict=True)
    assert numbers == tuple(range(1, len(texts) + 1))
    assert all(text and text == text.strip() for text in texts)
    whole = " ".join(text for _, text in datasets.speeches(1950, 1970))
    assert words(" ".join(texts)) == words(whole)


def test_a_title_ends_no_sentence():
    sentences = [text for _, text in datasets.sentences(1961, 1963)]
    assert any(text.startswith("Mr. Speaker") for text in sentences)
    assert not any(text.endswith("Mr.") for text in sentences)


def test_the_link_graph():
    graph = datasets.link_graph()
    assert len(graph) == 530
    assert sum(map(len, graph.values())) == 10_437
    assert sum(not targets for targets in graph.values()) == 19
    assert len(set(graph).difference(*graph.values())) == 6


def test_the_link_graph_is_that_of_the_pages():
    pages = {datasets.page_name(url): page for url, page in datasets.pages()}
    assert list(datasets.link_graph().items()) == [
        (name, sorted(pages.keys() & map(datasets.page_name, page.links)))
        for name, page in pages.items()
    ]
    assert "makedirs" in words(pages["library/os.html"].text)


def test_the_stored_ranks_are_those_of_networkx():
    graph = networkx.DiGraph(datasets.link_graph())
    ranks = networkx.pagerank(graph, alpha=0.85, tol=1e-15, max_iter=1000)
    assert datasets.page_ranks() == pytest.approx(ranks, rel=1e-8)


def test_flights(flights):
    assert len(flights) == 336_776
    carriers = Counter(flight["carrier"] for _, flight in flights).most_common()
    assert (carriers[0], carriers[-1]) == (("UA", 58_665), ("OO", 32))
    assert dict(carriers).keys() == {airline["carrier"] for _, airline in datasets.airlines()}
    known = {airport["faa"] for _, airport in datasets.airports()}
    assert sum(flight["dest"] not in known for _, flight in flights) == 7_602


def test_a_month_keeps_its_row_numbers(flights):
    assert datasets.flights(1) == [record for record in flights if record[1]["month"] == 1]
    assert datasets.flights(12)[-1] == flights[-1]


def test_numbers_are_numbers_and_missing_values_are_none(flights):
    def kinds(records, column):
        return {type(row[column]) for _, row in records}

    assert kinds(flights, "dep_delay") == kinds(datasets.planes(), "year") == {int, type(None)}
    assert kinds(flights, "tailnum") == {str, type(None)}
    assert kinds(datasets.airports(), "lat") == {float}


def test_the_readers_find_the_same_records_in_the_files(flights):
    assert list(read.edges(datasets.path("links"))) == datasets.links()
    assert list(read.matrix(datasets.path("link_matrix"))) == datasets.link_matrix()
    assert list(read.table(datasets.path("airlines.csv"))) == datasets.airlines()
    assert sum(1 for _ in read.lines(datasets.path("speeches"))) == len(datasets.speech_lines())
    assert sum(1 for _ in read.table(datasets.path("planes"))) == len(datasets.planes())
    assert sum(1 for _ in read.table(datasets.path("airports"))) == len(datasets.airports())
    types = {"month": int, "day": int, "tailnum": str, "dep_delay": int, "distance": int}
    assert list(read.table(datasets.path("flights"), types=types)) == flights


@pytest.mark.parametrize("load", [datasets.pages, datasets.link_graph, datasets.airlines])
def test_changing_what_was_loaded_changes_no_later_load(load):
    size = len(load())
    load().clear()
    assert len(load()) == size > 0


def test_a_path_is_a_string_as_spark_needs():
    assert isinstance(datasets.path("links"), str)
    assert Path(datasets.path("links")).is_file()


@pytest.mark.parametrize(
    ("load", "arguments", "message"),
    [
        (datasets.path, ["link"], "no data set 'link'. Choose from: speeches"),
        (datasets.speeches, [2000, 1990], "Swap them"),
        (datasets.flights, [13], "from 1 to 12"),
        (datasets.flights, ["May"], "from 1 to 12"),
    ],
)
def test_a_bad_argument_is_explained(load, arguments, message):
    with pytest.raises(ValueError, match=message):
        load(*arguments)
