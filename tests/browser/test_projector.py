"""What the scoreboard says about leagues, sections and pauses, and whether its QR code can be read."""

from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path

import zxingcpp
from clock import next_turn, stop_clock
from layout import assert_fits, resize
from live_server import RELEASED_LAB, Server
from PIL import Image
from playwright.sync_api import Page, expect


def enrol(server: Server, tmp_path: Path) -> None:
    roster = tmp_path / "class.csv"
    roster.write_text("login,section\nada,Mon 9\ngrace,Tue 2\nedsger,Wed 4\n")
    server.run("roster", "import", roster)


def test_a_board_is_found_by_a_short_name_and_a_search_tells_of_aliases(page: Page, server: Server) -> None:
    server.start("--aliases")
    server.join("ada").forecast("mindreader", [0, 1])
    page.goto(f"{server.url}?board=MindReader")
    expect(page.locator(".board")).to_have_attribute("data-board", "forecast-mindreader")
    page.get_by_label("Find a name").fill("s2049117")
    expect(page.locator(".vacant")).to_contain_text("These names are aliases, not logins")


def test_each_section_can_find_its_own_clock(page: Page, server: Server, tmp_path: Path) -> None:
    enrol(server, tmp_path)
    past, soon, later = (datetime.now(UTC) + timedelta(hours=hours) for hours in (-1, 2.5, 72))
    lab = tmp_path / "lab.toml"
    lab.write_text(
        f"closes = {past:%FT%TZ}\n{RELEASED_LAB.read_text()}\n"
        f'[section."Tue 2"]\ncloses = {soon:%FT%TZ}\n'
        f'[section."Wed 4"]\nopens = {later:%FT%TZ}\ncloses = 2099-01-01T09:00:00Z\n'
    )
    server.start("--lab", lab)
    page.goto(server.url)
    expect(page.get_by_role("timer")).to_contain_text("2:2")
    expect(page.locator(".whose")).to_contain_text("For Tue 2.")
    assert_fits(page)
    page.get_by_label("Section").select_option("Wed 4")
    expect(page.locator(".deadline")).to_contain_text(f"Opens {later:%a} {later.day} {later:%b}")
    page.get_by_label("Section").select_option("Mon 9")
    expect(page.get_by_role("timer")).to_have_text("Closed")
    expect(page.locator("h1 a")).to_have_attribute("href", "./?section=Mon+9")


def test_pause_outlives_a_new_lab_and_a_reload(page: Page, server: Server, tmp_path: Path) -> None:
    labs = tmp_path / "labs"
    labs.mkdir()

    def add_lab(week: int) -> None:
        text = RELEASED_LAB.read_text().replace("Sockets 1", f"Sockets {week}")
        (labs / f"week{week}.toml").write_text(text)

    add_lab(2)
    add_lab(3)
    server.start("--lab", labs)
    ada = server.join("ada")
    for high in (10, 50, 100, 1000):
        ada.search(high)
    stop_clock(page)
    page.goto(server.url)
    expect(page.locator(".tab")).to_have_count(4)
    next_turn(page)
    page.get_by_role("button", name="Pause").click()
    held = page.locator(".lab h2, .board h2").all_text_contents()
    add_lab(1)
    expect(page.locator(".position")).to_contain_text("of 3")
    expect(page.locator(".lab h2, .board h2")).to_have_text(held)
    page.reload()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    next_turn(page)
    expect(page.locator(".lab h2, .board h2")).to_have_text(held)


def test_the_qr_code_can_be_read_under_a_tall_lab(page: Page, server: Server, tmp_path: Path) -> None:
    enrol(server, tmp_path)
    task = 'game = "guess 1 1000000000 adaptive"\nrounds = 20\nwithin_par = true\ndrill = true\npoints = 2.5'
    tasks = "".join(f'[[task]]\nname = "{"W" * 35}{number}"\n{task}\n' for number in range(3))
    lab = tmp_path / "lab.toml"
    lab.write_text(f'name = "Networks 301: sockets and framing"\ncloses = 2099-01-01T09:00:00Z\n{tasks}')
    server.start("--lab", lab, "--public-url", "https://networks.cs.example.edu/guessd")
    page.goto(server.url)
    expect(page.locator("#enlarge img")).not_to_have_js_property("naturalWidth", 0)
    for screen in ("old projector", "projector"):
        resize(page, screen)
        codes = zxingcpp.read_barcodes(Image.open(BytesIO(page.screenshot(caret="initial"))))
        assert [code.text for code in codes] == ["https://networks.cs.example.edu/guessd/play"], screen
    assert_fits(page)
