"""What a submission may use, and the meter that watches it."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

MB = 1 << 20
INTERVAL = 0.2  # seconds between two looks at the processes


@dataclass(frozen=True)
class Limits:
    seconds: float = 60  # for one cell, or for one part of a check
    memory_mb: int = 3000
    disk_mb: int = 500
    processes: int = 200  # and ten times as many threads: Spark alone may have 300
    sandbox: bool = True


class Stopped(Exception):
    """The submission's process cannot go on. The message completes "It was stopped: it ..."."""

    def __init__(self, limit: str, message: str) -> None:
        super().__init__(message)
        self.limit = limit


class Meter:
    """Counts processor time, and time spent asleep, but not time spent waiting for a processor.

    So a busy machine makes grading slower, and never makes an answer run out of time.
    """

    def __init__(self, pid: int, limits: Limits) -> None:
        self.root, self.limits = psutil.Process(pid), limits
        self.seconds = self._cpu = self._start = self._worked = 0.0
        self._looked = time.monotonic()

    def restart(self) -> None:
        self._start = self.seconds

    def tree(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self.root, *self.root.children(recursive=True)]
        return []

    def look_if_due(self) -> None:
        if time.monotonic() - self._looked >= INTERVAL:
            self.look()

    def look(self, share: float = 1) -> None:
        """Raise `Stopped` if time or memory is used up, or more than `share` of the processes."""
        cpu, memory, threads, tree = 0.0, 0, 0, self.tree()
        for process in tree:
            with suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])  # its own, and its ended children's
                used = process.memory_info()
                memory += used.rss - getattr(used, "shared", 0)
                threads += process.num_threads()
        if max(len(tree), threads / 10) > share * self.limits.processes:
            raise Stopped("processes", "started too many processes or threads")
        if memory > self.limits.memory_mb * MB:
            raise Stopped("memory", f"used too much memory ({memory // MB:,} MB)")
        self._worked, self._cpu = max(0, cpu - self._cpu), cpu
        self._looked = time.monotonic()
        self._charge(self._worked)

    def look_after_waiting(self, messenger: int) -> None:
        """An interval has passed without a reply. `messenger` is the thread that carries one."""
        self.look()
        if self._worked < INTERVAL and not any(map(_wants_to_run, self.tree())):
            held_up = _runnable(Path(f"/proc/self/task/{messenger}/stat"))
            self._charge(0 if held_up else INTERVAL - self._worked)

    def _charge(self, seconds: float) -> None:
        self.seconds += seconds
        if self.seconds - self._start > self.limits.seconds:
            raise Stopped("time", f"ran for over {self.limits.seconds:g} seconds")


def _wants_to_run(process: psutil.Process) -> bool:
    with suppress(psutil.Error, OSError):
        if process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
            return True
        # Only Linux tells the state of each thread, and a JVM's first thread always sleeps.
        return any(map(_runnable, Path(f"/proc/{process.pid}/task").glob("*/stat")))
    return False


def _runnable(thread: Path) -> bool:
    with suppress(OSError):
        return thread.read_bytes().rpartition(b") ")[2][:1] in (b"R", b"D")
    return False
