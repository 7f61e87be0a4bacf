"""Tests of independence that hold a measurement."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import distbn
from distbn.analysis.independence import MixedTest, implied_independences
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from tests.measured import ARCS, study, with_blanks


def table_of(frame):
    return read_table(frame, numeric="gaussian", missing="em").table


def p_value(frame, child, other, *parents):
    place = (table := table_of(frame)).names.index
    found = MixedTest(table).against(
        place(child), list(map(place, parents)), np.array([place(other)])
    )
    return found.p_value[0]


def test_the_classical_tests_are_special_cases():
    frame = study(60)
    partial = np.linalg.inv(frame[["dose", "noise", "age"]].cov())
    r = partial[0, 1] / np.sqrt(partial[0, 0] * partial[1, 1])
    by_t = 2 * stats.t.sf(abs(r) * np.sqrt(57 / (1 - r**2)), 57)
    assert p_value(frame, "dose", "noise", "age") == pytest.approx(by_t, rel=0.01)
    by_f = stats.f_oneway(*(part for _, part in frame.groupby("site")["age"])).pvalue
    assert p_value(frame, "age", "site") == pytest.approx(by_f, rel=0.01)
    assert p_value(frame, "site", "age") == pytest.approx(by_f, rel=0.01)


def test_a_logistic_child_gets_about_the_likelihood_ratio():
    frame = study(2000)
    for child, other, degrees in ("ill", "site", 2), ("site", "noise", 2), ("site", "sex", 2):
        before, after = (
            distbn.score(
                [(each, child) for each in parents],
                frame[[child, other, "dose"]],
                numeric="gaussian",
                score="aic",
            )
            for parents in (["dose"], ["dose", other])
        )
        by_ratio = stats.chi2.sf(2 * (after - before + degrees), degrees)
        assert p_value(frame, child, other, "dose") == pytest.approx(by_ratio, abs=0.01)


@pytest.mark.parametrize("case", ["plain", "blanks", "weights"])
def test_p_values_are_uniform_under_the_true_graph(case):
    found = []
    for seed in range(20):
        table = table_of(with_blanks(study(200, seed), 0.2 * (case == "blanks"), seed))
        if case == "weights":
            weights = np.random.default_rng(seed).lognormal(size=table.rows, sigma=0.7)
            table = replace(table, case_weights=weights)
        found += list(implied_independences(table, Dag(table.names, ARCS))["p_value"])
    assert len(found) == 20 * 16
    assert stats.kstest(found, "uniform").pvalue > 0.01


@pytest.mark.parametrize("arc", ARCS)
def test_a_missing_arc_is_rejected_in_any_units(arc):
    frame, arcs = study(400), [each for each in ARCS if each != arc]
    rescaled = frame.assign(age=frame["age"] * 1e9, dose=frame["dose"] * 1e-9)
    first, second = (distbn.check(arcs, each, numeric="gaussian") for each in (frame, rescaled))
    assert set(arc) in map(set, first.rejected[["first", "second"]].to_numpy())
    assert list(first.tests["statistic"]) == pytest.approx(list(second.tests["statistic"]))


def test_a_copy_of_a_parent_leaves_nothing_to_test():
    frame = study(100)[["age", "dose", "noise"]].assign(months=lambda each: 12 * each["age"])
    found = distbn.check([("age", "months"), ("age", "dose")], frame, numeric="gaussian")
    assert found.untested >= 1 and found.rejected.empty
