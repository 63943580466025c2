import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib import read

CLEAN = "name,city,age\nAnn,Oslo,31\nBo,New York,007\n"
ROWS = [
    {"name": "Ann", "city": "Oslo", "age": "31"},
    {"name": "Bo", "city": "New York", "age": "007"},
]
SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces around cells": CLEAN.replace(",", " , "),
    "all quoted": '"name","city","age"\n"Ann", "Oslo", "31"\n"Bo","New York","007"\n',
    "blank rows": "\n" + CLEAN.replace("\nBo", "\n\n,,\n  \nBo") + "\n\n",
    "blank row below the header": CLEAN.replace("\nAnn", "\n\nAnn"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "empty columns at the end": CLEAN.replace("\n", ",,\n"),
    "empty column at the start": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "title": "People\n" + CLEAN,
    "padded title": "People,,\nMay 2024,,\n,,\n" + CLEAN,
    "title with a comma": "People, by age\n\n" + CLEAN,
    "title with a comma, above semicolons": "People, by age\n" + CLEAN.replace(",", ";"),
    "comments": "# people\n# made on Monday, by export\n" + CLEAN,
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "two files joined": CLEAN.replace("Bo", "\ufeffname,city,age\nBo"),
}


def rows(file, **options):
    return [row for _, row in read.table(file, **options)]


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_as_people_save_it_gives_the_clean_records(save, form):
    assert list(read.table(save(SAME_TABLE[form]))) == list(enumerate(ROWS, 1))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('a,b\n"x, ""y""\r\n\r\nz",\n', [{"a": 'x, "y"\n\nz', "b": ""}]),
        ("a;b\n1,5;2,5\n3,5;4,5\n", [{"a": "1,5", "b": "2,5"}, {"a": "3,5", "b": "4,5"}]),
        ("name\nAnn Lee\nname\n", [{"name": "Ann Lee"}, {"name": "name"}]),
        (",a\n0,x\n", [{"column 1": "0", "a": "x"}]),
        ("land,2023,2024\nPeru,1,2\n", [{"land": "Peru", "2023": "1", "2024": "2"}]),
        ("k,v\na,NA\nb,1\nc,2\n", [{"k": k, "v": v} for k, v in [("a", "NA"), "b1", "c2"]]),
        ("a,b\n", []),
        ("\n\n", []),
    ],
)
def test_cells_stay_the_text_that_was_saved(save, content, expected):
    assert rows(save(content)) == expected


def test_a_cell_may_hold_a_whole_document(save):
    text = "word\n" * 40_000 + "end"
    assert rows(save(f'id,text\n1,"{text}"\n')) == [{"id": "1", "text": text}]


CELLS = st.text('ab1é,;\t|"\n #', min_size=1).map(lambda text: f"x{text}".strip())


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=5), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, table, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("p", "q", "r"), *table])
    file = tmp_path_factory.getbasetemp() / "written.csv"
    file.write_bytes(text.getvalue().encode())
    assert rows(file) == [dict(zip("pqr", row, strict=True)) for row in table]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Cy,Rome\n", "line 4: expected 3 cells, as on line 1, but found 2"),
        (CLEAN + "Cy,Rome, Italy,5\n", "line 4: expected 3 cells, as on line 1, but found 4"),
        (CLEAN + 'Cy,"Rome,5\nDi,Bern,6\n', "line 4: a quoted cell is not closed"),
        ('"a,b\n1,2\n', "line 1: a quoted cell is not closed"),
        ("name\nAnn\nLee, Bo\nCy, Di\n", "line 3: expected 1 cells"),
        ("a,b,a\n1,2,3\n", "line 1: 2 columns are named 'a'"),
        ("a,,b\n" + "x,,y\n" * 300 + "x,z,y\n", "line 302: a value stands in a column with no"),
        ("Title\n\nname\nAnn\nBo\n", "line 1: this line or line 3 could be the header"),
        ("k,v\nunit,kg\na,1\nb,2\n", "line 1: this line or line 2 could be the header"),
    ],
)
def test_a_fault_is_named_with_its_line(refusal, content, message):
    assert refusal(read.table, content).startswith(message)


@pytest.mark.parametrize(
    ("content", "option", "value", "expected"),
    [
        ("x,1\n", "columns", ["k", "v"], [{"k": "x", "v": "1"}]),
        ("k,1\nx,2\n", "header_line", 1, [{"k": "x", "1": "2"}]),
        ("Sales, May\n\nk,v\nx,1\n", "header_line", 3, [{"k": "x", "v": "1"}]),
        ("k,l;v\nx,y;1\n", "delimiter", ";", [{"k,l": "x,y", "v": "1"}]),
        ("k   v\nx   1\n", "delimiter", " ", [{"k": "x", "v": "1"}]),
        ("k,v\nx,1\nTotal,1\n", "footer_rows", 1, [{"k": "x", "v": "1"}]),
        ("k,v\nTotal,1\n", "footer_rows", 0, [{"k": "Total", "v": "1"}]),
        ("k,v\nx,1\n(1 row)\n\nEnd\n", "footer_rows", 2, [{"k": "x", "v": "1"}]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(save, refusal, content, option, value, expected):
    assert f"{option}=" in refusal(read.table, content)
    assert rows(save(content), **{option: value}) == expected


def test_columns_can_replace_a_header(save):
    assert rows(save("a,a\n1,2\n"), columns=["x", "y"], header_line=1) == [{"x": "1", "y": "2"}]


def test_types_convert_their_columns_only(save):
    file = save("id,n\n007,-3\nNA,NA\n8,\n")
    assert [tuple(row.values()) for row in rows(file, types={"n": int})] == [
        ("007", -3),
        ("NA", None),
        ("8", None),
    ]


def test_a_conversion_names_what_it_cannot_do(refusal):
    message = refusal(read.table, "k;v\nx;1.5\ny;1,5\n", types={"v": float})
    assert message.startswith("line 3: cannot convert '1,5' in column 'v'")
    message = refusal(read.table, "k;v\nx;yes\ny;ja\n", types={"v": lambda cell: {"yes": 1}[cell]})
    assert message.startswith("line 3: cannot convert 'ja' in column 'v'")
    assert "the columns are ['name', 'city'" in refusal(read.table, CLEAN, types={"Age": int})
    assert "no header on this line" in refusal(read.table, CLEAN, header_line=9)


@pytest.mark.parametrize(
    "options",
    [
        {"delimiter": "::"},
        {"header_line": 0},
        {"footer_rows": -1},
        {"columns": "abc"},
        {"types": {"age": "int"}},
        {"types": {"age": bool}},
    ],
)
def test_a_bad_option_is_refused_by_name(save, options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))}"):
        read.table(save(CLEAN), **options)


def test_the_files_of_a_folder_make_one_table(save, tmp_path):
    save("", "part-0")
    save("k,v\nx,1\n", "part-1")
    save("v;k\n2;y\n", "part-2")
    assert list(read.table(tmp_path)) == [(1, {"k": "x", "v": "1"}), (2, {"k": "y", "v": "2"})]
    save("k,w\nz,3\n", "part-3")
    with pytest.raises(read.ReadError, match=r"part-3, line 1: the columns differ .*\['v', 'w'\]"):
        rows(tmp_path)
