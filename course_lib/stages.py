"""Run a Spark action and read from Spark itself what it cost."""

import json
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from course_lib.spark_session import spark

T = TypeVar("T")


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


def measure(action: Any, *, detail: bool = False) -> SparkRun[Any]:
    """Call `action`, or collect it if it is an RDD, and report the stages that Spark ran."""
    context: Any = spark().sparkContext
    call: Callable[[], Any] = action if callable(action) else action.collect
    group, outer = uuid.uuid4().hex, context.getLocalProperty("spark.jobGroup.id")
    context.setLocalProperty("spark.jobGroup.id", group)
    start = time.perf_counter()
    try:
        value = call()
        seconds = time.perf_counter() - start
    finally:
        context.setLocalProperty("spark.jobGroup.id", outer)
    scala = context._jsc.sc()
    scala.listenerBus().waitUntilEmpty()
    store, mapper = scala.statusStore(), _mapper(context._jvm)

    def plain(thing: Any) -> Any:
        return json.loads(mapper.writeValueAsString(thing))

    jobs = [plain(store.job(j)) for j in plain(scala.statusTracker().getJobIdsForGroup(group))]
    results = {max(job["stageIds"]) for job in jobs if job["stageIds"]}
    stages, makers = [], {}
    for number in sorted({s for job in jobs for s in job["stageIds"]}):
        data = plain(store.lastStageAttempt(number))
        if data["status"] in ("SKIPPED", "PENDING"):
            continue
        tasks = plain(store.taskList(number, data["attemptId"], 2**31 - 1))
        reads = [t["taskMetrics"]["shuffleReadMetrics"] for t in tasks if t.get("taskMetrics")]
        edges = plain(store.operationGraphForStage(number).incomingEdges())
        stages.append(
            Stage(
                number,
                data["name"],
                data["numTasks"],
                tuple(sorted({makers[e["fromId"]] for e in edges if e["fromId"] in makers})),
                number not in results or data["shuffleWriteBytes"] > 0,
                data["shuffleReadBytes"],
                data["shuffleWriteBytes"],
                max((r["localBytesRead"] + r["remoteBytesRead"] for r in reads), default=0),
            )
        )
        makers[max(data["rddIds"])] = number
    return SparkRun(value, seconds, len(jobs), tuple(stages))


@cache
def _mapper(jvm: Any) -> Any:
    return getattr(jvm, "org.apache.spark.status.api.v1.JacksonMessageWriter")().mapper()
