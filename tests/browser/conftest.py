"""Gives each test its own server, and a page that must raise no error and load nothing from elsewhere."""

import shutil

import pytest
from live_server import PATIENCE_SECONDS, Server
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.fail("these tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path)
    yield server
    server.stop()


@pytest.fixture
def page(browser, server):
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    errors, requests = [], []

    def note(message):
        # Some tests cut the event stream on purpose, and Chromium logs each failed request.
        cut_stream = message.location["url"].endswith("/events") and "Failed to load" in message.text
        if message.type in ("error", "warning") and not cut_stream:
            errors.append(message.text)

    page.on("console", note)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert errors == []
    assert [url for url in requests if not url.startswith(server.url)] == []
