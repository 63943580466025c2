"""The lectures' sparse product."""

import pytest

from course_lib import run, tagged
from tests.answers import samples

A = [[10, 0, 20], [0, 30, 40], [50, 60, 70]]
B = [[-1, 0], [-2, -3], [0, -4]]


def entries(rows):
    return [(i, j, value) for i, row in enumerate(rows) for j, value in enumerate(row) if value]


@pytest.fixture
def jobs():
    lesson = samples.of_lesson("10_sparse_matrices")
    return next(s for s in lesson if s.exercise == "sparse_multiply" and not s.fails).answer()


def test_the_first_job_makes_nine_products(jobs):
    products = run(jobs[0], tagged(A=entries(A), B=entries(B)))
    found = sorted(value for _, value in products)
    assert found == [-280, -180, -160, -120, -90, -80, -60, -50, -10]


def test_the_second_job_adds_them_up(jobs):
    c = dict(run(jobs, tagged(A=entries(A), B=entries(B)), maps=2, reducers=2))
    rows = [[c[i, j] for j in range(2)] for i in range(3)]
    assert rows == [[-10, -80], [-60, -250], [-170, -460]]
