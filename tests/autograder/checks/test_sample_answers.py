"""Every check passes the right answers, and fails the wrong ones with the right diagnosis."""

import pytest

from autograder.checks import catalog
from autograder.checks.notebook import judge_for
from tests.answers import samples


def cases():
    for sample in samples.everything():
        slow = catalog.find(sample.exercise).form not in ("job", "function")
        yield pytest.param(sample, id=str(sample), marks=[pytest.mark.slow] * slow)


@pytest.mark.parametrize("sample", list(cases()))
def test_verdict(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = judge_for(sample.exercise, sample.answer()).report()
    failed = tuple(verdict.part for verdict in report.verdicts if verdict.finding)
    diagnosis = report.finding and report.finding.kind
    assert (failed, diagnosis) == (sample.fails, sample.diagnosis), report.text()
    if report.finding and report.finding.attempt:
        # Shrinking must not have left the legal inputs: a right answer copes with this one.
        right = next(
            s
            for s in samples.of_lesson(sample.lesson)
            if s.exercise == sample.exercise and not s.fails
        )
        judge = judge_for(right.exercise, right.answer())
        fault = judge.fault(failed[0], *report.finding.attempt)
        # A budget such as an even load is stated for large inputs, and is never shrunk.
        unrelated = fault and fault.budget and not fault.budget.shrinks and fault.kind != diagnosis
        assert fault is None or unrelated, report.text()


@pytest.mark.parametrize("lesson", catalog.lessons())
def test_every_exercise_has_enough_samples(lesson):
    for exercise in catalog.of_lesson(lesson):
        own = [sample for sample in samples.of_lesson(lesson) if sample.exercise == exercise.id]
        assert sum(not sample.fails for sample in own) >= 2, exercise.id
        assert sum(bool(sample.fails) for sample in own) >= 3, exercise.id
