"""Long benchmarks keep each result as it comes, and a second run goes on from there.

Results are kept under a digest of the code and data, so after any change a run starts afresh.
"""

import hashlib
import json
import multiprocessing
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from tqdm import tqdm

from course_lib.backends.plan import usable_cores

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT))  # for the sample answers in tests/

_SOURCES = ("autograder", "benchmarks", "course_lib", "data", "notebooks/source", "tests")
# Prose, the reasons why a mutant is harmless, and the tests themselves decide no stored result.
_IRRELEVANT = ("*.md", "*.pyc", "harmless_mutants/*", "test_*.py")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def version(root: Path) -> str:
    """Stands for every file in the clone at `root` that a result may depend on."""
    contents = {
        name.as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
        for folder in _SOURCES
        for file in (root / folder).rglob("*")
        if file.is_file() and _counts(name := file.relative_to(root))
    }
    return digest(json.dumps(contents, sort_keys=True))


def _counts(name: Path) -> bool:
    hidden = any(part.startswith(".") for part in name.parts)  # as the results themselves are
    return not hidden and not any(map(name.match, _IRRELEVANT))


STATE = ROOT / "benchmarks" / ".state" / version(ROOT)


def resumed(name: str, work: Callable[..., Any], tasks: Mapping[str, tuple]) -> dict[str, Any]:
    """`work(*arguments)` for each task that has no result yet, on all cores."""
    STATE.mkdir(parents=True, exist_ok=True)
    with (STATE / f"{name}.jsonl").open("a+b") as log:
        log.seek(0)
        whole_lines = log.read().rpartition(b"\n")[0].splitlines()
        log.truncate(sum(len(line) + 1 for line in whole_lines))  # a killed run may leave half
        results = dict(map(json.loads, whole_lines))
        pool = ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("spawn"))
        try:
            running = {pool.submit(work, *tasks[key]): key for key in tasks if key not in results}
            for done in tqdm(as_completed(running), name, len(running), mininterval=5):
                results[running[done]] = done.result()
                log.write(f"{json.dumps([running[done], done.result()])}\n".encode())
                log.flush()
        finally:
            pool.shutdown(cancel_futures=True)  # after a failure, nobody would keep their results
    return {key: results[key] for key in tasks}
