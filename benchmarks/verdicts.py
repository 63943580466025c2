"""Pass or fail, by the real judge, without the time that it takes to explain a failure."""

from functools import partial
from typing import Any

from autograder.checks import catalog
from autograder.checks.judge import Judge
from autograder.checks.verdict import Finding
from autograder.runner.trials import perform


class TerseJudge(Judge):
    def _finding(self, *_: Any) -> Finding:
        return Finding("", "", [], "")  # only the verdict is read

    def passes(self, seed: str | None) -> bool:
        return all(self.verdict(part, seed).passed for part in self.exercise.parts)


def judge(exercise: str, answer: Any) -> TerseJudge:
    return TerseJudge(catalog.find(exercise), partial(perform, answer))
