"""The engine's benchmarks still run. They stop with an error if any output differs."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def table_rows(script, options):
    command = [sys.executable, BENCHMARKS / script, *options.split()]
    lines = subprocess.check_output(command, text=True, timeout=300).splitlines()
    return [line for line in lines if line.startswith("|")][2:]


def test_every_workload_agrees_with_the_loop_and_with_mrjob():
    options = "--scale 0.002 --repeats 1 --engines loop ours inline"
    assert len(table_rows("engine.py", options)) == 7


def test_the_scale_benchmark_counts_every_key():
    assert len(table_rows("scale.py", "--keys 1000 30000")) == 2
