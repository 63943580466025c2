"""One suite for all back ends: equal parts, in equal order, with equal counters."""

import os
import tempfile

import pytest

from course_lib import Job, JobError, run
from tests.course_lib.backends.reference_jobs import LINES, REFERENCES, same, total

BACKENDS = [
    pytest.param({"backend": "local"}, id="local"),
    pytest.param({"backend": "mrjob"}, id="mrjob"),
    pytest.param({"backend": "spark"}, id="spark", marks=pytest.mark.slow),
]
PROCESSES = {"backend": "mrjob", "mrjob_args": ["-r", "local", "--no-conf"]}


def conforms(reference, backend):
    options = {"maps": 3, "reducers": 2, **reference.options}
    found = run(reference.jobs, reference.records, **options, **backend)
    assert sorted(found, key=repr) == sorted(reference.expected, key=repr)
    here = run(reference.jobs, reference.records, **options)
    assert (found.parts, found.loads) == (here.parts, here.loads)
    if not reference.same_bytes:
        del found.counters["shuffle_bytes"], here.counters["shuffle_bytes"]
    assert found.counters == here.counters


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", REFERENCES)
def test_a_reference_job(name, backend):
    conforms(REFERENCES[name], backend)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["order inversion", "map-only"])
def test_mrjobs_local_runner(name):
    conforms(REFERENCES[name], PROCESSES)


@pytest.mark.slow
def test_a_print_does_not_get_among_mrjobs_records():
    job = Job(lambda n, line: print(line) or [(n, line)])
    assert list(run(job, LINES, maps=1, **PROCESSES)) == LINES


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "job",
    [
        Job(lambda n, line: [(n, 1 / (n - 25))], total),
        Job(same, lambda n, lines: [(n, len(lines))]),
    ],
    ids=["map", "reduce"],
)
def test_an_error_reads_the_same(job, backend):
    with pytest.raises(JobError) as here:
        run(job, LINES)
    with pytest.raises(JobError) as there:
        run(job, LINES, **backend)
    assert str(there.value) == str(here.value)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_result_feeds_another_back_end(backend):
    there = run(Job(same), run(Job(same), LINES), **backend)
    assert list(run(Job(same), there)) == LINES


def test_mrjob_is_quiet_and_leaves_no_file(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert list(run(Job(same), LINES, backend="mrjob")) == LINES
    assert (os.listdir(tmp_path), *capfd.readouterr()) == ([], "", "")


def test_a_wrong_mrjob_option_is_named():
    with pytest.raises(ValueError, match="invalid choice: 'hadop'"):
        run(Job(same), LINES, backend="mrjob", mrjob_args=["-r", "hadop"])
