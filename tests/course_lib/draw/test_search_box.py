import nbclient
import nbformat
import pytest

from course_lib import draw
from course_lib.draw.search_box import WITHOUT_WIDGETS

WIDGET = "application/vnd.jupyter.widget-view+json"


def test_results_are_counted_and_cut():
    box = draw.search_box(lambda query: ((query, n) for n in range(5)), "", ["page", "n"], limit=2)
    found = box.results("os")
    assert found.title == "5 results for “os”"
    assert found.rows == [["os", "0"], ["os", "1"]]
    assert "3 more rows" in found.text


def test_a_query_may_find_nothing():
    assert draw.search_box(lambda query: [], "", ["page"]).results("").title == "0 results for “”"


def test_queries_and_results_stay_text():
    html = draw.search_box(lambda query: [(query,)]).results("<b>os</b>").html
    assert "<b>" not in html
    assert html.count("&lt;b&gt;os&lt;/b&gt;") == 2


def test_the_search_must_be_a_function():
    with pytest.raises(TypeError, match="needs a function"):
        draw.search_box([("os", 1)])


@pytest.mark.slow
def test_a_notebook_keeps_the_latest_results_as_plain_output(tmp_path):
    start = (
        "import gc, ipywidgets; from course_lib import draw\n"
        "draw.search_box(lambda query: [(query, 12 // len(query))], 'os')"
    )
    enter = (
        "boxes = [o for o in gc.get_objects() if type(o) is ipywidgets.Text]\n"
        "max(boxes, key=lambda box: box.value == 'os').value = {!r}"
    )
    sources = [start, enter.format("json"), start, enter.format(""), start]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    searched, failed, untouched = (cell.outputs for cell in notebook.cells[::2])
    assert WIDGET in untouched[0].data
    assert untouched[0].data["text/plain"] == WITHOUT_WIDGETS
    assert "1 result for “os”" in untouched[1].data["text/html"]
    assert "1 result for “json”" in searched[1].data["text/html"]
    assert "ZeroDivisionError" in failed[1].data["text/html"]
