"""The play page in headless Chromium: GUESSD=target/debug/guessd pytest tests/browser"""

import hashlib
import random
import re
import subprocess

import pytest
from clock import stop_clock
from layout import assert_fits, resize
from live_server import PATIENCE_SECONDS, RELEASED_LAB, Server
from play_page import (
    GAME_SOCKET,
    button,
    log_in,
    played_bits,
    received,
    relay,
    type_bits,
    type_command,
    visit,
)
from playwright.sync_api import Page, WebSocketRoute, expect

BITS = "".join(random.Random(1).choices("01", k=100))


def test_the_mind_reader_to_its_review_by_keyboard_alone(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    assert page.evaluate("crypto.subtle") is None
    assert_fits(page, may_scroll=True)
    page.keyboard.type(BITS[:5])
    type_bits(page, BITS[5:-5])
    page.keyboard.type(BITS[-5:] + "0101")
    expect(page.locator("#fair-play")).to_contain_text("Fair play checked")
    assert played_bits(page) == BITS
    expect(page.locator("#forecast .count")).to_have_text("100 of 100")
    foreseen = received(page, "^LOST").count()
    expect(page.locator("#forecast .rate")).to_have_text(f"{foreseen}% foreseen")
    expect(page.locator("#review")).to_contain_text(f"{foreseen} of your 100 moves")
    expect(page.locator("#standing")).to_have_text(f"{100 - foreseen} points · rank 1")
    expect(page.locator("#ranks li")).to_have_text(re.compile(r"Fool mindreader#1 of 1"))
    curve = page.locator("#forecast .curve").get_attribute("d") or ""
    assert curve.endswith(f"L100.00 {100 - foreseen}.00") and curve.count("L") == 100
    seed, commit = (page.locator(part).text_content() or "" for part in ("#seed", "#commit"))
    assert hashlib.sha256(seed.encode()).hexdigest() == commit
    assert_fits(page, may_scroll=True)

    expect(page.locator("#result")).to_be_focused()
    page.keyboard.press("Enter")
    for key in ("ArrowLeft", "j", "F"):
        page.keyboard.press(key)
    expect(page.locator("#forecast .count")).to_have_text("3 of 100")
    assert played_bits(page) == BITS + "010"


def test_no_key_is_lost_or_sent_before_the_commitment(page: Page, server: Server) -> None:
    server.start()
    held: list[WebSocketRoute] = []
    page.route_web_socket(GAME_SOCKET, lambda socket: held.append(socket))
    # Otherwise the page would give up on the held socket after ten seconds.
    stop_clock(page)
    page.goto(f"{server.url}play")
    type_bits(page, BITS[:25])
    page.keyboard.type(BITS[25:30])
    held[0].connect_to_server()
    page.keyboard.type(BITS[30:60])
    expect(received(page, "^(WON|LOST)")).to_have_count(60)
    page.clock.run_for(100)
    expect(page.locator("#forecast .count")).to_have_text("60 of 100")
    assert played_bits(page) == BITS[:60]
    assert re.findall("commit=|MOVE", page.locator("#lines").inner_text())[0] == "commit="


def test_overlapping_thumbs_clicks_and_enter_each_play_once(page: Page, server: Server) -> None:
    server.start()
    resize(page, "phone")
    visit(page, server)
    boxes = [button(page, bit).bounding_box() for bit in "01"]
    thumbs = [{"x": box["x"] + 40, "y": box["y"] + 40, "id": n} for n, box in enumerate(boxes) if box]
    assert all(thumb["y"] < 700 for thumb in thumbs)
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})
    for kind, points in [
        ("Start", thumbs[:1]),
        ("Start", thumbs),
        ("End", []),
        ("Start", thumbs[1:]),
        ("End", []),
    ]:
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    button(page, "0").press("Enter")
    button(page, "1").click()
    expect(page.locator("#forecast .count")).to_have_text("5 of 100")
    assert played_bits(page) == "01101"


