import pytest

from course_lib import draw
from course_lib.draw import svg
from course_lib.draw.grid import grid


def test_numbers_lie_in_their_cells(shapes):
    picture = draw.matrix({(0, 1): 77, (1, 0): -88, (1, 1): 99})
    at = {t.text: (float(t.get("x")), float(t.get("y"))) for t in shapes(picture, "text")}
    assert at["−88"][0] < at["77"][0] == at["99"][0]
    assert at["77"][1] < at["−88"][1] == at["99"][1]


@pytest.mark.parametrize(
    ("block", "rows", "columns"),
    [(2, [2, 4], [2, 4]), ((5, 4), [], [4]), (([1, 4], [3, 1, 2]), [1], [3, 4])],
)
def test_block_boundaries(block, rows, columns, shapes):
    found = grid({}, (5, 6), block, (), None, None)
    assert (found.rows.cuts, found.columns.cuts) == (rows, columns)
    assert len(shapes(draw.matrix({}, (5, 6), block=block), "path")) == len(rows + columns)


def test_labels_choose_and_order_words():
    entries = {("a", "b"): 1, ("b", "a"): 2, ("c", "a"): 3}
    assert grid(entries, None, None, (), ["c", "a"], None).values == {(1, 1): 1, (0, 0): 3}


def test_each_matrix_has_its_own_shape_and_highlight(shapes, texts):
    picture = draw.matrices(
        {"A": {(0, 0): 1}, "B": {(1, 0): 1}}, {"A": (2, 3)}, highlight={"A": [(1, None)]}
    )
    assert {"2 × 3", "2 × 1"} <= set(texts(picture))
    (mark,) = (one for one in shapes(picture, "rect") if one.get("stroke") == svg.PURPLE)
    assert float(mark.get("width")) == 3 * float(mark.get("height")) == 3 * float(mark.get("y"))


def test_a_large_matrix_stays_a_small_picture(texts):
    picture = draw.matrix({(i, i): 1 for i in range(20_000)})
    assert "20,000 × 20,000, 20,000 non-zero" in texts(picture)
    assert len(picture.svg) < 20_000
    assert picture.width <= 900


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"entries": {(2, 0): 1}, "shape": (2, 2)}, "row 2, but there are 2 rows"),
        ({"entries": {1: 1}}, "1 is not a"),
        ({"entries": {}}, "give a shape"),
        ({"entries": {(0, 0): 1}, "block": 0}, "sizes start at 1"),
        ({"entries": {(0, 0): 1}, "highlight": [(0, 4)]}, "highlight names 4"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        draw.matrix(**arguments)
