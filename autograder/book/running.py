"""Running a lesson's code in a kernel, and keeping what it shows."""

import os
import re
import subprocess
import sys
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4
from tqdm import tqdm

from autograder.book.cells import Cell
from autograder.problems import Problem

CELL_SECONDS = 900
WIDGET = "application/vnd.jupyter.widget-view+json"

Output = dict[str, str]  # one of "html", "text" and "note", to its content
Shown = list[list[Output]]  # for each cell that has code


def run(lesson: str, cells: list[Cell]) -> Shown:
    """The outputs hold no code, so they may be stored in a book that has no solutions."""
    code = [cell for cell in cells if cell.code]
    nodes: Any = v4
    notebook = nodes.new_notebook(cells=[nodes.new_code_cell(cell.code) for cell in code])
    client = NotebookClient(notebook, kernel_name="python3", timeout=CELL_SECONDS)
    # With no folders to search, the kernel is this Python, whatever the user has installed.
    client.create_kernel_manager().kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        env = {**os.environ, "IPYTHONDIR": folder, "TQDM_DISABLE": "1"}
        with (
            client.setup_kernel(cwd=folder, env=env, stderr=subprocess.DEVNULL),
            tqdm(code, desc=lesson, unit="cell", leave=False, disable=None, file=sys.stdout) as bar,
        ):
            for place, cell in enumerate(bar):
                try:
                    client.execute_cell(notebook.cells[place], place)
                except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
                    start = cell.text.partition("\n")[0]
                    raise Problem(
                        f"{lesson}: code cell {place + 1}, which starts `{start}`, {_cause(error)}"
                    ) from None
    return [
        [] if cell.kind == "answer" else _kept(ran.outputs)
        for cell, ran in zip(code, notebook.cells, strict=True)
    ]


def _cause(error: Exception) -> str:
    if isinstance(error, CellExecutionError):
        # A failed check explains itself in a few lines, but Java's traces run to hundreds.
        said = "\n".join(re.sub(r"\x1b\[[\d;]*m", "", error.evalue).strip().splitlines()[:8])
        return f"raised {error.ename}: {said}".removesuffix(": ")
    if isinstance(error, CellTimeoutError):
        return f"did not finish in {CELL_SECONDS} seconds."
    return "stopped the kernel. The machine may be short of memory."


def _kept(outputs: list[NotebookNode]) -> list[Output]:
    """Standard error is left out: a warning quotes its line of code, which may be a solution's."""
    kept: list[Output] = []
    for before, output in zip([{}, *outputs], outputs, strict=False):
        data = output.get("data", {})
        if output.get("name") == "stdout" and before.get("name") == "stdout":
            kept[-1]["text"] += output.text  # a kernel sends a stream in arbitrary pieces
        elif output.get("name") == "stdout":
            kept.append({"text": output.text})
        elif WIDGET in data:
            kept.append({"note": data["text/plain"]})
        elif "text/html" in data:
            kept.append({"html": data["text/html"]})
        elif "image/png" in data:
            source = f"data:image/png;base64,{data['image/png'].strip()}"
            kept.append({"html": f'<img alt="The picture that this cell draws" src="{source}">'})
        elif "text/plain" in data:
            kept.append({"text": data["text/plain"]})
    return kept
