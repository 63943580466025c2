from benchmarks.verdicts import judge
from tests.answers import samples


def test_the_terse_judge_tells_right_from_wrong_and_explains_nothing():
    own = [one for one in samples.of_lesson("01_word_count") if one.exercise == "line_lengths"]
    right = next(one for one in own if not one.fails)
    wrong = next(one for one in own if "right" in one.fails)
    assert judge(right.exercise, right.answer()).passes(None)
    judging = judge(wrong.exercise, wrong.answer())
    assert not judging.passes(None)
    assert judging.verdict("right", None).finding.headline == ""
