"""A helper process must not outlive a parent that was killed, and so could not end it."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress


def end_with_parent(parent: int, clean_up: Callable[[], object]) -> None:
    """Once the process `parent` has ended, call `clean_up` and end this process too."""

    def watch() -> None:
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        try:
            clean_up()
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
