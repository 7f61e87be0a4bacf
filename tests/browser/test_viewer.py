"""The picture: finding, moving, opening a variable, the threshold, and saving."""

from dataclasses import replace
from itertools import pairwise, product
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

import distbn
from distbn.data.table import Variable
from distbn.graph.dag import Dag
from distbn.model.network import Network, model_of
from distbn.record import Strength
from distbn.report import ask
from distbn.report.network import graph_view
from distbn.report.page import Section, one_of, render_page
from distbn.report.run import Additions, render_run
from tests.browser.support import (
    A4,
    NARROW,
    SEARCH,
    cut_off_tables,
    find,
    in_view,
    rows_of,
    scrolls_sideways,
    view_box,
)
from tests.model.networks import network_of
from tests.report.pages import network, page_of, record

CHAIN = network("abcd", [("a", "b"), ("b", "c")])


def test_a_variable_is_found_among_hundreds_and_stays_in_view(visit, monkeypatch):
    monkeypatch.setattr(ask, "MOST_BYTES", 0)  # or the page works out every prior meanwhile
    truth = distbn.load("andes")
    page = visit(page_of(truth))
    whole, name = view_box(page), "SNode_3"  # far from the centre of its neighbours
    neighbours = truth.parents(name) + [child for parent, child in truth.arcs if parent == name]
    find(page, name.lower())
    assert page.locator(".neighbours button").all_inner_texts() == neighbours
    assert sorted(page.locator(".near.node text").all_text_contents()) == sorted(
        [name, *neighbours]
    )
    assert in_view(page, ".near.node")
    assert page.locator(".chosen").bounding_box()["height"] > 18
    found = view_box(page)
    page.click("[name=in]")
    for _ in range(5):
        assert in_view(page, ".chosen")
        page.keyboard.press("+")
    assert in_view(page, ".chosen")
    assert view_box(page)[2] < found[2] / 3

    canvas = page.locator(".canvas").bounding_box()
    page.mouse.move(canvas["x"] + 20, canvas["y"] + 20)
    page.mouse.down()
    page.mouse.move(canvas["x"] + canvas["width"], canvas["y"] + 200)
    page.mouse.up()
    assert not in_view(page, ".chosen")
    page.press(SEARCH, "Enter")
    assert view_box(page) == pytest.approx(found)

    find(page, "no such name")
    assert "No name or label has" in page.inner_text(".viewer [role=status]")
    page.click("[name=all]")
    assert view_box(page) == pytest.approx(whole)


def test_a_double_click_opens_the_variable_under_it(visit):
    page = visit(page_of(network("abcdefgh", pairwise("abcdefgh"))))
    page.locator(".node", has_text="g").dblclick()
    assert page.inner_text("aside > h3") == "g"
    page.locator(".neighbours button").first.dblclick()
    assert page.inner_text("aside > h3") == "f"


def test_long_names_leave_room_for_the_bars_and_for_each_other(visit):
    names = [f"the answer to question {number}" for number in range(4)]
    states = ("no", "yes, but only after a reminder")
    star = network(["hub", *names], [("hub", name) for name in names], states)
    page = visit(page_of(star), NARROW)
    find(page, "hub")
    assert page.locator("aside span.bars").first.bounding_box()["width"] > 0.7 * NARROW["width"]
    sides = """(shapes) => shapes.map((shape) => shape.getBoundingClientRect())
      .map(({ left, right }) => [left, right])"""
    children = sorted(page.locator(".near.node:not(.chosen)").evaluate_all(sides))
    assert len(children) == 4
    assert all(one[1] <= other[0] + 1 for one, other in pairwise(children))


def test_the_picture_is_moved_and_read_by_keys_alone(visit):
    page = visit(page_of(CHAIN))
    find(page, "b")
    while not page.locator(".canvas:focus").count():
        page.keyboard.press("Tab")
    for key, moved in [("Right", (1, 0)), ("Down", (0, 1)), ("Left", (-1, 0)), ("Up", (0, -1))]:
        before, scrolled = view_box(page), page.evaluate("scrollY")
        page.keyboard.press(f"Arrow{key}")
        assert tuple(np.sign(np.subtract(view_box(page), before).round(6))) == (*moved, 0, 0)
        assert page.evaluate("scrollY") == scrolled
    while not page.locator(".neighbours button:focus").count():
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.inner_text("aside > h3:focus") == "a"
    before = view_box(page)
    page.keyboard.press("ArrowDown")
    assert view_box(page)[1] > before[1]
    page.keyboard.press("Escape")
    assert page.is_hidden("aside")
    assert page.locator(".canvas:focus").count()


