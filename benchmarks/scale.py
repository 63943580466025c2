"""How the engine's time and memory grow with the number of distinct keys, on default settings.

    python benchmarks/scale.py [--keys 2000000 20000000]

Each size runs in a new interpreter, which generates the input, runs the job and walks the result.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from time import perf_counter, sleep

import psutil
from machine import MACHINE

from course_lib import Job, run

SCATTER = 2_654_435_761  # odd, so multiplying by it permutes the numbers below 2**32


@dataclass(frozen=True)
class Measured:
    keys: int
    seconds: float
    cpu_seconds: float
    megabytes: float


def emit_key(_: int, word: str) -> Iterator[tuple[str, int]]:
    yield word, 1


def total(word: str, counts: Iterable[int]) -> Iterator[tuple[str, int]]:
    yield word, sum(counts)


def count_keys(keys: int) -> None:
    """Count `keys` distinct words, which arrive in no order, and check the answer."""
    records = ((n, f"{n * SCATTER % 2**32:08x}") for n in range(keys))
    found = 0
    for part in run(Job(emit_key, total, combiner=total), records).parts:
        last = ""
        for word, times in part:
            if times != 1 or word <= last:
                sys.exit(f"Wrong output at {word!r}.")
            found, last = found + 1, word
    if found != keys:
        sys.exit(f"{found:,} of {keys:,} keys came out.")


def measure(keys: int) -> Measured:
    """Memory is the largest sum, over samples, of what the process and its workers hold."""
    start, peak, cpu = perf_counter(), 0, {}
    child = psutil.Popen([sys.executable, __file__, "--only", str(keys)], stdin=subprocess.DEVNULL)
    while child.poll() is None:
        with suppress(psutil.Error):  # a process may end while it is looked at
            family = [child, *child.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
            cpu.update((process.pid, sum(process.cpu_times()[:2])) for process in family)
        sleep(0.05)
    if child.returncode:
        sys.exit(f"The run on {keys:,} keys failed.")
    return Measured(keys, perf_counter() - start, sum(cpu.values()), peak / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--keys", nargs="+", type=int, default=[2_000_000, 20_000_000])
    parser.add_argument("--only", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.only is not None:
        return count_keys(options.only)
    runs = [measure(keys) for keys in options.keys]
    print("| Distinct keys | Seconds | CPU seconds | Peak MB | Time ratio | Memory ratio |")
    print("| ---: " * 6 + "|")
    for one in runs:
        print(
            f"| {one.keys:,} | {one.seconds:.1f} | {one.cpu_seconds:.1f} | {one.megabytes:.0f} "
            f"| {one.seconds / runs[0].seconds:.1f} | {one.megabytes / runs[0].megabytes:.2f} |"
        )
    print(f"\n{MACHINE}. One run each. Memory is resident memory, summed over all processes.")


if __name__ == "__main__":
    main()
