import numpy
import pytest
import scipy.io
import scipy.sparse

from course_lib import read

REAL = "%%MatrixMarket matrix coordinate real general\n"
SYMMETRIC = REAL.replace("general", "symmetric")
FORMS = [
    (form, field, symmetry)
    for form in ("coordinate", "array")
    for field in ("real", "integer", "complex", "pattern")
    for symmetry in ("general", "symmetric", "skew-symmetric", "hermitian")
    if (symmetry != "hermitian" or field == "complex")
    and (field != "pattern" or (form == "coordinate" and symmetry != "skew-symmetric"))
]


@pytest.mark.parametrize(("form", "field", "symmetry"), FORMS)
def test_every_form_that_scipy_writes_is_read_back(tmp_path, form, field, symmetry):
    # Large enough for several batches.
    shape = (60, 45) if symmetry == "general" else (60, 60)
    a, b = numpy.random.default_rng(0).integers(-3, 4, (2, *shape))
    dense = {"real": a / 8, "integer": a, "complex": a + 1j * b, "pattern": a}[field]
    if symmetry != "general":
        mirrors = {"symmetric": dense.T, "skew-symmetric": -dense.T, "hermitian": dense.T.conj()}
        dense = dense + mirrors[symmetry]
    if field == "pattern":
        dense = (dense > 0).astype(int)
    file = tmp_path / "a.mtx"
    stored = dense if form == "array" else scipy.sparse.coo_array(dense)
    scipy.io.mmwrite(file, stored, field=field, symmetry=symmetry)
    assert file.read_text().split()[2:5] == [form, field, symmetry]

    entries = list(read.matrix(file))
    assert len(entries) == len(dict(entries))
    assert {place: value for place, value in entries if value} == {
        place: value for place, value in numpy.ndenumerate(dense) if value
    }
    kind = {"real": float, "complex": complex}.get(field, int)
    assert {type(value) for _, value in entries} == {kind}


@pytest.mark.parametrize(
    "content",
    [
        "\n%MatrixMarket MATRIX Coordinate Real General\n2 3 2\n1 3 150\n2 1 -.5\n",
        REAL + "% note\n\n 2  3  2\n\n1\t3\t1.5e2 % big\n% note\n2 1 -0.5 \n\n",
        REAL + "2 3 2\n1 3 1.5D+02\n2 1 -5d-1\n",
    ],
)
def test_a_matrix_as_other_tools_write_it_gives_the_clean_entries(save, content):
    assert list(read.matrix(save(content))) == [((0, 2), 150.0), ((1, 0), -0.5)]


def test_either_triangle_may_be_stored(save):
    entries = read.matrix(save(SYMMETRIC + "2 2 2\n1 1 4\n1 2 5\n"))
    assert sorted(entries) == [((0, 0), 4), ((0, 1), 5), ((1, 0), 5)]


def test_a_matrix_may_have_no_entries(save):
    assert list(read.matrix(save(REAL + "2 2 0\n\n"))) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: expected a first line such as"),
        ("1 1 5\n", "line 1: expected a first line such as"),
        (REAL, "line 2: expected the numbers of rows, columns and entries"),
        (REAL + "2 2\n", "line 2: expected the numbers of rows, columns and entries"),
        (SYMMETRIC + "2 3 0\n", "line 2: a symmetric matrix is square"),
        (REAL + "2 2 2\n1 1 5\n", "line 3: the file ends after 1 of its 2 entries"),
        (REAL + "2 2 1\n1 1 5\n2 2 5\n", "line 4: more than the 1 entries that line 2"),
        (REAL + "2 2 2\n1 1 5\n0 1 5\n", "line 4: row 0, column 1 is outside the 2 by 2"),
        (REAL + "2 2 2\n1 1 5\n1 3 5\n", "line 4: row 1, column 3 is outside"),
        (REAL + "2 2 2\n1 1 5\n3 1 5\n", "line 4: row 3, column 1 is outside"),
        (REAL + "2 2 1\n1 1 2,5\n", "line 3: expected a row, a column, a number, but found"),
        (REAL + "2 2 2\n1 1 2 2\n1 1\n", "line 3: expected a row, a column, a number"),
        (REAL.replace("real", "integer") + "1 1 1\n1 1 2.5\n", "line 3: expected a row"),
        (REAL.replace("real", "pattern") + "1 1 1\n1 1 2\n", "line 3: expected a row, a column,"),
        (REAL + "2 2 999\n" + "1 1 5\n" * 900 + "\n1 x 5\n", "line 904: expected a row"),
        (SYMMETRIC + "2 2 2\n2 1 5\n1 2 5\n", "line 4: a symmetric matrix stores one triangle"),
        (SYMMETRIC + "2 2 513\n" + "2 1 5\n" * 512 + "1 2 5\n", "line 515: a symmetric matrix"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_named_with_its_line(refusal, content, message):
    assert refusal(read.matrix, content).startswith(message)
