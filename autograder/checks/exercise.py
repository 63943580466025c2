"""How an exercise is declared."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal

from autograder.runner.protocol import Form, Given, Outcome
from course_lib.schedule import Schedule

Part = Literal["right", "lawful", "cheap"]
PARTS: tuple[Part, ...] = ("right", "lawful", "cheap")


@dataclass(frozen=True)
class Case:
    """One input, in plain data. `params` are further arguments, passed in order."""

    records: list[Any] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Difference:
    """How an output departs from the specification."""

    kind: str  # the diagnosis, such as "missing-keys"
    text: str


@dataclass(frozen=True)
class Law:
    """A rule beyond the output's value. It is tried on outcomes whose output is right."""

    name: str  # the diagnosis
    headline: str  # what went wrong, such as "the job has a shuffle"
    holds: Callable[[Case, Outcome], bool]
    advice: str
    part: Part = "lawful"
    note: Callable[[Case, Outcome], str] | None = None  # the evidence, if the output shows none


@dataclass(frozen=True)
class Budget:
    """A limit on a cost. Going over it is diagnosed as `over:MEASURE`."""

    measure: str  # one of `budgets.MEASURES`, or a name for `read`
    limit: Callable[[Case, Schedule], float]
    rule: str  # the limit in words, as the lesson states it
    advice: str
    read: Callable[[Case, Outcome], float] | None = None
    shrinks: bool = True  # False when the limit only holds on inputs as large as `costly` makes


@dataclass(frozen=True)
class Mistake:
    """A known wrong turn. It never fails an answer: it gives a failure a better explanation."""

    name: str  # the diagnosis
    headline: str
    fits: Callable[[Case, Outcome], bool]
    advice: str


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """All that the checks know of one exercise.

    `form` is what the student hands in:

    - "job": a Job or a list of them; if cases have params, a function from those to the job
    - "driver": a function `(data, *params)` that calls `run`. The check's schedule replaces
      the driver's own, but for `reducers=`. Its result must depend on its jobs' output
    - "spark": a function `(rdd, *params)` that returns an RDD; "spark_action": a value
    - "script": the file name of an MRJob script; the records are its lines of input
    - "function": a function `(data, *params)` that needs no job, so has no "lawful" part
    """

    id: str
    form: Form = "job"
    takes: str  # the input in words
    gives: str  # the output in words
    example: Case  # small, with an output that is not empty; shown while there is no answer
    edge_cases: Sequence[Case]
    generate: Callable[[Random, int], Case]  # a case of about this many records
    specify: Callable[..., Any]  # (records, **params) to the expected dict, list or value
    hints: Sequence[str]  # from gentle to strong; none gives the solution
    points: Mapping[Part, int]  # a part that is not named here is not checked

    valid: Callable[..., bool] | None = None  # (records, **params): keeps shrinking to legal inputs
    compare: Callable[[Any, Outcome, Case], Difference | None] | None = None  # default `unordered`
    laws: Sequence[Law] = ()
    budgets: Sequence[Budget] = ()
    mistakes: Sequence[Mistake] = ()
    # The input on which costs are measured, with 4 map tasks and 4 reducers; default `generate`.
    costly: Callable[[Random, int], Case] | None = None
    costly_size: int = 120  # hidden checks double it
    costly_maps: Sequence[int] = (4,)  # other numbers of map tasks or partitions, each in turn

    given: Given = "list"  # how a function gets its data; "nothing" leaves only the params
    inputs: tuple[str, ...] = ()  # records are (input name, item); a function gets one per input
    reducers: Callable[..., int] | None = None  # (**params) to the only legal number of reducers
    traced: bool = False  # whether laws and budgets read `outcome.traces`
    size: int = 12  # the largest size asked of `generate`; hidden checks double it
    draws: int | None = None  # generated cases; the default follows the form's cost

    def __post_init__(self) -> None:
        if "right" not in self.points or not set(self.points) <= set(PARTS):
            raise ValueError(f'{self.id}: points must name "right", and only parts in {PARTS}')
        if bool(self.budgets) != ("cheap" in self.points):
            raise ValueError(f'{self.id}: budgets and points for "cheap" go together')
        if any(law.part not in self.points for law in self.laws):
            raise ValueError(f"{self.id}: a law belongs to a part that has no points")
        if ("lawful" in self.points) == (self.form == "function"):
            raise ValueError(f'{self.id}: every form but "function" has points for "lawful"')

    @property
    def parts(self) -> list[Part]:
        return [part for part in PARTS if part in self.points]

    @property
    def on_spark(self) -> bool:
        return self.form in ("spark", "spark_action")

    def expected(self, case: Case) -> Any:
        return self.specify(case.records, **case.params)

    def allows(self, case: Case) -> bool:
        return self.valid is None or self.valid(case.records, **case.params)
