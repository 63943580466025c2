import getpass

import pytest
from nbgrader.api import Gradebook
from playwright.sync_api import expect

from tests.autograder import damage
from tests.autograder.handing_in import (
    LESSON,
    Work,
    command,
    configure,
    exported,
    hand_in,
    mrcourse,
)

pytestmark = pytest.mark.slow


def test_formgrader_grades_and_shows_a_submission(page, jupyter, short_course):
    root = short_course
    work = Work(root).solve().sample("word_count", "counts values")
    hand_in(root, "ann", damage.CELLS["script"][0](work))
    with jupyter("jupyterlab", cwd=root) as address:
        page.goto(address("lab"))
        page.goto(address(f"formgrader/manage_submissions/{LESSON}"))
        page.locator("td.autograde a").click()
        expect(page.get_by_text("Successfully autograded")).to_be_visible()
        with Gradebook(f"sqlite:///{root}/gradebook.db", "my_course") as book:
            submission = book.find_submission_notebook(LESSON, LESSON, "ann").id
        page.goto(address(f"formgrader/submissions/{submission}/"))
        expect(page.locator("#word_count-right")).to_have_attribute("placeholder", "2")
        expect(page.locator("body")).to_contain_text("the answer changes when the combiner runs")
        assert page.locator("body").inner_text().count(damage.SCRIPT) >= 4
        assert page.title() != "taken"
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator("#word_count-cheap").fill("0.5")
            page.keyboard.press("Tab")
    assert exported(root) == {"ann": 4.5}


def test_exchange_from_release_to_feedback(page, jupyter, short_course, tmp_path):
    root, home, student = short_course, tmp_path / "home", getpass.getuser()
    (exchange := tmp_path / "exchange").mkdir()
    home.mkdir()
    shared = (
        f"c.Exchange.root = {str(exchange)!r}",
        f"c.Exchange.cache = {str(tmp_path / 'sent')!r}",
    )
    configure(root, *shared)
    configure(home, "c = get_config()", "c.CourseDirectory.course_id = 'my_course'", *shared)
    command("nbgrader", "release_assignment", LESSON, cwd=root)
    with jupyter("jupyterlab", cwd=home) as address:
        page.goto(address("lab"))
        page.get_by_role("menuitem", name="Nbgrader").click()
        page.get_by_role("menuitem", name="Assignment List").click()
        page.get_by_role("button", name="Fetch", exact=True).click()
        expect(page.get_by_role("button", name="Submit")).to_be_visible()
        (home / LESSON / f"{LESSON}.ipynb").write_bytes(Work(root).solve().content())
        page.locator("#fetched_assignments_list").get_by_text(LESSON).first.click()
        page.get_by_role("button", name="Validate").last.click()
        expect(page.get_by_text("Success! Your notebook passes all the tests.")).to_be_visible()
        page.get_by_role("button", name="OK").click()
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_role("button", name="Fetch Feedback")).to_be_visible()
        command("nbgrader", "collect", LESSON, cwd=root)
        mrcourse("grade", LESSON, cwd=root)
        command("nbgrader", "release_feedback", LESSON, cwd=root)
        page.get_by_role("button", name="Fetch Feedback").click()
        expect(page.get_by_text("view feedback")).to_be_visible()
    (feedback,) = home.glob(f"{LESSON}/feedback/*/{LESSON}.html")
    page.goto(feedback.as_uri())
    expect(page.locator("body")).to_contain_text("Score: 6 / 6")
    assert exported(root) == {student: 6}
