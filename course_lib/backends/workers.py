"""Worker processes for large local jobs. They are spawned, so they act alike on every system."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import as_completed
from contextlib import suppress
from typing import Any

from loky import BrokenProcessPool, get_reusable_executor
from tqdm import tqdm

from course_lib.backends.plan import usable_cores
from course_lib.errors import JobError
from course_lib.tasks import Done, Task

ATTEMPTS = 3
IDLE_SECONDS = 120


def in_parallel(function: Callable[[Task, Any], Done], work: list[tuple[Task, Any]]) -> list[Done]:
    """Run the tasks on all cores. The task of a worker that dies is run again."""
    finished: dict[int, Done] = {}
    failures = 0
    with _progress(work[0][0].name.split()[0], len(work)) as progress:
        while len(finished) < len(work):
            before = len(finished)
            pool = get_reusable_executor(
                usable_cores(), timeout=IDLE_SECONDS, initializer=_start, initargs=_surroundings()
            )
            try:
                waiting = [n for n in range(len(work)) if n not in finished]
                futures = {pool.submit(function, *work[n]): n for n in waiting}
                for future in as_completed(futures):
                    finished[futures[future]] = future.result()
                    progress.update()
            except BrokenProcessPool as error:
                pool.shutdown(kill_workers=True)
                failures = failures + 1 if len(finished) == before else 1
                if failures == ATTEMPTS:
                    problem = (
                        f"A worker process died {ATTEMPTS} times in a row. Most likely a task ran "
                        "out of memory: look for a function that gathers all its input in a list."
                    )
                    raise JobError("worker-died", problem, "", []) from error
            except BaseException:
                pool.shutdown(kill_workers=True)  # so that none writes after the clean-up
                raise
    return [finished[n] for n in range(len(work))]


def _surroundings() -> tuple[Any, ...]:
    """What a worker takes from this process. When it changes, loky starts new workers."""
    installed = (sys.prefix, sys.base_prefix, os.path.dirname(os.path.dirname(__file__)))
    edited = 0.0
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and not file.startswith(installed):
            with suppress(OSError):
                edited = max(edited, os.path.getmtime(file))
    return os.getpid(), os.getcwd(), tuple(sys.path), edited


def _start(parent: int, *_: Any) -> None:
    import psutil

    def leave_with_parent(process: psutil.Process) -> None:
        with suppress(psutil.Error):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears the interrupt, and ends us
    threading.Thread(target=leave_with_parent, args=(psutil.Process(parent),), daemon=True).start()


def _progress(phase: str, tasks: int) -> Any:
    options: dict[str, Any] = {"desc": phase, "total": tasks, "unit": "task", "leave": False}
    if "ipykernel" in sys.modules:  # there, standard error looks like a failure
        return tqdm(**options, delay=2, file=sys.stdout)
    return tqdm(**options, delay=2, disable=None)
