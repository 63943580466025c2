"""The laws that several exercises share."""

from collections.abc import Callable

from autograder.checks.exercise import Case, Law
from autograder.checks.wording import shown
from autograder.runner.protocol import Outcome


def counter_law(name: str, counter: str, specify: Callable[..., int], advice: str) -> Law:
    """The job's own `counter` ends as `specify(records, **params)`."""

    def holds(case: Case, outcome: Outcome) -> bool:
        return outcome.counters.get(counter, 0) == specify(case.records, **case.params)

    def note(case: Case, outcome: Outcome) -> str:
        found, wanted = outcome.counters.get(counter, 0), specify(case.records, **case.params)
        return f"The output is right, but {counter} is {shown(found)}, not {wanted}."

    return Law(name, f"the counter {counter} is wrong", holds, advice, note=note)
