"""The one script that mrjob runs for every job. The job itself arrives as a file beside it."""

import base64
import pickle
import sys
from collections.abc import Iterable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any

from mrjob.job import MRJob
from mrjob.step import MRStep

from course_lib.backends.relay import Receipt, relay_map, relay_reduce
from course_lib.blocks import Split
from course_lib.job import Pair
from course_lib.shipping import unpack

RECEIPTS = -1  # the key under which the map tasks' receipts pass through the shuffle


def encode(item: Any) -> str:
    return base64.b64encode(pickle.dumps(item)).decode()


def decode(text: str) -> Any:
    return pickle.loads(base64.b64decode(text))


def write_split(folder: Path, number: int, split: Split) -> Path:
    """A map task's input file: its number, then each slice of a block."""
    path = folder / f"split-{number}"
    with path.open("wb") as file:
        pickle.dump(number, file)
        for block, start, stop in split.slices:
            pickle.dump((block.read(), start, stop), file)
    return path


def _split_records(file: BufferedReader) -> Iterator[Pair]:
    while file.peek(1):
        data, start, stop = pickle.load(file)
        yield from unpack(data)[start:stop]


class RelayJob(MRJob):  # type: ignore[misc]
    def configure_args(self) -> None:
        super().configure_args()
        self.add_file_arg("--job")
        self.add_passthru_arg("--map-only", action="store_true")

    def steps(self) -> list[MRStep]:
        if self.options.map_only:
            return [MRStep(mapper_raw=self.map_split)]
        return [MRStep(mapper_raw=self.map_split, reducer=self.reduce_part)]

    def _job(self) -> Any:
        with open(self.options.job, "rb") as file:
            return pickle.load(file)

    def map_split(self, path: str, _uri: str) -> Iterator[tuple[int, str]]:
        """Each input file is one map task, whichever way the runner would have split it."""
        job, schedule = self._job()
        with open(path, "rb") as file:
            number = pickle.load(file)
            yield from _lines(relay_map(job, schedule, number, _split_records(file)))
        if number == 0 and not self.options.map_only:
            # A reducer that no record reaches must still run.
            yield from ((reducer, "") for reducer in range(schedule.reducers))

    def reduce_part(self, number: int, texts: Iterable[str]) -> Iterator[tuple[int, str]]:
        if number == RECEIPTS:
            yield from ((number, text) for text in texts)
        else:
            job, schedule = self._job()
            parcels = (decode(text)[1] for text in texts if text)
            yield from _lines(relay_reduce(job, schedule, number, parcels))


def _lines(items: Iterable[Any]) -> Iterator[tuple[int, str]]:
    """Blocks are numbered, since a runner promises no order."""
    for position, item in enumerate(items, -1):  # the receipt comes first
        if isinstance(item, Receipt):
            yield RECEIPTS, encode(item)
        else:
            yield item[0], encode((position, item[1]))


if __name__ == "__main__":
    relay = RelayJob().sandbox(sys.stdin.buffer, sys.stdout.buffer, sys.stderr.buffer)
    sys.stdout = sys.stderr  # records travel on standard output, so a job's `print` must not
    relay.execute()
