"""The local back end: small jobs in this process, large ones on all cores."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from course_lib.backends.plan import MEMORY_BYTES, SMALL_BYTES, Plan, input_blocks, totals
from course_lib.blocks import Block, Folder, Spool, count_of, cut, size_of
from course_lib.job import Job
from course_lib.recorder import Tracer
from course_lib.result import Part, Result
from course_lib.schedule import Schedule
from course_lib.shipping import notebook_classes_kept, pack_job
from course_lib.shuffle import Run
from course_lib.tasks import Done, Task, map_task, reduce_task
from course_lib.trace import Trace

TRACED_INPUTS, TRACED_RECORDS = 500, 5_000
PATIENCE = 0.5  # seconds in this process, after which a phase on a small input goes to the workers


def execute(plan: Plan, schedule: Schedule | None = None, tracer: Tracer | None = None) -> Result:
    """Run `plan`. A check imposes a `schedule`, and a `tracer`, which keeps all tasks here."""
    source = output = Folder()
    pinned = tracer is not None
    try:
        blocks = input_blocks(plan.records, source)
        if tracer is None:
            small = count_of(blocks) <= TRACED_INPUTS and size_of(blocks) < SMALL_BYTES
            tracer = Tracer(TRACED_RECORDS if small else 0)
        counters = []
        with notebook_classes_kept():
            for number, job in enumerate(plan.jobs, 1):
                output = Folder()
                chosen = schedule or plan.schedule(size_of(blocks))
                with plan.at_job(number):
                    parts, counted, loads = _run_job(job, blocks, chosen, output, tracer, pinned)
                blocks = [block for part in parts for block in part]
                counters += counted
                source.remove()
                source = output
    except BaseException:
        source.remove()
        output.remove()
        raise
    traces = tracer.traces if tracer.complete else []
    return Result([Part(part, output) for part in parts], totals(counters), loads, traces)


def _run_job(
    job: Job, blocks: list[Block], schedule: Schedule, output: Folder, tracer: Tracer, pinned: bool
) -> tuple[list[list[Block]], list[Any], list[int]]:
    """The blocks of each output part, the tasks' counters, and the load on each reducer."""
    packed, scratch = pack_job(job), Folder()
    tracer.traces.append(Trace(combined=bool(job.combiner and schedule.combiner_passes)))

    def phase(
        name: str, function: Callable[[Task, Any], Done], inputs: list[Any], size: int, to: Folder
    ) -> list[Done]:
        """One task for each of `inputs`, which are `size` bytes in all."""
        memory = MEMORY_BYTES // len(inputs)
        work = [
            (Task(packed, f"{name} task {n}", schedule, Spool(to.path, memory, scratch.path)), one)
            for n, one in enumerate(inputs)
        ]
        return _run_tasks(function, work, size, tracer, pinned)

    try:
        splits = cut(blocks, schedule)
        mapped = phase("map", map_task, splits, size_of(blocks), scratch if job.reducer else output)
        counters = [{"map_input_records": count_of(blocks)}, *(done.counters for done in mapped)]
        if job.reducer is None:
            return [done.output for done in mapped], counters, []
        inboxes: list[list[Run]] = [[] for _ in range(schedule.reducers)]
        for done in mapped:
            for reducer, run in done.runs:
                inboxes[reducer].append(run)
        size = sum(done.counters["shuffle_bytes"] for done in mapped)
        reduced = phase("reduce", reduce_task, inboxes, size, output)
        counters += [done.counters for done in reduced]
        loads = [sum(run.records for run in inbox) for inbox in inboxes]
        return [done.output for done in reduced], counters, loads
    finally:
        scratch.remove()


def _run_tasks(
    function: Callable[[Task, Any], Done],
    work: list[tuple[Task, Any]],
    size: int,
    tracer: Tracer,
    pinned: bool,
) -> list[Done]:
    """Run the tasks here, until the phase proves large or slow. The workers take the rest."""
    finished: list[Done] = []
    start = perf_counter()
    for number, (task, given) in enumerate(work):
        large = size >= SMALL_BYTES or perf_counter() - start > PATIENCE
        # A lone task gains no speed from a worker, but a huge one gains a retry and a clock.
        worthwhile = large and (number < len(work) - 1 or size >= MEMORY_BYTES)
        if worthwhile and not pinned and _may_have_children():
            from course_lib.backends.workers import in_parallel

            tracer.room = 0  # it cannot see into other processes, and half a trace is no use
            return finished + in_parallel(function, work[number:])
        if tracer.complete:
            task = Task(task.job, task.name, task.schedule, task.spool, tracer)
        finished.append(function(task, given))
    return finished


def _may_have_children() -> bool:
    from multiprocessing import current_process

    return not current_process().daemon  # as the workers of a `multiprocessing.Pool` are
