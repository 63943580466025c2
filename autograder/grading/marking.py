"""Running a rebuilt notebook, and giving each test cell its score."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder import cell_code
from autograder.grading import outputs, plans
from autograder.grading.cells import Cell, NotGradable
from autograder.grading.limits import Limits, Stopped
from autograder.grading.scoring import Mark, Scorer
from autograder.grading.session import Session

MOST_STEPS = 30  # a whole submission may use this many times the limit of one step


@dataclass(frozen=True)
class Setting:
    """What is the same for every submission."""

    root: Path  # holds the private exercises, and is hidden from the sandbox
    limits: Limits
    seed: str | None  # None leaves the hidden checks out
    folder: Path | None = None  # where to run, if not in a new folder


def mark(cells: list[Cell], files: Mapping[str, bytes], setting: Setting) -> dict[int, Mark]:
    """A mark for each code cell that was run, by its place."""
    run = _Run(cells, files, setting)
    marks = run.follow(plans.usual(cells))

    def failed() -> list[int]:
        tests = (place for place in marks if cells[place].role == "test")
        return [place for place in tests if not marks[place].passed]

    def retry(plan: plans.Plan) -> None:
        for place, new in run.follow(plan).items():
            old = marks.get(place, Mark())
            if new.score > old.score or (old.crashed and not new.crashed):
                marks[place] = new

    def errors(test: int) -> str:
        if not marks[test].crashed and marks[test].diagnosis != "unanswered":
            return ""
        return "\n".join(marks[place].error for place in marks if place <= test)

    retry(plans.widened(cells, {place: errors(place) for place in failed()}))
    retry(plans.narrowed(cells, [place for place in failed() if marks[place].crashed]))
    if unlucky := [place for place in failed() if marks[place].diagnosis in _UNLUCKY]:
        if any(marks[place].diagnosis == "no-spark" for place in unlucky):
            _require_spark(setting)
        usual = plans.usual(cells)
        retry([place for place in usual if cells[place].role != "test" or place in unlucky])
    return marks


# These may be the machine's doing, as when it runs out of memory.
_UNLUCKY = ("no-spark", "stopped:killed")


def _require_spark(setting: Setting) -> None:
    with Session(setting.limits, (setting.root,), setting.folder) as session:
        try:
            said = session.ask("test", "import course_lib; course_lib.spark()").get("message")
        except Stopped as stopped:
            said = f"It {stopped}."
    if said:
        raise NotGradable(f"Spark does not start for the grader. Run `mrcourse doctor`. {said}")


@dataclass
class _Run:
    """When a step is stopped, a new process is brought to the same point without it."""

    cells: list[Cell]
    files: Mapping[str, bytes]
    setting: Setting
    stopped: dict[int, Stopped] = field(default_factory=dict)
    sources: dict[int, str] = field(default_factory=dict)  # what is still run of those cells
    seconds: float = 0

    def follow(self, plan: plans.Plan) -> dict[int, Mark]:
        marks: dict[int, Mark] = {}
        lost: dict[str, Mark] = {}  # exercises whose part "right" was stopped
        done = 0
        while done < len(plan):
            setting, place = self.setting, None
            with Session(setting.limits, (setting.root,), setting.folder) as session:
                scorer = Scorer(session, setting.root, setting.seed)
                try:
                    session.put(self.files)
                    for step, place in enumerate(plan):
                        if self.cells[place].role != "test":
                            marks[place] = self._cell(session, scorer, place)
                        elif step >= done:
                            marks[place] = self._forfeit(place, lost) or self._test(scorer, place)
                        done = max(done, step + 1)
                        self._within_total(session)
                except Stopped as stopped:
                    if place is None:
                        raise NotGradable("Its files cannot be put in one folder.") from None
                    if self.cells[place].role == "test":
                        marks[place], done = Mark.stopped(stopped), done + 1
                        right = (c for c in self.cells[place].calls if c.part in (None, "right"))
                        lost |= {call.exercise: marks[place] for call in right}
                    else:
                        self._cut_down(place, stopped)
                self._within_total(session)
                self.seconds += session.meter.seconds
        return marks

    def _cell(self, session: Session, scorer: Scorer, place: int) -> Mark:
        scorer.forget()
        session.begin()
        reply = session.ask("cell", self.sources.get(place, self.cells[place].source))
        session.settle()
        if place in self.stopped:
            return Mark.stopped(self.stopped[place])
        shown, message = outputs.of_reply(reply), outputs.text(reply.get("message", ""))
        if "error" not in reply:
            return Mark(outputs=shown)
        shown.append(outputs.error(outputs.text(reply["error"], 80), message))
        return Mark(outputs=shown, error=message, crashed=True)

    def _test(self, scorer: Scorer, place: int) -> Mark:
        scorer.session.begin()
        found = scorer.score(self.cells[place])
        scorer.session.settle()
        return found

    def _cut_down(self, place: int, stopped: Stopped) -> None:
        """Other answers may use the helpers that a stopped cell defines, so those are kept."""
        first = place not in self.stopped
        self.stopped.setdefault(place, stopped)
        self.sources[place] = cell_code.definitions(self.cells[place].source) if first else ""

    def _forfeit(self, test: int, lost: Mapping[str, Mark]) -> Mark | None:
        cell = self.cells[test]
        for place, stopped in self.stopped.items():
            answer = self.cells[place]
            before = not any(one.role == "answer" for one in self.cells[place + 1 : test])
            tested = answer.names.bound & cell.names.read
            if answer.role == "answer" and place < test and before and tested:
                return Mark.stopped(stopped)
        return next((lost[call.exercise] for call in cell.calls if call.exercise in lost), None)

    def _within_total(self, session: Session) -> None:
        most = MOST_STEPS * max(self.setting.limits.seconds, 10)
        if self.seconds + session.meter.seconds > most:
            raise NotGradable(f"The notebook as a whole ran for over {most:g} seconds.")
