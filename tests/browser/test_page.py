"""The scoreboard in headless Chromium: GUESSD=target/debug/guessd pytest tests/browser"""

import csv
import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import pytest
from clock import next_turn, stop_clock
from layout import assert_fits, resize
from live_server import RELEASED_LAB, Server
from playwright.sync_api import Browser, Locator, Page, Response, expect

GUESS_RANGES = (10, 50, 100, 1000)
RANKED_OPPONENTS = ("lab", "shannon", "aaronson", "mindreader")
LONGEST_NAME = "wilhelmina.wollstonecraft-mmmmmmmmmmmmmmmmm@students.example.edu"
MARKUP = "<img src=x><b>bold</b>"


def visit(page: Page, server: Server, query: str = "") -> Response:
    response = page.goto(server.url + query)
    expect(page.get_by_role("status")).to_have_text("Live")
    assert response
    return response


def column(page: Page, board: str, name: str) -> Locator:
    return page.locator(f'[data-board="{board}"] tbody .{name}')


def shown_boards(page: Page) -> list[str]:
    return list(page.locator(".board").evaluate_all("(cards) => cards.map((card) => card.dataset.board)"))


def fill_every_board(server: Server) -> None:
    ada, other = server.join("ada"), server.join(LONGEST_NAME)
    for player in (ada, other):
        for high in GUESS_RANGES:
            player.search(high)
        for opponent in (*RANKED_OPPONENTS, "constant", "opposite", "random"):
            player.forecast(opponent, [0, 1, 1, 0] * 13)
    ada.beat(other)


def write_lab(tmp_path: Path, settings: str) -> Path:
    path = tmp_path / "lab.toml"
    path.write_text(f"{settings}\n{RELEASED_LAB.read_text()}")
    return path


def test_an_empty_server_says_how_to_play(page: Page, server: Server) -> None:
    server.start()
    response = visit(page, server)
    assert "default-src 'none'" in response.headers["content-security-policy"]
    expect(page.locator("#join")).to_have_text(f"nc localhost {server.port}")
    expect(page.locator("#online")).to_have_text("0")
    expect(page.get_by_text("NEW guess")).to_be_visible()
    expect(page.locator("#chart")).to_contain_text("0 so far")
    expect(page.locator("#lab")).to_be_hidden()
    assert shown_boards(page) == []
    assert_fits(page)


