"""Trials on Spark: a function of RDDs, on a chosen partitioning, with its cost read from Spark."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import count
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from autograder.runner.calling import call, collections, wrong_form
from autograder.runner.plain import items_in
from autograder.runner.protocol import Outcome, Trial
from course_lib import spark
from course_lib.emit import snapshot
from course_lib.errors import JobError, Slip, is_own
from course_lib.stages import Stage, measure

MOST_ACTIONS = 60  # on a check's input; more means a loop that does not end


def run_spark(answer: Any, trial: Trial, outcome: Outcome) -> None:
    if not callable(answer):
        raise wrong_form("a function", answer)
    try:
        context = spark().sparkContext
    except Exception as error:
        raise Slip("no-spark", f"Spark did not start: {error}") from error
    from pyspark import RDD

    rdds = [_partitioned(context, records, trial) for records in collections(trial)]
    costs = outcome.costs

    def action() -> None:
        with _driver_traffic(context, costs):
            returned = call(answer, [*rdds, *snapshot(trial.params)])
        if isinstance(returned, RDD) != (trial.form == "spark"):
            wanted = "an RDD" if trial.form == "spark" else "an ordinary value"
            raise wrong_form(wanted, returned, "The function must return")
        if trial.form == "spark_action":
            outcome.output = returned
            return
        outcome.parts = returned.glom().collect()
        outcome.output = [record for part in outcome.parts for record in part]
        costs.update(partitions=len(outcome.parts), partitioned=returned.partitioner is not None)

    try:
        with _classes_aside(context):
            measured = measure(action, detail=False)
    except Exception as error:
        raise _from_worker(error) or error from None
    stages = measured.stages
    costs.update(
        spark_jobs=measured.jobs,
        stages=len(stages),
        shuffles=measured.shuffles,
        tasks=measured.tasks,
        most_tasks=max((stage.tasks for stage in stages), default=0),
        shuffle_bytes=measured.shuffle_bytes,
        busiest_share=_busiest_share(stages),
    )


def _busiest_share(stages: Sequence[Stage]) -> float:
    """One task's share of the largest shuffle, or of the input, as after `coalesce(1)`."""
    readers = max((stage.tasks for stage in stages if not stage.parents), default=1)
    largest = max(stages, key=lambda stage: stage.shuffle_read_bytes, default=None)
    if largest is None or not largest.shuffle_read_bytes:
        return 1 / readers
    return max(largest.largest_task_read_bytes / largest.shuffle_read_bytes, float(readers == 1))


def _partitioned(context: Any, records: list[Any], trial: Trial) -> Any:
    schedule = trial.schedule if len(trial.inputs) < 2 else replace(trial.schedule, splits=())
    splits = [records[start:stop] for start, stop in schedule.bounds(len(records))]
    return context.parallelize(splits, len(splits)).flatMap(iter)


@contextmanager
def _classes_aside(context: Any) -> Iterator[None]:
    from course_lib.spark_session.classes import ClassesAside
    from course_lib.spark_session.local import LocalContext

    with ExitStack() as stack:
        if isinstance(context, LocalContext):  # a cluster's workers could not read the folder
            serializer = ClassesAside(stack.enter_context(TemporaryDirectory(prefix="")))
            stack.enter_context(patch.object(context, "_unbatched_serializer", serializer))
        yield


@contextmanager
def _driver_traffic(context: Any, costs: dict[str, float]) -> Iterator[None]:
    """Count the items that the answer brings to the driver, or sends out from it as an RDD."""
    from pyspark import RDD, SparkContext
    from pyspark.sql.classic.dataframe import DataFrame

    costs["driver_items"] = 0
    actions = count()

    def counted(data: Any) -> list[Any]:
        records = list(data)
        costs["driver_items"] += items_in(records)
        return records

    def receiving(method: Any, wrap: Any = list) -> Any:
        def action(*given: Any, **options: Any) -> Any:
            if next(actions) >= MOST_ACTIONS:
                text = f"The answer has run {MOST_ACTIONS} Spark actions and not stopped."
                raise Slip("never-stops", text)
            return wrap(counted(method(*given, **options)))

        return action

    parallelize = SparkContext.parallelize

    def sending(self: Any, c: Any, numSlices: int | None = None) -> Any:
        return parallelize(self, counted(c), numSlices)

    def sampling(method: Any) -> Any:
        """What Spark's own sampling fetches, and does not return, is not the answer's doing."""

        def action(*given: Any, **options: Any) -> Any:
            before = costs["driver_items"]
            returned = method(*given, **options)
            costs["driver_items"] = before
            return returned if isinstance(returned, RDD) else counted(returned)

        return action

    # Every action on an RDD gets its data through one of the first three.
    with ExitStack() as stack:
        for owner, name, method in (
            (RDD, "collect", receiving(RDD.collect)),
            (RDD, "toLocalIterator", receiving(RDD.toLocalIterator, iter)),
            (SparkContext, "runJob", receiving(SparkContext.runJob)),
            (DataFrame, "collect", receiving(DataFrame.collect)),
            (DataFrame, "toLocalIterator", receiving(DataFrame.toLocalIterator, iter)),
            (SparkContext, "parallelize", sending),
            (RDD, "sortByKey", sampling(RDD.sortByKey)),
            (RDD, "takeSample", sampling(RDD.takeSample)),
        ):
            stack.enter_context(patch.object(owner, name, method))
        yield


def _from_worker(error: Exception) -> JobError | None:
    """The student's line and the Python error, out of a Java stack trace."""
    found = re.search(r"Traceback \(most recent call last\):\n((?:[ \t].*\n)+)(.*)", str(error))
    if not found:
        return None
    frames = re.findall(r'File "(.*)", line (\d+), in (.*)', found[1])
    own = [(file, int(line), name) for file, line, name in frames if is_own(file)]
    kind = "unanswered" if found[2].startswith("NotImplementedError") else "crash"
    return JobError(kind, found[2], "in a Spark task", own[::-1][:3])
