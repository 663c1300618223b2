"""Takes a page's timers off real time, so that a slow machine cannot fire one between two steps."""

from playwright.sync_api import Page

TURN_MS = 10_000


def stop_clock(page: Page) -> None:
    """Call it before the page loads. `install` alone would leave the clock running."""
    page.clock.install(time=0)
    page.clock.pause_at(3600)


def next_turn(page: Page) -> None:
    """Moves the scoreboard's stopped clock on by one turn."""
    # This opens a new stream. Two turns without a message would make the old one stale.
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    page.clock.fast_forward(TURN_MS)
