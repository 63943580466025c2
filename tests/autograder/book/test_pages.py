"""The book's text, for the real lessons. None of them is run."""

import re

import mrjob.compat
import mrjob.step
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mrjob.job import MRJob
from pyspark import RDD, SparkContext
from pyspark.mllib.linalg import distributed

from autograder import lessons
from autograder.book.cells import cells
from autograder.book.chapter import chapter
from autograder.book.course_map import STOPS, course_map
from autograder.book.front_matter import front_matter
from autograder.book.mathematics import mathml
from autograder.checks import catalog


@pytest.fixture(scope="module")
def pages():
    return front_matter(lessons.names(), solutions=True)


@pytest.mark.parametrize("lesson", lessons.names())
def test_chapter_has_each_solution_only_when_asked_and_its_formulas_convert(lesson):
    found = cells(lesson)
    shown = [[] for cell in found if cell.code]
    full, bare = (chapter(lesson, found, shown, "", solutions) for solutions in (True, False))
    answers = [cell for cell in found if cell.kind == "answer"]
    assert len(answers) == len(catalog.of_lesson(lesson)) == bare.count('class="check"')
    for answer in answers:
        assert full.index(answer.text) < full.index(answer.solution)
        assert answer.solution not in bare
    assert not re.search("### (BEGIN|END)|hidden=True", full)
    blocks = MarkdownIt().use(dollarmath_plugin).parse(full)
    for token in [*blocks, *(child for block in blocks for child in block.children or [])]:
        if token.type.startswith("math"):
            assert "\\" not in mathml(token.content)  # an unknown command is left as it is


def test_formulas_are_spaced_as_in_tex():
    assert "<mi>ln</mi><mspace" in mathml(r"\ln 2")
    assert 'lspace="0"' in mathml("a/b")
    assert mathml("a - (-3) = -b").count('form="prefix"') == 2


def test_map_has_every_lesson_after_those_it_builds_on():
    drawn = course_map(lessons.names())
    assert re.findall(r'href="(\w+)\.html"', drawn) == lessons.names()
    assert all(before < number for number, stop in STOPS.items() for before in stop.builds_on)


def test_links_name_real_lessons_by_their_numbers(pages):
    links = re.findall(r"\[(\d+)\]\((\w+)\.ipynb\)", "".join(pages.values()))
    assert {lesson for _, lesson in links} == set(lessons.names())
    assert all(int(number) == int(lesson[:2]) for number, lesson in links)


def test_sheet_names_things_that_mrjob_and_pyspark_have(pages):
    rows = [line.split("|") for line in pages["patterns"].splitlines() if line.startswith("| ")]
    homes = {4: (MRJob, mrjob.step, mrjob.compat), 5: (RDD, SparkContext, distributed)}
    for column, places in homes.items():
        names = re.findall(r"`(?:sc\.)?(.+?)`", " ".join(row[column] for row in rows))
        assert names
        assert not [name for name in names if not any(hasattr(one, name) for one in places)]


def test_credits_have_the_lectures_and_each_data_notice(pages):
    for credit in ("Simmhan", "Mohit Kumar", "Public domain", "Python Software Foundation", "CC0"):
        assert credit in pages["credits"]
    assert "Rebuilding" not in pages["credits"]
