"""Questions about measurements, in Python and on the command line."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from scipy.special import expit
from typer.testing import CliRunner

import distbn
from distbn.cli import app
from distbn.data.table import Variable
from distbn.data.transform import NormalScores
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.model.fit_set import fit_graph_set
from distbn.model.graph_set import FILE_NAME, POSTERIOR_FILE_NAME, format_graphs
from distbn.model.network import Network, model_of
from distbn.model.sampling import sample_table
from tests.model.mixed_networks import line, measurement, model_of_parts

YES_NO = ("no", "yes")
MODEL = model_of_parts(
    [*map(measurement, ["age", "bmi", "bp"]), Variable("drug", YES_NO), Variable("ill", YES_NO)],
    [("age", "bmi"), ("age", "bp"), ("bmi", "bp"), ("drug", "bp"), ("bp", "ill")],
    {
        "age": line(50, (), 10),
        "bmi": line(20, 0.1, 3),
        "drug": [0.7, 0.3],
        "bp": line([60, 50], [0.4, 2, 0.4, 2], [8, 8]),
        "ill": {"intercepts": [0, -14], "slopes": [0, 0.1]},
    },
)
CLINIC, TABLE = Network(MODEL), sample_table(MODEL, 400, 0)
BMI = stats.norm(26, 3)
"""At the age of 60."""


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr("distbn.model.queries.estimates.DRAWS", 1_000)


@pytest.fixture
def printed(tmp_path):
    fit(TABLE, MODEL.dag).export(path := tmp_path / "clinic.json")

    def run(command, *words):
        return CliRunner().invoke(app, [command, str(path), *words], catch_exceptions=False).stdout

    return run


def test_a_measurement_has_a_mean_a_deviation_quantiles_and_ranges():
    found = CLINIC.query(["bmi>30", "bmi = 20..25", "drug"], {"age": 60}, quantiles=[0.9])
    ranges = {"P(>30)": BMI.sf(30), "P(20..25)": BMI.cdf(25) - BMI.cdf(20)}
    expected = {"mean": 26, "deviation": 3, "90%": BMI.ppf(0.9), **ranges}
    assert found["bmi"].to_dict() == pytest.approx(expected)
    assert found["drug", "yes"] == pytest.approx(0.3)
    assert list(CLINIC.query("bmi").index) == ["mean", "deviation", "2.5%", "50%", "97.5%"]


@pytest.mark.parametrize("span", ["60..", ">60", ">= 60", slice(60, None), pd.Interval(60, np.inf)])
def test_a_range_is_evidence(span):
    found = CLINIC.query("bmi", {"age": span}, quantiles=[])
    expected = 20 + 0.1 * stats.truncnorm(1, np.inf, 50, 10).mean()
    assert abs(found["mean"] - expected) < 4 * found.attrs["error"][0] < 0.002
    assert "warnings" not in found.attrs


@pytest.mark.parametrize(
    "value", ["old", None, np.nan, pd.NA, np.inf, 1e200, [1, 2], "9..1", "a..b"]
)
def test_what_is_no_number_is_ignored_or_refused(value):
    with pytest.warns(UserWarning, match="evidence on age"):
        assert CLINIC.query("bmi", {"age": value})["mean"] == pytest.approx(25)
    with pytest.raises(InputError, match="evidence on age"):
        CLINIC.query("bmi", {"age": value}, strict=True)
    with pytest.raises(InputError, match="Cannot set age"):
        CLINIC.query("bmi", do={"age": value})


@pytest.mark.parametrize(
    ("ask", "advice"),
    [
        (lambda: CLINIC.states("age"), "query"),
        (lambda: CLINIC.probabilities("ill"), "coefficients"),
        (lambda: CLINIC.query(["age", "ill"], joint=True), "without --joint"),
        (lambda: CLINIC.query("age=5"), "range"),
        (lambda: CLINIC.query("ill=yes"), "name alone"),
        (lambda: CLINIC.query("age", {"age": 3.5}), "both asked about and given"),
        (lambda: CLINIC.query("age", quantiles=[90]), "between 0 and 1"),
        (lambda: CLINIC.effect("age", "bp", baseline=3, to=3), "nothing to compare"),
        (lambda: CLINIC.query("age", interval=0.9), "distbn fit"),
    ],
)
def test_a_refusal_says_what_to_use(ask, advice):
    with pytest.raises(InputError, match=advice):
        ask()


def test_setting_a_measurement_leaves_its_causes_alone():
    found = CLINIC.query(["age", "bp"], do={"bmi": 30, "drug": "no"})
    assert [found["age", "mean"], found["bp", "mean"]] == pytest.approx([50, 140])


@pytest.mark.parametrize(
    ("ask", "far"),
    [
        (lambda: CLINIC.query("bp", {"age": 99}), []),
        (lambda: CLINIC.query("bp", {"age": 101}), ["age"]),
        (lambda: CLINIC.query("bp", {"age": "0..500"}), []),
        (lambda: CLINIC.query("bp", {"age": "<-10"}), ["age"]),
        (lambda: CLINIC.query("bp", do={"bmi": 300}), ["bmi"]),
        (lambda: CLINIC.effect("drug", "bp", {"age": 500}), ["age"]),
        (lambda: CLINIC.effect("age", "bp", to=500), ["age"]),
        (lambda: CLINIC.most_probable(given={"age": 500, "bmi": 25}), ["age"]),
    ],
)
@pytest.mark.parametrize("few", [0, 3])
def test_a_value_far_from_the_data_gets_a_warning(ask, far, few, monkeypatch):
    monkeypatch.setattr("distbn.model.answers._FEW_MEASUREMENTS", few)
    warned = [each for each in ask().attrs.get("warnings", []) if "extrapolation" in each]
    assert [each.split()[0] for each in warned] == far


def test_effects_of_and_on_measurements():
    assert CLINIC.effect("age", "bp")["difference"].to_dict() == pytest.approx({50: 0, 51: 0.6})
    assert CLINIC.effect("drug", "bp").loc["yes"].tolist() == pytest.approx([120, -10])
    found = CLINIC.effect("bmi", "ill", {"drug": "no"}, baseline=20, to="30")
    for bmi in (20, 30):
        bp = stats.norm(80 + 2 * bmi, 80**0.5)
        risk = integrate.quad(lambda x, bp=bp: bp.pdf(x) * expit(x / 10 - 14), 60, 200)[0]
        assert found.loc[(bmi, "yes"), "risk"] == pytest.approx(risk, abs=1e-4)


def test_the_range_is_that_of_the_graphs_fitted_anew():
    arcs = [("age", "bmi"), ("age", "bp"), ("bmi", "bp")]
    table = TABLE.select(["age", "bmi", "bp"])
    learned = Network(replace(model_of(fit(table, Dag(table.names, arcs))), causal=False))
    alone = np.polyfit(table.numbers["bmi"], table.numbers["bp"], 1)[0]
    found = learned.effect("bmi", "bp").iloc[1]
    assert found[["difference_min", "difference_max"]].tolist() == pytest.approx([0, alone], 0.01)


def test_an_open_arc_between_the_two_kinds_has_a_range_too():
    table = TABLE.select(["bp", "ill"])
    learned = replace(model_of(fit(table, Dag(table.names, [("bp", "ill")]))), causal=False)
    found, bp = Network(learned).effect("ill", "bp"), table.numbers["bp"]
    gap = bp[table.codes[1] == 1].mean() - bp[table.codes[1] == 0].mean()
    assert found.loc["yes", "difference"] == 0
    assert found.loc["yes", "difference_max"] == pytest.approx(gap, rel=0.15)
    assert "approximately" in " ".join(found.attrs["notes"])


def test_the_interval_of_a_slope_is_students():
    table = TABLE.select(["age", "bmi"]).take(np.arange(12))
    found = fit(table, Dag(table.names, [("age", "bmi")])).effect("age", "bmi", interval=0.8)
    slope = stats.linregress(*(table.numbers[name] for name in table.names))
    ends = stats.t(10, slope.slope, slope.stderr).interval(0.8)
    ours = found.iloc[1][["difference_lower", "difference_upper"]].tolist()
    assert ours == pytest.approx(ends, abs=0.2 * slope.stderr)


def test_values_go_in_and_come_out_on_the_original_scale():
    scores = np.linspace(-6, 6, 241)
    exponential = NormalScores(tuple(np.exp(scores)), tuple(scores))
    variables = [measurement(name, exponential) for name in "ab"]
    network = Network(model_of_parts(variables, [("a", "b")], {"a": line(0), "b": line(0, 1, 0.5)}))
    b, found = stats.lognorm(0.5, scale=3), network.query("b>5", {"a": 3})
    expected = [b.mean(), b.std(), *b.ppf([0.025, 0.5, 0.975]), b.sf(5)]
    assert found.tolist() == pytest.approx(expected, rel=0.003)
    assert network.effect("a", "b", to=3)["mean"][3] == pytest.approx(b.mean(), rel=0.003)
    assert network.predict({"a": 3}, "b").iloc[0].tolist() == pytest.approx(expected[:2], rel=0.003)
    assert network.most_probable(given={"a": 3})["b"] == pytest.approx(3)
    assert network.impute(pd.DataFrame({"a": [3.0], "b": np.nan})).b[0] == pytest.approx(3)


def test_the_most_probable_explanation_has_states_and_means():
    found = CLINIC.most_probable(given={"age": 50, "bp": 100})
    assert found.to_dict() == {"bmi": pytest.approx(25 - 20 * 0.18), "drug": "yes", "ill": "no"}
    odds = 0.3 * stats.norm.pdf(100, 120, 10) / (0.7 * stats.norm.pdf(100, 130, 10))
    assert found.attrs["probability"] == pytest.approx(odds / (1 + odds) * expit(4))


def test_predictions_and_their_explanations():
    rows = pd.DataFrame({"age": [60, None], "bmi": [30, 30.5], "drug": "no", "ill": None})
    found = CLINIC.predict(rows, "bp", explain=True)
    assert found.iloc[0][["prediction", "deviation"]].tolist() == pytest.approx([144, 8])
    assert found.explanation[0] == "bmi=30 (+8); drug=no (+3); age=60 (+2)"
    assert found.prediction[1] == pytest.approx(
        CLINIC.query("bp", {"bmi": 30.5, "drug": "no"})["mean"]
    )
    found = CLINIC.predict([{"bp": 150}, {"bmi": 30}], "ill")
    assert found["P(yes)"][0] == pytest.approx(expit(1))
    assert found.error[0] == 0 < found.error[1]


def test_imputed_numbers_look_like_their_column_and_draws_have_their_spread():
    rows = pd.DataFrame({"age": pd.array([60, None], "Int64"), "bmi": [np.nan, 31.25]})
    filled = CLINIC.impute(rows)
    assert filled.dtypes.equals(rows.dtypes)
    assert filled.to_numpy().tolist() == [[60, 26], [56, 31.25]]
    drawn = CLINIC.impute(rows.iloc[[0] * 500 + [1]], draws=2, seed=1).bmi[0]
    assert [drawn.mean(), drawn.std()] == pytest.approx([26, 3], abs=0.3)


def test_a_negative_filling_of_a_column_without_any_is_pointed_out(caplog):
    CLINIC.impute(pd.DataFrame({"age": [40, None], "bmi": [20, -30]}))
    assert "negative numbers, though the column has none: age." in caplog.text


@pytest.mark.parametrize("name", [FILE_NAME, POSTERIOR_FILE_NAME])
def test_a_posteriors_folder_averages_by_default_and_an_ensembles_if_asked(name, tmp_path):
    dags = [MODEL.dag, Dag(TABLE.names, [("age", "bmi")]), Dag(TABLE.names, [("bp", "bmi")])]
    graphs = fit_graph_set(TABLE, TABLE, zip(dags, [2, 1, 1], strict=True), lambda _: set())
    fits, shares = [fit(TABLE, dag) for dag in dags], np.array([0.5, 0.25, 0.25])
    fits[1].export(tmp_path / "network.json")
    (tmp_path / name).write_bytes(format_graphs(graphs))
    network, given = distbn.load(tmp_path), {"age": 70, "bp": 120, "drug": "no"}
    average, alone = (None, False) if name == POSTERIOR_FILE_NAME else (True, None)
    means, deviations = np.array([each.query("bmi", given).iloc[:2] for each in fits]).T
    moments = [shares @ means, (shares @ (deviations**2 + (means - shares @ means) ** 2)) ** 0.5]
    found = network.query("bmi", given, average=average)
    assert found.iloc[:2].tolist() == pytest.approx(moments)
    assert shares @ stats.norm.cdf(found["2.5%"], means, deviations) == pytest.approx(0.025)
    assert network.predict(given, "bmi", average=average).iloc[0].tolist() == pytest.approx(moments)
    assert network.predict(given, "bmi", average=alone).prediction[0] == pytest.approx(means[1])
    risk = shares @ [each.query("ill", given)["yes"] for each in fits]
    assert network.predict(given, "ill", average=average)["P(yes)"][0] == pytest.approx(risk)
    ends = network.query("bmi", given, interval=0.95).loc["mean"]
    assert ends["lower"] < means.min() < means.max() < ends["upper"]


def test_a_minor_graph_is_sampled_roughly_and_within_its_error(monkeypatch, tmp_path):
    graphs = fit_graph_set(TABLE, TABLE, [(MODEL.dag, 1)], lambda _: set())
    fit(TABLE, MODEL.dag).export(tmp_path / "network.json")
    (tmp_path / POSTERIOR_FILE_NAME).write_bytes(format_graphs(graphs))
    network, given = distbn.load(tmp_path), {"age": 70, "drug": "no"}
    usual = network.predict(given, "ill").iloc[0]
    monkeypatch.setattr("distbn.model.averaged_rows.MINOR_SHARE", 2)
    rough = network.predict(given, "ill").iloc[0]
    assert usual["error"] < rough["error"] < 0.05
    assert rough["P(yes)"] == pytest.approx(usual["P(yes)"], abs=3 * rough["error"])


def test_the_commands_print_what_python_gives(printed):
    network = fit(TABLE, MODEL.dag)
    expected = network.query("bmi>30", {"age": 60}, quantiles=[0.9])
    words = "query", "bmi>30", "--given", "age=60", "--quantile", "0.9"
    assert json.loads(printed(*words, "--json")) == {"bmi": expected.to_dict()}
    assert f"  mean       {expected['mean']:.3f}\n" in printed(*words)
    assert "taken as the number 40.6" in printed("query", "bmi", "--given", "age=40,60")
    with pytest.raises(InputError, match="range or a bound"):
        printed("query", "bmi", "--given", "age!=60")
    words, slope = (
        ("effect", "age", "bmi", "--baseline", "40"),
        network.coefficients("bmi").estimate["age"],
    )
    assert f"difference  +{slope:#.4g}" in printed(*words)
    second = json.loads(printed(*words, "--to", "60", "--json"))["effects"][1]
    assert (second["treatment"], second["difference"]) == (60, pytest.approx(20 * slope))
    assert f"{slope:.6g}" in printed("table", "bmi")
    record = json.loads(printed("table", "ill", "--json"))["coefficients"][1]
    assert (record["states"], record["term"], record["rows"]) == ({"ill": "yes"}, "bp", 400)
