import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import distbn
from distbn.errors import InputError
from distbn.model.network import model_of
from tests.model.networks import assert_same_network

ROW = np.arange(60)
FRAME = pd.DataFrame({"a": ROW % 2, "b": ROW**2 % 7 % 3, "c": (ROW // 4 + ROW % 2 * ROW) % 5 % 3})
GRAPH = "[a][b|a][c|a:b]"
# c(bn.fit(model2network(GRAPH), FRAME, ...)$c$prob) in bnlearn 5.1, where a varies faster than b.
BY_MLE = """0.6 0.2 0.2  0.5 0.5 0  0.4117647059 0.3529411765 0.2352941176
0.4705882353 0.5294117647 0  0.25 0.625 0.125  0.5555555556 0.4444444444 0"""
BY_BAYES_WITH_ISS_10 = """0.5333333333 0.2333333333 0.2333333333  0.4509803922 0.4509803922
0.0980392157  0.4047619048 0.3511904762 0.244047619  0.4583333333 0.5119047619 0.0297619048
0.2643678161 0.5747126437 0.1609195402  0.5208333333 0.4270833333 0.0520833333"""


def table_of_c(result):
    return model_of(result.network).tables["c"].transpose(1, 0, 2).ravel()


@pytest.mark.parametrize(
    ("options", "expected"), [({"prior": "mle"}, BY_MLE), ({"ess": 10}, BY_BAYES_WITH_ISS_10)]
)
def test_tables_equal_bnlearns(options, expected, caplog):
    found = table_of_c(distbn.fit(GRAPH, FRAME, **options))
    assert found == approx(list(map(float, expected.split())), abs=1e-10)
    assert "no effect" not in caplog.text


def test_a_pseudo_count_is_added_to_every_cell():
    assert table_of_c(distbn.fit(GRAPH, FRAME, pseudo_count=1))[:3] == approx([0.5, 0.25, 0.25])


def test_maximum_likelihood_says_where_it_has_no_rows(caplog):
    result = distbn.fit(GRAPH, FRAME[(FRAME.a == 1) | (FRAME.b > 0)], prior="mle")
    assert table_of_c(result)[:3] == approx([1 / 3] * 3)
    assert "c (1 line)" in caplog.text


def test_a_runs_arcs_give_its_network_again(tmp_path, caplog):
    frame = distbn.load("asia").sample(500).rename(columns={"smoke": "=smoke, ever"})
    frame = frame.assign(alone=1, id=[f"p{row}" for row in range(500)])
    learned = distbn.learn(frame, algorithm="hc", out=tmp_path / "run")
    fitted = distbn.fit(tmp_path / "run" / "arcs.csv", frame, out=tmp_path / "fit")
    assert "variables without arcs: alone," in caplog.text
    assert_same_network(distbn.load(tmp_path / "fit"), learned.network)
    assert fitted.score == learned.score == distbn.score(tmp_path / "run" / "arcs.csv", frame)
    assert distbn.compare(tmp_path / "run" / "arcs.csv", learned).shd_dag == 0
    assert json.loads((tmp_path / "fit" / "run.json").read_text())["command"] == "fit"
    assert "Score lost without it" in (tmp_path / "fit" / "report.html").read_text()
    with pytest.raises(InputError, match="already holds a run"):
        distbn.fit(learned, frame, out=tmp_path / "fit")


def test_a_whole_graph_chooses_its_columns():
    assert distbn.fit("[a][b|a]", FRAME).network.variables == ["a", "b"]
    assert distbn.fit("[a][b|a]", FRAME, add="b,c").network.variables == ["a", "b", "c"]
    assert distbn.fit([("a", "b")], FRAME, drop="c").network.variables == ["a", "b"]


def test_a_network_keeps_its_bins_and_labels():
    frame = pd.DataFrame({"x": ROW / 7, "y": np.array(["p", "q", "r"])[ROW // 20]})
    first = distbn.fit("[x][y|x]", frame, bins=3).network
    again = distbn.fit(first, frame[:30]).network
    assert (again.states("x"), again.states("y")) == (first.states("x"), ["p", "q", "r"])
    assert len(distbn.fit(first.arcs, frame[:30]).network.states("x")) == 4
    asia = distbn.load("asia")
    assert distbn.fit(asia, asia.sample(20).astype(str)).network.states("tub") == ["yes", "no"]


def test_options_that_a_network_overrules_or_lacks_are_mentioned(caplog):
    frame = pd.DataFrame({"x": ROW / 7, "y": FRAME.b.mask(ROW < 5), "n": 2})
    first = distbn.fit("[x][y|x]", frame, counts="n")
    assert first.network.states("y")[-1] == "missing"
    again = distbn.fit(first, frame, bins=2, missing="drop")
    assert again.network.states("y") == ["0", "1", "2"]
    assert "--bins is not used" in caplog.text
    assert "learned with --counts n, which is not given now" in caplog.text


@pytest.mark.parametrize(
    "use",
    [
        distbn.check,
        distbn.score,
        lambda graph, data, **more: distbn.validate(data, graph=graph, folds=2, workers=1, **more),
    ],
)
def test_no_command_forgets_a_runs_counts_in_silence(use, caplog):
    counted = FRAME[["a", "b"]].value_counts().reset_index()
    run = distbn.fit("[a][b|a]", counted, counts="count")
    use(run, counted, counts="count")
    assert "learned with" not in caplog.text
    use(run, counted)
    assert "learned with --counts count, which is not given now" in caplog.text


def test_a_refit_says_if_blanks_become_a_state_or_a_variable_is_dropped(caplog):
    run = distbn.fit(GRAPH, FRAME)
    distbn.fit(run, FRAME.assign(b=FRAME.b.mask(ROW < 5)))
    assert "Blanks count as a state, which the network does not have" in caplog.text
    with pytest.raises(distbn.InputError, match="--drop names variables of the graph: 'c'"):
        distbn.fit(run, FRAME, drop="c")


def test_edits_come_before_the_graph_is_checked():
    edits = {"remove": [("c", "a"), "c,a"], "reverse": "a->b", "add": ("b", "c")}
    result = distbn.fit("dag { a -> b -- c  c -> a -> c }", FRAME, **edits)
    assert result.network.arcs == [("a", "c"), ("b", "a"), ("b", "c")]
    assert result.settings["reverse"] == [["a", "b"]]


def test_a_learned_graph_stays_learned_but_for_its_edits():
    frame = distbn.load("asia").sample(2000)[["bronc", "smoke", "lung"]]
    learned = distbn.learn(frame, algorithm="hc")
    assert len(learned.network.equivalence_class().undirected) == 2
    (arc,) = [arc for arc in learned.network.arcs if "lung" in arc]
    edited = distbn.fit(learned, frame, reverse=arc).network
    assert arc[::-1] in edited.equivalence_class().directed
    assert not model_of(edited).causal
    assert model_of(distbn.fit(edited.arcs, frame).network).causal


def test_counts_weights_and_interventions_decide_what_a_row_adds():
    expected = table_of_c(distbn.fit(GRAPH, FRAME, prior="mle"))
    counted = FRAME.value_counts().rename("n").reset_index()
    for role in ("counts", "survey_weights"):
        assert table_of_c(distbn.fit(GRAPH, counted, prior="mle", **{role: "n"})) == approx(
            expected
        )
    trial = pd.concat([FRAME.assign(set=""), FRAME.assign(c=2, set="c")])
    assert table_of_c(distbn.fit(GRAPH, trial, prior="mle", interventions="set")) == approx(
        expected
    )


@pytest.mark.parametrize("prior", ["bdeu", "mle"])
def test_em_undoes_blanks_that_depend_on_another_column(prior):
    rows = [(0, 0, 400), (0, 1, 100), (1, 0, 10), (1, 1, 40), (1, None, 450)]
    frame, options = pd.DataFrame(rows, columns=["a", "b", "n"]), {"missing": "em", "counts": "n"}
    result = distbn.fit("[b][a|b]", frame, prior=prior, **options)
    assert list(result.network.query("b")) == approx([0.5, 0.5], abs=0.01)
    assert result.score == approx(distbn.score("[b][a|b]", frame, **options))


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (GRAPH, {"add": "c,a"}, "the graph has a -> c. Use --reverse"),
        (GRAPH, {"add": "a,b"}, "has it already"),
        (GRAPH, {"reverse": "a,c"}, "cycle: a -> b -> c -> a"),
        (GRAPH, {"remove": "c,a"}, "no such arc. It has a -> c"),
        (GRAPH, {"remove": "a,z"}, "Unknown variable in --remove: 'z'"),
        (GRAPH, {"add": "a"}, "takes two variables"),
        (GRAPH, {"add": "a,z"}, "'z'"),
        ([("a", "cc")], {}, "variables of the graph: 'cc'. Did you mean 'c'"),
        (GRAPH, {"drop": "c"}, "variables of the graph: 'c'"),
        ("dag { u [latent] u -> a u -> b }", {}, "latent variables: u"),
        (GRAPH, {"prior": "mle", "pseudo_count": 1}, "Leave out --prior"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(graph, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        distbn.fit(graph, FRAME, out=tmp_path / "fit", **options)
    assert not (tmp_path / "fit").exists()
