"""The judge: it chooses inputs, hands them to a runner, and decides from plain data alone."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.checks.cases import PLAIN, attempts, fitted
from autograder.checks.exercise import Case, Exercise, Mistake, Part
from autograder.checks.explain import explain, unanswered
from autograder.checks.faults import Fault, fault_in, mistakes_in, spending
from autograder.checks.shrink import Attempt, shrink
from autograder.checks.verdict import Finding, Report, Verdict
from autograder.runner.protocol import Outcome, Trial
from course_lib.schedule import Schedule

# The work spent on shrinking is counted in trials, not seconds, so that reports are repeatable.
_SHRINK_TRIES = {"job": 500, "function": 500, "driver": 80, "script": 20}
_SPARK_SHRINK_TRIES = 12

_NO_JOB = Fault(
    "no-job",
    "no-job",
    "the result does not come from MapReduce jobs",
    "With the output of every job thrown away, the function still returns the right result.",
    "The driver is one machine. It may start jobs and add up totals; the jobs must do the work.",
)


def trial_for(exercise: Exercise, case: Case, schedule: Schedule) -> Trial:
    given, params = exercise.given, list(case.params.values())
    return Trial(exercise.form, given, exercise.inputs, case.records, params, schedule)


@dataclass
class Judge:
    """Judges one answer, which it reaches only through `perform`. No trial is made twice."""

    exercise: Exercise
    perform: Callable[[Trial], Any]
    _outcomes: dict[str, Outcome] = field(default_factory=dict)
    _verdicts: dict[tuple[Part, str | None], Verdict] = field(default_factory=dict)

    def report(self, part: str | None = None, seed: str | None = None) -> Report:
        """The verdict on one part, or on all. A `seed` chooses the hidden inputs."""
        parts = [one for one in self.exercise.parts if part in (None, one)]
        if not parts:
            known = ", ".join(self.exercise.parts)
            raise ValueError(f"{self.exercise.id} has no part {part!r}. Its parts are: {known}.")
        if "right" not in parts and not self.verdict("right", seed).passed:
            parts.insert(0, "right")
        verdicts = [self.verdict(one, seed) for one in parts]
        return Report(self.exercise.id, verdicts, part, hidden=seed is not None)

    def verdict(self, part: Part, seed: str | None) -> Verdict:
        if (part, seed) not in self._verdicts:
            self._verdicts[part, seed] = self._decide(part, seed)
        return self._verdicts[part, seed]

    def outcome(self, case: Case, schedule: Schedule, **options: bool) -> Outcome:
        options.setdefault("traced", self.exercise.traced)
        trial = replace(trial_for(self.exercise, case, schedule), **options)  # type: ignore[arg-type]
        if (name := repr(trial)) not in self._outcomes:
            self._outcomes[name] = Outcome.from_plain(self.perform(trial))
        return self._outcomes[name]

    def fault(self, part: Part, case: Case, schedule: Schedule) -> Fault | None:
        return fault_in(self.exercise, part, case, schedule, self.outcome(case, schedule))

    def _decide(self, part: Part, seed: str | None) -> Verdict:
        exercise = self.exercise
        failed = Verdict(part, exercise.points[part], passed=False)
        if part != "right" and not self.verdict("right", seed).passed:
            return replace(failed, summary='waits for the part "right"')
        tried = list(attempts(exercise, part, seed))
        for case, schedule in tried:
            if fault := self.fault(part, case, schedule):
                return replace(failed, finding=self._finding(part, (case, schedule), fault))
        if part == "right" and exercise.form == "driver":
            case, schedule = tried[0]
            starved = self.outcome(case, schedule, lose_output=True)
            found = fault_in(exercise, part, case, schedule, starved)
            if found is None or found.family not in ("error", "output"):
                finding = explain(self, (case, schedule), _NO_JOB)
                return replace(failed, finding=finding)
        return replace(failed, passed=True, summary=self._summary(part, tried))

    def _finding(self, part: Part, first: Attempt, fault: Fault) -> Finding:
        if fault.kind == "unanswered":
            return unanswered(self.exercise)
        smallest, mistakes = self._shrunk(part, first, fault), []
        if fault.family in ("error", "output"):
            mistakes = self._mistakes(*smallest)
            if not mistakes and (mistakes := self._mistakes(*first)):
                # The input on show must be one that has the mistake in the headline.
                smallest = self._shrunk(part, first, fault, mistakes[0])
        fault = self.fault(part, *smallest) or fault
        return explain(self, smallest, fault, next(iter(mistakes), None))

    def _mistakes(self, case: Case, schedule: Schedule) -> list[Mistake]:
        return mistakes_in(self.exercise, case, self.outcome(case, schedule))

    def _shrunk(
        self, part: Part, first: Attempt, fault: Fault, keeping: Mistake | None = None
    ) -> Attempt:
        exercise = self.exercise
        settled = fault.kind in ("form", "no-spark", "never-stops")
        if settled or (fault.budget and not fault.budget.shrinks):
            return first

        def fails(case: Case, schedule: Schedule) -> bool:
            if schedule != fitted(exercise, case, schedule):
                return False
            found = self.fault(part, case, schedule)
            if found is None or found.family != fault.family:
                return False
            return keeping is None or keeping in self._mistakes(case, schedule)

        tries = _SHRINK_TRIES.get(exercise.form, _SPARK_SHRINK_TRIES)
        return shrink(first, fails, exercise.allows, tries, keep_schedule=bool(fault.budget))

    def _summary(self, part: Part, tried: list[tuple[Case, Schedule]]) -> str:
        if part == "right":
            return f"matches the specification on {len(tried)} inputs"
        if part == "lawful":
            varied = "partitionings" if self.exercise.on_spark else "schedules"
            return f"gives the same answer in {len(tried)} runs under other {varied}"
        case, schedule = tried[-1]
        outcome = self.outcome(case, schedule)
        return "; ".join(spending(b, case, schedule, outcome) for b in self.exercise.budgets)

    def works_on_example(self) -> bool:
        case = self.exercise.example
        return self.fault("right", case, fitted(self.exercise, case, PLAIN)) is None
