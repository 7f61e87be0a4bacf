"""What holds for the page of every kind of run."""

import getpass
import re
import socket

import pytest

import distbn
from tests.browser.support import A4, NARROW, cut_off_tables, scrolls_sideways
from tests.report.pages import Page

KINDS = ["learn", "fit", "ensemble", "posterior", "validate"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_page_leads_with_findings_and_fits_a_phone_and_paper(visit, runs, kind):
    page = visit(runs[kind] / "report.html", NARROW)
    headings = page.locator("h2").all_inner_texts()
    assert headings[:2] == ["What was found", "What to be careful about"]
    assert headings[-1] == "Settings"
    assert "300 rows" in page.inner_text(".findings")
    if kind != "validate":
        page.locator(".node").first.click()
        page.locator("aside .states button").first.click()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")  # it unfolds everything
    assert not scrolls_sideways(page)
    page.set_viewport_size(A4)
    page.emulate_media(media="print")
    assert not cut_off_tables(page)
    assert not scrolls_sideways(page)


@pytest.mark.parametrize("kind", KINDS)
def test_a_page_tells_nothing_of_the_machine(runs, kind):
    path = runs[kind] / "report.html"
    source = path.read_text(encoding="utf-8")
    text = " ".join(Page(source).texts)
    assert "from survey.csv." in text
    assert not [word for word in ("Jane", "Doe", runs[kind].parent.name) if word in source]
    assert not {socket.gethostname(), getpass.getuser()} & set(re.findall(r"[\w.-]+", text))


def test_a_run_without_generations_says_that_none_ran(visit):
    result = distbn.learn(distbn.load("asia").sample(100), time_limit=1e-9, workers=1)
    page = visit(result._report())
    assert "No generation ran" in page.inner_text(".cautions")
    text = page.inner_text("body")
    assert not re.search("islands? ran", text)
    assert "stopped by its time limit" in text


def test_a_notebook_shows_findings_and_the_picture(visit):
    result = distbn.fit("asia", distbn.load("asia").sample(300))
    page = visit(f"<!doctype html><meta charset=utf-8>{result._repr_html_()}", NARROW)
    assert page.get_by_text("was fitted to 300 rows").is_visible()
    assert page.locator(".node").count() == 8
    assert not scrolls_sideways(page)
