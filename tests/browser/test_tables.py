from distbn.report.page import Section, render_page, table
from tests.browser.support import NARROW, scrolls_sideways


def page_with(*parts):
    return render_page("Title", {}, [Section("Heading", parts)])


def test_a_table_sorts_by_value(visit):
    page = visit(page_with(table(["Name", "Loss"], [["a", 1000.0], ["b", 9.0]])), NARROW)
    page.get_by_role("button", name="Loss").click()
    assert page.locator("td.number").all_inner_texts() == ["9", "1,000.0"]
    assert not scrolls_sideways(page)
