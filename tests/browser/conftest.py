"""Gives each test its own server, and a page that must raise no error and load nothing from elsewhere."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from live_server import HOST_NAME, PATIENCE_SECONDS, Server
from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright

# Some tests cut connections on purpose, and Chromium logs each one that fails.
CUT_OFF = re.compile(r"Failed to load.*/events(\?\S*)?$|^WebSocket (connection to|is closed)")

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="session")
def chromium() -> str:
    # The headless shell has the same engine as the whole browser, and takes half the processor time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        pytest.fail(f"these tests need one of these on PATH: {', '.join(names)}")
    return path


@pytest.fixture(scope="session")
def browser(chromium: str) -> Iterator[Browser]:
    flags = [f"--host-resolver-rules=MAP {HOST_NAME} 127.0.0.1", "--no-proxy-server", "--disable-gpu"]
    with sync_playwright() as playwright:
        if firefox := os.environ.get("FIREFOX"):
            # This channel drives a stock Firefox, through WebDriver BiDi.
            settings: dict[str, str | float | bool] = {"network.dns.localDomains": HOST_NAME}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=firefox, firefox_user_prefs=settings
            )
        else:
            yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def server(tmp_path: Path) -> Iterator[Server]:
    server = Server(tmp_path)
    with server.reservation:
        yield server
        server.stop()


@pytest.fixture
def page(browser: Browser, server: Server) -> Iterator[Page]:
    page = browser.new_page(
        viewport={"width": 1920, "height": 1080}, ignore_https_errors=True, locale="en-GB", timezone_id="UTC"
    )
    errors: list[str] = []
    hosts: set[str] = set()

    def note(message: ConsoleMessage) -> None:
        text = f"{message.text} {message.location['url']}"
        # Any request may be under way when a test stops the server.
        if server.was_stopped and "net::ERR_" in text:
            return
        if message.type in ("error", "warning") and not CUT_OFF.search(text):
            errors.append(text)

    page.on("console", note)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname or "127.0.0.1"))
    yield page
    page.close()
    assert errors == []
    assert hosts <= {"127.0.0.1", HOST_NAME}
