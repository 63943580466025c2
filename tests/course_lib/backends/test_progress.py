import io
import sys

import pytest

from course_lib import Job, run
from course_lib.backends import progress

JOB = Job(lambda key, value: [(key, value)], lambda key, values: [(key, 0)])
PHASES = ("read:", "map:", "reduce:")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(monkeypatch, delay, stderr):
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr(sys, "stdout", io.StringIO())
    run(JOB, enumerate(["x" * 1000] * 1000))
    return sys.stdout.getvalue(), stderr.getvalue()


def test_each_slow_phase_shows_progress_on_a_terminal(monkeypatch):
    out, err = shown(monkeypatch, 0, Terminal())
    assert all(phase in err for phase in PHASES)
    assert out == ""


@pytest.mark.parametrize(("delay", "stderr"), [(1e9, Terminal), (0, io.StringIO)])
def test_a_quick_job_and_a_log_get_none(monkeypatch, delay, stderr):
    import ipykernel  # noqa: F401 - loading it does not make a script a notebook

    assert shown(monkeypatch, delay, stderr()) == ("", "")


CELL = """
from course_lib import Job, run
from course_lib.backends import progress
progress.DELAY_SECONDS = 0
print("before")
run(Job(lambda k, v: [(k, v)], lambda k, vs: [(k, 0)]), enumerate(["x" * 1000] * 1000))
print("after")
"""


@pytest.mark.slow
def test_a_notebook_shows_progress_and_saves_none_of_it(tmp_path):
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell, new_notebook

    sent = []

    class Listener(NotebookClient):
        def process_message(self, message, *place):
            sent.append(message["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(message, *place)

    notebook = new_notebook(cells=[new_code_cell(CELL)])
    Listener(notebook, timeout=120).execute(cwd=str(tmp_path))
    saved = notebook.cells[0].outputs
    assert "".join(output.get("text", "") for output in saved) == "before\nafter\n"
    assert not any(output.get("data") for output in saved)
    assert all(phase in "".join(sent) for phase in PHASES)
