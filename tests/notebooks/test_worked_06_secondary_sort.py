"""The lecture's graph of three nodes and four edges, reversed."""

import pytest

from course_lib import run
from tests.answers import samples

RIGHT = [
    sample
    for sample in samples.of_lesson("06_secondary_sort")
    if sample.exercise.startswith("reverse_graph") and not sample.fails
]


@pytest.mark.parametrize("sample", RIGHT, ids=str)
def test_reversal(sample):
    reversal = run(sample.answer(), [(3, [1, 2]), (1, [2, 3])], maps=2, reducers=1)
    assert list(reversal) == [(1, [3]), (2, [1, 3]), (3, [1])]
