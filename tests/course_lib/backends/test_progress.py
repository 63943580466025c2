import io
import sys
from types import ModuleType

import pytest

from course_lib import Job, run
from course_lib.backends import progress

JOB = Job(lambda key, value: [(key, value)], lambda key, values: [(key, 0)])


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(monkeypatch, delay, stderr):
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr(sys, "stdout", io.StringIO())
    run(JOB, enumerate(["x" * 1000] * 1000))
    return sys.stdout.getvalue(), stderr.getvalue()


@pytest.mark.parametrize("notebook", [False, True])
def test_each_slow_phase_shows_progress(monkeypatch, notebook):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    if notebook:
        monkeypatch.setitem(sys.modules, "ipykernel", ModuleType("ipykernel"))
    out, err = shown(monkeypatch, 0, Terminal())
    line, silent = (out, err) if notebook else (err, out)
    assert all(phase in line for phase in ("read:", "map:", "reduce:"))
    assert silent == ""


@pytest.mark.parametrize(("delay", "stderr"), [(1e9, Terminal), (0, io.StringIO)])
def test_a_quick_job_and_a_log_get_none(monkeypatch, delay, stderr):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    assert shown(monkeypatch, delay, stderr()) == ("", "")
