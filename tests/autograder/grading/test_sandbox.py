"""What student code can and cannot reach."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import autograder
from autograder import lessons
from autograder.grading import sandbox
from autograder.grading.limits import Limits, Stopped
from autograder.grading.session import Session
from autograder.install import find_bubblewrap
from tests.autograder.handing_in import LESSON, Work, configure, hand_in

pytestmark = pytest.mark.slow


def value(session, expression):
    reply = session.ask("cell", f"import os, pathlib, socket\nprint({expression})")
    return reply.get("error") or reply["printed"].strip()


@pytest.fixture(scope="module")
def session():
    with Session(Limits()) as session:
        yield session


def test_secrets_are_out_of_sight(session, tmp_path):
    package = Path(autograder.__file__).parent
    (secret := tmp_path / "seed").write_text("secret")
    for file in (secret, lessons.source("01_word_count"), package / "checks" / "judge.py"):
        assert file.exists()
        assert value(session, f"open({str(file)!r})") == "FileNotFoundError"
    assert value(session, f"os.listdir({str(package)!r})") == "['runner']"
    assert value(session, "__import__('autograder.exercises')") == "ModuleNotFoundError"
    assert int(value(session, "sum(name.isdigit() for name in os.listdir('/proc'))")) == 2


def test_a_course_inside_a_visible_folder_is_hidden(session):
    folder = Path(psutil.__file__).parent / "__pycache__"
    listing = f"len(os.listdir({str(folder)!r}))"
    assert int(value(session, listing)) > 0
    with Session(Limits(), (folder,)) as hiding:
        assert value(hiding, listing) == "0"


def test_environment_is_not_passed_on(monkeypatch):
    monkeypatch.setenv("MRCOURSE_SEED", "marker-1234")
    with Session(Limits()) as session:
        assert value(session, "'marker-1234' in str(os.environ)") == "False"
        environs = "[p.read_bytes() for p in pathlib.Path('/proc').glob('[0-9]*/environ')]"
        assert "marker-1234" not in value(session, environs)


def test_no_network(session):
    with socket.create_server(("127.0.0.1", 0)) as server:
        reached = value(session, f"socket.create_connection({server.getsockname()!r})")
    assert reached == "ConnectionRefusedError"
    assert value(session, "[name for _, name in socket.if_nameindex()]") == "['lo']"


def test_only_its_own_folder_can_be_written(session):
    assert value(session, "open('mine', 'w').write('x')") == "1"
    for folder in ("/", "/dev", "/usr", sys.prefix, Path(autograder.__file__).parent / "runner"):
        assert value(session, f"open({f'{folder}/theirs'!r}, 'w')") in (
            "OSError",
            "PermissionError",
        )
    assert value(session, "os.getuid() != 0") == "True"
    assert value(session, "os.setuid(0)") in ("OSError", "PermissionError")


def test_sessions_share_nothing_and_leave_nothing(session):
    value(session, "open('/tmp/left', 'w')")
    with Session(Limits()) as other:
        assert value(other, "os.path.exists('/tmp/left')") == "False"
        other.ask("cell", "import subprocess; subprocess.Popen(['setsid', 'sleep', '1000'])")
        family = other.meter.tree()
    assert len(family) == 4
    assert not [one for one in family if one.is_running()]


def test_waiting_for_a_processor_is_not_counted():
    """The work takes a fraction of the limit, and the machine keeps it waiting beyond the limit."""
    core = {min(os.sched_getaffinity(0))}
    rival = psutil.Popen([sys.executable, "-c", "import time\nwhile time.process_time() < 3: pass"])
    try:
        os.sched_setaffinity(rival.pid, core)
        with Session(Limits(seconds=1, sandbox=False)) as session:
            session.ask("cell", f"import os, time; os.sched_setaffinity(0, {core}); os.nice(19)")
            session.begin()
            work = "end = time.process_time() + 0.2\nwhile time.process_time() < end: pass"
            assert "error" not in session.ask("cell", work)
            with pytest.raises(Stopped, match="over 1 seconds"):
                session.ask("cell", "time.sleep(60)")
    finally:
        rival.kill()
        rival.wait()


def test_waiting_for_the_judge_is_not_counted():
    with Session(Limits(seconds=0.5)) as session:
        session.begin()
        for _ in range(5):
            time.sleep(0.3)
            assert value(session, "1") == "1"


@pytest.mark.skipif(os.getuid() != 0, reason="the other tests already run as an ordinary user")
def test_grading_as_an_ordinary_user(short_course):
    """The outer bubblewrap only opens the way to this Python and the course for another user."""
    looking = "import os; print('seen:', os.path.exists('/tmp/course'), spark().range(3).count())"
    hand_in(short_course, "ann", Work(short_course).solve().add(looking, "word_count"))
    configure(short_course, "c.Grading.seconds = 60", "c.Grading.memory_mb = 3000")
    subprocess.run(["chown", "-R", "4242:4242", short_course], check=True)
    line = [find_bubblewrap(), "--dev-bind", "/", "/", "--tmpfs", Path.home()]
    line += ["--perms", "1777", "--tmpfs", "/tmp", "--bind", short_course, "/tmp/course"]
    for needed in (Path(sys.base_prefix), Path(sys.prefix), Path(autograder.__file__).parents[1]):
        line += [word for up in reversed(needed.parents) for word in ("--dir", up)]
        line += ["--ro-bind", needed, needed]
    line += ["--chdir", "/tmp/course", "--setenv", "HOME", "/tmp/course", "--cap-add", "ALL"]
    line += ["setpriv", "--reuid=4242", "--regid=4242", "--clear-groups", "--inh-caps=-all"]
    subprocess.run([*line, sys.executable, "-m", "autograder", "grade", LESSON], check=True)
    page = (short_course / "feedback" / "ann" / LESSON / f"{LESSON}.html").read_text()
    assert "<b>6 / 6</b>" in page
    assert "seen: False 3" in page


def test_problem_names_the_fix(monkeypatch):
    assert sandbox.problem() is None
    monkeypatch.setattr(sandbox, "find_bubblewrap", lambda: None)
    assert "mrcourse doctor --fix" in sandbox.problem()
