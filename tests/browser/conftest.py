import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.autograder.conftest import fresh_course, short_course, short_original  # noqa: F401

QUIET = "background-networking component-update sync quic"


@pytest.fixture
def page():
    """A Chromium page that can reach this machine only."""
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        options = ["--no-first-run", *(f"--disable-{name}" for name in QUIET.split())]
        options.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
        page = browser.new_context(viewport={"width": 1300, "height": 1000}).new_page()
        page.set_default_timeout(120_000)
        yield page
        browser.close()


@pytest.fixture
def jupyter(tmp_path):
    """Starts `python -m ARGUMENTS` as a Jupyter server, and gives its address with the token."""

    @contextmanager
    def serving(*arguments, cwd):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        own = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA")}
        line = [sys.executable, "-m", *arguments, "--no-browser", f"--port={port}", "--allow-root"]
        server = subprocess.Popen(line, cwd=cwd, env=os.environ | own | {"JUPYTER_TOKEN": "test"})
        try:
            while True:
                assert server.poll() is None
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield lambda path="": f"http://127.0.0.1:{port}/{path}?token=test"
        finally:
            server.terminate()
            server.wait()

    return serving
