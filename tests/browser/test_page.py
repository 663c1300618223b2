"""The scoreboard in headless Chromium: GUESSD=target/debug/guessd pytest tests/browser"""

import csv
import json
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

SCREENS = {"projector": (1920, 1080), "old projector": (1024, 768), "phone": (360, 740)}
GUESS_RANGES = (10, 50, 100, 1000)
RANKED_OPPONENTS = ("lab", "shannon", "aaronson", "mindreader")
LONGEST_NAME = "wilhelmina.wollstonecraft-mmmmmmmmmmmmmmmmm@students.example.edu"
MARKUP = "<img src=x><b>bold</b>"
TURN_MS = 10_000

# Lists whatever sticks out of the screen or out of its card. Only a phone may scroll, and only down.
OVERFLOW = """(mayScrollDown) => {
  const root = document.documentElement;
  const found = [];
  if (root.scrollWidth > root.clientWidth) found.push("page width");
  if (!mayScrollDown && root.scrollHeight > root.clientHeight) found.push("page height");
  for (const part of document.querySelectorAll(".card *")) {
    const [inner, outer] = [part, part.closest(".card")].map((box) => box.getBoundingClientRect());
    const outside = inner.left < outer.left || inner.right > outer.right || inner.bottom > outer.bottom;
    if (inner.width > 0 && outside) found.push(part.outerHTML.slice(0, 80));
  }
  return found;
}"""


def visit(page, server, query=""):
    response = page.goto(server.url + query)
    expect(page.get_by_role("status")).to_have_text("Live")
    return response


def resize(page, screen):
    width, height = SCREENS[screen]
    page.set_viewport_size({"width": width, "height": height})
    # The page redraws before its next frame.
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    # A fake clock fakes those frames too. An observer needs a real one, and runs after the page's own.
    page.evaluate("new Promise((done) => new ResizeObserver(() => done()).observe(document.body))")


def assert_fits(page):
    for screen in SCREENS:
        resize(page, screen)
        assert page.evaluate(OVERFLOW, screen == "phone") == [], screen
    resize(page, "projector")


def column(page, board, name):
    return page.locator(f'[data-board="{board}"] tbody .{name}')


def shown_boards(page):
    return page.locator(".board").evaluate_all("(cards) => cards.map((card) => card.dataset.board)")


def fill_every_board(server):
    ada, other = server.join("ada"), server.join(LONGEST_NAME)
    for player in (ada, other):
        for high in GUESS_RANGES:
            player.search(high)
        for opponent in (*RANKED_OPPONENTS, "constant", "opposite", "random"):
            player.forecast(opponent, [0, 1, 1, 0])
    ada.beat(other)


def write_lab(server, tmp_path, settings=""):
    path = tmp_path / "lab.toml"
    path.write_text(f"{settings}\n{server.run('lab', 'example')}")
    return path


def pass_search(player):
    replies = [player.search(1_000_000, "adaptive") for _ in range(20)]
    assert replies[-1]["passed"] == "search"


def test_an_empty_server_says_how_to_play(page, server):
    server.start()
    response = visit(page, server)
    assert "default-src 'none'" in response.headers["content-security-policy"]
    expect(page.locator("#join")).to_have_text(f"nc localhost {server.port}")
    expect(page.locator("#online")).to_have_text("0")
    expect(page.get_by_text("NEW guess 100")).to_be_visible()
    expect(page.locator("#chart")).to_contain_text("Nobody has tried yet")
    expect(page.locator("#lab")).to_be_hidden()
    assert shown_boards(page) == []
    assert_fits(page)


def test_a_guest_appears_and_leaves_without_a_reload(page, server):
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


def test_two_hundred_players(page, server):
    server.start()
    scores = sorted((int(server.join().search()["points"]) for _ in range(200)), reverse=True)
    visit(page, server, "?board=guess-100")
    expect(page.locator("#online")).to_have_text("200")
    expect(page.locator(".players")).to_have_text("200 players")
    expect(column(page, "guess-100", "score")).to_have_text([str(score) for score in scores[:20]])
    ranks = [str(1 + scores.index(score)) for score in scores[:20]]
    expect(column(page, "guess-100", "rank")).to_have_text(ranks)
    assert_fits(page)
    resize(page, "phone")
    expect(column(page, "guess-100", "name")).to_have_count(30)


def test_every_board_gets_its_turn_until_paused(page, server, tmp_path):
    server.start("--lab", write_lab(server, tmp_path))
    fill_every_board(server)
    page.clock.install()
    visit(page, server)
    expect(page.locator(".tab")).to_have_count(9)
    seen = set()
    for _ in range(5):
        seen.update(shown_boards(page))
        assert_fits(page)
        page.clock.fast_forward(TURN_MS)
    assert seen == set(page.locator(".tab").all_text_contents())

    page.get_by_role("button", name="Pause").click()
    held = shown_boards(page)
    page.clock.fast_forward(TURN_MS)
    assert shown_boards(page) == held
    resize(page, "phone")
    assert set(shown_boards(page)) == seen


def test_a_title_pins_its_board(page, server):
    server.start()
    fill_every_board(server)
    page.clock.install()
    visit(page, server)
    page.get_by_role("link", name="Guess 1–50").click()
    expect(page).to_have_url(f"{server.url}?board=guess-50")
    expect(page.locator(".board")).to_have_count(1)
    page.clock.fast_forward(TURN_MS)
    assert shown_boards(page) == ["guess-50"]
    page.get_by_role("link", name="duel", exact=True).click()
    expect(column(page, "duel", "name")).to_have_text(["ada", LONGEST_NAME])
    expect(column(page, "duel", "detail")).to_have_text(["1–0–0", "0–1–0"])
    assert_fits(page)


