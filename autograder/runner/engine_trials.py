"""Trials on the engine: a job, or a driver function that runs jobs, under an imposed schedule."""

from collections import Counter
from dataclasses import replace
from typing import Any

from autograder.runner.calling import arguments, call, wrong_form
from autograder.runner.plain import items_in
from autograder.runner.protocol import Outcome, Trial
from course_lib import Job, Result, run
from course_lib.backends import local
from course_lib.backends.plan import Plan, totals
from course_lib.emit import snapshot
from course_lib.engine import stand_in
from course_lib.errors import Slip
from course_lib.recorder import Tracer
from course_lib.result import Part
from course_lib.trace import Trace

MOST_JOBS = 3_000
MOST_RECORDS = 2_000_000  # that one job may emit on a check's input
TRACED_JOBS = 20  # three steps of PageRank, at the six jobs that a step may take

_SUMMED = ("jobs", "map_output_records", "shuffle_records", "shuffle_items", "shuffle_bytes")


def run_job(answer: Any, trial: Trial, outcome: Outcome) -> None:
    subject = "The answer must be"
    if trial.params:
        if not callable(answer):
            raise wrong_form("a function that returns a Job", answer)
        answer, subject = call(answer, snapshot(trial.params)), "The function must return"
    jobs = answer if isinstance(answer, list | tuple) else [answer]
    if not jobs or not all(isinstance(job, Job) for job in jobs):
        raise wrong_form("a Job, or a list of Jobs", answer, subject)
    result = _imposed(lambda: run(jobs, trial.records), trial, outcome)
    outcome.parts = [list(part) for part in result.parts]
    outcome.output = [pair for part in outcome.parts for pair in part]


def run_driver(answer: Any, trial: Trial, outcome: Outcome) -> None:
    if not callable(answer):
        raise wrong_form("a function", answer)
    outcome.output = _imposed(lambda: call(answer, arguments(trial)), trial, outcome)
    if isinstance(outcome.output, Result):
        outcome.parts = [list(part) for part in outcome.output.parts]


def _imposed(action: Any, trial: Trial, outcome: Outcome) -> Any:
    """Call `action`, with each job that it runs put under the trial's schedule and measured."""

    def one_job(job: Job, records: Any, reducers: int | None) -> Result:
        if len(outcome.jobs) == MOST_JOBS:
            raise Slip("never-stops", f"The answer has run {MOST_JOBS:,} jobs and not stopped.")
        # A driver may need a certain number of reducers, for a range partitioner say.
        schedule = replace(trial.schedule, reducers=reducers or trial.schedule.reducers)
        tracer = Tracer(MOST_RECORDS)
        try:
            result = local.execute(Plan([job], records), schedule, tracer)
        finally:
            if trial.traced and len(outcome.traces) < TRACED_JOBS:
                outcome.traces += tracer.traces
        if not tracer.complete:
            raise Slip("never-stops", f"A job emitted over {MOST_RECORDS:,} records.")
        costs = _costs(job, result)
        if costs["busiest_share"] >= max((c["busiest_share"] for c in outcome.jobs), default=0):
            outcome.loads = result.loads
        outcome.jobs.append(costs)
        outcome.counters = totals([outcome.counters, result.counters])
        if trial.lose_output:
            return Result([Part([]) for _ in result.parts], totals([]), [0] * len(result.loads))
        return result

    def execute(plan: Plan) -> Result:
        results = [one_job(plan.jobs[0], plan.records, plan.reducers)]
        for job in plan.jobs[1:]:
            results.append(one_job(job, results[-1], plan.reducers))
        return replace(results[-1], counters=totals(result.counters for result in results))

    token = stand_in.set(execute)
    try:
        return action()
    finally:
        stand_in.reset(token)
        for name in outcome.jobs[0] if outcome.jobs else ():
            outcome.costs[name] = (sum if name in _SUMMED else max)(c[name] for c in outcome.jobs)


def _costs(job: Job, result: Result) -> dict[str, float]:
    trace: Trace = result.traces[0]
    items: Counter[int] = Counter()
    largest = made_keys = 0
    for task in trace.maps:
        for reducer, key, value in task.shuffled:
            size = items_in(key) + items_in(value)
            items[reducer] += size
            largest = max(largest, size)
        if trace.combined:
            made_keys += len({key for _, key, _ in task.shuffled} - {k for k, _ in task.emitted})
    groups = [values for task in trace.reduces for _, values in task.groups]
    return {
        "jobs": 1,
        "map_output_records": result.counters["map_output_records"],
        "shuffle_records": result.counters["shuffle_records"],
        "shuffle_bytes": result.counters["shuffle_bytes"],
        "shuffle_items": items.total(),
        "largest_record": largest,
        "largest_group": max(map(len, groups), default=0),
        "largest_group_items": max(map(items_in, groups), default=0),
        "largest_load": max(result.loads, default=0),
        "busiest_share": max(items.values(), default=0) / (items.total() or 1),
        "has_reducer": job.reducer is not None,
        "has_combiner": job.combiner is not None,
        "keys_made_by_combiner": made_keys,
    }
