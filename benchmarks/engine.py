"""Time the engine and its peers on the same algorithms, and compare their outputs.

    python benchmarks/engine.py [--workloads words pairs] [--engines ours spark] [--repeats 3]

Every engine starts from the same text file and ends with the answer in a list in this process.
madoop comes with the project's `benchmarks` extra.
"""

import argparse
import gc
import json
import logging
import math
import pickle
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

import engine_madoop
import engine_mrjob
from engine_inputs import STEPS, WORKLOADS, Pairs, Workload
from machine import MACHINE

from course_lib.backends import workers

ENGINES = {
    "loop": "Dict loop",
    "cold": "Ours, first run",
    "ours": "Ours",
    "inline": "mrjob inline",
    "local": "mrjob local",
    "madoop": "madoop",
    "spark": "PySpark",
}
RATIOS = {"mrjob": ("inline", "local"), "madoop": ("madoop",), "PySpark": ("spark",)}
WARMED = ("loop", "ours", "spark")
QUICK_SECONDS = 1.5  # any run this short is warmed up and repeated too


def implementation(engine: str, workload: Workload) -> Callable[[Path], Pairs] | None:
    if engine == "loop":
        return workload.loop
    if engine in ("inline", "local"):
        return partial(engine_mrjob.answer, engine, workload.algorithm)
    if engine == "madoop":
        known = workload.algorithm in engine_madoop.MAPPERS
        return partial(engine_madoop.answer, workload.algorithm) if known else None
    module = import_module("engine_spark" if engine == "spark" else "engine_ours")
    function: Callable[[Path], Pairs] = getattr(module, workload.algorithm)
    return function


def ordered(pairs: Pairs) -> list[tuple[str, Any]]:
    """One form for equal outputs, in which a tuple may have become a list."""
    encode = json.JSONEncoder(sort_keys=True).encode
    return sorted((encode(key), v if isinstance(v, int | float) else encode(v)) for key, v in pairs)


def same(found: list[tuple[str, Any]], wanted: list[tuple[str, Any]]) -> bool:
    """Equal, except that a float may differ by rounding."""
    return len(found) == len(wanted) and all(
        a == b or (a[0] == b[0] and isinstance(a[1], float) and math.isclose(a[1], b[1]))
        for a, b in zip(found, wanted, strict=True)
    )


@cache
def expected(workload: Workload, path: Path, shortened: bool) -> bytes:
    """Kept pickled, so that the garbage collector does not walk it while an engine is timed."""
    answer = workload.loop(path, engine_mrjob.STEPS) if shortened else workload.loop(path)
    return pickle.dumps(ordered(answer))


def measure(engine: str, workload: Workload, path: Path, repeats: int) -> float | None:
    """Seconds for one run, whose output has been checked against the plain loop's."""
    function = implementation(engine, workload)
    if function is None:
        return None

    def timed() -> tuple[float, Pairs]:
        gc.collect()
        start = perf_counter()
        found = list(function(path))
        return perf_counter() - start, found

    if engine == "cold":
        workers.stop()
    seconds, found = timed()
    shortened = engine in RATIOS["mrjob"] and workload.algorithm == "pagerank"
    if not same(ordered(found), pickle.loads(expected(workload, path, shortened))):
        sys.exit(f"{ENGINES[engine]} gave another answer than the plain loop on: {workload.title}")
    del found
    if engine in WARMED or (engine != "cold" and seconds < QUICK_SECONDS):
        seconds = statistics.median(timed()[0] for _ in range(repeats))
    return seconds * STEPS / engine_mrjob.STEPS if shortened else seconds


def table(seconds: dict[str, dict[str, float]], engines: list[str]) -> str:
    ratios = {
        n: peers for n, peers in RATIOS.items() if {*peers} & {*engines} and "ours" in engines
    }
    rows = [["Seconds", *(ENGINES[e] for e in engines), *(f"{name} ÷ ours" for name in ratios)]]
    rows.append(["---", *["---:"] * (len(rows[0]) - 1)])
    for name, times in seconds.items():
        row = [WORKLOADS[name].title, *(f"{times[e]:.3g}" if e in times else "" for e in engines)]
        for peers in ratios.values():
            best = min((times[peer] for peer in peers if peer in times), default=None)
            row.append(f"{best / times['ours']:.1f}" if best else "")
        rows.append(row)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of the warmed engines")
    parser.add_argument("--scale", type=float, default=1, help="a fraction of each input's size")
    options = parser.parse_args()
    logging.getLogger("mrjob").setLevel(logging.ERROR)
    engines = [engine for engine in ENGINES if engine in options.engines]
    seconds: dict[str, dict[str, float]] = {name: {} for name in options.workloads}
    with tempfile.TemporaryDirectory() as folder:
        for name in seconds:
            WORKLOADS[name].write(Path(folder, f"{name}.txt"), options.scale)
        for engine in engines:  # Spark comes last, so that its JVM slows no other engine
            for name, times in seconds.items():
                path = Path(folder, f"{name}.txt")
                if time := measure(engine, WORKLOADS[name], path, max(1, options.repeats)):
                    times[engine] = time
                    print(f"{ENGINES[engine]}, {name}: {time:.3g} s", file=sys.stderr)
    print(table(seconds, engines))
    print(
        f"\n{MACHINE}. "
        + (f"Inputs are {options.scale:g} of the size in the title. " if options.scale != 1 else "")
        + f"The loop, ours, PySpark and peers that took under {QUICK_SECONDS} s: the median of "
        f"{options.repeats} run(s) after one to warm up. "
        "The others ran once; our first run includes starting the workers. The mrjob ratio is that "
        f"of its faster runner. mrjob ran {engine_mrjob.STEPS} steps of PageRank, and its time is "
        f"scaled to {STEPS}. All outputs equal the plain loop's."
    )


if __name__ == "__main__":
    main()
