"""Word count and pairs as Hadoop Streaming scripts, run by madoop. It has no combiner."""

import os
import sys
import tempfile
from pathlib import Path

from engine_inputs import Pairs

MAPPERS = {
    "word_count": """
from course_lib import words

for line in sys.stdin:
    for word in words(line):
        sys.stdout.write(f"{word}\\t1\\n")
""",
    "pairs": """
from engine_inputs import neighbours

for line in sys.stdin:
    for word, near in neighbours(line):
        for other in near:
            sys.stdout.write(f"{word} {other}\\t1\\n")
""",
}

REDUCER = """
from itertools import groupby

for key, lines in groupby(sys.stdin, lambda line: line.partition("\\t")[0]):
    total = sum(int(line.partition("\\t")[2]) for line in lines)
    sys.stdout.write(f"{key}\\t{total}\\n")
"""


def answer(algorithm: str, path: Path) -> Pairs:
    import madoop

    cores = os.cpu_count() or 1
    head = f"#!{sys.executable}\nimport sys\nsys.path.append({str(Path(__file__).parent)!r})\n"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for script, body in ("map.py", MAPPERS[algorithm]), ("reduce.py", REDUCER):
            (folder / script).write_text(head + body)
            (folder / script).chmod(0o700)
        # madoop gives a file of up to 10 MB to one mapper, so each core gets a file of its own.
        (folder / "in").mkdir()
        lines = path.read_bytes().splitlines(keepends=True)
        for n in range(cores):
            (folder / "in" / str(n)).write_bytes(b"".join(lines[n::cores]))
        madoop.mapreduce(
            input_path=folder / "in",
            output_dir=folder / "out",
            map_exe=folder / "map.py",
            reduce_exe=folder / "reduce.py",
            num_reducers=cores,
        )
        parts = (part.read_text(encoding="utf-8") for part in (folder / "out").iterdir())
        rows = [line.split("\t") for part in parts for line in part.splitlines()]
    return [(tuple(key.split()) if algorithm == "pairs" else key, int(n)) for key, n in rows]
