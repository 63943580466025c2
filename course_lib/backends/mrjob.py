"""The mrjob back end: any job through an mrjob runner, by way of `mrjob_script`."""

import pickle
import shlex
import sys
from collections import defaultdict
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

from course_lib.backends.library import library_zip
from course_lib.backends.mrjob_script import RelayJob, decode, write_split
from course_lib.backends.plan import MEMORY_BYTES, Plan, input_blocks, totals
from course_lib.backends.relay import Receipt, settle
from course_lib.blocks import Block, Folder, Spool, cut, size_of
from course_lib.job import Job
from course_lib.result import Part, Result
from course_lib.schedule import Schedule
from course_lib.shipping import notebook_classes_kept, pack_job


def execute(plan: Plan) -> Result:
    source, output = Folder(), Folder()
    try:
        blocks = input_blocks(plan.records, source)
        counters = []
        with notebook_classes_kept():
            for number, job in enumerate(plan.jobs, 1):
                schedule = plan.schedule(size_of(blocks))
                spool = Spool(output.path, MEMORY_BYTES)
                with plan.at_job(number):
                    parts, receipts = _run_job(job, blocks, schedule, plan.mrjob_args, spool)
                    counted, loads = settle(receipts, schedule.reducers if job.reducer else 0)
                counters.append(counted)
                blocks = [block for part in parts for block in part]
    except BaseException:
        output.remove()
        raise
    finally:
        source.remove()
    return Result([Part(part, output) for part in parts], totals(counters), loads)


def _run_job(
    job: Job, blocks: list[Block], schedule: Schedule, arguments: tuple[str, ...], spool: Spool
) -> tuple[list[list[Block]], dict[str, Receipt]]:
    scratch = Folder()
    folder = Path(scratch.path)
    folder.mkdir(mode=0o700)
    try:
        (folder / "job.pickle").write_bytes(pickle.dumps((pack_job(job), schedule)))
        splits = enumerate(cut(blocks, schedule))
        inputs = [write_split(folder, number, split) for number, split in splits]
        options = ["--job", folder / "job.pickle", "--local-tmp-dir", folder / "mrjob"]
        options += ["--map-only"] if job.reducer is None else []
        options += ["-D", f"mapreduce.job.reduces={schedule.reducers if job.reducer else 0}"]
        script = RelayJob(list(map(str, [*options, *_defaults(arguments), *arguments, *inputs])))
        found: dict[int, dict[int, Block]] = defaultdict(dict)
        receipts = {}
        with redirect_stderr(StringIO()), script.make_runner() as runner:
            runner.run()
            for key, text in script.parse_output(runner.cat_output()):
                item: Any = decode(text)
                if isinstance(item, Receipt):
                    receipts[item.name] = item
                else:
                    position, (count, data) = item
                    found[key][position] = spool.keep(count, data)
        parts = range(schedule.reducers if job.reducer else schedule.maps)
        return [[found[n][i] for i in range(len(found[n]))] for n in parts], receipts
    finally:
        scratch.remove()


def _defaults(arguments: tuple[str, ...]) -> list[str]:
    """Other processes need this package, and on this machine they need this interpreter."""
    runner = RelayJob(list(arguments)).options.runner
    if runner in (None, "inline"):
        return []
    here = ["--python-bin", shlex.quote(sys.executable)] if runner == "local" else []
    return ["--py-files", library_zip(), *here]
