import re
from itertools import pairwise

import pandas as pd
import pytest

import distbn
from distbn.graph.dag import Dag
from distbn.model.network import model_of
from distbn.record import Strength
from distbn.registry import find_score
from distbn.report import run
from distbn.report.page import Section
from distbn.report.run import Additions, notebook_view, render_run
from distbn.scoring.graphs import score_dag, score_losses
from tests.report.pages import Page, network, record, ring_history
from tests.support import as_frame, random_table

CHAIN = network("abcd", [("a", "b"), ("b", "c")])


def directions(network, **knowledge):
    page = Page(render_run(network, record(network, **knowledge), ()))
    found = {row[0] + row[1]: row[2] for row in page.rows if len(row) == 3}
    dashed = [line for line in page.find("path") if line.get("stroke-dasharray") == "5,2"]
    assert len(dashed) == list(found.values()).count("cannot be told")
    return found


def arc_rows(html):
    return Page(html[html.index("<h2>Arcs") : html.index("<h2>Data")].split("</table>")[0]).rows[1:]


def widths(html):
    return [float(width) for width in re.findall(r'<path fill[^>]*stroke-width="([\d.]+)"', html)]


def test_a_run_saves_a_page_that_needs_nothing_else(tmp_path):
    result = distbn.learn(as_frame(random_table(0)), generations=7)
    result.save(tmp_path)
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    page = Page(html)
    assert "http" not in html.replace("http-equiv", "")
    links = [each[key] for _, each in page.elements for key in ("src", "href") if key in each]
    assert all(link.startswith("#") for link in links)
    assert {"Network", "Arcs", "Search", "Data", "Settings", "order-ga"} <= set(page.texts)
    assert f"{result.score:,.1f}" in page.texts
    assert len(page.find("g", "node")) == len(result.network.variables)
    assert sorted((row[0], row[1]) for row in arc_rows(html)) == result.network.arcs
    assert len(set(widths(html))) > 1


def test_a_run_outlives_its_report(tmp_path, monkeypatch, caplog):
    def fail(*arguments):
        raise MemoryError

    result = distbn.learn(as_frame(random_table(0)), algorithm="hc")
    monkeypatch.setattr(run, "render_run", fail)
    result.save(tmp_path)
    assert distbn.load(tmp_path).arcs == result.network.arcs
    assert (tmp_path / "run.json").exists()
    assert not list(tmp_path.rglob("*report*"))
    assert "saved without report.html: MemoryError" in caplog.text


@pytest.mark.parametrize("score", ["bic", "k2"])
def test_an_arcs_strength_is_the_score_lost_without_it(score):
    table = random_table(1)
    dag = model_of(distbn.learn(as_frame(table), algorithm="hc").network).dag
    whole = score_dag(table, dag, find_score(score))
    without = {
        arc: score_dag(table, Dag(dag.nodes, set(dag.arcs) - {arc}), find_score(score))
        for arc in dag.arcs
    }
    assert without
    assert score_losses(table, dag, find_score(score)) == pytest.approx(
        {a: whole - s for a, s in without.items()}
    )


def test_knowledge_directs_arcs_that_the_data_cannot():
    assert directions(CHAIN) == {"ab": "cannot be told", "bc": "cannot be told"}
    assert directions(CHAIN, required=[["a", "b"]]) == {
        "ab": "required",
        "bc": "from the knowledge",
    }
    assert directions(CHAIN, forbidden=[["c", "b"]]) == {
        "ab": "cannot be told",
        "bc": "from the knowledge",
    }
    assert set(directions(CHAIN, tiers=[["a"], ["b"]]).values()) == {"from the knowledge"}
    collider = network("abc", [("a", "c"), ("b", "c")])
    assert set(directions(collider).values()) == {"in this network's class"}


def test_widths_follow_losses_by_their_root_and_shares_as_they_are():
    def drawn(command, first, second):
        strengths = dict(zip(CHAIN.arcs, (first, second), strict=True))
        return widths(render_run(CHAIN, record(CHAIN, command), (), strengths))

    assert drawn("learn", 400, 100) == drawn("ensemble", 1, 0.5) == [3, 1.75]
    assert drawn("learn", 400, -7) == [3, 0.5]


def test_migrations_are_marked_where_they_arrive():
    page = Page(render_run(CHAIN, record(CHAIN), ring_history(islands=3, epochs=4)))
    assert "3 islands ran for 4 epochs and took in 9 migrants." in page.texts
    assert page.texts.count("Island 0 took in 1 migrant from 2") == 3
    # Island 0 is always ahead, so only what islands 1 and 2 receive is news.
    assert len([each for each in page.find("g", "series") if each["color"] == "#8795a3"]) == 6
    assert ["0", "hc", "-997.0", "11", "12", "30", "3"] in page.rows


