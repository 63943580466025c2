import math
import random
from itertools import combinations

import pytest

from course_lib import draw
from course_lib.draw import svg
from course_lib.draw.graph_layout import spread

FIVE = {1: [2, 4], 2: [3, 5], 3: [4], 4: [5], 5: [1, 2, 3]}


def test_area_follows_rank(shapes, texts):
    picture = draw.graph({"a": ["b"], "b": ["a"]}, {"a": 0.8, "b": 0.2})
    a, b = (float(disc.get("r")) for disc in shapes(picture, "circle"))
    assert a == pytest.approx(2 * b)
    assert texts(picture) == ["a", "0.800", "b", "0.200"]


def test_loops_dangling_nodes_and_highlights(shapes):
    picture = draw.graph({"a": ["a", "b", "b"]}, highlight=["b"])
    a, b = shapes(picture, "circle")
    assert (a.get("stroke"), a.get("stroke-dasharray")) == (svg.BLUE, None)
    assert b.get("stroke") == svg.ORANGE
    assert b.get("stroke-dasharray")
    assert sum(one.get("d").endswith("Z") for one in shapes(picture, "path")) == 2  # arrowheads


def test_the_layout_ignores_order_and_ranks(shapes, texts):
    assert draw.graph(FIVE) == draw.graph({n: FIVE[n][::-1] for n in reversed(FIVE)})
    picture = draw.graphs(FIVE, {"start": dict.fromkeys(FIVE, 0.2), "end": {1: 0.1, 5: 0.9}})
    places = [(disc.get("cx"), disc.get("cy")) for disc in shapes(picture, "circle")]
    assert places[:5] == places[5:]
    assert texts(picture).count("no rank") == 3


def test_top_keeps_the_best_and_judges_dangling_on_the_whole_graph(shapes, texts):
    ring = {f"p{i}": [f"p{(i + 100) % 530}"] for i in range(530)}
    picture = draw.graph(ring, {f"p{i}": i for i in range(530)}, top=25)
    assert [t for t in texts(picture) if t in ring] == [f"p{i}" for i in range(529, 504, -1)]
    assert not any(disc.get("stroke-dasharray") for disc in shapes(picture, "circle"))


@pytest.mark.parametrize("n", range(2, 13))
def test_nodes_do_not_overlap(n):
    rng = random.Random(n)
    for links in (0, n, 4 * n):
        edges = {(rng.randrange(n), rng.randrange(n)) for _ in range(links)}
        assert min(math.dist(a, b) for a, b in combinations(spread(n, edges, 620, 324), 2)) > 56


def test_ranks_under_other_names_are_refused():
    with pytest.raises(ValueError, match="keys like '1', but the nodes are like 1"):
        draw.graph(FIVE, {"1": 1.0})
