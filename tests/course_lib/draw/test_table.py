from itertools import count

import pytest

from course_lib import draw


def test_text_is_aligned_and_numbers_are_grouped():
    table = draw.table({"the": 1234567, "語": 5}, ["word", "n"], title="Counts")
    assert str(table).splitlines() == [
        "Counts",
        "word          n",
        "----  ---------",
        "the   1,234,567",
        "語            5",
    ]
    assert '<td style="text-align:right">1,234,567</td>' in table.html


def test_rounded_floats_line_up_and_others_gain_no_digits():
    table = draw.table([(20.22, 1 / 3, 1e-9), (19.0, 0.001 / 3, 0.5)])
    assert table.rows == [["20.22", "0.3333", "1e-09"], ["19.00", "0.0003333", "0.5"]]


def test_text_stays_text():
    table = draw.table([("<i>\ud800",)], ["<b>"], title="<u>")
    assert r"&lt;i&gt;\ud800" in table.html
    assert not any(tag in table.html for tag in ("<i>", "<b>", "<u>"))


def test_dicts_name_their_columns():
    table = draw.table([{"a": 1}, {"a": 2, "b": None}])
    assert (table.columns, table.rows) == (["a", "b"], [["1", ""], ["2", "None"]])


def test_the_footer_says_what_is_left_out():
    assert draw.table(range(1025)).footer == "… 1,005 more rows"
    assert draw.table(count(), limit=2).footer == "… more rows"
    assert draw.table([1], total=2).footer == "… 1 more row"
    assert draw.table(range(20)).footer == ""
    assert draw.table([], ["a"]).footer == "no rows"


def test_a_ragged_row_is_named():
    with pytest.raises(ValueError, match="row 1 has 1 value, but the table has 2 columns"):
        draw.table([(1, 2), (3,)])