def test_a_table_with_several_parents_is_whole_and_has_its_rows(visit):
    parents = [Variable(f"a long name of parent {n}", ("low", "middle", "high")) for n in range(5)]
    variables = [*parents, Variable("child", tuple("vwxyz"))]
    dag = Dag([each.name for each in variables], [(each.name, "child") for each in parents])
    truth = network_of(variables, dag, np.random.default_rng(0))
    fitted = distbn.fit(truth, truth.sample(3000)).network
    page = visit(page_of(fitted))
    find(page, "child")
    expected = fitted.probabilities("child", rows=True)
    head, *lines = rows_of(page, ".parameters")
    assert head == [*expected.index.names, "Rows", *"vwxyz"]
    assert [tuple(line[:5]) for line in lines] == list(expected.index)
    figures = np.array([line[5:] for line in lines], float)
    assert figures == pytest.approx(expected[["rows", *"vwxyz"]].to_numpy(), abs=0.00051)
    assert page.locator(".few").count() == (expected["rows"] < 10).sum() > 0
    assert not cut_off_tables(page)
    page.press(".to-parameters", "Enter")
    assert 0 < page.locator(".parameters .scroller:focus").bounding_box()["y"] < 200


def test_states_are_in_numeric_or_declared_order(visit):
    ranges, declared = ["<=2", "(2, 10]", "(10, 100]", ">100"], ["never", "at times", "daily"]
    variables = [
        Variable("amount", tuple(sorted(ranges))),
        Variable("q7", tuple(declared), ordered=True, label="How often?"),
    ]
    dag = Dag(["amount", "q7"], [("amount", "q7")])
    small = network_of(variables, dag, np.random.default_rng(0))
    page = visit(page_of(small))
    find(page, "often")
    head, *lines = rows_of(page, ".parameters")
    assert head == ["amount", *declared]
    assert [line[0] for line in lines] == ranges
    figures = np.array([line[1:] for line in lines], float)
    assert figures == pytest.approx(small.probabilities("q7").loc[ranges].to_numpy(), abs=0.00051)
    for selector in (".cards .states bdi", "td .state"):
        assert page.locator(selector).all_inner_texts() == [*ranges, *declared]
    assert page.locator("[name=state] option").all_inner_texts() == ranges
    assert page.text_content(".chosen text") == "q7: How often?"


def consensus_page(further=("a", "d"), **settings):
    pairs = [
        Strength.of("a", "b", 1.0, 0.9, 0.8, 0.0, 0.2),
        Strength.of("b", "c", 0.6, 0.3, 0.1, 0.5, 0.4),
        Strength.of("c", "d", 0.4, 0.5, 0.0, 0.0, 1.0),
        Strength.of(*further, 0.2, 1.0, 1.0, 0.0, 0.0),
    ]
    saved = record(CHAIN, "ensemble")
    saved["settings"] |= settings
    strengths = {pair[:2]: pair.strength for pair in pairs}
    return render_run(CHAIN, saved, (), strengths, added=Additions(pairs=pairs))


def drawn_pairs(page):
    titles = page.locator(".edge:not([hidden]) title").all_text_contents()
    return sorted("".join(filter(str.isalpha, title.split("\n")[0])) for title in titles)


def test_a_slider_sets_the_threshold(visit):
    page = visit(consensus_page())
    assert drawn_pairs(page) == ["ab", "bc"]
    assert ["b", "c", "against the vote", "0.60", "0.10", "0.50", "0.40"] in rows_of(page, "tbody")
    assert "Turned against the vote" in page.inner_text(".cautions")
    slider = page.get_by_role("slider")
    for value, pairs in [("1", "ab"), ("0.1", "ab ad bc cd"), ("0.6", "ab"), ("0.4", "ab bc")]:
        slider.fill(value)
        assert drawn_pairs(page) == pairs.split()
    find(page, "d")
    slider.press("ArrowLeft")
    assert page.locator(".neighbours li").all_text_contents() == ["c0.40"]
    assert "2 arcs, and 1 further pair." in page.inner_text(".threshold .note")
    page.get_by_role("button", name="Back to the run's 0.5").click()
    assert drawn_pairs(page) == ["ab", "bc"]


def test_a_further_pair_is_drawn_around_the_variables_between_its_ends(visit):
    page = visit(consensus_page(further=("a", "c")))
    page.get_by_role("slider").fill("0.1")
    crosses = """(curve) => {
      const middle = document.querySelector("[data-id=node2]");
      const { x: left, y: top, width, height } = middle.getBBox();
      return Array.from({ length: curve.getTotalLength() }, (_, at) => curve.getPointAtLength(at))
        .some(({ x, y }) => x > left && x < left + width && y > top && y < top + height);
    }"""
    assert not page.locator(".edge.added", has_text="0.20").locator("path").first.evaluate(crosses)


