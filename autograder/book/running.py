"""Running a lesson's code in a kernel of its own."""

import os
import re
import subprocess
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import v4

from autograder.book.cells import Cell
from autograder.book.outputs import Shown, kept
from autograder.problems import Problem

CELL_SECONDS = 900


def run(lesson: str, cells: list[Cell], after_cell: Callable[[], None]) -> Shown:
    """The outputs hold no code, so they may be stored in a book that has no solutions."""
    code = [cell for cell in cells if cell.code]
    nodes: Any = v4
    notebook = nodes.new_notebook(cells=[nodes.new_code_cell(cell.code) for cell in code])
    client = NotebookClient(notebook, kernel_name="python3", timeout=CELL_SECONDS)
    # With no folders to search, the kernel is this Python, whatever the user has installed.
    client.create_kernel_manager().kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        env = {**os.environ, "IPYTHONDIR": folder, "TQDM_DISABLE": "1"}
        with client.setup_kernel(cwd=folder, env=env, stderr=subprocess.DEVNULL):
            for place, cell in enumerate(code):
                try:
                    client.execute_cell(notebook.cells[place], place)
                except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
                    start = cell.text.partition("\n")[0]
                    raise Problem(
                        f"{lesson}: code cell {place + 1}, which starts `{start}`, {_cause(error)}"
                    ) from None
                after_cell()
    return [
        [] if cell.kind == "answer" else kept(ran.outputs)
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
