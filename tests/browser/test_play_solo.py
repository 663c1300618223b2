"""What the play page says in games against the server: rankings, tasks, refusals, and a small screen."""

import re

import pytest
from layout import FAULTS
from live_server import Server
from play_page import button, expect_state, log_in, received, tap_out, type_command, visit
from playwright.sync_api import Page, expect

LAB = """
name = "By hand"
task = [
  { name = "hello", login = true },
  { name = "const", game = "forecast constant", moves = 120, receipt = true, notes = true },
  { name = "find", game = "guess 1 1000000", unaided = true },
  { name = "twice", game = "guess 7 7", rounds = 2, notes = true },
  { name = "answer", game = "feedback 1 1000", strict = true, rounds = 5 },
]
"""


@pytest.fixture(autouse=True)
def small_screen(page: Page) -> None:
    """Drawing a large one takes most of a test's processor time."""
    page.set_viewport_size({"width": 960, "height": 540})


def start_lab(page: Page, server: Server) -> None:
    lab = server.data.with_name("lab.toml")
    lab.write_text(LAB)
    server.start("--lab", lab)
    visit(page, server)


def start_task(page: Page, name: str) -> None:
    type_command(page, f"NEW task={name}")
    expect_state(page, "playing", f"Task {name}", "Give up")
    page.get_by_label("Command").blur()


def test_what_a_round_or_a_guest_will_not_keep_is_said(page: Page, server: Server) -> None:
    server.start()
    server.join("ada", "secret").ask("NEW forecast mindreader")
    visit(page, server)
    expect(page.locator("#state")).to_have_text("Your first move starts the round.")
    for is_reloaded in (True, False):
        page.keyboard.type("0")
        expect_state(page, "playing", "This round is ranked", "Give up")
        expect(page.locator("#forecast .count")).to_have_text("1 of 100")
        button(page, "Give up").click()
        button(page, "Leave").click()
        expect(page.locator("#ranks li")).to_have_count(1)
        if is_reloaded:
            page.reload()
            expect(page.locator("#notice")).to_contain_text("Log in to keep")
    expect(page.locator("#standing")).to_contain_text("rank")
    button(page, "Log in").click()
    expect(page.locator("#guest-ranks")).to_be_visible()
    log_in(page, "ada", "secret")
    expect(page.locator("#standing")).to_be_empty()
    button(page, "Play again").click()
    page.keyboard.type("01")
    expect(page.locator("#forecast .count")).to_have_text("2 of 100")
    expect_state(page, "playing", "Not ranked: your name has a round", "Give up")
    button(page, "Give up").click()
    expect_state(page, "over", "Not ranked: your name has a round", "Play again")
    page.reload()
    expect(page.locator("#notice")).to_contain_text("Reloading logged you out")


def test_a_long_task_with_notes_and_a_receipt_is_passed_by_hand(page: Page, server: Server) -> None:
    start_lab(page, server)
    type_command(page, "LOGIN ada secret")
    expect(page.locator("#notice")).to_contain_text("Task hello: You passed!")
    start_task(page, "const")
    tap_out(page, "0" * 122)
    expect(page.locator("#credit")).to_have_text("Task const: You passed!")
    expect(page.locator("#forecast .count")).to_have_text("120 of 120")
    expect(page.locator("#lab .passed")).to_have_count(2)
    expect(page.locator("#lines p").last).to_contain_text("You passed!")
    expect(received(page, "^ROW")).to_have_count(0)


def test_play_again_goes_on_with_a_task_and_an_unaided_one_gets_no_help(page: Page, server: Server) -> None:
    start_lab(page, server)
    start_task(page, "twice")
    expect(page.locator("#state")).to_contain_text("Log in first")
    type_command(page, "LOGIN ada secret")
    expect(page.locator("#state")).to_have_text("Task twice: 2 rounds in a row.")
    page.get_by_label("Your guess").fill("7")
    page.keyboard.press("Enter")
    expect(page.locator("#credit")).to_have_text("Task twice: 1 of 2 rounds done.")
    page.keyboard.type("\n7\n")
    expect(page.locator("#credit")).to_have_text("Task twice: You passed!")

    start_task(page, "find")
    page.keyboard.type("500,000\n")
    expect(page.locator("#guess .question")).to_have_text(re.compile("than 500,000.* 1 to 1,000,000$"))
    start_task(page, "answer")
    secret = re.findall(r"secret=(\d+)", received(page, "^ASK").inner_text())[0]
    expect(page.locator("#feedback-title")).to_have_text(f"Your number is {int(secret):,}")


def test_refusals_and_reviews_name_no_command(page: Page, server: Server) -> None:
    start_lab(page, server)
    type_command(page, "LOGIN ada secret")
    expect(page.locator("#name")).to_have_text("ada")
    button(page, "0").click()
    expect(page.locator("#forecast .count")).to_have_text("1 of 100")
    tap_out(page, "0" * 99)
    expect(page.locator("#review")).to_contain_text("of your 100 moves")
    expect(received(page, "does not count for const").first).to_be_attached()
    assert not re.search("NEW|const", page.locator("#result").inner_text())

    type_command(page, "NEW guess -2000 2000 adaptive")
    field = page.get_by_label("Your guess")
    for text in ("5.5", "1,00", "1.000", "abc", "2,001"):
        field.fill(text)
        field.press("Enter")
        expect(page.locator("#note")).to_have_text("Type a whole number from −2,000 to 2,000.")
        expect(field).to_have_value(text)
    for text in ("1,000", "−1,000", " 1 500 "):
        field.fill(text)
        field.press("Enter")
    expect(page.locator("#guess li strong")).to_have_text(["1,000", "−1,000", "1,500"])
    expect(received(page, "^ERR")).to_have_count(0)


def test_a_narrow_phone_with_a_long_name_and_drumming_thumbs(page: Page, server: Server) -> None:
    server.start()
    page.set_viewport_size({"width": 320, "height": 568})
    page.clock.install()
    visit(page, server)
    button(page, "Log in").click()
    log_in(page, "maximiliana.featherstonehaugh@students.example.org", "secret")
    button(page, "Dismiss").click()
    assert page.locator(".masthead").evaluate("(part) => part.offsetHeight") < 50
    assert [fault for fault in page.evaluate(FAULTS, True) if 'id="name"' not in fault] == []
    tap_out(page, "01" * 49)
    expect(page.locator("#forecast .count")).to_have_text("98 of 100")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 600)
    page.keyboard.type("01")
    expect(page.locator("#fair-play")).to_be_visible()
    for target in ["#fair-play summary", "#again"] * 3:
        page.locator(target).click(force=True)
        page.clock.run_for(400)
    expect(page.locator("#commit")).to_be_hidden()
    expect(button(page, "Play again")).to_be_in_viewport(ratio=1)
    page.clock.run_for(1000)
    button(page, "Play again").click(force=True)
    expect(page.locator("#result")).to_be_hidden()


def test_a_round_that_cannot_start_can_be_cancelled_and_started_later(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    server.stop()
    button(page, "Feedback").click()
    expect_state(page, "offline", "Waiting for the connection", "Cancel")
    button(page, "Cancel").click()
    expect_state(page, "stopped", "No round is under way", "Start")
    server.start()
    button(page, "Start").click()
    expect_state(page, "playing", "Not ranked", "Give up")
