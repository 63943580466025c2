"""Grading again, being killed, a full disk, and two runs at once."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from autograder.install import find_bubblewrap
from tests.autograder.handing_in import LESSON, Work, exported, hand_in, mrcourse

pytestmark = pytest.mark.slow

GRADE = [sys.executable, "-P", "-m", "autograder", "grade", LESSON]
SCORES = {f"s{n}": 6 if n % 2 else 2 for n in range(6)}


@pytest.fixture
def root(short_course):
    for student, score in SCORES.items():
        work = Work(short_course).solve()
        hand_in(short_course, student, work if score == 6 else work.sample("word_count", "spaces"))
    return short_course


def submitted(root):
    files = (file for file in (root / "submitted").rglob("*") if file.is_file())
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def assert_whole(root):
    with closing(sqlite3.connect(root / "gradebook.db")) as book:
        assert book.execute("pragma integrity_check").fetchone() == ("ok",)
        assert not book.execute("select * from grade where auto_score is null").fetchall()


def test_only_what_has_changed_is_graded_again(root):
    before = submitted(root)
    assert "6 graded, 0 unchanged" in mrcourse("grade", LESSON, cwd=root)
    assert "0 graded, 6 unchanged" in mrcourse("grade", LESSON, cwd=root)
    assert submitted(root) == before
    hand_in(root, "s0", Work(root).solve())
    assert "changed since it was graded" in exported(root)["s0"]
    assert "1 graded, 5 unchanged" in mrcourse("grade", LESSON, cwd=root)
    (root / ".mrcourse" / "seed").write_text("another")
    assert "6 graded, 0 unchanged" in mrcourse("grade", LESSON, cwd=root)
    assert exported(root) == {**SCORES, "s0": 6}


def test_killed_at_random_points(root):
    rng, before = random.Random(1), submitted(root)
    for _ in range(4):
        process = psutil.Popen([*GRADE, "--force"], cwd=root, stderr=subprocess.DEVNULL)
        while process.poll() is None and len(process.children(recursive=True)) < 5:
            time.sleep(0.05)
        time.sleep(rng.uniform(0, 2.5))
        family = []
        with suppress(psutil.NoSuchProcess):
            family = process.children(recursive=True)
            process.kill()
        process.wait()
        _, left = psutil.wait_procs(family, timeout=5)
        assert all(one.status() == psutil.STATUS_ZOMBIE for one in left)
        assert_whole(root)
    mrcourse("grade", LESSON, cwd=root)
    assert exported(root) == SCORES
    assert submitted(root) == before


def test_two_runs_at_once(root):
    runs = [subprocess.Popen(GRADE, cwd=root, stdout=subprocess.PIPE, text=True) for _ in "ab"]
    said = sorted(run.communicate()[0].partition(",")[0] for run in runs)
    assert said == ["0 graded", "6 graded"]
    assert exported(root) == SCORES


def test_full_disk(root, tmp_path):
    """The course is copied to a small disk, graded there until it is full, and copied back."""
    (small := tmp_path / "small").mkdir()
    used = sum(-(-file.stat().st_size // 4096) * 4096 for file in root.rglob("*") if file.is_file())
    script = 'r=$1; shift; cp -a "$r"/. . && "$@"; ended=$?; cp -a . "$r"; exit $ended'
    bwrap = [find_bubblewrap(), "--dev-bind", "/", "/", "--size", str(used + 200_000)]
    bwrap += ["--tmpfs", small, "--chdir", small, "sh", "-c", script, "sh", root]
    done = subprocess.run([*bwrap, *GRADE, "--no-sandbox"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "No space left" in done.stderr or "disk is full" in done.stderr
    assert "Traceback" not in done.stderr
    assert_whole(root)
    mrcourse("grade", LESSON, cwd=root)
    assert exported(root) == SCORES


def test_no_sandbox_no_grading(root, tmp_path):
    refusing = tmp_path / "bwrap"
    refusing.write_text("#!/bin/sh\necho 'bwrap: No permissions to make a namespace' >&2; exit 1")
    refusing.chmod(0o755)
    program = (
        "import autograder.install as i, autograder.cli as c; "
        f"i.find_bubblewrap = lambda: {os.fspath(refusing)!r}; c.main()"
    )
    line = [sys.executable, "-P", "-c", program, "grade", LESSON]
    done = subprocess.run(line, cwd=root, capture_output=True, text=True)
    assert done.returncode == 1
    assert "No permissions" in done.stderr
    assert "--no-sandbox" in done.stderr
    assert not (root / "autograded").exists()
    subprocess.run([*line, "--no-sandbox"], cwd=root, check=True, capture_output=True)
    assert exported(root) == SCORES