def test_a_guest_appears_and_leaves_without_a_reload(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    guest = server.join()
    points = guest.search()["points"]
    expect(column(page, "guess-100", "name")).to_have_text([guest.name])
    expect(column(page, "guess-100", "score")).to_have_text([points])
    expect(page.locator("#online")).to_have_text("1")
    assert_fits(page)
    guest.close()
    expect(page.locator("#online")).to_have_text("0")
    expect(page.locator(".board")).to_have_count(0)


def test_two_hundred_players(page: Page, server: Server) -> None:
    server.start()
    players = [server.join() for _ in range(200)]
    points = {player.name: int(player.search()["points"]) for player in players}
    scores = sorted(points.values(), reverse=True)
    visit(page, server, "?board=guess-100")
    expect(page.locator("#online")).to_have_text("200")
    expect(page.locator(".players")).to_have_text("200 players")
    expect(column(page, "guess-100", "score")).to_have_text([str(score) for score in scores[:20]])
    ranks = [str(1 + scores.index(score)) for score in scores[:20]]
    expect(column(page, "guess-100", "rank")).to_have_text(ranks)
    assert_fits(page)
    resize(page, "phone")
    expect(column(page, "guess-100", "name")).to_have_count(200)
    last = min(server.players, key=lambda player: (points[player.name], player.name)).name
    page.get_by_label("Find a name").fill(last.upper())
    rank = page.get_by_role("row").filter(has=page.get_by_text(last, exact=True)).locator(".rank")
    expect(rank).to_have_text(str(1 + scores.index(points[last])))
    page.get_by_label("Find a name").fill("nobody")
    expect(page.get_by_text("No such name.")).to_be_visible()


def test_every_board_gets_its_turn_until_paused(page: Page, server: Server) -> None:
    server.start("--lab", RELEASED_LAB)
    fill_every_board(server)
    stop_clock(page)
    visit(page, server)
    expect(page.locator(".tab")).to_have_count(9)
    seen = set()
    for _ in range(5):
        seen.update(shown_boards(page))
        assert_fits(page)
        next_turn(page)
    assert seen == set(page.locator(".tab").all_text_contents())

    page.get_by_role("button", name="Pause").click()
    held = shown_boards(page)
    next_turn(page)
    assert shown_boards(page) == held
    resize(page, "phone")
    assert set(shown_boards(page)) == seen


def test_a_new_board_moves_neither_paused_boards_nor_the_focus(page: Page, server: Server) -> None:
    server.start()
    ada = server.join("ada")
    for high in GUESS_RANGES[1:]:
        ada.search(high)
    stop_clock(page)
    visit(page, server)
    page.get_by_role("button", name="Pause").click()
    held = shown_boards(page)
    page.get_by_role("link", name="guess-50", exact=True).focus()
    ada.search(GUESS_RANGES[0])
    expect(page.locator(".tab")).to_have_text([f"guess-{high}" for high in GUESS_RANGES])
    assert shown_boards(page) == held
    expect(page.locator(":focus")).to_have_text("guess-50")


def test_pages_left_behind_hold_no_connection(browser: Browser, chromium: str, server: Server) -> None:
    server.start()
    ada = server.join()
    for high in GUESS_RANGES:
        ada.search(high)
    with browser.browser_type.launch(
        executable_path=chromium,
        args=["--disable-gpu", "--enable-bfcache"],
        ignore_default_args=["--disable-back-forward-cache"],
    ) as caching_browser:
        page = caching_browser.new_page()
        page.add_init_script("""window.EventSource = class extends EventSource {
          constructor(url) { super(url); sessionStorage.streams = Number(sessionStorage.streams ?? 0) + 1; }
          close() { if (this.readyState !== this.CLOSED) sessionStorage.streams--; super.close(); }
        };
        addEventListener("pagehide", ({ persisted }) => { sessionStorage.wasCached = persisted; });""")
        visit(page, server)
        for board in (f"guess-{high}" for high in GUESS_RANGES):
            page.get_by_role("link", name=board, exact=True).click()
            expect(page.locator(f'.pinned .board[data-key="{board}"]')).to_be_visible()
            page.wait_for_function(
                "() => sessionStorage.streams === '1' && sessionStorage.wasCached === 'true'"
            )


def test_long_tasks_and_names_are_never_cut(page: Page, server: Server, tmp_path: Path) -> None:
    names = [f"binary-search-with-{part}-and-no-luck" for part in ("ends", "framing", "one-lie", "tls")]
    task = 'game = "guess 1 1000000000 adaptive"\nrounds = 20\nwithin_par = true\ndrill = true\npoints = 2.5'
    tasks = "".join(f'[[task]]\nname = "{name[:32]}"\n{task}\n' for name in names)
    lab = tmp_path / "lab.toml"
    lab.write_text(
        f'name = "Networks 301: sockets, framing and pipelines"\ncloses = 2099-01-01T09:00:00Z\n{tasks}'
    )
    server.start("--lab", lab, "--aliases")
    fill_every_board(server)
    for _ in range(10):
        server.join().search(10)
    stop_clock(page)
    visit(page, server)
    expect(page.locator(".lab footer")).to_contain_text("LOGIN NAME PASSWORD")
    expect(page.locator(".tab")).to_have_count(9)
    for position in ("Tasks 1–3 of 4", "Task 4 of 4") * 3:
        expect(page.locator(".position")).to_have_text(position)
        assert_fits(page)
        next_turn(page)


def test_the_example_lab_is_shown_whole(page: Page, server: Server, tmp_path: Path) -> None:
    lab = tmp_path / "lab.toml"
    lab.write_text(server.run("lab", "example"))
    server.start("--lab", lab)
    fill_every_board(server)
    stop_clock(page)
    visit(page, server)
    expect(page.locator(".tab")).to_have_count(9)
    shown = set()
    for _ in range(2):
        assert_fits(page)
        shown.update(page.locator(".description").all_text_contents())
        next_turn(page)
    assert shown == {task["description"] for task in json.loads(next_message(page))["lab"]["tasks"]}


def test_the_qr_code_fills_the_screen(page: Page, server: Server) -> None:
    server.start("--public-url", "https://example.org/guessd")
    visit(page, server)
    expect(page.locator("#join")).to_have_text(f"nc example.org {server.port}")
    page.get_by_role("button", name="Enlarge the QR code").click()
    expect(page.get_by_role("dialog")).to_have_text("https://example.org/guessd/play")
    expect(page.get_by_role("dialog").get_by_role("img")).not_to_have_js_property("naturalWidth", 0)


def test_a_title_pins_its_board(page: Page, server: Server) -> None:
    server.start()
    fill_every_board(server)
    stop_clock(page)
    visit(page, server)
    page.get_by_role("link", name="Guess 1–50").click()
    expect(page).to_have_url(f"{server.url}?board=guess-50")
    expect(page.locator(".board")).to_have_count(1)
    next_turn(page)
    assert shown_boards(page) == ["guess-50"]
    page.get_by_role("link", name="duel", exact=True).click()
    expect(column(page, "duel", "name")).to_have_text(["ada", LONGEST_NAME])
    expect(column(page, "duel", "detail")).to_have_text(["1–0–0", "0–1–0"])
    assert_fits(page)


def test_a_pinned_board_may_be_empty(page: Page, server: Server) -> None:
    server.start()
    visit(page, server, "?board=Forecast-Shannon")
    expect(page.get_by_text("Nobody is on this board yet")).to_be_visible()
    expect(page.get_by_text("NEW forecast shannon")).to_be_visible()


def test_an_unknown_pin_is_named_as_text(page: Page, server: Server) -> None:
    server.start()
    visit(page, server, f"?board={quote(MARKUP)}")
    expect(page.locator("#unknown")).to_contain_text(f"no board named {MARKUP}")
    expect(page.locator(".tab")).to_have_count(len(json.loads(next_message(page))["boards"]))
    assert_fits(page)


def test_the_chart_shows_ranked_hit_rates_against_the_coin(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    player = server.join()
    player.forecast("lab seed=demo", [1] * 100)
    player.forecast("shannon", [1])
    expect(page.locator("#chart")).to_contain_text("1 so far")
    replies = [reply for _ in range(3) for reply in player.forecast("lab", [0, 1, 1, 0, 1] * 20)]
    rate = sum(reply["status"] == "LOST" for reply in replies) / 300
    expect(page.locator(".series text")).to_have_text([f"{rate:.0%} lab", "of 300 moves"])
    expect(page.get_by_role("img", name=f"lab {rate:.0%}")).to_be_visible()
    # In one step, since a new sample may change the scale.
    dot, coin, lowest, lowest_rate = page.evaluate("""[
      Number(document.querySelector(".series circle").getAttribute("cy")),
      Number(document.querySelector("line.coin").getAttribute("y1")),
      Number(document.querySelector("line.grid").getAttribute("y1")),
      parseInt(document.querySelector("text.grid").textContent) / 100,
    ]""")
    assert (dot - coin) / (lowest - coin) == pytest.approx((rate - 0.5) / (lowest_rate - 0.5))


def test_lab_progress_is_a_share_of_the_roster(page: Page, server: Server, tmp_path: Path) -> None:
    roster = tmp_path / "class.csv"
    roster.write_text("login\nada\ngrace\nedsger\n")
    account = next(csv.DictReader(server.run("roster", "import", roster).lstrip("\ufeff").splitlines()))
    server.start("--lab", RELEASED_LAB)
    visit(page, server)
    expect(page.locator(".task h3")).to_have_text(["search", "outwit", "framing"])
    expect(page.locator(".worth")).to_have_text(["1 point", "1 point", "+1 extra"])
    server.join(account["name"], account["password"]).pass_search()
    expect(page.locator(".passed")).to_have_text(["1 of 3", "0 of 3", "0 of 3"])
    bar = page.get_by_role("progressbar", name="search")
    assert bar.evaluate("(bar) => bar.position") == pytest.approx(1 / 3)
    assert_fits(page)


def test_a_room_sees_its_own_lab_and_section(page: Page, server: Server, tmp_path: Path) -> None:
    roster, labs = tmp_path / "class.csv", tmp_path / "labs"
    roster.write_text("login,section\nada,Mon 9\ngrace,Mon 9\nedsger,Tue 2\n")
    accounts = csv.DictReader(server.run("roster", "import", roster).lstrip("\ufeff").splitlines())
    password = next(account["password"] for account in accounts if account["name"] == "ada")
    labs.mkdir()
    for week in (1, 2):
        text = RELEASED_LAB.read_text().replace("Sockets 1", f"Sockets {week}")
        (labs / f"week{week}.toml").write_text(
            f'{text}\n[section."Mon 9"]\ncloses = 2099-01-0{week}T11:00:00Z\n'
        )
    server.start("--lab", labs)
    ada = server.join("ada", password)
    for _ in range(20):
        ada.search(1_000_000, "adaptive")

    stop_clock(page)
    visit(page, server)
    expect(page.locator(".position")).to_have_text("Lab 1 of 2")
    expect(page.locator(".passed").first).to_have_text("1 of 3")
    visit(page, server, "?lab=week2&section=Mon+9")
    expect(page.locator(".lab h2")).to_have_text("Sockets 2 · Mon 9")
    expect(page.locator(".passed").first).to_have_text("1 of 2")
    expect(page.locator(".deadline")).to_contain_text("2 Jan")
    ada.search()
    page.get_by_role("link", name="Guess 1–100").click()
    expect(page).to_have_url(f"{server.url}?lab=week2&section=Mon+9&board=guess-100")
    visit(page, server, "?section=Tue+2")
    expect(page.locator(".passed").first).to_have_text("0 of 1")
    visit(page, server, f"?lab={quote(MARKUP)}")
    expect(page.locator("#lab-error")).to_contain_text("week1")
    assert_fits(page)


def test_a_lab_without_a_roster_shows_counts(page: Page, server: Server) -> None:
    server.start("--lab", RELEASED_LAB)
    visit(page, server)
    server.join("ada").pass_search()
    expect(page.locator(".passed")).to_have_text(["1 passed", "0 passed", "0 passed"])
    expect(page.get_by_role("progressbar")).to_have_count(0)


@pytest.mark.parametrize(
    ("setting", "minutes", "shown"),
    [
        ("closes", 71 * 60 + 50, r"2d 23h (50|49)m left"),
        ("opens", 30, r"(30|29):\d\d until it opens"),
        ("closes", 90, r"1:(30|29):\d\d left"),
        ("closes", -1, "Closed"),
    ],
)
def test_the_lab_clock(
    page: Page, server: Server, tmp_path: Path, setting: str, minutes: int, shown: str
) -> None:
    moment = datetime.now(UTC) + timedelta(minutes=minutes)
    server.start("--lab", write_lab(tmp_path, f"{setting} = {moment:%Y-%m-%dT%H:%M:%SZ}"))
    visit(page, server)
    expect(page.get_by_role("timer")).to_have_text(re.compile(shown))
    if setting == "closes":
        expect(page.locator(".deadline")).to_have_text(
            re.compile(rf"\b{moment.day} {moment:%b}.* 0?{moment:%-H:%M} UTC")
        )
    assert_fits(page)


def test_a_closed_lab_tells_of_its_late_days(page: Page, server: Server, tmp_path: Path) -> None:
    closes = datetime.now(UTC) - timedelta(hours=1)
    settings = f'zone = "UTC"\ncloses = {closes:%Y-%m-%dT%H:%M:%SZ}\nlate = {{ percent = 10, days = 3 }}'
    server.start("--lab", write_lab(tmp_path, settings))
    visit(page, server)
    last = closes + timedelta(days=3)
    expect(page.locator(".deadline")).to_have_text(re.compile(rf"Late passes until .* {last.day} {last:%b}"))
    assert_fits(page)


def test_aliases_hide_logins(page: Page, server: Server) -> None:
    server.start("--aliases")
    server.join("s2049117").search()
    visit(page, server)
    expect(column(page, "guess-100", "name")).to_have_text([re.compile(r"\w+")])
    assert "2049117" not in page.content()
    assert "2049117" not in next_message(page)


def next_message(page: Page) -> str:
    message: str = page.evaluate("""new Promise((done) => {
      const events = new EventSource("events");
      events.onmessage = ({ data }) => { events.close(); done(data); };
    })""")
    return message


def test_names_and_lab_wording_stay_text(page: Page, server: Server) -> None:
    """The server refuses such names, so they are put into a message that it really sent."""
    server.start("--lab", RELEASED_LAB)
    server.join("ada").search()
    visit(page, server)
    expect(column(page, "guess-100", "name")).to_have_text(["ada"])
    message = re.sub(r'"(name|description|join)":"[^"]*"', rf'"\1":"{MARKUP}"', next_message(page))
    assert json.loads(message)["lab"]["name"] == MARKUP
    page.route(
        "**/events",
        lambda route: route.fulfill(content_type="text/event-stream", body=f"data: {message}\n\n"),
    )
    page.reload()
    for place in ("tbody .name", "#join", ".lab h2", ".task h3", ".description"):
        expect(page.locator(place).first).to_have_text(MARKUP)
    expect(page.locator("main img:not(.qr), main b")).to_have_count(0)


def test_stale_while_the_server_is_down_then_live_again(page: Page, server: Server) -> None:
    server.start()
    server.join("ada").search()
    visit(page, server)
    expect(column(page, "guess-100", "name")).to_have_text(["ada"])
    server.stop()
    expect(page.get_by_role("status")).to_contain_text("Stale")
    expect(column(page, "guess-100", "name")).to_have_text(["ada"])
    assert_fits(page)
    server.start()
    expect(page.get_by_role("status")).to_have_text("Live")
    server.join("grace").search()
    expect(column(page, "guess-100", "name")).to_have_count(2)


def test_a_stream_that_ends_is_replaced_in_silence(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    body = f"data: {next_message(page)}\n\n"
    page.route("**/events", lambda route: route.fulfill(content_type="text/event-stream", body=body), times=1)
    page.add_init_script("""new MutationObserver(() => {
      window.wasStale ||= document.body?.dataset.connection === "stale";
    }).observe(document, { subtree: true, attributes: true });""")
    page.reload()
    server.join()
    expect(page.locator("#online")).to_have_text("1")
    assert page.evaluate("window.wasStale") is False


def test_it_retries_after_a_503(page: Page, server: Server) -> None:
    server.start()
    page.route("**/events", lambda route: route.fulfill(status=503))
    page.goto(server.url)
    expect(page.get_by_role("status")).to_contain_text("does not answer")
    page.unroute("**/events")
    expect(page.get_by_role("status")).to_have_text("Live")


def test_silence_on_an_open_stream_is_stale(page: Page, server: Server) -> None:
    server.start()
    stop_clock(page)
    # The page hears only the first message. Another, in the middle of the jump, would end the silence.
    page.add_init_script("""window.EventSource = class extends EventSource {
      constructor(url) {
        super(url);
        let heard = 0;
        this.addEventListener("message", (event) => heard++ && event.stopImmediatePropagation());
      }
    };""")
    visit(page, server)
    page.clock.fast_forward(13_000)
    expect(page.get_by_role("status")).to_contain_text("Stale")


def test_it_follows_the_colour_scheme(page: Page, server: Server) -> None:
    server.start()
    visit(page, server)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours = page.evaluate(
            "(({ color, backgroundColor }) => [color, backgroundColor])(getComputedStyle(document.body))"
        )
        ink, paper = (sum(map(int, re.findall(r"\d+", colour))) for colour in colours)
        assert (ink > paper) == (scheme == "dark")
