import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

WRONG = """def emit(_, line):
    return [(len(line.split()), 1)]
line_lengths = Job(emit, lambda length, ones: [(length, sum(ones))])"""


def cell_with(page, text, tab=-1):
    found = page.locator(".jp-NotebookPanel").nth(tab).locator(".jp-CodeCell", has_text=text).first
    page.mouse.move(700, 500)
    for _ in range(200):  # JupyterLab draws only the cells near the screen
        if found.count():
            break
        page.mouse.wheel(0, 400)
        page.wait_for_timeout(150)
    found.scroll_into_view_if_needed()
    return found


def run(page, cell, source=None):
    cell.locator(".cm-content").click()
    if source:
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(source)
    page.keyboard.press("Control+Enter")


def test_from_the_start_page_to_a_failure_a_pass_and_progress(page, jupyter, tmp_path):
    with jupyter("autograder", "lab", "my work", cwd=tmp_path) as address:
        page.goto(address())
        page.get_by_role("link", name="Word count", exact=True).click()
        expect(page.get_by_role("heading", name="1. Word count")).to_be_visible()
        expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
        run(page, cell_with(page, "from autograder import check"))
        run(page, cell_with(page, "line_lengths = Job("), WRONG)
        check = cell_with(page, 'line_lengths, part="right"')
        run(page, check)
        expect(check).to_contain_text("smallest input")
        expect(check).to_contain_text("the text is not split by words")
        assert check.locator("img").evaluate("image => image.naturalWidth") > 300
        run(
            page,
            cell_with(page, "line_lengths = Job("),
            WRONG.replace("line.split()", "words(line)"),
        )
        run(page, check)
        expect(check).to_contain_text("✓ line_lengths · right 1/1")
        with page.expect_response(
            lambda response: response.request.method == "PUT" and "contents" in response.url
        ):
            page.keyboard.press("Control+s")
        page.get_by_role("tab", name="00_start.ipynb").click()
        progress = cell_with(page, "progress()", tab=0)
        run(page, progress)
        expect(progress).to_contain_text("1 / 15")
        assert not page.get_by_text("Jupyter news").count()
