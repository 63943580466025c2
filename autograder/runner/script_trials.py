"""Trials of an MRJob script: it is run as a program, under mrjob's own inline runner."""

import io
import json
import linecache
import logging
import os
import runpy
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

from autograder.runner.calling import wrong_form
from autograder.runner.protocol import Outcome, Trial
from course_lib.errors import Slip


def run_script(answer: Any, trial: Trial, outcome: Outcome) -> None:
    if not isinstance(answer, str | os.PathLike):
        raise wrong_form("the name of a script file", answer)
    script = Path(answer).resolve()
    if not script.is_file():
        raise Slip("form", f"There is no file {script.name}. Run the cell that writes it.")
    linecache.checkcache(str(script))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = []
        for number, (start, stop) in enumerate(trial.schedule.bounds(len(trial.records))):
            files.append(folder / f"input-{number}.txt")
            lines = (f"{line}\n" for line in trial.records[start:stop])
            files[-1].write_text("".join(lines), encoding="utf-8")
        options = ["-q", "--no-conf", "-r", "inline", "--num-cores", "1", "--cleanup", "NONE"]
        printed = _as_program(script, [*options, "--local-tmp-dir", folder / "mrjob", *files])
        if not (folder / "mrjob").exists():
            raise Slip("form", "The script ran no job. Its last lines must call the class's run().")
        shuffled = folder.glob("mrjob/*/step/*/reducer/*/input")
        outcome.costs["shuffle_records"] = sum(f.read_bytes().count(b"\n") for f in shuffled)
    try:
        outcome.output = [tuple(map(json.loads, line.split(b"\t"))) for line in printed]
    except ValueError:
        raise Slip("form", "The script must print only mrjob's own key, tab, value.") from None


def _as_program(script: Path, arguments: list[Any]) -> list[bytes]:
    """The lines that mrjob writes out. What the script prints itself is not among them."""
    written = io.BytesIO()

    class Console(io.StringIO):
        buffer = written

    loggers = [logging.getLogger(name) for name in ("mrjob", "__main__")]
    handlers = [logger.handlers[:] for logger in loggers]
    try:
        with patch.object(sys, "argv", ["", *map(str, arguments)]), redirect_stdout(Console()):
            runpy.run_path(str(script), run_name="__main__")
    finally:
        for logger, before in zip(loggers, handlers, strict=True):
            logger.handlers = before
    return written.getvalue().splitlines()
