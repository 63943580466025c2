"""A map task and a reduce task. Every back end, and every check, runs these two functions."""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from operator import is_
from typing import Any

from course_lib import shuffle
from course_lib.blocks import Block, Spool, count_of, weight
from course_lib.emit import emitted, walk_once
from course_lib.job import Function, Job, Pair, task_counters
from course_lib.recorder import Recorder
from course_lib.schedule import Schedule
from course_lib.shipping import unpack_job
from course_lib.shuffle import Groups, Run

GROUP_BYTES = 160  # of a key's entry in the buffer, with its empty list
POINTER_BYTES = 8


@dataclass(frozen=True)
class Task:
    job: bytes  # pickled, so that each task loads a copy of its own
    name: str  # such as "map task 0"
    schedule: Schedule
    spool: Spool  # where the task's output goes
    recorder: Recorder = field(default_factory=Recorder)


@dataclass
class Done:
    """All that a task hands back. A task that dies hands back nothing, so nothing counts twice."""

    counters: Counter[str] = field(default_factory=Counter)
    runs: list[tuple[int, Run]] = field(default_factory=list)  # (reducer, sorted run)
    output: list[Block] = field(default_factory=list)


def map_task(task: Task, records: Iterable[Pair]) -> Done:
    """Map a split. Group, combine, partition and sort its output, one full buffer at a time."""
    with _started(task) as (job, done):
        pairs = emitted(job.mapper, task.recorder.inputs(records), "mapper", task.name)
        pairs = task.recorder.emitted(pairs)
        if job.reducer is None:
            done.output = task.spool.write(pairs)
            done.counters["map_output_records"] = count_of(done.output)
            return done
        for groups in _buffers(pairs, task.schedule.buffer_bytes):
            done.counters["map_output_records"] += groups.records
            if job.combiner:
                for _ in range(task.schedule.combiner_passes):
                    groups = _combined(job.combiner, groups, task)
            _write_runs(job, groups, task, done)
            del groups  # before the next buffer fills
        return done


def reduce_task(task: Task, runs: list[Run]) -> Done:
    """Merge the sorted runs that the map tasks made for this reducer, and reduce each group."""
    with _started(task) as (job, done):
        assert job.reducer is not None
        runs = shuffle.fewer_runs(job, runs, task.spool, task.name, done.counters)
        groups = shuffle.merge(job, runs, task.name, done.counters)
        if task.schedule.value_order:
            groups = ((key, task.schedule.reordered(list(values))) for key, values in groups)
        pairs = emitted(job.reducer, walk_once(task.recorder.groups(groups)), "reducer", task.name)
        done.output = task.spool.write(task.recorder.emitted(pairs))
        done.counters["reduce_output_records"] = count_of(done.output)
        return done


def _combined(combiner: Function, groups: Groups, task: Task) -> Groups:
    """One pass of the combiner."""
    schedule = task.schedule
    chosen: Iterable[Pair] = groups
    combined: dict[Any, list[Any]] = defaultdict(list)
    if schedule.value_order:
        chosen = [(key, schedule.reordered(values)) for key, values in chosen]
    if schedule.partial:
        halves = [(key, values, (len(values) + 1) // 2) for key, values in chosen]
        chosen = [(key, values[:half]) for key, values, half in halves]
        combined.update((key, values[half:]) for key, values, half in halves if values[half:])
    keys, values = [], []
    for key, value in emitted(combiner, walk_once(chosen), "combiner", task.name):
        keys.append(key)
        values.append(value)
    if not combined and len(keys) == len(groups.keys) and all(map(is_, keys, groups.keys)):
        return Groups(keys, values, len(keys))  # one pair for each key: nothing to group again
    for key, value in zip(keys, values, strict=True):
        combined[key].append(value)
    return Groups.taken_from(combined)


def _write_runs(job: Job, groups: Groups, task: Task, done: Done) -> None:
    for reducer, places in shuffle.partition(job, groups.keys, task.schedule.reducers, task.name):
        run = shuffle.write_run(task.recorder.shuffled(reducer, groups.at(places)), task.spool)
        done.runs.append((reducer, run))
        done.counters["shuffle_records"] += run.records
        done.counters["shuffle_bytes"] += run.size
        done.counters["spilled_records"] += run.records if run.blocks[-1].on_disk else 0


def _buffers(pairs: Iterator[Pair], limit: int) -> Iterator[Groups]:
    """Group `pairs` by key, handing the groups over whenever they fill `limit` bytes."""
    groups: dict[Any, list[Any]] = defaultdict(list)
    held, step = 0, 1
    # Weighing every record would double the cost, so one record stands for the `step` after it.
    for key, value in pairs:
        known = len(groups)
        key_bytes, value_bytes = weight(key) + GROUP_BYTES, weight(value) + POINTER_BYTES
        groups[key].append(value)
        for key, value in islice(pairs, step):
            groups[key].append(value)
        held += (len(groups) - known) * key_bytes + (step + 1) * value_bytes
        # A step stays a small share of the buffer, so that it cannot overshoot by much.
        step = min(step * 4, 2048, 1 + limit // 16 // (key_bytes + value_bytes))
        if held >= limit:
            yield Groups.taken_from(groups)
            held = 0
    if groups:
        yield Groups.taken_from(groups)


@contextmanager
def _started(task: Task) -> Iterator[tuple[Job, Done]]:
    done = Done()
    token = task_counters.set(done.counters)
    # Millions of new lists set off the cycle collector again and again, to no purpose.
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield unpack_job(task.job, salt=task.name if task.schedule.own_hash else None), done
    finally:
        gc.set_threshold(*thresholds)
        task_counters.reset(token)
