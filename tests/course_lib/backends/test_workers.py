"""Large local jobs: other processes, and what happens when things go wrong in them."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from course_lib import Job, JobError, count, run
from course_lib.backends import local, workers
from course_lib.backends.plan import Plan, usable_cores
from course_lib.recorder import Tracer
from course_lib.schedule import Schedule

LARGE = [(n, f"{n:0300}") for n in range(2000)]
PRELUDE = """
import os, sys, time
from pathlib import Path
from course_lib import *
LARGE = [(n, f"{n:0300}") for n in range(2000)]
def size(key, values):
    yield key, sum(1 for _ in values)
"""


def spread(key, value):
    count("mapped")
    yield key % 7, value


def gather(key, values):
    yield key, list(values)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def script(tmp_path):
    """Starts code as a script with no `__main__` guard, with `tmp_path / "tmp"` as its TMPDIR."""
    started = []
    (tmp_path / "tmp").mkdir()

    def start(code, *before):
        (tmp_path / "script.py").write_text(PRELUDE + code)
        process = subprocess.Popen(
            [*before, sys.executable, "script.py"],
            cwd=tmp_path,
            env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def printed(process):
    out, err = process.communicate(timeout=120)
    assert (process.returncode, err) == (0, "")
    return out


def test_a_small_job_stays_here_and_a_large_one_gives_the_same_answer_elsewhere():
    where = Job(lambda key, value: [(os.getpid(), 0)])
    assert set(dict(run(where, LARGE[:10]))) == {os.getpid()}
    assert os.getpid() not in dict(run(where, LARGE))
    job = Job(spread, gather)
    here = local.execute(Plan([job], LARGE), Schedule(5, 3), Tracer(0))
    there = run(job, LARGE, maps=5, reducers=3)
    assert (there.parts, there.counters) == (here.parts, here.counters)


def test_all_cores_work_at_once(tmp_path):
    cores = usable_cores()

    def meet(key, value):
        (tmp_path / str(os.getpid())).touch()
        until(lambda: len(os.listdir(tmp_path)) == cores)
        yield os.getpid(), 0

    assert len(dict(run(Job(meet), LARGE))) == cores


def test_an_error_in_a_worker_names_the_line_and_the_record():
    def fragile(key, value):
        yield key, 1 / (key - 1500)

    with pytest.raises(JobError, match=r"(?s)^fragile.*key - 1500.*task 1, at the record \(1500"):
        run(Job(fragile), LARGE, maps=2)
    assert len(run(Job(spread), LARGE)) == len(LARGE)


@pytest.mark.parametrize("phase", ["map", "reduce"])
def test_a_killed_workers_task_runs_again_and_counts_once(tmp_path, monkeypatch, phase):
    monkeypatch.setattr(local, "MEMORY_BYTES", 0)  # so the dead task leaves half its output on disk
    mark, parent = tmp_path / "died", os.getpid()

    def die_once(now):
        if now and not mark.exists() and os.getpid() != parent:
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    def mapper(key, value):
        die_once(phase == "map" and key == 1900)
        yield from spread(key, value)

    def reducer(key, values):
        count("reduced")
        yield from ((key, value) for value in values)
        die_once(phase == "reduce" and key == 6)

    result = run(Job(mapper, reducer), LARGE, maps=4, reducers=2)
    assert mark.exists()
    assert sorted(result) == sorted((key % 7, value) for key, value in LARGE)
    assert (result.counters["mapped"], result.counters["reduced"]) == (2000, 7)
    assert result.counters["shuffle_records"] == 2000


def test_a_task_that_always_kills_its_worker_ends_the_job():
    parent = os.getpid()
    with pytest.raises(JobError, match=f"died {workers.ATTEMPTS} times"):
        run(Job(lambda key, value: os.getpid() == parent or os._exit(1)), LARGE)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_functions_and_classes_of_the_main_script_reach_the_workers(script, method):
    code = f"""
import multiprocessing
from dataclasses import dataclass
from functools import cache
multiprocessing.set_start_method({method!r})
@dataclass(frozen=True, order=True)
class Bin:
    number: int
BINS = 2
@cache
def bin_of(n):
    return Bin(n % BINS)
def where(key, values):
    yield key, (len(list(values)), os.getpid() != PARENT, type(key) is Bin)
PARENT = os.getpid()
found = dict(run(Job(lambda n, text: [(bin_of(n), text)], where), LARGE))
print(found[Bin(0)], found[Bin(1)])
"""
    assert printed(script(code)) == "(1000, True, True) (1000, True, True)\n"


def test_a_forked_child_and_a_pools_worker_can_run_large_jobs(script):
    code = """