@pytest.mark.parametrize(("islands", "epochs"), [(4096, 10), (10, 2500)])
def test_the_page_stays_small_however_long_the_history(islands, epochs):
    assert len(render_run(CHAIN, record(CHAIN), ring_history(islands, epochs))) < 400_000


def test_a_kind_of_run_adds_sections_after_the_arcs():
    sections = [Section("Members", ["All agree."])]
    html = render_run(CHAIN, record(CHAIN, "ensemble"), ring_history(3, 1), None, sections)
    titles = ["Network", "Ask the network", "Arcs", "Members", "Data", "Search", "Settings"]
    assert re.findall("<h2>(.*)</h2>", html)[2:] == titles


def test_the_page_and_the_notebook_name_every_arc_that_only_blanks_support():
    names = [f"q{number}" for number in range(60)]
    star = network(["hub", *names], [("hub", name) for name in names])
    warned = record(star) | {"blank_arcs": [["hub", name] for name in names[1:]]}
    for html in (render_run(star, warned, ()), notebook_view(star, warned)):
        top = Page(html[: html.index("<svg")]).texts
        assert [after for text, after in pairwise(top) if text == "→"] == names[1:]
        assert "Only blanks support 59 arcs." in top
        assert any("--missing em" in text for text in top)
    marks = {row[1]: row[3] for row in arc_rows(render_run(star, warned, ()))}
    assert marks == dict.fromkeys(names, "yes") | {"q0": "no"}
    assert "blanks" not in render_run(star, record(star) | {"blank_arcs": []}, ())


def test_the_rounds_of_em_and_the_log_prior_are_shown():
    rounds = [
        {"log_likelihood": -1500.0 + gain, "score": -1600.0 + gain, "arcs": 2, "seconds": 0.25}
        for gain in (0, 40)
    ]
    page = Page(render_run(CHAIN, record(CHAIN) | {"em_rounds": rounds, "log_prior": -7.25}, ()))
    assert ["2", "-1,460.0", "-1,560.0", "2", "0.25"] in page.rows
    assert page.texts[page.texts.index("Log prior") + 1] == "-7.2"


def test_the_page_says_how_the_rows_were_taken_and_what_was_believed():
    frame = as_frame(random_table(0, variables=4, rows=200))
    frame.loc[:9, "v000"] = frame.loc[5:24, "v001"] = None
    frame = frame.assign(n=2, w=[1, 3] * 100, set=["", "v002"] * 100)
    reading = {"counts": "n", "survey_weights": "w", "interventions": "set", "missing": "em"}
    knowledge = {"beliefs": [["v002", "v003", 0.9]], "sparsity": 0.8}
    result = distbn.learn(frame, keep_missing="v001", knowledge=knowledge, **reading)
    texts = Page(result._report()).texts
    assert {
        "Each line counts as often as n says.",
        "Weighted by w: the effective sample size is 320.0.",
        "Set by experiment, as set says: v002.",
        "EM estimates 20 missing values: v000 (20).",
        "Missing stays a state of its own in v001 (40).",
        "EM rounds",
    } <= set(texts)
    beside = dict(pairwise(texts))
    assert (beside["Rows"], beside["Effective rows, as weighted"]) == ("400", "320.0")
    assert "beliefs v002 → v003 (0.9) sparsity 0.8" in " ".join(texts)


def findings(html):
    return " ".join(Page(html[: html.index("<nav")]).texts)


def test_the_findings_name_what_is_strong_and_what_is_open():
    star = network("abcdef", [("a", "d"), ("b", "d"), ("c", "d"), ("c", "e")])
    losses = dict(zip(star.arcs, (5.0, 1.0, 20.0, 9.0), strict=True))
    said = findings(render_run(star, record(star), (), losses))
    assert "From 100 rows, the search found 4 arcs among 6 variables." in said
    assert "Best supported by the data: c → d c — e a → d Most" in said
    assert "Most connected: d , with 3 arcs." in said
    assert "Joined to no other variable: f ." in said
    assert "the direction of 3 of 4 arcs follows from them." in said


