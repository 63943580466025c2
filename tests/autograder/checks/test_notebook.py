"""`check` and its companions, as a notebook calls them."""

from dataclasses import replace
from functools import partial

import pytest

from autograder import check, hint, needs
from autograder.checks import Mistake, catalog
from autograder.checks.cases import attempts
from autograder.checks.judge import Judge
from autograder.checks.notebook import Waiting, judge_for
from autograder.checks.report_html import html
from autograder.runner.trials import perform
from course_lib import Job, words


def ones(_, line):
    return [(word, 1) for word in words(line)]


def total(key, values):
    yield key, sum(values)


def forgets_to_count(number, flight):
    if (flight["dep_delay"] or 0) >= 60:
        yield number, (flight["carrier"], flight["dest"], flight["dep_delay"])


RIGHT = Job(ones, total)
COUNTS_VALUES = Job(ones, lambda key, values: [(key, len(list(values)))], combiner=total)


def failure(answer, **options):
    with pytest.raises(AssertionError) as raised:
        check("word_count", answer, **options)
    return str(raised.value)


def test_failure_is_small_repeatable_and_replays(capsys):
    text = failure(COUNTS_VALUES)
    assert text == failure(COUNTS_VALUES)
    case, _ = judge_for("word_count", COUNTS_VALUES).report().finding.attempt
    assert sum(len(words(line)) for _, line in case.records) == 2
    capsys.readouterr()
    exec(text.splitlines()[-1].strip(), {"word_count": COUNTS_VALUES})
    expected, got = (line.split(maxsplit=1)[1] for line in capsys.readouterr().out.splitlines())
    assert expected != got


def test_parts_are_separate_and_need_the_first():
    check("word_count", COUNTS_VALUES, part="right")
    assert "combiner" in failure(COUNTS_VALUES, part="lawful")
    assert "output is wrong" in failure(Job(lambda *_: [], total), part="cheap")
    with pytest.raises(ValueError, match="Its parts are: right, lawful, cheap"):
        check("word_count", RIGHT, part="fast")


def test_wrong_counter_is_shown_beside_the_right_count():
    with pytest.raises(AssertionError, match="cancelled is 0, not 1"):
        check("long_delays", Job(forgets_to_count), part="lawful")


def test_unanswered_shows_an_example():
    text = failure(None)
    assert "not answered yet" in text
    assert '{"be": 2, "not": 1, "or": 1, "to": 2}' in text


def test_unknown_exercise_names_the_nearest():
    with pytest.raises(ValueError, match="Did you mean 'word_count'"):
        check("wordcount", RIGHT)


def test_hidden_inputs_follow_the_seed_and_are_larger():
    def inputs(seed):
        return [case.records for case, _ in attempts(catalog.find("word_count"), "right", seed)]

    assert inputs("a") == inputs("a") != inputs("b")
    assert max(map(len, inputs("a"))) > max(map(len, inputs(None)))


def test_record_text_stays_text():
    page = html(judge_for("word_count", Job(lambda *_: [("<script>", 1)], total)).report())
    assert "&lt;script&gt;" in page
    assert "<script" not in page


def test_a_large_input_replays_by_a_short_line_that_shows_the_cost(capsys):
    def one_reducer(key, reducers):
        return 0

    crowded = Job(ones, total, partitioner=one_reducer)
    line = failure(crowded, part="cheap").splitlines()[-1].strip()
    assert len(line) < 100
    capsys.readouterr()
    exec(line, {"word_count": crowded})
    assert "100% (budget 75%)" in capsys.readouterr().out


def test_a_known_mistake_is_shown_on_an_input_that_has_it():
    def repeats(case, outcome):
        return any(n > 1 for _, n in exercise.expected(case).items())

    known = Mistake("repeats", "a word comes twice", repeats, "")
    exercise = replace(catalog.find("word_count"), mistakes=[known])
    finding = Judge(exercise, partial(perform, Job(lambda *_: [], total))).report().finding
    assert finding.kind == "repeats"
    assert max(exercise.expected(finding.attempt[0]).values()) > 1


def test_hints_come_one_at_a_time(capsys):
    for shown in (1, 2):
        hint("anagrams")
        assert capsys.readouterr().out.count("Hint ") == shown


def test_needs_waits_for_an_answer():
    needs(word_count=RIGHT)
    with pytest.raises(Waiting, match="waits for your answer to word_count"):
        needs(word_count=None)