import multiprocessing, warnings
warnings.simplefilter("ignore", DeprecationWarning)  # Python 3.12 warns of a fork beside threads
def large(_=None):
    print(len(run(Job(lambda k, v: [(k, v)], size), LARGE)), flush=True)
large()
fork = multiprocessing.get_context("fork")
child = fork.Process(target=large)
child.start()
child.join()
with fork.Pool(1) as pool:
    pool.map(large, [0])
large()
"""
    assert printed(script(code)) == "2000\n" * 4


def test_workers_see_a_module_that_was_edited(script):
    code = """
import importlib
for factor in 2, 30:
    Path("mine.py").write_text(f"FACTOR = {factor}")
    importlib.invalidate_caches()
    import mine
    importlib.reload(mine)
    print(*dict(run(Job(lambda k, v: [(mine.FACTOR, 0)]), LARGE)))
"""
    assert printed(script(code)) == "2\n30\n"


STUCK = """
def stuck(key, values):
    Path(f"worker-{os.getpid()}").touch()
    time.sleep(100)
    yield key, 0
try:
    run(Job(lambda k, v: [(k, v * 50)], stuck), LARGE)
except KeyboardInterrupt as interrupt:
    print(*interrupt.__notes__, os.listdir(os.environ["TMPDIR"]), flush=True)
    time.sleep(100)
"""


@pytest.mark.parametrize("how", ["interrupt", "kill"])
def test_a_stopped_job_leaves_no_worker_and_no_file(script, tmp_path, how):
    process = script(STUCK)
    until(lambda: len(list(tmp_path.glob("worker-*"))) >= min(2, usable_cores()))
    assert list((tmp_path / "tmp").glob("*/*"))
    if how == "interrupt":
        os.killpg(process.pid, signal.SIGINT)  # as a terminal and Jupyter do
        assert process.stdout.readline().endswith("its files were removed. []\n")
    else:
        process.kill()
    for mark in tmp_path.glob("worker-*"):
        until(lambda mark=mark: not alive(int(mark.name.split("-")[1])))
    assert os.listdir(tmp_path / "tmp") == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_write_that_finds_no_space_is_explained(script):
    code = """
from course_lib import blocks
blocks.open = lambda path, mode: open("/dev/full", mode)
try:
    run(Job(size), ((n, "x" * 10**6) for n in range(20)))
except OSError as error:
    print(error, os.listdir(os.environ["TMPDIR"]))
"""
    assert printed(script(code)).endswith("point TMPDIR at a larger disk. []\n")


def test_a_disk_that_fills_under_the_workers_is_explained_and_emptied(script, tmp_path):
    small_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=2m x tmp && exec "$@"', "-"]
    if not shutil.which("unshare") or subprocess.call([*small_disk, "true"], cwd=tmp_path):
        pytest.skip("cannot mount a small private disk here")
    code = """
def report(action):
    try:
        action()
    except OSError as error:
        print(error.strerror, os.listdir("tmp"))
grow = lambda k, v: [(k, v * 50)]
report(lambda: run(Job(grow, size), LARGE))
report(lambda: run(Job(lambda k, v: [(k, v)], lambda k, vs: grow(k, next(vs))), LARGE))
report(lambda: run(Job(lambda k, v: [(k, v * 5)]), LARGE).save("tmp/out"))
print(len(run(Job(lambda k, v: [(k, v)], size), LARGE)))
"""
    *jobs, saving, after = printed(script(code, *small_disk)).splitlines()
    assert [line.endswith("point TMPDIR at a larger disk. []") for line in jobs] == [True, True]
    assert (saving, after) == ("No space left on device []", "2000")


@pytest.mark.slow
def test_a_notebooks_cells_reach_the_workers_and_errors_show_their_lines(tmp_path):
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell, new_notebook

    cells = [
        PRELUDE + "PARENT = os.getpid()",
        "def away(key, value):\n    yield os.getpid() != PARENT, value",
        "print(dict(run(Job(away, size), LARGE)))",
        "def fragile(key, value):\n    yield key, 1 / key",
        "run(Job(fragile), LARGE)",
    ]
    notebook = new_notebook(cells=[new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, timeout=120, allow_errors=True).execute(cwd=str(tmp_path))
    assert "{True: 2000}" in "".join(output.text for output in notebook.cells[2].outputs)
    (shown,) = notebook.cells[4].outputs[-1].traceback
    assert shown.startswith("JobError in fragile, line 2:  yield key, 1 / key\nZeroDivisionError")
