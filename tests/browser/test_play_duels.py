"""The states of a duel on the play page. Each says what is going on, and has a way out."""

import re

import pytest
from clock import stop_clock
from live_server import Player, Server
from play_page import button, expect_state, log_in, received, relay, type_command, visit
from playwright.sync_api import Page, expect


@pytest.fixture(autouse=True)
def small_screen(page: Page) -> None:
    """Drawing a large one takes most of a test's processor time."""
    page.set_viewport_size({"width": 360, "height": 640})


def choose(page: Page, choice: str) -> None:
    button(page, "Duel").click()
    page.get_by_role("button", name=choice).click()


def meet(page: Page, server: Server, moves: int) -> Player:
    """The page follows the link of a friend who has sat down."""
    friend = server.join()
    friend.ask(f"NEW duel table=t moves={moves} interactive")
    visit(page, server, f"?table=t&moves={moves}")
    expect_state(page, "met", "Your friend is here", "Leave")
    return friend


def both_move(page: Page, friend: Player) -> None:
    page.keyboard.type("1")
    assert friend.ask("MOVE 1")["moves"] == "1"
    expect(page.locator("#duel .count")).to_contain_text("1 of")


def test_a_host_hears_of_the_friend_and_has_no_clock_until_both_have_moved(
    page: Page, server: Server
) -> None:
    server.start("--move-timeout", "0.2")
    visit(page, server)
    choose(page, "Invite a friend")
    expect_state(page, "inviting", "No clock runs yet", "Cancel")
    page.keyboard.type("0")
    friend, late = server.join(), server.join()
    friend.ask(page.locator("#duel-command").inner_text())
    friend.send("MOVE 0")
    # By the time that another table has run out of time, this one would have too.
    late.ask("NEW duel table=late")
    while late.ask("STATE")["over"] == "no":
        page.wait_for_timeout(50)
    expect_state(page, "met", "Your friend is here", "Leave")
    expect(page.locator("#invitation")).to_be_hidden()
    expect(page.get_by_role("timer")).to_be_hidden()
    page.keyboard.type("1")
    assert friend.read()["theirs"] == "1"
    expect(page.locator("#verdict")).to_have_text("You ran out of time")


def test_the_clock_shows_and_leave_leaves_while_a_move_waits(page: Page, server: Server) -> None:
    server.start()
    friend = meet(page, server, 9)
    name = page.locator("#name").inner_text()
    both_move(page, friend)
    expect_state(page, "moving", "Your move", "Leave")
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"^[3-5]\d s$"))
    page.keyboard.type("00")
    expect_state(page, "waiting", "2 of yours wait", "Leave")
    button(page, "Leave").click()
    page.get_by_role("dialog").get_by_role("button", name="Leave").click()
    expect_state(page, "menu", "Choose", "Mind reader")
    expect(received(page, "^OVER reason=left result=loss")).to_have_count(1)
    assert friend.ask("MOVE 0")["result"] == "win"
    expect(page.locator("#name")).to_have_text(name)


def test_a_login_at_the_table_warns_and_both_sit_down_again(page: Page, server: Server) -> None:
    server.start()
    friend = meet(page, server, 9)
    page.keyboard.type("1")
    expect_state(page, "ready", "when your friend has moved too", "Leave")
    friend.ask("LOGIN grace secret")
    expect_state(page, "deserted", "Your friend has left the table", "Cancel")
    friend.ask("NEW duel table=t")
    expect_state(page, "met", "Your friend is here", "Leave")

    button(page, "Log in").click()
    expect(page.locator("#cost")).to_contain_text("Your opponent is here")
    page.get_by_role("dialog").get_by_role("button", name="Leave").click()
    log_in(page, "ada", "secret")
    expect_state(page, "early", "Nobody is at this link", "Cancel")
    friend.ask("NEW duel table=t")
    expect_state(page, "met", "Your friend is here", "Leave")
    both_move(page, friend)
    expect(page.locator("#duel-title")).to_have_text("Duel with grace")


def test_a_silent_link_is_given_up_against_a_bot_and_against_a_person(page: Page, server: Server) -> None:
    server.start()
    stop_clock(page)
    sockets = relay(page)
    friend = meet(page, server, 9)
    page.keyboard.type("1")
    # The relay passes the page's move on only during a call to Playwright, so the friend must not block.
    friend.send("MOVE 1")
    expect_state(page, "moving", "Your move", "Leave")
    friend.read()
    page.keyboard.type("0")
    page.clock.fast_forward(30_000)
    expect_state(page, "waiting", "Their move", "Leave")
    page.clock.fast_forward(41_000)
    expect_state(page, "offline", "Waiting for the connection", "Cancel")
    page.clock.run_for(1000)
    expect(page.locator("#notice")).to_contain_text("lost connection")

    choose(page, "Practise")
    expect_state(page, "moving", "Your move", "Leave")
    name = page.locator("#name").inner_text()
    sockets[-1].on_message(lambda _: None)
    page.keyboard.type("0")
    page.clock.fast_forward(11_000)
    expect_state(page, "offline", "Waiting for the connection", "Cancel")
    page.clock.run_for(1000)
    expect(page.locator("#name")).not_to_have_text(name)
    expect_state(page, "moving", "Your move", "Leave")


