import shutil
import subprocess
from itertools import pairwise

import pytest
from markupsafe import Markup

from distbn.report.chart import Point, Series, chart
from distbn.report.page import Section, folded, one_of, render_page, table
from tests.browser.support import A4, NARROW, cut_off_tables, rows_of, scrolls_sideways


def page_with(*parts):
    return render_page("Title", {}, [Section("Heading", parts)])


def test_a_table_sorts_by_value_and_wraps_its_text_to_fit(visit):
    rows = [[*["a question " * 9] * 4, loss] for loss in (1000.0, 9.0)]
    page = visit(page_with(table([*"abcd", "Loss"], rows)))
    assert not cut_off_tables(page)
    page.get_by_role("button", name="Loss").press("Enter")
    assert page.locator("td.number").all_inner_texts() == ["9", "1,000.0"]
    page.set_viewport_size(NARROW)
    assert not scrolls_sideways(page)


def test_a_filter_finds_one_variable_among_hundreds_of_arcs(visit):
    page = visit(page_with(table(["From", "To"], pairwise(f"x{n}" for n in range(400)))))
    search = page.locator(".filter input")
    search.fill("X12")
    assert rows_of(page, "tbody") == [["x11", "x12"], ["x12", "x13"]]
    assert page.inner_text(".filter .note") == "2 of 399 rows"
    search.fill("99")
    assert len(rows_of(page, "tbody")) == 7
    search.fill("")
    assert len(rows_of(page, "tbody")) == 399


def test_every_column_and_row_is_printed_on_a4(visit):
    wide = table([f"Predicted class {n}" for n in range(24)], [[1234.5] * 24] * 40)
    wordy = table(list("abcde"), [["a_name_without_any_space_" * 4, *["a question " * 9] * 3, 1]])
    page = visit(page_with(wide, folded("More", wordy)), A4)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(cut_off_tables(page)) == 2
    page.emulate_media(media="print")
    assert page.locator("details table").is_visible()
    assert not cut_off_tables(page)
    lines = (
        "(cell) => Math.round(cell.clientHeight / parseFloat(getComputedStyle(cell).lineHeight))"
    )
    assert page.locator("th").first.evaluate(lines) <= 3  # one for each word, and none is broken


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext")
def test_a_printed_table_has_its_headings_on_every_sheet(visit):
    pdf = visit(page_with(table(["Loss"], [["a row"]] * 90))).pdf(format="A4")
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True).stdout.decode()
    sheets = [sheet for sheet in text.split("\f") if "a row" in sheet]
    assert len(sheets) > 1
    assert all("Loss" in sheet for sheet in sheets)


def test_a_row_a_point_or_the_list_brings_up_one_part_of_several(visit):
    parts = {name: Markup("<p class=part>{}</p>").format(name) for name in ("a", '"b"', "c")}
    points = chart([Series("", [Point(0, 0), Point(1, 1, shows="c")], marker="dot")], "x", "y")
    rows = table(["Name"], [["none"], ["second"]], shows=[None, '"b"'])
    page = visit(page_with(points, rows, one_of("Network", parts, first="a")))
    shown = page.locator(".part:visible")
    assert shown.all_inner_texts() == ["a"]
    page.get_by_role("row", name="second").press("Enter")
    assert shown.all_inner_texts() == ['"b"']
    assert page.inner_text("[aria-current=true]") == "second"
    page.click(".marker[data-shows]")
    assert shown.all_inner_texts() == ["c"]
    page.locator("tr[data-shows]").dispatch_event("click", {"detail": 2})  # of a double click
    assert shown.all_inner_texts() == ["c"]
    page.get_by_label("Network").select_option("a")
    assert shown.all_inner_texts() == ["a"]
