"""The staff page, on a phone."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from live_server import Player, Server
from playwright.sync_api import Browser, Page, expect

ROSTER = """login,full name,section
ada,Ada Lovelace,Mon 9
bob,<img src=x> Bob,Mon 9
o'neil+x@example.edu,José O'Neil-Featherstonehaugh de la Cruz y Fernández,Mon 9
di,Di Po,Tue 2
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
    room.page.goto(link)
    expect(room.page.locator("#summary")).to_have_text("4 students, 0 online")


def test_the_page_says_when_it_is_stale_and_recovers(room: Room) -> None:
    expect(room.page.locator("#status")).to_have_text("Live")
    room.server.stop()
    expect(room.page.locator("#status")).to_contain_text("Stale")
    room.server.start("--lab", room.labs)
    expect(room.page.locator("#status")).to_have_text("Live")
