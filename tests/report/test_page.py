import numpy as np

from distbn.report.page import Section, bullets, fields, folded, render_page, subheading, table
from tests.report.pages import Page

MARKUP = '<img src="x"> &amp;'


def test_every_part_keeps_text_as_text():
    parts = [MARKUP, table([MARKUP], [[MARKUP]]), bullets([MARKUP]), subheading(MARKUP)]
    parts.append(folded(MARKUP, fields({MARKUP: MARKUP})))
    page = Page(render_page(MARKUP, {MARKUP: MARKUP}, [Section(MARKUP, parts)]))
    assert not page.find("img")
    assert page.texts.count(MARKUP) == 14


def test_numbers_are_shown_for_people_and_sorted_by_value():
    rows = [["007", 12345, 0.25, np.float64(-1234.56)], ["b", np.int64(2), None, float("nan")]]
    page = Page(table(["name", "count", "share", "score"], rows, {"share": ".0%"}))
    assert page.rows[1:] == [["007", "12,345", "25%", "-1,234.6"], ["b", "2", "–", "–"]]
    keys = [cell["data-value"] for cell in page.find("td", "number")]
    assert keys == ["12345.0", "0.25", "-1234.56", "2.0", "", ""]


def test_a_long_table_counts_what_it_leaves_out():
    page = Page(table(["n"], ([n] for n in range(1500)), most=3))
    assert page.rows[1:] == [["0"], ["1"], ["2"]]
    assert "1,497 more" in page.texts[-1]
