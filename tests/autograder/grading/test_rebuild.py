import json

import pytest

from autograder import lessons
from autograder.authoring.source import solved
from autograder.grading.cells import Cell, cells_in, template
from autograder.grading.rebuild import rebuild


@pytest.mark.parametrize("lesson", lessons.names())
def test_answers_alone_and_without_ids_find_their_places(lesson):
    released = template(lesson, json.loads(lessons.notebook(lesson).read_bytes()))
    answers = [cell.source for cell in cells_in(solved(lesson)) if cell.role == "answer"]
    rebuilt = rebuild(released, [Cell("given", "code", source) for source in answers])
    assert [cell.source for cell in rebuilt.cells if cell.role == "answer"] == answers
