"""Long benchmarks keep each result as it comes, and a second run goes on from there."""

import ast
import hashlib
import json
import multiprocessing
import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache
from pathlib import Path
from typing import Any

from tqdm import tqdm

ROOT = Path(__file__).resolve().parent.parent
STATE = ROOT / "benchmarks" / ".state"
sys.path.append(str(ROOT))  # for the sample answers in tests/


@cache
def _declaration(lesson: str, exercise: str | None) -> str:
    file = ROOT / "autograder" / "exercises" / f"lesson_{lesson}.py"
    code = map(ast.unparse, ast.parse(file.read_bytes()).body)
    ours = f"id={exercise!r}" if exercise else ""
    return "\n".join(one for one in code if " = Exercise(" not in one or ours in one)


def version(lesson: str, exercise: str | None, code: str) -> str:
    """Covers the exercise's declaration and `code`. After other changes, delete .state."""
    return hashlib.sha256((_declaration(lesson, exercise) + code).encode()).hexdigest()[:16]


def resumed(name: str, work: Callable[..., Any], tasks: Mapping[str, tuple]) -> dict[str, Any]:
    """`work(*arguments)` for each task that has no result yet, on all cores."""
    STATE.mkdir(exist_ok=True)
    file = STATE / f"{name}.jsonl"
    lines = file.read_text().split("\n")[:-1] if file.exists() else []
    results = dict(map(json.loads, lines))
    spawning = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(len(os.sched_getaffinity(0)), spawning) as pool, file.open("a") as log:
        running = {pool.submit(work, *tasks[key]): key for key in tasks if key not in results}
        for done in tqdm(as_completed(running), name, len(running), mininterval=5):
            results[running[done]] = done.result()
            print(json.dumps([running[done], done.result()]), file=log, flush=True)
    return {key: results[key] for key in tasks}
