"""What, if anything, is wrong with one outcome."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf, isnan
from typing import TypeVar

from autograder.checks.budgets import MEASURES
from autograder.checks.compare import unordered
from autograder.checks.exercise import Budget, Case, Difference, Exercise, Law, Mistake, Part
from autograder.runner.protocol import Outcome
from course_lib.schedule import Schedule

T = TypeVar("T")

_ERRORS = {
    "form": "the answer cannot be run",
    "no-spark": "the answer cannot be run",
    "never-stops": "the answer does not stop",
}

_SAME_KEYS = Law(
    "combiner-key",
    "the combiner changes a key",
    lambda case, outcome: not outcome.costs.get("keys_made_by_combiner"),
    "A cluster has chosen a key's reducer before the combiner runs, and may skip the combiner. "
    "Where else can the key be changed?",
)


@dataclass(frozen=True)
class Fault:
    family: str  # "error", "output", or the name of a law or budget; shrinking keeps to one family
    kind: str  # the diagnosis
    headline: str
    detail: str = ""
    advice: str = ""
    budget: Budget | None = None


def fault_in(
    exercise: Exercise, part: Part, case: Case, schedule: Schedule, outcome: Outcome
) -> Fault | None:
    if outcome.error:
        kind, text = outcome.error
        return Fault("error", kind, _ERRORS.get(kind, "the answer raises an error"), text)
    expected, compare = exercise.expected(case), exercise.compare or unordered
    misshapen: Difference | None = Difference("wrong-shape", f"It should be {exercise.gives}.")
    if found := guarded(lambda: compare(expected, outcome, case), misshapen):
        return Fault("output", found.kind, "the output is wrong", found.text)
    for law in (*exercise.laws, _SAME_KEYS):
        if law.part == part and not guarded(partial(law.holds, case, outcome), False):
            detail = law.note(case, outcome) if law.note else ""
            return Fault(law.name, law.name, law.headline, detail, law.advice)
    for budget in exercise.budgets if part == "cheap" else ():
        if spent(budget, case, outcome) > budget.limit(case, schedule):
            name, detail = f"over:{budget.measure}", spending(budget, case, schedule, outcome)
            headline = "the output is right, but over budget"
            return Fault(name, name, headline, detail, budget.advice, budget)
    return None


def mistakes_in(exercise: Exercise, case: Case, outcome: Outcome) -> list[Mistake]:
    return [one for one in exercise.mistakes if guarded(partial(one.fits, case, outcome), False)]


def spent(budget: Budget, case: Case, outcome: Outcome) -> float:
    read = budget.read or (lambda case, outcome: outcome.costs[budget.measure])
    cost = guarded(lambda: float(read(case, outcome)), inf)
    return inf if isnan(cost) else cost


def spending(budget: Budget, case: Case, schedule: Schedule, outcome: Outcome) -> str:
    name = MEASURES.get(budget.measure, budget.measure.replace("_", " "))
    cost, limit = spent(budget, case, outcome), budget.limit(case, schedule)
    # Of a chain's jobs, the one to look at. A total is larger than any one job's cost.
    costs = [job.get(budget.measure) for job in outcome.jobs]
    if len(costs) > 1 and cost in costs:
        name += f", in job {costs.index(cost) + 1}"
    form = ".0%" if budget.measure.endswith("share") else ",.6g"
    return f"{name}: {cost:{form}} (budget {limit:{form}})"


def guarded(action: Callable[[], T], otherwise: T) -> T:
    """An exercise's functions may trip over an output of any shape. That never earns a point."""
    try:
        return action()
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return otherwise
