"""The one script that mrjob runs for every job. The job itself arrives as a file beside it."""

import base64
import pickle
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from mrjob.job import MRJob
from mrjob.step import MRStep

from course_lib.backends.relay import Receipt, relay_map, relay_reduce
from course_lib.shipping import unpack

RECEIPTS = -1  # the key under which the map tasks' receipts pass through the shuffle


def encode(item: Any) -> str:
    return base64.b64encode(pickle.dumps(item)).decode()


def decode(text: str) -> Any:
    return pickle.loads(base64.b64decode(text))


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

            def records() -> Iterator[Any]:
                while file.peek(1):
                    data, start, stop = pickle.load(file)
                    yield from unpack(data)[start:stop]

            yield from _lines(relay_map(job, schedule, number, records()))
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
