"""Sizes of windows, and what every page is checked for."""

WIDE = {"width": 1280, "height": 900}
NARROW = {"width": 360, "height": 740}
A4 = {"width": 680, "height": 1000}
"""Within margins of 15 mm."""


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
