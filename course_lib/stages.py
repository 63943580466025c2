"""Run a Spark action and read from Spark itself what it cost."""

import re
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from course_lib.spark_session import spark
from course_lib.spark_session.steps import Step, parse_graph, steps

T = TypeVar("T")

_GRAPHS = "org.apache.spark.ui.scope.RDDOperationGraph"


@dataclass(frozen=True)
class Stage:
    """A stage that ran. `parents` are the stages of the same run whose shuffles it depends on."""

    id: int
    name: str
    tasks: int
    parents: tuple[int, ...]
    writes_shuffle: bool
    shuffle_read_bytes: int
    shuffle_write_bytes: int
    largest_task_read_bytes: int
    steps: tuple[Step, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class SparkRun(Generic[T]):
    """What an action returned, and the stages that ran for it. Skipped stages are left out."""

    value: T
    seconds: float
    jobs: int
    stages: tuple[Stage, ...]

    @property
    def shuffles(self) -> int:
        return sum(stage.writes_shuffle for stage in self.stages)

    @property
    def shuffle_bytes(self) -> int:
        return sum(stage.shuffle_write_bytes for stage in self.stages)

    @property
    def tasks(self) -> int:
        return sum(stage.tasks for stage in self.stages)


def measure(action: Any, *, detail: bool = True) -> SparkRun[Any]:
    """Call `action`, or collect it if it is an RDD, and report the stages that Spark ran.

        run = measure(counts)                      # run.value is counts.collect()
        run = measure(counts.count)                # any action, not yet called
        run = measure(lambda: ranks(edges).top(5))
        len(run.stages), run.shuffles, run.shuffle_bytes, run.tasks, run.jobs, run.seconds
        draw.stages(run), draw.stages({"map": slow, "mapValues": fast})

    Only what runs during the call counts. Spark skips a stage whose shuffle it still has, so
    measure RDDs that have not run before. `sortByKey` samples its input as soon as it is called:
    to count those jobs too, build the RDD inside a function. Bytes are pickled and uncompressed.

    `detail=False` leaves out each stage's `steps`, which only `draw.stages` needs.
    """
    if not callable(action) and not hasattr(action, "collect"):
        raise TypeError(
            f"measure needs an RDD or a function that runs an action, not {type(action).__name__}. "
            "Write measure(rdd) or measure(rdd.count), so that the action has not yet run."
        )
    context: Any = spark().sparkContext
    scala = context._jsc.sc()
    bus = scala.listenerBus()  # Spark's records trail the work until this has emptied
    stored = None
    if detail:
        bus.waitUntilEmpty()
        stored = _fully_cached(scala)
    call: Callable[[], Any] = action if callable(action) else action.collect
    group, outer = uuid.uuid4().hex, context.getLocalProperty("spark.jobGroup.id")
    context.setLocalProperty("spark.jobGroup.id", group)
    start = time.perf_counter()
    try:
        value = call()
        seconds = time.perf_counter() - start
    finally:
        context.setLocalProperty("spark.jobGroup.id", outer)
    bus.waitUntilEmpty()
    store = scala.statusStore()
    jobs = [
        _numbers(store.job(j).stageIds()) for j in scala.statusTracker().getJobIdsForGroup(group)
    ]
    return SparkRun(value, seconds, len(jobs), tuple(_stages(context, store, jobs, stored)))


def _stages(
    context: Any, store: Any, jobs: list[list[int]], stored: set[int] | None
) -> Iterator[Stage]:
    from course_lib.spark_session.lineage import notes

    results = {max(job) for job in jobs if job}
    makers: dict[int, int] = {}  # the stage that ends in each RDD
    for number in sorted({stage for job in jobs for stage in job}):
        try:
            data = store.lastStageAttempt(number)
        except Exception as error:
            if "NoSuchElementException" not in str(error):
                raise
            continue  # Spark remembers 1,000 stages, and forgets the skipped ones first
        if not data.numCompleteTasks():
            continue
        name, read, written = data.name(), data.shuffleReadBytes(), data.shuffleWriteBytes()
        graph = store.operationGraphForStage(number)
        ends = _numbers(graph.incomingEdges())
        shuffles = {to: makers.get(end) for end, to in zip(ends[::2], ends[1::2], strict=True)}
        makers[max(_numbers(data.rddIds()))] = number
        found: tuple[Step, ...] = ()
        if stored is not None:
            rdds = parse_graph(getattr(context._jvm, _GRAPHS).makeDotFile(graph))
            found = steps(rdds, notes(context), shuffles, stored)
            if not name.startswith("runJob"):  # `take` computes only some of the partitions
                stored |= rdds.cached
        yield Stage(
            number,
            name,
            data.numTasks(),
            tuple(sorted({stage for stage in shuffles.values() if stage is not None})),
            number not in results or written > 0,
            read,
            written,
            _largest_read(context, store, number, data.attemptId()) if read else 0,
            found,
        )


def _numbers(sequence: Any) -> list[int]:
    """The whole numbers in a Scala sequence, fetched in one call."""
    return [int(number) for number in re.findall(r"\d+", sequence.mkString(" "))]


def _fully_cached(scala: Any) -> set[int]:
    infos = scala.getRDDStorageInfo()
    return {one.id() for one in infos if one.numCachedPartitions() == one.numPartitions()}


def _largest_read(context: Any, store: Any, stage: int, attempt: int) -> int:
    top = context._gateway.new_array(context._jvm.double, 1)
    top[0] = 1.0
    quantiles = store.taskSummary(stage, attempt, top).get()
    return int(quantiles.shuffleReadMetrics().readBytes().head())
