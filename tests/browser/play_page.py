"""Steps that the tests of the play page share."""

import re

from live_server import HOST_NAME, Server
from playwright.sync_api import Locator, Page, WebSocketRoute, expect

GAME_SOCKET = re.compile(r"/ws\b")


def visit(page: Page, server: Server, query: str = "") -> None:
    """By a name, since a browser trusts 127.0.0.1 as it does HTTPS."""
    # An invitation and the boards' titles wait for this request.
    with page.expect_request_finished(lambda request: request.url.endswith("api/about")):
        page.goto(f"http://{HOST_NAME}:{server.web_port}/play{query}")
    expect(page.get_by_role("status")).to_have_text("Live")


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def type_command(page: Page, line: str) -> None:
    field = page.get_by_label("Command")
    field.fill(line)
    field.press("Enter")


def received(page: Page, pattern: str) -> Locator:
    return page.locator("#lines p:not(.sent)", has_text=re.compile(pattern))


def played_bits(page: Page) -> str:
    return "".join(re.findall(r"yours=(\d)", " ".join(received(page, "^(WON|LOST)").all_text_contents())))


def log_in(page: Page, name: str, password: str) -> None:
    page.locator('[autocomplete="username"]').fill(name)
    page.locator('[type="password"][autocomplete="current-password"]').fill(password)
    page.keyboard.press("Enter")


def expect_state(page: Page, name: str, sentence: str, way_out: str) -> None:
    expect(page.locator("#stage")).to_have_attribute("data-state", name)
    expect(page.locator("#state")).to_contain_text(sentence)
    expect(button(page, way_out)).to_be_visible()


def type_bits(page: Page, bits: str) -> None:
    """Sends many key presses to the focused element in one step. Real ones cost several frames each."""
    page.evaluate(
        """(bits) => [...bits].forEach((key) =>
          document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))""",
        bits,
    )


def tap_out(page: Page, bits: str) -> None:
    """Plays many bits in one step, which takes far less processor time than a key each."""
    pads = page.locator(".pads:visible")
    pads.evaluate("(pads, bits) => [...bits].forEach((bit) => pads.children[bit].click())", bits)


def relay(page: Page) -> list[WebSocketRoute]:
    """Passes the page's sockets on, and collects them so that a test can silence one."""
    sockets: list[WebSocketRoute] = []

    def pass_on(socket: WebSocketRoute) -> None:
        socket.connect_to_server()
        sockets.append(socket)

    page.route_web_socket(GAME_SOCKET, pass_on)
    return sockets