def test_the_slider_follows_a_fusion_that_counts_each_direction_alone(visit):
    page = visit(consensus_page(fusion="paper"))
    page.get_by_role("slider").fill("0.3")
    assert "cd" not in drawn_pairs(page)


def saved(page, kind, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Save as {kind}").click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_the_view_is_saved_as_it_is_seen(visit, tmp_path):
    page = visit(consensus_page())
    page.get_by_role("slider").fill("0.7")
    find(page, "a")
    figure = ElementTree.parse(saved(page, "SVG", tmp_path))
    opacities = {each.text: each.get("fill-opacity") for each in figure.iterfind(".//{*}text")}
    assert [opacities[name] for name in "abcd"] == ["1", "1", "0.25", "0.25"]
    assert "Directed by the vote" in opacities
    assert len([g for g in figure.iterfind(".//{*}g") if "edge" in g.get("class", "")]) == 1

    def height_in_view():
        picture = ElementTree.parse(saved(page, "SVG", tmp_path)).find("{*}svg")
        return float(picture.get("viewBox").split()[3])

    before = height_in_view()
    page.get_by_label("Zoom in").click(click_count=3)
    assert height_in_view() < before
    pixels = (255 * imread(saved(page, "PNG", tmp_path))).round()
    assert (pixels == (0xFF, 0xE2, 0xB0, 255)).all(axis=-1).any()  # the chosen variable's colour


def test_names_stay_text_wherever_they_are_shown(visit, tmp_path):
    names = ["</script><img src=x>", "<!--", "__proto__", 'it\'s "so"', "שלום", "年龄", 'a id="b"']
    states = ("<img src=x>", "__proto__")
    arcs = [*product(names[:2], names[2:4]), ("שלום", "年龄")]
    model = model_of(network(names, arcs, states))
    label = "<img src=x>\x01 Ever smoked?"
    variables = {**model.variables, "<!--": replace(model.variables["<!--"], label=label)}
    page = visit(page_of(Network(replace(model, variables=variables))))
    for name in names:
        find(page, name)
        assert page.text_content("aside > h3") == name
        assert tuple(rows_of(page, ".parameters")[0][-2:]) == states
    figure = ElementTree.parse(saved(page, "SVG", tmp_path))
    assert set(names) - {each.text for each in figure.iterfind(".//{*}text")} == {"<!--"}
    assert page.evaluate("document.images.length") == 0


def test_right_to_left_names_keep_their_order_and_their_question_marks(visit):
    pair = network(["אב?", "בן"], [("אב?", "בן")])
    page = visit(render_run(pair, record(pair) | {"blank_arcs": [["אב?", "בן"]]}, ()))
    parent, child = (page.locator(".arcs").get_by_text(name) for name in ("אב", "בן"))
    assert parent.bounding_box()["x"] < child.bounding_box()["x"]
    mark_is_left = """(holder) => {
      const [first, last] = [0, 2].map((at) => {
        const range = new Range();
        range.setStart(holder.firstChild, at);
        range.setEnd(holder.firstChild, at + 1);
        return range.getBoundingClientRect().x;
      });
      return last < first;
    }"""
    for holder in ("td", ".node text"):
        assert page.locator(holder, has_text="אב?").first.evaluate(mark_is_left)


def test_a_long_name_without_spaces_stays_on_the_paper(visit):
    alone = network(["a", "b", "name_" * 40], [("a", "b")])
    page = visit(page_of(alone), A4)
    page.emulate_media(media="print")
    assert not scrolls_sideways(page)


def test_the_warning_about_blanks_is_seen_without_scrolling(visit):
    names = [f"question {number}" for number in range(60)]
    arcs = [["hub", name] for name in names]
    star = network(["hub", *names], map(tuple, arcs))
    page = visit(render_run(star, record(star) | {"blank_arcs": arcs}, ()))
    assert page.locator("[role=alert] span").all_inner_texts() == list(map(" → ".join, arcs))
    box = page.locator("[role=alert]").bounding_box()
    assert 0 < box["y"] + box["height"] < 450


def test_a_viewer_that_was_hidden_fits_its_picture_when_it_is_shown(visit):
    variables = model_of(CHAIN).variables
    dags = {"first": Dag("abcd", []), "second": model_of(CHAIN).dag}
    views = {key: graph_view(dag, variables, highlight="c") for key, dag in dags.items()}
    page = visit(render_page("", {}, [Section("", [one_of("Member", views, "first")])]))
    page.get_by_label("Member").select_option("second")
    second = page.locator("[data-part=second]")
    second.locator(".highlighted").click()
    assert second.locator(".neighbours button").all_inner_texts() == ["b"]
    assert in_view(page, "[data-part=second] .near.node")
