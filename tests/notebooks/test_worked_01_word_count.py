"""What lesson 1 says of its first picture."""

from autograder.authoring.source import solved
from course_lib import run


def test_both_map_tasks_emit_oslo_and_both_reducers_have_work():
    names = {}
    for cell in solved("01_word_count").cells:
        if "setup" in cell.metadata.get("tags", []) or "hottest = " in cell.source:
            exec(cell.source, names)
    result = run(names["hottest"], names["weather"], maps=2, reducers=2)
    assert all("Oslo" in dict(task.emitted) for task in result.traces[0].maps)
    assert all(result.parts)
