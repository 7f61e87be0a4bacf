"""EM on tables with measurements."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import distbn
from distbn.data.read import read_table
from distbn.em.filling import Filler
from distbn.em.measures import fit_and_measure, fit_network, graph_score, mean_log_likelihood
from distbn.em.structure import Clock, StructuralEm
from distbn.graph.dag import Dag
from distbn.model.network import model_of
from distbn.registry import find_score
from distbn.search.problem import Problem
from tests.measured import ARCS, study, with_blanks

BIC, PAIR = replace(find_score("bic"), penalty=1), Dag("xy", [("x", "y")])
OPTIONS = {"numeric": "gaussian", "missing": "em", "workers": 1}


def table_of(frame, **options):
    return read_table(frame, numeric="gaussian", missing="em", **options).table


def pair(rows=400, slope=0.8):
    x, errors = np.random.default_rng(0).normal(size=(2, rows))
    return pd.DataFrame({"x": x, "y": slope * x + errors})


def normal_log_likelihood(frame, mean, covariance):
    whole = multivariate_normal(mean, covariance).logpdf(frame.dropna()).sum()
    alone = (frame[frame.iloc[:, 1 - each].isna()].iloc[:, each].dropna() for each in range(2))
    normals = map(multivariate_normal, mean, np.diag(covariance))
    return whole + sum(each.logpdf(x).sum() for each, x in zip(normals, alone, strict=True))


def moments(model):
    x, y = model.regressions["x"], model.regressions["y"]
    slope, variance = y.slopes[0, 0], x.deviations[0] ** 2
    own = slope**2 * variance + y.deviations[0] ** 2
    mean = [x.intercepts[0], y.intercepts[0] + slope * x.intercepts[0]]
    return np.array(mean), np.array([[variance, slope * variance], [slope * variance, own]])


def test_a_cause_that_is_blank_by_its_effect_gets_the_likeliest_estimates():
    """Anderson (1957): the effect's own moments, and the regression on it in the complete rows."""
    frame = pair()
    frame.loc[frame["y"] > 0.3, "x"] = np.nan
    complete, y = frame.dropna(), frame["y"]
    slope, intercept = np.polyfit(complete["y"], complete["x"], 1)
    left = (complete["x"] - slope * complete["y"]).var()
    model = model_of(fit_network(table := table_of(frame), PAIR))
    mean, covariance = moments(model)
    assert mean == pytest.approx([intercept + slope * y.mean(), y.mean()], abs=0.02)
    expected = [left + slope**2 * y.var(), slope * y.var(), slope * y.var(), y.var()]
    assert covariance.ravel() == pytest.approx(expected, abs=0.04)
    exact = normal_log_likelihood(frame, mean, covariance)
    assert mean_log_likelihood(model, table) * 400 == pytest.approx(exact)
    assert graph_score(table, PAIR, BIC) == pytest.approx(exact - 5 / 2 * np.log(400), abs=0.2)


def test_an_arc_is_worth_what_the_observed_cells_say():
    table = table_of(with_blanks(pair(slope=0.3), 0.4))
    gain = graph_score(table, PAIR, BIC) - graph_score(table, Dag("xy"), BIC)
    assert fit_and_measure(table, PAIR, BIC)[2]["x", "y"] == pytest.approx(gain, abs=1.5)


def test_the_draws_of_a_row_weigh_as_much_as_the_row():
    frame = with_blanks(study(60), 0.2).assign(n=np.arange(60) % 3 + 1)
    table = table_of(frame, counts="n")
    model = model_of(fit_network(table, Dag(table.names)))
    filled = (filler := Filler(table)).fill(model, 4, (0,))
    assert not filled.table.has_blanks
    assert np.bincount(filled.rows, filled.table.weights) == pytest.approx(filler.table.weights)
    assert filled.table.size == pytest.approx(120)
    assert filled.table.weights[filled.blank.any(axis=0)].max() == 1 / 4


def test_a_value_that_was_set_does_not_bend_its_regression():
    frame = pair().assign(set=["y", ""] * 200)
    frame.loc[::2, "y"] = 50.0 + np.arange(200)
    frame[["x", "y"]] = with_blanks(frame[["x", "y"]], 0.2)
    found = model_of(fit_network(table_of(frame, interventions="set"), PAIR)).regressions["y"]
    assert (found.slopes[0, 0], found.deviations[0]) == pytest.approx((0.8, 1), abs=0.2)


def test_the_graph_is_found_whatever_the_units_and_the_order_of_the_rows():
    frame = with_blanks(study(600), 0.2)
    other = frame.assign(age=frame["age"] * 1e9, dose=frame["dose"] * 1e-9)[::-1]
    first, second = (distbn.learn(each, **OPTIONS) for each in (frame, other))
    assert set(map(frozenset, first.network.arcs)) == set(map(frozenset, ARCS))
    assert first.network.arcs == second.network.arcs
    assert first.stopped_because == "converged"


def test_filling_invents_no_arc_and_hides_none_of_a_column_that_is_mostly_blank():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 6)), columns=list("abcdef"))
    frame["f"] += 0.8 * frame["a"]
    frame = with_blanks(frame, np.array([0, 0.4, 0.4, 0.4, 0.8, 0.85]))
    assert list(map(sorted, distbn.learn(frame, **OPTIONS).network.arcs)) == [["a", "f"]]


def test_a_saved_round_goes_on_as_an_unbroken_one():
    problem = Problem(table := table_of(with_blanks(study(100), 0.2)), BIC, 0)
    first, second, dag = StructuralEm(problem), StructuralEm(problem), Dag(table.names, ARCS)
    first.update(dag, 0, Clock())
    second.restore(first.save())
    assert first.problem.data.fingerprint() == second.problem.data.fingerprint()


def test_an_ensemble_fills_each_resample():
    result = distbn.learn_ensemble(with_blanks(pair(200), 0.2), resamples=3, **OPTIONS)
    assert list(map(sorted, result.network.arcs)) == [["x", "y"]]
