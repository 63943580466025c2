"""The worked values of the lesson on histograms."""

import pytest

from autograder.checks import catalog
from course_lib import run
from tests.answers import samples

RIGHT = [
    s for s in samples.of_lesson("03_histograms") if s.exercise == "enrolments" and not s.fails
]


@pytest.mark.parametrize("sample", RIGHT, ids=str)
def test_the_register_gives_each_course_its_own_count(sample):
    result = run(sample.answer(), catalog.find("enrolments").example.records, maps=2, reducers=1)
    assert list(result) == [("E0 259", 2), ("SE252", 1), ("SE256", 3)]