def test_a_pinned_board_may_be_empty(page, server):
    server.start()
    visit(page, server, "?board=Forecast-Shannon")
    expect(page.get_by_text("Nobody is on this board yet")).to_be_visible()
    expect(page.get_by_text("NEW forecast shannon")).to_be_visible()


def test_an_unknown_pin_is_named_as_text(page, server):
    server.start()
    visit(page, server, f"?board={quote(MARKUP)}")
    expect(page.locator("#unknown")).to_contain_text(f"no board named {MARKUP}")
    expect(page.locator(".tab")).to_have_count(9)
    assert_fits(page)


def test_the_chart_shows_hit_rates_against_the_coin(page, server):
    server.start()
    visit(page, server)
    player = server.join()
    player.forecast("constant", [1, 1, 1, 0])
    player.forecast("opposite", [1, 1, 1, 1, 1])
    expect(page.locator(".series text")).to_have_text(["75% constant", "20% opposite"])
    expect(page.get_by_role("img", name="constant 75%, opposite 20%")).to_be_visible()
    high, low = (float(dot.get_attribute("cy")) for dot in page.locator(".series circle").all())
    coin = float(page.locator("line.coin").get_attribute("y1"))
    assert (coin - high) / (low - coin) == pytest.approx(25 / 30)


def test_lab_progress_is_a_share_of_the_roster(page, server, tmp_path):
    roster = tmp_path / "class.csv"
    roster.write_text("login\nada\ngrace\nedsger\n")
    account = next(csv.DictReader(server.run("roster", "import", roster).lstrip("\ufeff").splitlines()))
    server.start("--lab", write_lab(server, tmp_path))
    visit(page, server)
    expect(page.locator(".task h3")).to_have_text(["search", "outwit", "framing"])
    expect(page.locator(".worth")).to_have_text(["1 point", "1 point", "+1 extra"])
    pass_search(server.join(account["name"], account["password"]))
    expect(page.locator(".passed")).to_have_text(["1 of 3", "0 of 3", "0 of 3"])
    bar = page.get_by_role("progressbar", name="search")
    assert bar.evaluate("(bar) => bar.position") == pytest.approx(1 / 3)
    assert_fits(page)


def test_a_lab_without_a_roster_shows_counts(page, server, tmp_path):
    server.start("--lab", write_lab(server, tmp_path))
    visit(page, server)
    pass_search(server.join("ada"))
    expect(page.locator(".passed")).to_have_text(["1 passed", "0 passed", "0 passed"])
    expect(page.get_by_role("progressbar")).to_have_count(0)


@pytest.mark.parametrize(
    ("setting", "minutes", "shown"),
    [
        ("opens", 30, r"(30|29):\d\d until it opens"),
        ("closes", 90, r"1:(30|29):\d\d left"),
        ("closes", -1, "Closed"),
    ],
)
def test_the_lab_clock(page, server, tmp_path, setting, minutes, shown):
    moment = datetime.now(UTC) + timedelta(minutes=minutes)
    server.start("--lab", write_lab(server, tmp_path, f"{setting} = {moment:%Y-%m-%dT%H:%M:%SZ}"))
    visit(page, server)
    expect(page.get_by_role("timer")).to_have_text(re.compile(shown))
    assert_fits(page)


def test_aliases_hide_logins(page, server):
    server.start("--aliases")
    server.join("s2049117").search()
    visit(page, server)
    expect(column(page, "guess-100", "name")).to_have_text([re.compile(r"\w+")])
    assert "2049117" not in page.content()
    assert "2049117" not in next_message(page)


def next_message(page):
    return page.evaluate("""new Promise((done) => {
      const events = new EventSource("events");
      events.onmessage = ({ data }) => { events.close(); done(data); };
    })""")


def test_names_and_lab_wording_stay_text(page, server, tmp_path):
    """The server refuses such names, so they are put into a message that it really sent."""
    server.start("--lab", write_lab(server, tmp_path))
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
    for place in ("tbody .name", "#join", "#lab-name", ".task h3", ".description"):
        expect(page.locator(place).first).to_have_text(MARKUP)
    expect(page.locator("main img, main b")).to_have_count(0)


def test_stale_while_the_server_is_down_then_live_again(page, server):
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


def test_it_retries_after_a_503(page, server):
    server.start()
    page.route("**/events", lambda route: route.fulfill(status=503))
    page.goto(server.url)
    expect(page.get_by_role("status")).to_contain_text("does not answer")
    page.unroute("**/events")
    expect(page.get_by_role("status")).to_have_text("Live")


def test_silence_on_an_open_stream_is_stale(page, server):
    server.start()
    page.clock.install()
    visit(page, server)
    # Later streams are left hanging, so that the page stays as the silence left it.
    page.route("**/events", lambda route: None)
    page.clock.fast_forward(13_000)
    expect(page.get_by_role("status")).to_contain_text("Stale")


def test_it_follows_the_colour_scheme(page, server):
    server.start()
    visit(page, server)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours = page.evaluate(
            "(({ color, backgroundColor }) => [color, backgroundColor])(getComputedStyle(document.body))"
        )
        ink, paper = (sum(map(int, re.findall(r"\d+", colour))) for colour in colours)
        assert (ink > paper) == (scheme == "dark")
