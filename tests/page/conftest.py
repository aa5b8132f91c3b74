import os
import shutil
from contextlib import ExitStack

import pytest

from tests.daemon.harness import PATIENCE_S, Daemon

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as cleanup:

        def start(*args, http="127.0.0.1:0", **options):
            daemon = Daemon(cleanup, tmp_path, ["--http", http, "--state", "s", *args], **options)
            daemon.url = "http://{}:{}/".format(*daemon.at["http"])
            return daemon

        yield start


# Playwright keeps an asyncio loop running in this thread, which must not outlast the module.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        assert not os.environ.get("STREAMNARS_NEEDS_BROWSER"), "Chromium is not on PATH"
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_S * 500)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as opened,
    ):
        yield opened


@pytest.fixture
def page(browser):
    """A tab. At the end it must have thrown nothing, and loaded nothing from another host."""
    faults, hosts = [], set()
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        tab.on("request", lambda request: hosts.add(request.url.split("/")[2]))
        yield tab
        assert not faults
        assert hosts == {tab.url.split("/")[2]}
