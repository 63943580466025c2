"""The grader's end of the pipe to one submission's process. No reply is trusted."""

import os
import subprocess
import sys
import tempfile
import threading
from base64 import b64encode
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import psutil

from autograder.grading import sandbox
from autograder.grading.limits import INTERVAL, MB, Limits, Meter, Stopped
from autograder.problems import Problem
from autograder.runner.plain import decode, encode

MOST_REPLY = 16 * MB
MOST_REPLIES = 128 * MB  # in one step

_HOME = str(Path(__file__).resolve().parents[2])
_START = f"import sys; sys.path.append({_HOME!r}); import autograder.runner.serve as s; s.main()"


class Session:
    """A new interpreter, in a new sandbox if the limits ask for one.

    Without a sandbox it runs in `folder`, or else in a temporary one.
    """

    def __init__(
        self, limits: Limits, private: tuple[Path, ...] = (), folder: Path | None = None
    ) -> None:
        self.limits, self._number, self._received = limits, 0, 0
        self._exits = ExitStack()
        try:
            self._start(private, folder)
        except BaseException:
            self.close()
            raise

    def _start(self, private: tuple[Path, ...], folder: Path | None) -> None:
        limits, command = self.limits, [sys.executable, "-P", "-c", _START]
        environment = {}
        if limits.sandbox:
            command = [*sandbox.command(limits, private), *command]
        else:
            scratch = self._exits.enter_context(
                tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            )
            own = {"PIP_TARGET": scratch, "TMPDIR": scratch, "IPYTHONDIR": scratch}
            folder, environment = folder or Path(scratch), os.environ | sandbox.ENVIRONMENT | own
        self._pipe = self._exits.enter_context(ThreadPoolExecutor(1))
        self._messenger = self._pipe.submit(threading.get_native_id).result()
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, cwd=folder
        )
        self.meter = Meter(self._process.pid, Limits())  # starting is not the student's time
        self._exits.callback(self._kill)
        setting = {
            "sandboxed": limits.sandbox,
            "user": sandbox.user() if limits.sandbox else None,
            "memory": limits.memory_mb * MB,
            "processes": limits.processes,
        }
        try:
            self._exchange(encode(setting))
        except Stopped as stopped:
            self._end_processes()
            assert self._process.stderr
            lines = self._process.stderr.read().decode(errors="replace").splitlines()
            said = lines[-1] if lines else f"it {stopped}"
            raise sandbox.did_not_start(said) if limits.sandbox else Problem(said) from None
        self.meter.look()
        self.meter.limits = limits

    def put(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            for start in range(0, len(content) or 1, 4 * MB):
                self.begin()
                self.ask("write", name, b64encode(content[start : start + 4 * MB]).decode())

    def begin(self) -> None:
        """Start a step, which has the whole of each limit to itself."""
        self.meter.restart()
        self._received = 0

    def ask(self, request: str, *arguments: Any) -> dict[str, Any]:
        self._number += 1
        return self._exchange(encode([self._number, request, list(arguments)]))

    def settle(self) -> None:
        """End a step. What it still holds must leave the next half of the processes and disk."""
        self.meter.look(share=0.5)
        if self._disk > self.limits.disk_mb * MB / 2:
            raise Stopped("disk", f"wrote too much to disk ({self._disk // MB:,} MB)")

    def _exchange(self, request: bytes) -> dict[str, Any]:
        coming = self._pipe.submit(self._send, request)
        while not wait([coming], INTERVAL).done:
            self.meter.look_after_waiting(self._messenger)
        line = coming.result()
        self._received += len(line)
        if len(line) == MOST_REPLY or self._received > MOST_REPLIES:
            raise Stopped("output", "gave far too much output")
        if not line.endswith(b"\n"):
            with suppress(subprocess.TimeoutExpired):
                if self._process.wait(1) in (-9, 137):
                    raise Stopped("killed", "was killed")
            raise Stopped("exit", "ended its own process")
        self.meter.look_if_due()
        with suppress(AttributeError, OverflowError, TypeError, ValueError):
            reply: dict[str, Any] = decode(line)
            self._disk = int(reply.get("disk", 0))
            if reply.get("number") == self._number:
                return reply
        raise Stopped("exit", "disturbed the grader's connection")

    def _send(self, request: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
        except OSError:
            return b""
        return self._process.stdout.readline(MOST_REPLY)

    def _end_processes(self) -> None:
        tree = self.meter.tree()
        # A sandbox's second process is its init: when that has ended, all the others have.
        for process in tree[1:2] if self.limits.sandbox and tree[1:] else tree:
            with suppress(psutil.Error):
                process.kill()
        self._process.wait()

    def _kill(self) -> None:
        self._end_processes()
        self._pipe.shutdown()
        with suppress(OSError), self._process:
            pass  # leaving closes its pipes

    def close(self) -> None:
        self._exits.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
