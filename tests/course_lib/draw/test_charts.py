import math

import pytest

from course_lib import draw
from course_lib.draw import svg
from course_lib.draw.axes import scale


def sizes(rects, dimension, *fills):
    return [float(rect.get(dimension)) for rect in rects if rect.get("fill") in fills]


def test_loads_share_a_scale_and_mark_the_even_share(shapes, texts):
    picture = draw.loads({"before": [90, 10], "after": [50, 50]})
    fills = svg.tint(svg.ORANGE, 0.8), svg.tint(svg.BLUE, 0.6)
    heights = sizes(shapes(picture, "rect"), "height", *fills)
    assert [90 * h / heights[0] for h in heights] == pytest.approx([90, 10, 50, 50], abs=0.1)
    even = [one.get("d") for one in shapes(picture, "path") if one.get("stroke-dasharray")]
    assert len(even) == 2
    assert even[0] == even[1]
    assert "busiest: 90, or 1.8 × even" in texts(picture)


def test_bars_are_in_proportion(shapes, texts):
    picture = draw.bars({"$a$": 4000, ("b", 1): 1000, "c": -2000})
    a, b, c = sizes(shapes(picture, "rect"), "width", svg.tint(svg.BLUE, 0.75))
    assert (a / b, c / b) == pytest.approx((4, 2), abs=0.01)
    assert {"$a$", "('b', 1)", "4,000"} <= set(texts(picture))


def test_log_bars_grow_by_equal_steps(shapes):
    picture = draw.bars({"s": {"a": 10, "b": 100, "c": 1000, "d": 0}, "t": {"a": 5}}, log=True)
    a, b, c, d = sizes(shapes(picture, "rect"), "width", svg.tint(svg.BLUE, 0.75))
    assert c - b == pytest.approx(b - a, abs=0.05)
    assert a > d == 0


def test_the_columns_of_narrow_bins_stay_visible(shapes):
    rects = shapes(draw.histogram({0: 1, 1: 2, 5000: 3}), "rect")
    assert sizes(rects, "width", svg.tint(svg.BLUE, 0.7)) == [1, 1, 1]


def test_a_histogram_leaves_room_for_empty_bins(shapes):
    rects = shapes(draw.histogram({30: 1, 0: 4, 10: 2}), "rect")
    a, b, c = sizes(rects, "x", svg.tint(svg.BLUE, 0.7))
    assert c - b == pytest.approx(2 * (b - a), abs=0.05)
    a, b, c = sizes(rects, "height", svg.tint(svg.BLUE, 0.7))
    assert (a / c, b / c) == pytest.approx((4, 2), abs=0.01)


def test_geometric_decay_is_straight_on_a_log_scale(shapes, texts):
    picture = draw.curves({"error": [1, 1e-3, 1e-6, 0]}, logy=True)
    a, b, c = (float(dot.get("cy")) for dot in shapes(picture, "circle"))
    assert c - b == pytest.approx(b - a, abs=0.05)
    assert a < b
    assert any(text.startswith("Left out: 1 point") for text in texts(picture))


@pytest.mark.parametrize("values", [[0], [5], [-3], [0.2, 0.21], [1, 10**9], [1e-17, 1], [3, 4]])
@pytest.mark.parametrize("tight", [False, True])
def test_a_scale_holds_its_values_and_has_ticks(values, tight):
    for log in {False, min(values) > 0}:
        axis = scale(values, log=log, tight=tight)
        assert all(0 <= axis(value) <= 1 for value in values)
        assert 2 <= len({axis.name(tick) for tick in axis.ticks}) == len(axis.ticks) <= 10


@pytest.mark.parametrize(
    ("function", "argument", "message"),
    [
        (draw.bars, {}, "no values"),
        (draw.bars, {"a": "3"}, "the value at 'a' is '3'"),
        (draw.histogram, {"a": 3}, "the start of a bin is 'a'"),
        (draw.curves, {"e": [1, math.nan]}, "in 'e', y at 2 is nan"),
        (draw.loads, {"grep": []}, "'grep' has no reducers"),
    ],
)
def test_bad_input_is_named(function, argument, message):
    with pytest.raises(ValueError, match=message):
        function(argument)
