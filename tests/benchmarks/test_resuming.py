import json

import pytest

from benchmarks import resuming


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("autograder/exercises/matrices.py", True),
        ("autograder/course/templates/feedback.html", True),
        ("course_lib/tasks.py", True),
        ("benchmarks/verdicts.py", True),
        ("tests/answers/samples.py", True),
        ("data/links.csv", True),
        ("benchmarks/harmless_mutants/05_joins.toml", False),
        ("benchmarks/.state/seeds.jsonl", False),
        ("course_lib/__pycache__/tasks.pyc", False),
    ],
)
def test_results_are_dropped_when_a_file_that_they_depend_on_changes(tmp_path, name, matters):
    file = tmp_path / name
    file.parent.mkdir(parents=True)
    file.write_text("before")
    before = resuming.version(tmp_path)
    file.write_text("after")
    assert (resuming.version(tmp_path) != before) == matters


def test_a_run_goes_on_after_half_a_line(tmp_path, monkeypatch):
    monkeypatch.setattr(resuming, "STATE", tmp_path)
    (tmp_path / "sizes.jsonl").write_text(json.dumps(["a", "kept"]) + '\n["b", ')
    for _ in range(2):
        found = resuming.resumed("sizes", abs, {"a": (-1,), "b": (-2,)})
        assert found == {"a": "kept", "b": 2}
