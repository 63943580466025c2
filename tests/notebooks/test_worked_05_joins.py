"""The lecture's join: three customers with 0, 3 and 1 orders give four rows."""

import pytest

from course_lib import run, tagged
from tests.answers import samples

RIGHT = [
    s for s in samples.of_lesson("05_joins") if s.exercise == "reduce_side_join" and not s.fails
]


@pytest.mark.parametrize("sample", RIGHT, ids=str)
def test_three_customers_give_four_rows(sample):
    customers = [{"phone": phone, "name": name} for phone, name in ("1a", "2b", "3c")]
    orders = [{"phone": phone, "number": n} for n, phone in enumerate("2322")]
    joined = run(sample.answer(), tagged(customers=customers, orders=orders), maps=3, reducers=2)
    rows = sorted((phone, buyer["name"], order["number"]) for phone, (buyer, order) in joined)
    assert rows == [("2", "b", 0), ("2", "b", 2), ("2", "b", 3), ("3", "c", 1)]
