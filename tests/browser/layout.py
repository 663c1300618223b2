"""Checks that a page fits each kind of screen, with no text cut."""

from playwright.sync_api import Page

SCREENS = {"old projector": (1024, 768), "phone": (360, 740), "projector": (1920, 1080)}

# Lists whatever sticks out of the screen or out of its card, and text that its own box cuts short.
FAULTS = """(mayScrollDown) => {
  const root = document.documentElement;
  const found = [];
  if (root.scrollWidth > root.clientWidth) found.push("page width");
  if (!mayScrollDown && root.scrollHeight > root.clientHeight) found.push("page height");
  for (const part of document.querySelectorAll("body *")) {
    // These scroll by design.
    if (!part.checkVisibility() || part.closest(".visually-hidden, .tape, #lines, input, progress")) continue;
    const [inner, outer] = [part, part.closest(".card") ?? part].map((box) => box.getBoundingClientRect());
    const outside = inner.left < outer.left || inner.right > outer.right || inner.bottom > outer.bottom;
    const hides = getComputedStyle(part).overflow.includes("hidden");
    const cut = hides && (part.scrollWidth > part.clientWidth || part.scrollHeight > part.clientHeight);
    if (inner.width > 0 && (outside || cut)) found.push(part.outerHTML.slice(0, 80));
  }
  return found;
}"""


def resize(page: Page, screen: str) -> None:
    width, height = SCREENS[screen]
    page.set_viewport_size({"width": width, "height": height})
    page.wait_for_function(f"() => innerWidth === {width} && innerHeight === {height}")
    # The page redraws in its next frame. An observer runs last in that frame, even under a stopped clock.
    page.evaluate("new Promise((done) => new ResizeObserver(() => done()).observe(document.body))")


def assert_fits(page: Page, *, may_scroll: bool = False) -> None:
    """A phone may always scroll, but only down. It leaves the page on the projector."""
    for screen in SCREENS:
        resize(page, screen)
        assert page.evaluate(FAULTS, may_scroll or screen == "phone") == [], screen