def test_a_reload_keeps_an_invitation_but_takes_no_seat_once_the_duel_has_begun(
    page: Page, server: Server
) -> None:
    server.start()
    visit(page, server)
    choose(page, "Invite a friend")
    expect(page.locator("#duel-command")).to_contain_text("table=")
    command = page.locator("#duel-command").inner_text()
    page.reload()
    expect(page.locator("#stage")).to_have_attribute("data-state", re.compile("early|deserted"))
    friend = server.join()
    friend.ask(command)
    expect_state(page, "met", "Your friend is here", "Leave")
    both_move(page, friend)
    page.reload()
    expect_state(page, "menu", "Choose", "Mind reader")


def test_a_host_whose_link_died_unnoticed_gets_the_seat_back(page: Page, server: Server) -> None:
    server.start()
    stop_clock(page)
    visit(page, server)
    choose(page, "Invite a friend")
    expect_state(page, "inviting", "No clock runs yet", "Cancel")
    expect(page.locator("#duel-command")).to_contain_text("table=")
    command = page.locator("#duel-command").inner_text()
    # Nothing more from this socket reaches the server. The relay would pass its close on.
    page.evaluate("""() => {
        const { send } = WebSocket.prototype;
        WebSocket.prototype.close = () => {};
        WebSocket.prototype.send = function (line) {
            window.dead ??= this;
            if (this !== window.dead) send.call(this, line);
        };
    }""")
    page.clock.run_for(1000)
    page.clock.fast_forward(11_000)
    expect_state(page, "offline", "Waiting for the connection", "Cancel")
    page.clock.run_for(1000)
    expect_state(page, "inviting", "No clock runs yet", "Cancel")
    assert server.join().ask(command)["role"] == "forecaster"


def test_the_queue_says_who_is_there_and_can_be_left(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    choose(page, "Meet a stranger")
    expect_state(page, "queueing", "Nobody else is here", "Cancel")
    page.keyboard.type("010")
    expect_state(page, "queued", "Your move is in", "Cancel")
    button(page, "Cancel").click()
    expect(received(page, "^OVER")).to_have_count(1)
    stranger = server.join()
    assert stranger.ask("TABLES")["waiting"] == "0"
    choose(page, "Meet a stranger")
    stranger.ask("NEW duel")
    expect_state(page, "met", "An opponent is here", "Leave")
    expect(page.get_by_role("timer")).to_be_visible()
    page.keyboard.type("010")
    button(page, "Mind reader").click()
    page.get_by_role("dialog").get_by_role("button", name="Leave").click()
    expect_state(page, "playing", "ranked", "Give up")
    page.keyboard.type("1")
    expect(page.locator("#forecast .count")).to_have_text("1 of 100")


def test_either_side_hears_of_a_rematch_and_a_finished_link_takes_no_seat(page: Page, server: Server) -> None:
    server.start()
    friend = meet(page, server, 1)
    both_move(page, friend)
    expect_state(page, "finished", "The duel is over", "Menu")
    friend.ask("NEW duel table=t moves=1")
    expect_state(page, "challenged", "waiting for a rematch", "Menu")
    button(page, "Play again").click()
    expect_state(page, "met", "Your friend is here", "Leave")
    both_move(page, friend)
    button(page, "Play again").click()
    expect_state(page, "challenging", "accept a rematch", "Cancel")
    expect(page.locator("#invitation")).to_be_hidden()
    page.reload()
    expect(page.locator("#duel-menu")).to_be_visible()


def test_a_third_person_is_told_so_and_a_bot_plays_again(page: Page, server: Server) -> None:
    server.start()
    for _ in range(2):
        server.join().ask("NEW duel table=t")
    visit(page, server, "?table=t")
    expect(page.locator("#note")).to_contain_text("Two people are playing at this link already")
    expect(page.locator("#duel-menu")).to_be_visible()
    page.locator("#wire summary").click()
    type_command(page, "NEW duel opponent=coin moves=1")
    button(page, "0").click()
    button(page, "Play again").click()
    expect_state(page, "moving", "Your move", "Leave")
    expect(page.locator("#duel .count")).to_have_text("0 of 1")
