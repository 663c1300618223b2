"""The staff page, on a phone."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from layout import resize
from live_server import Player, Server
from playwright.sync_api import Browser, Page, expect

ROSTER = """login,full name,section,student id
ada,Ada Lovelace,Mon 9,0041
bob,<img src=x> Bob,Mon 9,0042
o'neil+x@example.edu,José O'Neil-Featherstonehaugh de la Cruz y Fernández,Mon 9,0043
di,Di Po,Tue 2,0044
"""
LAB = """name = "Sockets 1"
[[task]]
name = "search"
game = "guess 1 100 adaptive"
within_par = true
"""


@dataclass
class Room:
    server: Server
    page: Page
    labs: Path
    passwords: dict[str, str]

    def join(self, name: str) -> Player:
        return self.server.join(name, self.passwords[name])

    def expect_names(self, stage: str, *names: str) -> None:
        expect(self.page.locator(f"#{stage} .name")).to_have_count(len(names))
        expect(self.page.locator(f"#{stage} .name")).to_contain_text(list(names))

    def is_too_wide(self) -> bool:
        boxes = "document.querySelectorAll('html, dialog, #student-body')"
        return bool(self.page.evaluate(f"[...{boxes}].some(box => box.scrollWidth > box.clientWidth)"))


@pytest.fixture
def room(browser: Browser, server: Server, tmp_path: Path) -> Iterator[Room]:
    labs = tmp_path / "labs"
    labs.mkdir()
    (labs / "lab1.toml").write_text(LAB)
    (labs / "lab2.toml").write_text(LAB.replace("Sockets 1", "Sockets 2").replace("100", "200"))
    (tmp_path / "class.csv").write_text(ROSTER, encoding="utf-8")
    printed = server.run("roster", "import", tmp_path / "class.csv").lstrip("\ufeff")
    server.start("--lab", labs, "--aliases")
    page = browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True)
    errors: list[str] = []
    sent: list[str] = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: sent.append(request.url + request.headers.get("referer", "")))
    link = server.run("staff-link").strip()
    page.goto(link)
    yield Room(
        server, page, labs, {row["name"]: row["password"] for row in csv.DictReader(printed.splitlines())}
    )
    page.close()
    assert errors == []
    assert [url for url in sent if not url.startswith(server.url) or link.partition("#")[2] in url] == []


def test_students_move_between_the_stages_as_they_work(room: Room) -> None:
    room.expect_names("absent", "<img src=x> Bob", "Ada Lovelace", "Di Po", "José")
    # A login counts as starting only when one lab is left to do.
    (room.labs / "lab2.toml").unlink()
    expect(room.page.locator("#lab option")).to_have_count(1)
    ada, bob = room.join("ada"), room.join("bob")
    room.expect_names("working", "Bob", "Ada")
    ada.search(100, "adaptive")
    bob.ask("NEW guess 100 adaptive")
    for _ in range(8):
        bob.ask("GUESS 1")
    room.expect_names("done", "Ada")
    room.expect_names("stuck", "Bob")
    expect(room.page.locator("#stuck li")).to_contain_text("over_par on search for")
    expect(room.page.locator("#summary")).to_have_text("4 students, 2 online")
    ada.close()
    expect(room.page.locator("#done .presence")).to_contain_text("seen")
    assert not room.is_too_wide()


def test_the_choice_of_lab_and_section_outlives_a_reload(room: Room) -> None:
    room.join("di").search(200, "adaptive")
    room.page.get_by_label("Lab", exact=True).select_option("lab2")
    room.page.get_by_label("Section").select_option("Tue 2")
    room.page.reload()
    room.expect_names("done", "Di Po")
    room.expect_names("absent")
    room.page.get_by_label("Section").select_option("")
    room.page.get_by_label("Find a student").fill("jose")
    room.expect_names("absent", "José")


def test_a_tap_shows_the_last_lines_of_a_failed_login_live(room: Room) -> None:
    player = room.server.join()
    with pytest.raises(RuntimeError, match="bad_login"):
        player.ask("LOGIN o'neil+x@example.edu hunter2")
    expect(room.page.locator("#stuck .why")).to_contain_text("before any round")
    room.page.locator("#stuck button").tap()
    lines = room.page.locator("#lines")
    expect(lines).to_contain_text("LOGIN [hidden]")
    player.send("PING <b>\a" + "7" * 200)
    expect(lines).to_contain_text(r"PING <b>\x07777")
    assert "hunter2" not in room.page.content()
    assert not room.is_too_wide()
    room.page.get_by_role("button", name="Close").tap()
    expect(lines).to_be_hidden()


def test_a_mistake_in_a_lab_file_is_shown_until_it_is_mended(room: Room) -> None:
    (room.labs / "lab2.toml").write_text(LAB.replace("within_par", "within_bar"))
    expect(room.page.locator("#mistakes")).to_contain_text("lab2.toml, line 5")
    assert not room.is_too_wide()
    (room.labs / "lab2.toml").unlink()
    expect(room.page.locator("#mistakes")).to_be_hidden()


def test_a_renewed_link_empties_an_open_page(room: Room) -> None:
    room.page.get_by_text("Ada Lovelace").tap()
    expect(room.page.locator("#tasks")).to_contain_text("search")
    link = room.server.run("staff-link", "--renew").strip()
    expect(room.page.locator("#error")).to_contain_text("renewed")
    assert "Lovelace" not in room.page.content()
    expect(room.page.locator("#status")).to_have_text("No access")
    # Closing the sheet goes back in the history, which could undo the next step.
    room.page.wait_for_function("() => history.state === null")
    room.page.goto(link)
    expect(room.page.locator("#summary")).to_have_text("4 students, 0 online")


def test_the_page_says_when_it_is_stale_and_recovers(room: Room) -> None:
    room.join("ada")
    room.page.get_by_text("Ada Lovelace").tap()
    expect(room.page.locator("#student-about")).to_contain_text("· online")
    room.server.stop()
    expect(room.page.locator("#status")).to_contain_text("Stale")
    expect(room.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Stale")
    expect(room.page.locator("#student-about")).to_contain_text("was online")
    room.server.start("--lab", room.labs)
    expect(room.page.locator("#status")).to_have_text("Live")
    expect(room.page.locator("#student-trouble")).to_be_hidden()


def test_back_closes_a_sheet_and_close_leaves_no_step_behind(room: Room) -> None:
    page, sheet = room.page, room.page.get_by_role("dialog")
    page.goto(page.url.replace("/staff#", "/staff/?section=Tue+2#"))
    page.get_by_text("Di Po").tap()
    expect(sheet).to_contain_text("Di Po")
    page.reload()
    expect(sheet).to_contain_text("Di Po")
    page.go_back()
    expect(sheet).to_be_hidden()
    room.expect_names("absent", "Di Po")
    page.get_by_text("Di Po").tap()
    # Opening the sheet is a navigation too.
    expect(sheet).to_be_visible()
    with page.expect_navigation():
        page.get_by_role("button", name="Close").tap()
    page.go_back()
    expect(page.locator("#summary")).to_contain_text("4 students")


def test_the_picker_offers_the_other_labs_once_its_own_is_removed(room: Room) -> None:
    picker = room.page.get_by_label("Lab", exact=True)
    picker.select_option("lab2")
    (room.labs / "lab2.toml").unlink()
    expect(picker.locator(":checked")).to_have_text("Choose a lab")
    picker.select_option("lab1")
    expect(room.page.locator("#class")).to_be_visible()


def test_a_late_pass_shows_its_points_and_a_worthless_one_its_own_stage(room: Room) -> None:
    closes = datetime.now(UTC) - timedelta(hours=1)
    late = '[section."Mon 9"]\nlate = { percent = 20, days = 2 }'
    (room.labs / "lab1.toml").write_text(f'zone = "UTC"\ncloses = {closes:%FT%TZ}\n{LAB}{late}')
    room.page.get_by_label("Lab", exact=True).select_option("lab1")
    expect(room.page.locator("#times")).to_contain_text(str(closes.year))
    expect(room.page.locator("#no_credit")).to_be_hidden()
    for name in ("ada", "di"):
        room.join(name).search(100, "adaptive")
    expect(room.page.locator("#done .points")).to_have_text("0.8/1 points")
    room.expect_names("no_credit", "Di Po")
    resize(room.page, "projector")
    tops = room.page.locator(".stage").evaluate_all("(stages) => stages.map((stage) => stage.offsetTop)")
    assert len(set(tops[:4])) == 1


def test_the_search_takes_names_as_they_are_typed(room: Room, tmp_path: Path) -> None:
    more = 'sob,Seán O’Brien,Tue 2,0045\nlw,Łukasz Weiß,Tue 2,0046\ntn,"Nguyễn, Thị Đào",Tue 2,0047\n'
    (tmp_path / "class.csv").write_text(ROSTER + more, encoding="utf-8")
    room.server.run("roster", "import", tmp_path / "class.csv")
    search = room.page.get_by_label("Find a student")
    for typed, name in [
        ("o'brien", "Seán"),
        ("lukasz weiss", "Łukasz"),
        ("obrien", "Seán"),
        ("nguyen thi", "Nguyễn"),
        ("0042", "Bob"),
        ("Dao Nguyen", "Nguyễn"),
        ("O’Neil", "José"),
    ]:
        search.fill(typed)
        room.expect_names("absent", name)
    search.fill("zz")
    expect(room.page.locator("#no-match")).to_contain_text("No name, login or id in this lab matches “zz”.")
    room.page.get_by_role("button", name="Show everybody").tap()
    expect(room.page.locator("#absent .name")).to_have_count(7)
