"""Worker processes for large local jobs. They are spawned, so they act alike on every system."""

import glob
import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from functools import cache
from multiprocessing.util import Finalize
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from course_lib.backends.plan import usable_cores
from course_lib.backends.progress import progress
from course_lib.blocks import folder_prefix
from course_lib.errors import JobError, is_own
from course_lib.orphans import end_with_parent
from course_lib.tasks import Done, Task

ATTEMPTS = 3
IDLE_SECONDS = 120

_pools: dict[int, tuple[Any, Any]] = {}  # by process id: a forked child cannot use its parent's
_turn = threading.Lock()  # a phase that fails ends the workers, so threads take turns with them
_is_own = cache(is_own)  # asked of every loaded module at every phase


def in_parallel(function: Callable[[Task, Any], Done], work: list[tuple[Task, Any]]) -> list[Done]:
    """Run the tasks on all cores. The task of a worker that dies is run again."""
    finished: dict[int, Done] = {}
    failures = 0
    with _turn, progress(work[0][0].name.split()[0], "tasks", len(work)) as advance:
        while len(finished) < len(work):
            before = len(finished)
            try:
                pool, waiting = _pool(), [n for n in range(len(work)) if n not in finished]
                futures = {pool.submit(function, *work[n]): n for n in waiting}
                while futures:
                    ready = wait(futures, 0.5, FIRST_COMPLETED).done
                    for future in ready:
                        finished[futures.pop(future)] = future.result()
                    advance(len(ready))
            except BrokenProcessPool as error:
                stop()
                failures = failures + 1 if len(finished) == before else 1
                if failures == ATTEMPTS:
                    problem = (
                        f"A worker process died {ATTEMPTS} times in a row. Most likely a task ran "
                        "out of memory: look for a function that gathers all its input in a list."
                    )
                    raise JobError("worker-died", problem, "", []) from error
            except BaseException:
                stop()  # so that none writes after the clean-up
                raise
    return [finished[n] for n in range(len(work))]


def stop() -> None:
    """End the workers. The next large job starts new ones."""
    if found := _pools.pop(os.getpid(), None):
        found[1].shutdown(kill_workers=True)


def _pool() -> Any:
    now, owner = _surroundings(), os.getpid()
    if owner not in _pools:
        # A `multiprocessing` child removes its semaphores on exit, even under a starting worker.
        Finalize(None, stop, exitpriority=100)
    if owner not in _pools or _pools[owner][0] != now:
        stop()
        start = {"initializer": _start, "initargs": (owner, folder_prefix())}
        _pools[owner] = now, ProcessPoolExecutor(usable_cores(), timeout=IDLE_SECONDS, **start)
    return _pools[owner][1]


def _surroundings() -> tuple[Any, ...]:
    """What a worker takes from this process when it starts, the user's own modules included."""
    edited = 0.0
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and _is_own(file):
            with suppress(OSError):
                edited = max(edited, os.path.getmtime(file))
    return os.getcwd(), tuple(sys.path), folder_prefix(), edited


def _start(parent: int, folders: str) -> None:
    def remove_folders() -> None:
        """The parent was killed, as when a kernel is restarted, and could not do it."""
        for folder in glob.glob(glob.escape(folders) + "*"):
            shutil.rmtree(folder, ignore_errors=True)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears the interrupt, and ends us
    end_with_parent(parent, remove_folders)
