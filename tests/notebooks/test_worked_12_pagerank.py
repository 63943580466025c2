"""The values that lesson 12 works out by hand."""

import pytest

from course_lib import datasets, run
from tests.answers import samples

FIVE = {"1": ["2", "4"], "2": ["3", "5"], "3": ["4"], "4": ["5"], "5": ["1", "2", "3"]}


def right(exercise):
    found = samples.of_lesson("12_pagerank")
    return next(one for one in found if one.exercise == exercise and not one.fails).answer()


def evenly(graph):
    return {page: (1 / len(graph), targets) for page, targets in graph.items()}


def ranks(pages):
    return [rank for _, (rank, _) in sorted(dict(pages).items())]


def test_two_steps_on_five_pages():
    first = run(right("follow_links"), evenly(FIVE).items())
    assert ranks(first) == pytest.approx([1 / 15, 1 / 6, 1 / 6, 3 / 10, 3 / 10])
    second = run(right("follow_links"), first)
    assert ranks(second) == pytest.approx([1 / 10, 2 / 15, 11 / 60, 1 / 5, 23 / 60])


def test_the_exact_ranks_of_five_pages_do_not_move():
    exact = {page: (n / 38, FIVE[page]) for page, n in zip(FIVE, (4, 6, 7, 9, 12), strict=True)}
    assert ranks(run(right("follow_links"), exact.items())) == pytest.approx(ranks(exact))


def test_a_step_keeps_dangling_rank_and_pages_without_in_links():
    step = right("pagerank_step")
    assert ranks(step(evenly({"a": ["b"], "b": []}), 0.15)) == pytest.approx([0.2875, 0.7125])
    assert step(evenly({"a": ["b"], "b": ["c"], "c": ["b"]}), 0.15)["a"][0] == pytest.approx(0.05)


def test_the_real_graph_converges_to_the_stored_ranks():
    found = right("pagerank")(datasets.link_graph(), 0.15, 1e-4)
    gap = sum(abs(found[page] - rank) for page, rank in datasets.page_ranks().items())
    assert gap <= 1e-4 / 0.15
