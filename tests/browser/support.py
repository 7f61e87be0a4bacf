"""Chromium's flags, sizes of windows, and ways to use a page and to check it."""

OFFLINE = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-first-run", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"),
]
LEAN = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "RenderDocument,PaintHolding,OptimizationHints,Translate,AutofillServerCommunication,MediaRouter"
)
"""The address bar's menus are pages of their own, and take a third of a small test's time. The
flag replaces Playwright's, so it repeats those of its features that cost time or call out."""
WIDE = {"width": 1280, "height": 900}
NARROW = {"width": 360, "height": 740}
A4 = {"width": 680, "height": 1000}
"""Within margins of 15 mm."""
SEARCH = ".viewer [type=search]"
"""In a large page, CSS finds an element many times faster than a role or a label does."""


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def find(page, text):
    """Search for a variable in the picture."""
    page.fill(SEARCH, text)
    page.keyboard.press("Enter")


def view_box(page):
    return list(map(float, page.get_attribute(".canvas > svg", "viewBox").split()))


def in_view(page, selector):
    """Whether there are such shapes, and all lie wholly within the canvas."""
    inside = """(shapes) => shapes.length > 0 && shapes.every((shape) => {
      const [box, canvas] = [shape, shape.closest(".canvas")].map((e) => e.getBoundingClientRect());
      return box.left >= canvas.left && box.right <= canvas.right
        && box.top >= canvas.top && box.bottom <= canvas.bottom;
    })"""
    return page.locator(selector).evaluate_all(inside)


def rows_of(page, selector):
    """The texts of the cells, in the rows that are shown."""
    texts = "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    return page.locator(f"{selector} tr:not([hidden])").evaluate_all(texts)


def cut_off_tables(page):
    """The headings of those that reach past the window, or past the box around them."""
    found = """(tables) => tables.filter((table) => {
      const [box, around] = [table, table.parentElement].map((e) => e.getBoundingClientRect());
      return box.right > Math.min(around.right, innerWidth) + 1 || box.bottom > around.bottom + 1;
    }).map((table) => table.tHead.textContent)"""
    return page.locator("table").evaluate_all(found)


def wait_for_answers(page):
    page.wait_for_selector(".ask[aria-busy=false]")
