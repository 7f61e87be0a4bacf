from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import chi2, chi2_contingency, hypergeom
from statsmodels.stats.multitest import multipletests

import distbn
from distbn.analysis.independence import implied_independences
from distbn.model.network import model_of
from distbn.model.sampling import sample_table
from tests.run.test_fit import FRAME, GRAPH

ASIA = distbn.load("asia")


def obvious_test(frame, first, second, given):
    """Rows, G², degrees of freedom and p, stratum by stratum."""
    frame, statistic, mean, degrees = frame[[first, second, *given]].dropna(), 0, 0, 0
    for _, stratum in frame.groupby(list(given)) if given else [(None, frame)]:
        counts = pd.crosstab(stratum[first], stratum[second]).to_numpy()
        if min(counts.shape) < 2:
            continue
        usual, own = chi2_contingency(counts, False, "log-likelihood"), 0
        for across in counts.sum(axis=1):
            for down in counts.sum(axis=0):
                n, size = np.arange(1, min(across, down) + 1), counts.sum()
                own += (
                    2
                    * hypergeom.pmf(n, size, across, down)
                    @ (n * np.log(n * size / across / down))
                )
        statistic, mean = statistic + usual.statistic, mean + own
        degrees += max(usual.dof, own**2 / usual.dof)
    return len(frame), statistic, degrees, chi2.sf(statistic - mean + degrees, degrees)


def test_gains_and_statistics_equal_bnlearns():
    """From arc.strength(criterion = "bic") and ci.test("a", "c", "b", test = "mi")."""
    gains = distbn.check(GRAPH, FRAME).arcs
    assert gains[["from", "to"]].values.tolist() == [["a", "b"], ["a", "c"], ["b", "c"]]
    assert list(gains.gain) == approx([-4.0092453765, -6.8834688330, -14.8455966756])
    (test,) = distbn.check("[a][b|a][c|b]", FRAME).tests.itertuples()
    assert (test.first, test.second, test.given) == ("a", "c", ("b",))
    assert test.statistic == approx(10.799129707)


def test_the_kernel_equals_the_obvious_way_with_blanks_and_experiments():
    rng, survey = np.random.default_rng(0), distbn.load("survey")
    frame = survey.sample(400).astype(object).mask(rng.random((400, 6)) < 0.1)
    was_set = frame["T"].notna() & (rng.random(400) < 0.3)
    trial = frame.assign(set=np.where(was_set, "T", ""))
    tests = distbn.check(survey, trial, missing="em", interventions="set").tests
    assert len(tests) == 9
    for test in tests.itertuples():
        assert survey.d_separated(test.first, test.second, test.given)
        rows = frame[~was_set] if test.second == "T" else frame
        size, statistic, degrees, p = obvious_test(rows, test.first, test.second, test.given)
        assert (test.rows, test.statistic) == approx((size, statistic))
        assert (test.df, test.p_value) == approx((degrees, p), rel=0.02)
    assert tests.p_value.is_monotonic_increasing
    assert list(tests.p_adjusted) == approx(multipletests(tests.p_value, method="holm")[1])


def test_a_missing_arc_comes_first_and_a_needless_one_last():
    frame = ASIA.sample(3000)
    assert distbn.check(ASIA, frame).rejected.empty
    found = distbn.check({*ASIA.arcs, ("asia", "bronc")} - {("smoke", "bronc")}, frame)
    assert {found.rejected.iloc[0]["first"], found.rejected.iloc[0]["second"]} == {"smoke", "bronc"}
    assert found.arcs.set_index(["from", "to"]).gain["asia", "bronc"] < 0
    assert len(found.tests) + found.untested + len(found.arcs) == 28


def test_counts_are_as_good_as_rows():
    frame = ASIA.sample(500).astype(str)
    counted = distbn.check(ASIA, frame.value_counts().rename("n").reset_index(), counts="n")
    pd.testing.assert_frame_equal(counted.tests, distbn.check(ASIA, frame).tests)


@pytest.mark.parametrize(("rows", "spread"), [(300, 0), (3000, 0), (3000, 1)])
def test_a_true_graph_is_seldom_rejected(rows, spread):
    """Sparse tables, full ones, and sampling weights whose design effect is about 2.7."""
    model, found = model_of(distbn.load("child")), []
    for seed in range(20):
        weights = np.random.default_rng([seed, 1]).lognormal(0, spread, rows) if spread else None
        table = replace(sample_table(model, rows, seed), case_weights=weights)
        found.append(implied_independences(table, model.dag))
    assert 0.02 < (pd.concat(found).p_value < 0.05).mean() < 0.065
    assert sum(tests.p_adjusted.min() < 0.05 for tests in found) <= 3


def test_graphs_with_no_tests_or_no_arcs_are_checked():
    assert distbn.check(GRAPH, FRAME).tests.empty
    found = distbn.check("[a][b][c]", FRAME.assign(c=1))
    assert (len(found.arcs), len(found.tests), found.untested) == (0, 1, 2)
