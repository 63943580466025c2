"""Opening the course in JupyterLab."""

import os
import sys
from pathlib import Path

from autograder.study import work_folder

_WITHOUT_VALUE = ("--no-browser", "--allow-root", "--debug", "--expose-app-in-browser", "-y")


def split(arguments: list[str]) -> tuple[Path, list[str]]:
    """The work folder, and JupyterLab's options. In `--port 8899`, the number is no folder."""
    for place, word in enumerate(arguments):
        before = arguments[place - 1] if place else "="
        if not word.startswith("-") and ("=" in before or before in _WITHOUT_VALUE):
            return Path(word).expanduser(), arguments[:place] + arguments[place + 1 :]
    return work_folder.default(), arguments


def lab(arguments: list[str]) -> None:
    folder, options = split(arguments)
    copied = work_folder.fill(folder)
    print(f"Your work is in {folder.resolve()}" + f" ({len(copied)} new lessons)" * bool(copied))
    print(work_folder.outdated(folder) or "Press Ctrl+C twice to stop.", flush=True)
    os.chdir(folder)
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # the kernel must be this environment's
    from jupyterlab.labapp import LabApp

    ours = [
        f"--LabApp.default_url=/lab/tree/{work_folder.START}",
        "--ServerApp.allow_root=True",  # as in a container; the server still asks for its token
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    sys.argv = ["jupyter-lab", *ours, *(one for one in options if one != "--allow-root")]
    LabApp.launch_instance()  # type: ignore[no-untyped-call]
