import json
import os
from datetime import date

import numpy as np
import pytest

from course_lib import Job, run
from course_lib.part_files import write_parts

COPY = Job(lambda key, value: [(key, value)])


def test_each_part_is_a_file_of_json_lines(tmp_path):
    records = [("é\t\n", {"b", "a"}), ((1, 2), [np.int64(3), date(2020, 1, 2)])]
    run(COPY, records, maps=3).save(tmp_path / "new folder" / "out")
    files = {f.name: f.read_bytes().decode() for f in (tmp_path / "new folder" / "out").iterdir()}
    assert files == {
        "part-00000": '"é\\t\\n"\t["a", "b"]\n',
        "part-00001": '[1, 2]\t[3, "2020-01-02"]\n',
        "part-00002": "",
        "_SUCCESS": "",
    }


def test_half_a_surrogate_pair_is_kept(tmp_path):
    write_parts([[("\ud800", 1)]], tmp_path / "out")
    assert json.loads((tmp_path / "out" / "part-00000").read_text().split("\t")[0]) == "\ud800"


@pytest.mark.parametrize("make", [os.mkdir, lambda path: path.write_text("mine")])
def test_nothing_that_exists_is_replaced(tmp_path, make):
    make(tmp_path / "out")
    with pytest.raises(FileExistsError, match="exists already"):
        write_parts([[(1, 2)]], tmp_path / "out")
    assert [path.name for path in tmp_path.rglob("*")] == ["out"]


def test_output_that_appears_meanwhile_is_kept(tmp_path):
    def racing():
        write_parts([[("first", 1)]], tmp_path / "out")
        yield "second", 2

    with pytest.raises(FileExistsError, match="exists already"):
        write_parts([racing()], tmp_path / "out")
    assert os.listdir(tmp_path) == ["out"]
    assert (tmp_path / "out" / "part-00000").read_text() == '"first"\t1\n'


def test_a_record_that_is_not_json_is_named_and_nothing_is_left(tmp_path):
    with pytest.raises(TypeError, match=r"\('b', 1j\) is not JSON: it holds a complex"):
        write_parts([[("a", 1)], [("b", 1j)]], tmp_path / "out")
    assert os.listdir(tmp_path) == []


def test_an_interrupt_leaves_nothing(tmp_path):
    def interrupted():
        yield 1, 2
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_parts([interrupted()], tmp_path / "out")
    assert os.listdir(tmp_path) == []
