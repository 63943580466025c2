import gc
import os
import tempfile

import pytest

from course_lib import Job, run
from course_lib.backends import local

COPY = Job(lambda key, value: [(key, value)])


def test_a_result_can_be_walked_again_and_its_parts_indexed():
    records = [(n, str(n)) for n in range(5000)]
    result = run(COPY, records, maps=2)
    assert list(result) == list(result) == records
    assert len(result) == 5000
    part = result.parts[1]
    assert (part[0], part[-1], part[30:300:7]) == (records[2500], records[-1], records[2530:2800:7])
    with pytest.raises(IndexError):
        part[2500]


def test_it_shows_its_first_rows_and_text_stays_text():
    result = run(COPY, [("<script>", n) for n in range(100)])
    html = result._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
    assert "100 records in 2 parts" in repr(result)


def test_a_result_on_disk_lasts_as_long_as_anything_reads_it(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(local, "MEMORY_BYTES", 0)
    stream = iter(run(COPY, enumerate("abc"), maps=1).parts[0])
    gc.collect()
    assert len(os.listdir(tmp_path)) == 1
    assert list(stream) == list(enumerate("abc"))
    assert os.listdir(tmp_path) == []
