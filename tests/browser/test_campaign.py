import pytest

from distbn.campaign.report.files import Files
from distbn.campaign.report.writing import write_report
from tests.browser.support import A4, NARROW, scrolls_sideways
from tests.campaign.stored import record, store

LONG = "bvd-mpso+refine population=200 alpha=particle <script>"
CUT_OFF = """() => [...document.querySelectorAll("table, img, pre")]
    .filter((each) => each.getBoundingClientRect().right > innerWidth + 1)
    .map((each) => each.outerHTML.slice(0, 200))"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    def records(loss, **more):
        truth = {"gap": -loss, "f1": 1 / loss, "shd_cpdag": loss, "held_out_log_likelihood": -loss}
        return [record(-123_456.0 - 100 * seed - loss, **truth, **more) for seed in range(8)]

    scores = {"tabu": records(2), LONG: records(30), "greedy": records(1, evaluations=900)}
    spec = f"max_evaluations = 200\n# {'a long remark ' * 30}"
    store(folder := tmp_path_factory.mktemp("campaign"), scores, spec, ["hailfinder"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Files, "_save_figure", lambda *_: None)  # the page has its own copies
        return write_report(folder)


def grid_of(page):
    return page.locator("table", has=page.locator("button", has_text="hailfinder-10")).first


def test_it_opens_with_the_verdict_and_marks_the_winner_in_a_grid_that_sorts(visit, report):
    page = visit(report)
    verdict = page.get_by_text("Score: tabu leads.")
    assert verdict.bounding_box()["y"] < 300
    assert "8 of greedy" in page.locator("header").inner_text()
    assert page.locator("main h2").all_inner_texts()[-1] == "Settings"
    assert grid_of(page).locator("tr:has(strong) td:first-child").all_inner_texts() == ["tabu"]
    assert page.evaluate("[...document.images].every((each) => each.naturalWidth && each.alt)")

    grid = grid_of(page)
    grid.locator("button", has_text="hailfinder-10").press("Enter")
    assert grid.locator("td:first-child").all_inner_texts() == [LONG, "tabu", "greedy"]


def test_it_is_legible_in_a_narrow_window_and_prints_whole_on_a4(visit, report):
    page = visit(report, NARROW)
    page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")
    assert not scrolls_sideways(page)
    panel = page.get_by_alt_text("Convergence by seconds: hailfinder-10")
    assert panel.evaluate("(image) => image.width / image.naturalWidth") > 0.9
    page.set_viewport_size(A4)
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF) == []


def test_a_verdict_reads_left_to_right_after_a_right_to_left_name(visit, tmp_path, no_figures):
    store(tmp_path, {"אב": [-1.0] * 8, "hc": [-2.0] * 8})
    cell = visit(write_report(tmp_path)).locator("td strong", has_text="אב leads").first
    name_is_left = """({ firstChild: text }) => {
      const [name, verb] = [0, 3].map((at) => {
        const range = new Range();
        range.setStart(text, at);
        range.setEnd(text, at + 1);
        return range.getBoundingClientRect().x;
      });
      return name < verb;
    }"""
    assert cell.evaluate(name_is_left)
