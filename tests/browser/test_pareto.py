import pytest

import distbn
from tests.browser.support import A4, NARROW, cut_off_tables, scrolls_sideways
from tests.support import as_frame, random_table

TARGET = "<b>{class}</b>"
FRAME = as_frame(random_table(7, variables=9, rows=200, parents=4)).rename(columns={"v001": TARGET})
SHOWN = "[data-part]:not([hidden])"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pareto")
    result = distbn.learn_pareto(FRAME, TARGET, generations=6, islands=3, workers=1, out=folder)
    assert len(result.front) > 2
    return result, folder / "report.html"


def shown(page):
    """The name of the network in view, and its arcs as Graphviz drew them."""
    ends = """(part) => {
      const names = [...part.querySelectorAll(".canvas .node")];
      const nearest = ({ x, y }) => {
        const away = (node) => {
          const box = node.getBBox();
          const [across, up] = [[x, box.x, box.width], [y, box.y, box.height]].map(
            ([at, start, length]) => Math.max(start - at, 0, at - start - length));
          return Math.hypot(across, up);
        };
        return names.reduce((best, node) => (away(node) < away(best) ? node : best));
      };
      return [...part.querySelectorAll(".canvas .edge")].map((edge) => {
        const tips = [edge.querySelector("path").getPointAtLength(0),
          edge.querySelector("polygon").points[1]];
        return tips.map((tip) => nearest(tip).querySelector("text").textContent);
      });
    }"""
    part = page.locator(SHOWN)
    return part.get_attribute("data-part"), sorted(map(tuple, part.evaluate(ends)))


def test_a_click_on_a_point_or_a_row_shows_its_network(run, visit):
    result, report = run
    page = visit(report)
    assert page.inner_text("h1").startswith(f"Classifiers for {TARGET},")
    assert shown(page) == (f"Member {result.picked}", result.network.arcs)
    for number in (0, len(result.front) - 1):
        page.locator(f"svg [data-shows='Member {number}']").last.click()
        assert shown(page) == (f"Member {number}", result.member(number).arcs)
        assert f"error {result.front.error[number]:.2%}" in page.inner_text(SHOWN)
    page.click("tr[data-shows='Naive Bayes']")
    assert shown(page) == ("Naive Bayes", [(TARGET, name) for name in sorted(FRAME)[1:]])


def test_the_keyboard_reaches_every_network(run, visit):
    result, report = run
    page = visit(report)
    page.locator("svg [data-shows='Member 0']").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert shown(page) == ("Member 1", result.member(1).arcs)
    page.locator(".one-of select").focus()
    page.keyboard.press("ArrowDown")
    assert shown(page) == ("Member 2", result.member(2).arcs)
    page.keyboard.press("End")
    assert page.locator("tr[aria-current=true] td").first.inner_text() == "Hill climbing"


def test_it_fits_a_narrow_window_and_a_sheet_of_paper(run, visit):
    page = visit(run[1], NARROW)
    page.locator(".one-of select").select_option("TAN")
    assert not scrolls_sideways(page)
    assert page.locator(f"{SHOWN} .canvas").bounding_box()["width"] > 0.8 * NARROW["width"]
    page.set_viewport_size(A4)
    page.emulate_media(media="print")
    assert not cut_off_tables(page)
