"""Time `spark()` beside a default Spark session, each in fresh processes, and compare outputs.

    python benchmarks/spark_session.py [--repeats 3] [--small]

The default session is `SparkSession.builder.getOrCreate()`, held to loopback. Both sides run the
same code on the same Java, in turns. Ours has its class archive, as it does after the set-up.

The project and PySpark are imported inside functions, since the first timing includes the imports.
"""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from operator import add
from pathlib import Path
from time import perf_counter
from typing import Any

from machine import MACHINE

FIRST, TINY = "To the first result", "A tiny job"
TINY_JOBS = 20
LINES = [f"line {n} of ten short lines" for n in range(10)]
LARGE = ("words", "pairs", "pagerank")

Timed = tuple[float, str]  # seconds, and a digest of the output


def session(side: str) -> Any:
    if side == "ours":
        from course_lib import spark

        return spark()
    from pyspark.sql import SparkSession

    return SparkSession.builder.getOrCreate()


def tiny(context: Any) -> list[Any]:
    ones = context.parallelize(LINES, 2).flatMap(str.split).map(lambda word: (word, 1))
    return list(ones.reduceByKey(add).collect())


def frames(started: Any) -> list[Any]:
    """Work that the JVM does alone, where flags that favour a quick start could cost most."""
    rows = started.range(20_000_000).selectExpr("id * 7919 % 1000003 AS key", "id")
    sums = rows.groupBy("key").sum("id").toDF("key", "total")
    return [tuple(row) for row in sums.selectExpr("count(*)", "max(total)").collect()]


def timed(job: Callable[[], Any]) -> Timed:
    start = perf_counter()
    output = job()
    seconds = perf_counter() - start
    rounded = sorted((key, round(v, 6) if isinstance(v, float) else v) for key, v in output)
    return seconds, hashlib.sha256(repr(rounded).encode()).hexdigest()


def one_process(side: str, inputs: list[Path]) -> dict[str, Timed]:
    """All of one side's timings. The first includes the imports."""
    found = {FIRST: timed(lambda: tiny(session(side).sparkContext))}
    started = session(side)
    tinies = sorted(timed(lambda: tiny(started.sparkContext)) for _ in range(TINY_JOBS))
    found[TINY] = tinies[TINY_JOBS // 2]
    if inputs:
        import engine_spark
        from engine_inputs import WORKLOADS

        engine_spark.context = lambda: started.sparkContext
        for path in inputs:
            workload = WORKLOADS[path.stem]
            job = getattr(engine_spark, workload.algorithm)
            found[workload.title] = timed(lambda: job(path))  # noqa: B023 - called at once
        found["DataFrame group-by, 20 million rows"] = timed(lambda: frames(started))
    return found


def in_new_process(side: str, inputs: list[Path]) -> dict[str, Timed]:
    from course_lib.spark_session.java import find_java

    environment = os.environ | {
        "JAVA_HOME": str(find_java().home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": str(Path(__file__).resolve().parent),
    }
    command = [sys.executable, __file__, "--side", side, *map(str, inputs)]
    # The JVM holds the error pipe too, so the next run starts only once it has exited.
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"The {side} session failed:\n{done.stderr[-2000:]}")
    return {name: tuple(one) for name, one in json.loads(done.stdout.splitlines()[-1]).items()}


def compare(repeats: int, large: bool) -> None:
    from engine_inputs import WORKLOADS

    from course_lib.spark_session import prepare
    from course_lib.spark_session.java import find_java

    archive = prepare()
    runs: dict[str, list[dict[str, Timed]]] = {"default": [], "ours": []}
    with tempfile.TemporaryDirectory() as folder:
        inputs = [Path(folder, f"{name}.txt") for name in LARGE if large]
        for path in inputs:
            WORKLOADS[path.stem].write(path)
        for turn in range(1, repeats + 1):
            for side, done in runs.items():
                print(f"Run {turn} of {repeats}: {side}", file=sys.stderr)
                done.append(in_new_process(side, inputs))
    print(
        "| Seconds | Default session | `spark()` | Default ÷ ours |\n| --- | ---: | ---: | ---: |"
    )
    for name in runs["ours"][0]:
        if len({run[name][1] for done in runs.values() for run in done}) > 1:
            sys.exit(f"The sessions gave different answers on: {name}")
        default, ours = (statistics.median(run[name][0] for run in done) for done in runs.values())
        print(f"| {name} | {default:.3g} | {ours:.3g} | {default / ours:.1f} |")
    print(
        f"\n{MACHINE}, "
        f"Java {find_java().version}, {'with' if archive else 'without'} the class archive. "
        f"The median of {repeats} process(es). A tiny job is a word count of ten lines, with a "
        f"shuffle: the median of {TINY_JOBS} after the first. All outputs are equal."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3, help="processes for each side")
    parser.add_argument("--small", action="store_true", help="leave out the large jobs")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    parser.add_argument("inputs", nargs="*", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        print(json.dumps(one_process(options.side, options.inputs)))
    else:
        compare(max(1, options.repeats), not options.small)


if __name__ == "__main__":
    main()
