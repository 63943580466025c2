"""The choices that a cluster is free to make. A right job gives one answer under all of them."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from random import Random
from typing import Any

ARRIVAL, REVERSED = 0, 1


@dataclass(frozen=True)
class Schedule:
    maps: int = 1
    reducers: int = 1
    combiner_passes: int = 1
    partial: bool = False  # each pass of the combiner sees only the first half of a group
    value_order: int = ARRIVAL  # above REVERSED, the seed of a shuffle
    splits: tuple[int, ...] = ()  # records per map task; even shares unless they add up
    own_hash: bool = True  # each task has its own built-in `hash`, as each interpreter does
    buffer_bytes: int = 96 << 20  # a map task sorts and writes a run when it holds this much

    def bounds(self, records: int) -> list[tuple[int, int]]:
        """Where each map task's split starts and stops."""
        if self.splits and sum(self.splits) == records:
            return list(pairwise(accumulate(self.splits, initial=0)))
        # Rounded up, so that the first tasks take the odd records.
        return list(pairwise(-(-records * n // self.maps) for n in range(self.maps + 1)))

    def reordered(self, values: list[Any]) -> list[Any]:
        if self.value_order > REVERSED:
            return Random(self.value_order).sample(values, len(values))
        return values[::-1] if self.value_order == REVERSED else values
