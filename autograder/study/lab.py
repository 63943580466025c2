"""Opening the course in JupyterLab."""

import os
from pathlib import Path
from typing import Any

from autograder.study import work_folder
from course_lib.plurals import counted

_WITHOUT_VALUE = ("--no-browser", "--allow-root", "--debug", "--expose-app-in-browser", "-y")
_NEWS = "@jupyterlab/apputils-extension:announcements"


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
    new = f" ({counted(len(copied), 'new lesson')})" if copied else ""
    print(f"Your work is in {folder.resolve()}{new}", flush=True)
    if newer := work_folder.outdated(folder):
        print(newer)
    os.chdir(folder)
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # the kernel must be this environment's
    from jupyterlab.labapp import LabApp

    ours = [
        f"--LabApp.default_url=/lab/tree/{work_folder.START}",
        "--ServerApp.allow_root=True",  # as in a container; the server still asks for its token
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    # The usual log is forty lines, with warnings that a student can do nothing about.
    if not any("debug" in option or "log" in option for option in options):
        ours += ["--ServerApp.log_level=ERROR", "--LabApp.log_level=ERROR"]
    theirs = [option for option in options if option != "--allow-root"]
    server = LabApp.initialize_server([*ours, *theirs])  # type: ignore[no-untyped-call]
    server.web_app.settings["page_config_hook"] = _without_news
    if not server.identity_provider.token_generated:  # else the server prints the address itself
        print(f"JupyterLab is at {server.display_url.splitlines()[0]}")
    print("Press Ctrl+C twice to stop.", flush=True)
    server.start()


def _without_news(_: object, page: dict[str, Any]) -> dict[str, Any]:
    """JupyterLab's question about its news would cover the start page."""
    return {**page, "disabledExtensions": [*page.get("disabledExtensions", []), _NEWS]}