def test_a_false_seed_is_reported(page: Page, server: Server) -> None:
    def swap_seed(socket: WebSocketRoute) -> None:
        socket.connect_to_server().on_message(lambda line: socket.send(str(line).replace("seed=", "seed=0")))

    server.start()
    page.route_web_socket(GAME_SOCKET, swap_seed)
    visit(page, server)
    type_bits(page, BITS)
    expect(page.locator("#fair-play summary")).to_contain_text("Check failed")


def test_the_hash_is_sha256_at_every_length(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    texts = ["a1-Z" * 50, *("x" * length for length in range(130))]
    hashes = page.evaluate("async (all) => all.map((await import('./play/fair-play.js')).sha256)", texts)
    assert hashes == [hashlib.sha256(text.encode()).hexdigest() for text in texts]


def test_guess_to_its_end(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    button(page, "Guess").click()
    button(page, "1–50").click()
    page.keyboard.type("51\n")
    expect(page.locator("#note")).to_contain_text("50")
    low, high, attempts, answer = 1, 50, 0, ""
    while answer != "correct":
        expect(page.locator("#guess .question strong")).to_have_text(
            f"{low} to {high}" if low < high else str(low)
        )
        guess, attempts = (low + high) // 2, attempts + 1
        page.keyboard.type(f"{guess}\n")
        expect(page.locator("#guess li")).to_have_count(attempts)
        answer = page.locator("#guess li span").last.inner_text()
        low, high = (guess + 1, high) if answer == "higher" else (low, guess - 1)
    expect(page.locator("#verdict")).to_contain_text(f"Found in {attempts} attempt")
    expect(page.locator("#guess dd")).to_have_text([str(attempts), "6", str(attempts)])
    expect(page.locator("#fair-play")).to_contain_text("Fair play checked")
    assert_fits(page, may_scroll=True)
    button(page, "Play again").click()
    expect(page.locator("#guess dd")).to_have_text(["0", "6", str(attempts)])


@pytest.mark.parametrize("lie_at", [None, 2])
def test_feedback_to_its_end(page: Page, server: Server, lie_at: int | None) -> None:
    server.start()
    visit(page, server)
    button(page, "Feedback").click()
    page.get_by_label("You may lie once").set_checked(lie_at is not None)
    expect(page.locator("#feedback .par")).to_have_text("11" if lie_at else "7")
    secret, guess, attempts = 37, 0, 0
    while guess != secret:
        guess, attempts = int(page.locator("#feedback .question strong").inner_text()[:-1]), attempts + 1
        is_higher = (secret > guess) != (attempts == lie_at)
        button(page, "Correct" if guess == secret else "Higher" if is_higher else "Lower").click()
        expect(page.locator("#feedback li")).to_have_count(attempts)
    expect(page.locator("#verdict")).to_have_text(f"Found in {attempts} attempts")
    expect(page.locator("#feedback .lie")).to_have_count(1 if lie_at else 0)
    expect(page.locator("#feedback li:nth-child(2).lie")).to_have_count(1 if lie_at else 0)
    assert_fits(page, may_scroll=True)


def test_a_spoken_answer_is_shown_as_the_server_reads_it(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    button(page, "Feedback").click()
    expect(page.locator("#feedback .question strong")).to_have_text("50?")
    type_command(page, "too high")
    expect(page.locator("#feedback li")).to_contain_text("lower")


def test_feedback_that_cannot_be(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    button(page, "Feedback").click()
    page.keyboard.type("h" * 7)
    expect(page.locator("#verdict")).to_have_text("That cannot be")


def test_a_browser_duels_nc(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    button(page, "Duel").click()
    assert_fits(page, may_scroll=True)
    page.get_by_role("button", name="Invite a friend").click()
    expect(page.locator("#invitation")).to_be_visible()
    assert_fits(page, may_scroll=True)
    words, command = (page.locator(part).inner_text() for part in ("#duel-join", "#duel-command"))
    with subprocess.Popen(words.split(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as nc:
        try:
            assert nc.stdin
            print(f"{command}\n" + "0\n" * 25 + "QUIT", file=nc.stdin, flush=True)
            expect(button(page, "1")).to_be_visible()
            type_bits(page, "1" * 15 + "0" * 10)
            lines, _ = nc.communicate(timeout=PATIENCE_SECONDS)
        finally:
            nc.kill()
    assert re.search(r"score=-5 moves=25 left=0 opponent=guest-1 result=loss", lines)
    expect(page.locator("#verdict")).to_have_text("You won, 15 to 10")
    expect(page.locator("#duel-title")).to_have_text("Duel with guest-2")


def test_a_friend_follows_the_link_and_leaves(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    button(page, "Duel").click()
    page.get_by_role("button", name="Invite a friend").click()
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    assert page.context.browser
    with page.context.browser.new_page() as friend:
        friend.goto(page.get_by_label("Link to this duel").input_value())
        for player in (friend, page):
            expect(player.locator("#state")).to_contain_text("Your friend is here")
        friend.keyboard.type("11")
        page.keyboard.type("100")
        expect(friend.locator("#duel .count")).to_have_text("2 of 25")
        expect(friend.locator("#duel-rule")).to_contain_text("bits match")
    expect(page.locator("#verdict")).to_have_text("Your opponent left")


def test_an_invitation_outlives_a_connection_and_a_duel(page: Page, server: Server) -> None:
    """A phone drops the connection while its owner sends the link from another app."""
    server.start()
    visit(page, server, "?table=t1&moves=1")
    expect(page.locator("#state")).to_contain_text("Nobody is at this link")
    server.stop()
    server.start()
    friend = server.join()
    for seating in (2, 3):
        expect(received(page, "^OK game=duel")).to_have_count(seating)
        friend.ask("NEW duel table=t1")
        expect(button(page, "1")).to_be_visible()
        page.keyboard.type("1")
        assert friend.ask("MOVE 1")["result"] == "win"
        expect(page.locator("#verdict")).to_have_text("You lost, 0 to 1")
        button(page, "Play again").click()


@pytest.mark.parametrize("choice", ["Meet a stranger", "Practise"])
def test_a_duel_of_100_moves(page: Page, server: Server, choice: str) -> None:
    server.start()
    stranger = server.join("grace")
    stranger.ask("NEW duel")
    stranger.send("MOVE 0\n" * 100)
    visit(page, server)
    type_command(page, "LOGIN ada secret")
    expect(page.locator("#name")).to_have_text("ada")
    button(page, "Duel").click()
    page.get_by_role("button", name=choice).click()
    type_bits(page, "0" * 103)
    if choice == "Practise":
        expect(page.locator("#verdict")).to_contain_text("You lost")
        expect(page.locator("#duel-title")).to_have_text("Duel with house:mindreader")
    else:
        expect(page.locator("#verdict")).to_have_text("You won, 100 to 0")
        expect(page.locator("#standing")).to_have_text(re.compile(r"Rating \d+ · rank 1"))


def test_it_asks_before_leaving_costs_points(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    page.keyboard.type("0")
    expect(page.locator("#forecast .count")).to_have_text("1 of 100")
    button(page, "Guess").click()
    button(page, "Stay").click()
    page.keyboard.type("0")
    expect(page.locator("#forecast .count")).to_have_text("2 of 100")
    button(page, "Guess").click()
    button(page, "Leave").click()
    expect(page.locator("#guess .par")).to_have_text("7")
    expect(page.locator("#ranks li")).to_contain_text("Fool mindreader")


def test_a_login_shows_ranks_bests_and_tasks(page: Page, server: Server) -> None:
    server.start("--lab", RELEASED_LAB)
    ada = server.join("ada", "open sesame")
    best = ada.search()["best"]
    visit(page, server)
    button(page, "Log in").click()
    expect(page.locator("#unencrypted")).to_be_visible()
    log_in(page, "ada", "wrong")
    expect(page.locator("#login-error")).to_contain_text("another password")
    log_in(page, "ada", "open sesame")
    expect(page.locator("#name")).to_have_text("ada")
    expect(page.locator("#ranks li")).to_contain_text("Guess 1–100#1 of 1")
    expect(page.locator("#lab .progress")).to_have_text(["0/20", "0/1", "0/20"])
    assert ada.ask("NEW forecast mindreader")["ranked"] == "yes"
    ada.pass_search()
    button(page, "Refresh").click()
    expect(page.locator("#lab .progress").first).to_have_text("Passed")
    button(page, "Guess").click()
    expect(page.locator("#guess .best")).to_have_text(best)
    assert "sesame" not in page.content()
    assert_fits(page, may_scroll=True)
    button(page, "Log out").click()
    expect(page.locator("#name")).to_contain_text("guest-")
    expect(page.locator("#ranks li")).to_have_count(0)


def test_a_lost_connection_is_said_and_mended(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    type_command(page, "login ada first")
    type_command(page, "PASSWORD open sesame")
    expect(received(page, "^OK name=ada(?! game)")).to_have_count(2)
    button(page, "0").click()
    expect(page.locator("#forecast .count")).to_have_text("1 of 100")
    server.stop()
    expect(page.get_by_role("status")).to_have_text("Connection lost. Reconnecting…")
    assert_fits(page, may_scroll=True)
    server.start()
    expect(page.locator("#notice")).to_contain_text("Your round ended")
    expect(page.locator("#name")).to_have_text("ada")
    page.keyboard.type("01")
    expect(page.locator("#forecast .count")).to_have_text("2 of 100")
    expect(page.locator("#notice")).to_contain_text("Your round ended with a lost connection")
    button(page, "Dismiss").click()
    expect(button(page, "Dismiss")).to_be_hidden()
    assert not re.search("sesame|ada first", page.content())


def test_a_silent_link_is_given_up(page: Page, server: Server) -> None:
    server.start()
    stop_clock(page)
    sockets = relay(page)
    visit(page, server)
    type_command(page, "PING")
    expect(received(page, "^PONG")).to_have_count(1)
    page.get_by_label("Command").blur()
    sockets[0].on_message(lambda _: None)
    page.keyboard.type("0")
    page.clock.fast_forward(11_000)
    page.clock.run_for(1000)
    expect(page.locator("#name")).to_have_text("guest-2")


def test_the_wire_pane_is_a_terminal(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    for line in (
        "HELP",
        " ",
        "\x15",
        "<b>bold</b>",
        "NEW guess -9223372036854775808 9223372036854775807",
        "0",
    ):
        type_command(page, line)
    expect(page.locator("#guess li")).to_have_count(1)
    expect(page.locator("#guess .question strong")).to_contain_text("9,223,372,036,854,775,80")
    expect(received(page, "^# ").first).to_be_visible()
    expect(page.locator("#lines b")).to_have_count(0)
    assert_fits(page, may_scroll=True)
    type_command(page, "GIVEUP")
    expect(page.locator("#verdict")).to_contain_text("It was")

    type_command(page, "NEW forecast constant")
    type_command(page, "MOVES 0111")
    expect(page.locator("#forecast .rate")).to_have_text("75% foreseen")
    page.keyboard.press("ArrowUp")
    expect(page.get_by_label("Command")).to_have_value("MOVES 0111")
    type_command(page, "QUIT")
    expect(page.get_by_role("status")).to_contain_text("Disconnected")
    page.keyboard.press("Shift")
    expect(page.get_by_role("status")).to_have_text("Live")


def test_it_weighs_under_100_kb(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    sizes = page.evaluate("performance.getEntries().flatMap((entry) => entry.transferSize ?? [])")
    assert len(sizes) > 10 and sum(sizes) < 100_000