def test_the_cautions_say_what_reading_did_and_which_given_arcs_lack_support():
    frame = as_frame(random_table(0, variables=2, rows=200))
    frame = frame.assign(size=[n / 7 for n in range(200)], noise=["x", "y", "y", "x"] * 50)
    frame.loc[:9, "v000"] = None
    arcs = [("v000", "v001"), ("size", "noise")]
    said = findings(distbn.fit(arcs, frame)._report())
    assert "differences within a range are lost: size ." in said
    assert "Values are missing in 10 rows. Missing counts as a state" in said
    assert re.search("The data do not support [^.]*size → noise", said)
    assert "They were estimated" in findings(distbn.fit(arcs, frame, missing="em")._report())


@pytest.mark.parametrize(
    ("changes", "caution"),
    [
        ({"stopped_because": "interrupted"}, "The run was interrupted."),
        ({"stopped_because": "rounds"}, "before its estimates of the missing values had settled"),
        ({"members": 7}, "Only 7 of 10 members voted"),
        ({"members": 1}, "strengths mean nothing"),
    ],
)
def test_a_run_that_was_cut_short_says_so(changes, caution):
    whole = record(CHAIN, "ensemble")
    assert caution not in findings(render_run(CHAIN, whole, ()))
    assert caution in findings(render_run(CHAIN, whole | changes, ()))


def test_notices_from_reading_are_among_the_cautions():
    noted = record(CHAIN)
    noted["data"]["notices"] = [f"Column {number} of folder/survey.csv." for number in range(6)]
    said = findings(render_run(CHAIN, noted, ()))
    assert "Column 3 of survey.csv. The report's Data section has 2 more notices" in said


def test_a_regression_that_the_rows_cannot_settle_is_named_at_the_top(tmp_path):
    sizes = [number**1.5 / 7 for number in range(60)]
    frame = pd.DataFrame({"size": sizes, "twice": [2 * each for each in sizes]})
    distbn.learn(frame, numeric="gaussian", algorithm="hc", workers=1, out=tmp_path / "learn")
    distbn.fit([("size", "twice")], frame, numeric="gaussian", out=tmp_path / "fit")
    for command in ("learn", "fit"):
        html = (tmp_path / command / "report.html").read_text(encoding="utf-8")
        assert "No variance is left" in findings(html)


def test_a_variable_whose_votes_are_split_is_not_passed_off_as_independent():
    def said(share):
        shares = {("a", "b"): 1, ("b", "c"): 1} | {(name, "d"): share for name in "abc"}
        pairs = [Strength.of(*arc, each, 1, 1, 0, 0) for arc, each in shares.items()]
        added = Additions(pairs=pairs)
        return findings(render_run(CHAIN, record(CHAIN, "ensemble"), (), shares, added=added))

    assert "but disagree on which: d ." in said(0.33)
    assert "disagree" not in said(0.1)


def test_fitting_a_learned_graph_leaves_its_directions_open():
    frame = distbn.load("asia").sample(300)[["smoke", "bronc", "dysp"]]
    learned = distbn.learn(frame, algorithm="hc", workers=1).network
    html = distbn.fit(learned, frame)._report()
    assert {row[2] for row in arc_rows(html)} == {"cannot be told"}
    assert "→" not in findings(html)
    assert "An arc does not prove a cause" in findings(html)


def test_an_island_without_a_generation_is_not_said_to_have_run():
    history = ring_history(islands=4, epochs=1)
    history[2:] = [row._replace(generation=0) for row in history[2:]]
    text = " ".join(Page(render_run(CHAIN, record(CHAIN), history)).texts)
    assert "2 islands ran for 1 epoch, with no migration. Another 2 finished no generation." in text


def test_a_network_without_arcs_says_so():
    empty = network("ab", [])
    assert "The network has no arcs." in Page(render_run(empty, record(empty), (), {})).texts


def test_a_notebook_gets_the_picture_without_scripts():
    page = Page(notebook_view(CHAIN, record(CHAIN)))
    assert len(page.find("g", "node")) == 4
    assert "-1,234.5" in page.texts
    assert "max-width" in page.find("svg")[0]["style"]
    assert not page.find("script") + page.find("style")


def test_a_fitted_graph_is_not_said_to_be_searched_for():
    fitted = network("ab", [("a", "b")])
    saved = record(fitted, "fit", roots=["a"]) | {"stopped_because": "fitted"}
    texts = Page(render_run(fitted, saved, ())).texts
    assert "Network fitted to survey.csv" in texts
    assert not {"Search", "Stopped"} & set(texts)
    assert texts[texts.index("Direction") + 3].startswith("as given")
    assert texts[texts.index("roots") + 1] == "a"
