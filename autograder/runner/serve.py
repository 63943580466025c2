"""The process that runs one submission. Requests and replies are lines of plain data."""

import os
import shutil
import sys
from base64 import b64decode
from pathlib import Path
from typing import Any

import autograder
from autograder.runner.plain import decode, encode, plain
from autograder.runner.protocol import Outcome, Trial
from autograder.runner.shell import Notebook
from autograder.runner.trials import perform
from course_lib.errors import blame
from course_lib.orphans import end_with_parent

_NOTEBOOK_CALLS = ("check", "hint", "needs", "progress", "replay")


class Server:
    def __init__(self) -> None:
        self.notebook = Notebook()
        self.answer: Any = None
        self.failure: Outcome | None = None

    def write(self, name: str, content: str) -> dict[str, Any]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        with open(name, "ab") as file:
            file.write(b64decode(content))
        return {}

    def cell(self, source: str) -> dict[str, Any]:
        return self.notebook.run_cell(source)

    def test(self, source: str) -> dict[str, Any]:
        return self.notebook.run_test(source)

    def take(self, expression: str) -> dict[str, Any]:
        """Take the answer that the trials which follow are about."""
        self.failure = None
        try:
            self.answer = eval(expression, self.notebook.names)
        except Exception as error:
            self.failure = Outcome(error=("form", blame(error, "").problem))
        return {}

    def trial(self, trial: dict[str, Any]) -> dict[str, Any]:
        if self.failure:
            return {"outcome": self.failure.to_plain()}
        return {"outcome": perform(self.answer, Trial.from_plain(trial))}


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    setting = decode(requests.readline())
    if setting["sandboxed"]:
        _confine(setting["user"], setting["memory"], setting["processes"])
    else:
        end_with_parent(os.getppid(), _kill_children)
    sys.path.append(os.getcwd())
    # The judge makes a test cell's checks. Elsewhere in the notebook they would decide nothing.
    vars(autograder).update(dict.fromkeys(_NOTEBOOK_CALLS, _nothing))
    server, pid, scratch = Server(), os.getpid(), os.getcwd()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    reply: dict[str, Any] = {"number": 0}
    while os.getpid() == pid:  # a cell may have forked
        replies.write(encode(reply))
        replies.flush()
        if not (line := requests.readline()):
            break
        number, name, arguments = decode(line)
        reply = getattr(server, name)(*arguments)
        reply = reply if name == "trial" else plain(reply)
        # Only in a sandbox is the disk the submission's own.
        disk = shutil.disk_usage(scratch).used if setting["sandboxed"] else 0
        reply.update(number=number, disk=disk)
    os._exit(0)


def _nothing(*_: Any, **__: Any) -> None:
    return None


def _confine(user: int | None, memory: int, processes: int) -> None:
    """Backstops for what grows too fast between two looks of the grader's meter."""
    import resource

    if user is not None:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    for kind, most in (
        (resource.RLIMIT_DATA, 2 * memory),
        (resource.RLIMIT_NPROC, 20 * processes),
        (resource.RLIMIT_CORE, 0),
    ):
        allowed = resource.getrlimit(kind)[1]
        most = most if allowed == resource.RLIM_INFINITY else min(most, allowed)
        resource.setrlimit(kind, (most, most))
    os.makedirs("work")
    os.chdir("work")


def _kill_children() -> None:
    import psutil

    for child in psutil.Process().children(recursive=True):
        child.kill()
