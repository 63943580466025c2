import shutil
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.autograder.book.conftest import built  # noqa: F401
from tests.autograder.conftest import fresh_course, short_course, short_original  # noqa: F401
from tests.browser.server import serving

QUIET = "background-networking component-update sync quic"


@pytest.fixture(scope="module")
def browser():
    """A Chromium that can reach this machine only."""
    with sync_playwright() as playwright:
        options = ["--no-first-run", *(f"--disable-{name}" for name in QUIET.split())]
        options.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    expect.set_options(timeout=120_000)
    with browser.new_context(viewport={"width": 1300, "height": 1000}) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


@pytest.fixture
def jupyter(tmp_path):
    """Starts `python -m ARGUMENTS` as a Jupyter server."""
    return lambda *arguments, cwd: serving([sys.executable, "-m", *arguments], cwd, tmp_path)
