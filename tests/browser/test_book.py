"""The book as a reader has it: opened from disk in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.autograder.book.small_course import FIRST, SECOND, SECRET

pytestmark = pytest.mark.slow


@pytest.fixture
def page(page, built):
    """Lesson 1. Whatever a test does, no request may leave the disk and no script may fail."""
    requests, errors = [], []
    page.context.set_offline(True)
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda said: said.type == "error" and errors.append(said.text))
    page.goto((built / f"{FIRST}.html").as_uri())
    yield page
    assert requests
    assert not [url for url in requests if not url.startswith(("file://", "data:"))]
    assert not errors


@pytest.mark.parametrize(
    ("summary", "hidden"),
    [
        ("Solution", SECRET),
        ("Answer", "Two score and two"),
        ("Output", "\n42"),
        ("Hint 1", "Hint 2"),
        ("check(", "matches the specification"),
    ],
)
def test_fold_hides_its_text_until_it_is_clicked(page, summary, hidden):
    assert "YOUR CODE HERE" in page.inner_text("article")
    assert hidden not in page.inner_text("article")
    page.locator("summary", has_text=summary).last.click()
    assert hidden in page.inner_text("article")


def search(page, query):
    page.fill("input.sidebar-search", query)
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/search.html?q={query}*")
    expect(page.get_by_role("heading", name="Search Results")).to_be_visible()
    return page.locator("ul.search li")


def test_search_lists_a_glossary_term_once(page):
    found = search(page, "checkpoint").filter(has_text="Glossary")
    expect(found).to_have_count(1)
    expect(found).to_contain_text("Checkpoint: To save")


def test_search_does_not_give_a_folded_answer_away(page):
    expect(search(page, "score")).to_have_count(0)


def test_search_finds_a_lesson_quotes_it_and_leads_there(page):
    expect(search(page, "marmalade")).to_contain_text("A marmalade of words")
    page.click("ul.search li a")
    page.wait_for_url(f"**/{FIRST}.html*")


def test_outputs_and_mathematics_show(page):
    assert page.get_by_alt_text("Made by the solution").evaluate("image => image.naturalWidth")
    text = page.inner_text("article")
    assert "```\n<b>not bold</b> $5 and $6" in text
    assert "there is a search box here" in text
    assert "1 result for “heap”" in text
    above, below = (part.bounding_box() for part in page.locator("mfrac > *").all())
    assert above["y"] + above["height"] <= below["y"]


def test_links_and_the_map_lead_to_lessons(page, built):
    page.locator("article").get_by_role("link", name="lesson 2").click()
    page.wait_for_url(f"**/{SECOND}.html")
    page.goto((built / "index.html").as_uri())
    page.click(".map a >> nth=0")
    page.wait_for_url(f"**/{FIRST}.html")


def test_student_notebook_downloads(page):
    with page.expect_download() as started:
        page.click("text=Download the notebook")
    assert started.value.suggested_filename == f"{FIRST}.ipynb"
    text = started.value.path().read_text(encoding="utf-8")
    assert json.loads(text)["metadata"]["mrcourse"]["lesson"] == FIRST
    assert SECRET not in text


def test_every_page_fits_a_phone_and_has_a_dark_mode(page, built):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    for file in built.glob("*.html"):
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, file.name
        paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert int(paper.removeprefix("rgb(").partition(",")[0]) < 60, file.name
