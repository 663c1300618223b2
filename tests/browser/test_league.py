"""The projector page of a league, and the example bot that plays in one."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen

import pytest
from layout import resize
from live_server import PATIENCE_SECONDS, REPOSITORY, Server
from playwright.sync_api import Page, expect

# The lowest contrast between a cell's number and its background, as WCAG defines it.
LOWEST_CONTRAST = """() => {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  return Math.min(...[...document.querySelectorAll(".cell :enabled")].map((cell) => {
    const { color, backgroundColor } = getComputedStyle(cell);
    const ratio = luminance(color) / luminance(backgroundColor);
    return Math.max(ratio, 1 / ratio);
  }));
}"""
UNREADABLE_CELLS = """[...document.querySelectorAll(".cell :enabled")]
  .filter((cell) => parseFloat(getComputedStyle(cell).fontSize) < 9 || cell.scrollWidth > cell.clientWidth)
  .map((cell) => `${cell.textContent} in ${getComputedStyle(cell).fontSize}`)"""


def crowd(server: Server, count: int, step: int = 10) -> None:
    """Starts a server whose league `final` has had a round robin, won by `step` for each place later."""
    server.start()
    server.stop()
    with closing(sqlite3.connect(server.data)) as file, file:
        file.execute("INSERT INTO leagues (name) VALUES ('final')")
        for b in range(1, count + 1):
            file.execute(
                "INSERT INTO players (id, name, alias, password_hash) VALUES (?, ?, ?, '')",
                (b, f"steady-kestrel-{b}", f"alias-{b}"),
            )
            for a in range(1, b):
                lead = min(1000, (b - a) * step)
                row = (a, b, json.dumps([[-lead, lead]]), bytes(125))
                file.execute(
                    "INSERT INTO league_pairs VALUES ('final', ?, ?, NULL, 1, ?3, 0, 1000, ?4, ?4)", row
                )
    server.start()


def test_a_game_appears_live_and_its_bits_can_be_downloaded(
    page: Page, server: Server, tmp_path: Path
) -> None:
    server.start()
    page.goto(f"{server.url}?league=Final")
    expect(page.get_by_text("No league has this name yet")).to_be_visible()
    ada = server.join("ada")
    ada.ask("NEW duel league=final")
    replies = [ada.ask(f"MOVE {move % 2}") for move in range(1000)]
    opponent, score = replies[-1]["opponent"], replies[-1]["score"].replace("-", "−")

    expect(page.locator("tbody .score")).to_have_text(score)
    page.get_by_role("button", name=f"ada against {opponent}: {score}").click()
    expect(page.locator("#ending")).to_contain_text(f"Last game: {score} as the")
    assert len((page.locator("polyline").get_attribute("points") or "").split()) == 1001
    with page.expect_download() as download:
        page.get_by_text("Download the bits").click()
    download.value.save_as(tmp_path / "bits.csv")
    expected = [",".join(reply[key] for key in ("moves", "yours", "theirs", "score")) for reply in replies]
    assert (tmp_path / "bits.csv").read_text().splitlines()[1:] == expected

    server.run("league", "close", "final")
    expect(page.locator("#summary")).to_have_text("1 entrant · final standings")


@pytest.mark.parametrize("size", [(1920, 1080), (1024, 768)])
def test_forty_entrants_fit_a_projector(page: Page, server: Server, size: tuple[int, int]) -> None:
    crowd(server, 40)
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(f"{server.url}?league=final")
    expect(page.locator("tbody .name")).to_have_text([f"steady-kestrel-{n}" for n in range(40, 0, -1)])
    overflowing = """[...document.querySelectorAll("html, #standings, .name, .score")]
        .filter((e) => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 2)
        .map((e) => e.outerHTML.slice(0, 60))"""
    assert page.evaluate(overflowing) == []
    expect(page.locator("#crowded")).to_contain_text("Choose a cell, or fewer opponents.")
    page.get_by_label("Columns").select_option("bots")
    expect(page.locator("#crowded")).to_be_hidden()


def test_twelve_entrants_can_be_read_on_an_old_projector(page: Page, server: Server) -> None:
    crowd(server, 12, step=95)
    resize(page, "old projector")
    page.goto(f"{server.url}?board=League-Final")
    page.get_by_role("button", name="steady-kestrel-1 against steady-kestrel-12: −1000").click()
    expect(page.locator("#game")).to_be_visible()
    assert page.evaluate(UNREADABLE_CELLS) == []
    assert page.evaluate("document.documentElement.scrollHeight") == 768
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5, scheme


def test_the_scoreboard_and_a_mistyped_name_lead_to_the_league(page: Page, server: Server) -> None:
    crowd(server, 2)
    page.goto(server.url)
    page.get_by_role("link", name="League final").click()
    expect(page.locator("#summary")).to_have_text("2 entrants")
    page.goto(f"{server.url}?league=finall")
    expect(page.locator("#notice li")).to_have_text(["final 2 entrants", "house 0 entrants"])
    page.get_by_role("link", name="final").click()
    expect(page.locator("#summary")).to_have_text("2 entrants")


def test_a_pair_explains_an_abandoned_game_and_follows_the_standings(page: Page, server: Server) -> None:
    server.start()
    ada = server.join("ada")

    def abandon_a_game() -> int:
        ada.ask("NEW duel league=house")
        ada.ask("MOVE 0")
        return int(ada.ask("MOVE -1")["score"]) - 999

    score = abandon_a_game()
    page.goto(f"{server.url}?league=house")
    page.get_by_role("button", name="with an abandoned game").click()
    expect(page.locator("#forfeits")).to_be_visible()
    expect(page.locator("#ending")).to_contain_text(
        f"Then ada left or ran out of time and lost the other 999, so it counts as −{-score} for ada."
    )
    # She meets each of the twelve bots twice.
    for _ in range(23):
        abandon_a_game()
    expect(page.locator("#record")).to_contain_text("2 games")

    server.stop()
    server.start("--aliases")
    expect(page.locator("#hint")).to_contain_text("no longer in the standings")
    assert not re.search(r"\bada\b", page.content())


def test_a_large_league_lists_the_rest_and_works_by_keyboard(page: Page, server: Server) -> None:
    crowd(server, 50)
    page.goto(f"{server.url}?league=final")
    expect(page.locator("#rest .name")).to_have_text(["steady-kestrel-2", "steady-kestrel-1"])
    for key in ["Tab", "Tab", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#game h2")).to_have_text("steady-kestrel-48 against steady-kestrel-49")
    with urlopen(f"{server.url}api/leagues/final", timeout=PATIENCE_SECONDS) as response:
        assert len(json.load(response)["pairs"]) == 50 * 49 // 2


@pytest.mark.parametrize(("option", "games"), [("league=house", 12), ("opponent=cycle", 2)])
def test_the_example_bot_wins(server: Server, option: str, games: int) -> None:
    server.start()
    script = REPOSITORY / "examples/league_bot.py"
    command = [sys.executable, str(script), "ada", "secret", option, "127.0.0.1", str(server.port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bot:
        lines = [bot.stdout.readline() if bot.stdout else "" for _ in range(games)]
        bot.kill()
    scores = [int(dict(word.split("=") for word in line.split())["score"]) for line in lines]
    assert sum(scores) > 100 * games


def test_the_spoken_count_is_of_the_outcome_that_it_names(page: Page, server: Server) -> None:
    server.start()
    page.goto(f"{server.url}play")
    spoken = page.evaluate("""async () => {
        const url = performance.getEntriesByType("resource").find((it) => it.name.includes("bits.js")).name;
        const view = new (await import(url)).BitsView({ won: "Won", lost: "Lost" }, () => {});
        for (const isWon of [true, false, true]) view.add({ yours: "0", theirs: "1", isWon });
        await new Promise(requestAnimationFrame);
        return document.querySelector("#announcement").textContent;
    }""")
    assert spoken == "Won, 2 of 3"
