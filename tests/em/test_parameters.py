import math
from dataclasses import replace

import numpy as np
import pytest

from distbn.data.table import BLANK
from distbn.em.filling import Filler, distinct_rows
from distbn.em.measures import fit_and_measure, fit_network, graph_score, mean_log_likelihood
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.model.network import model_of
from distbn.model.prior import DEFAULT_PRIOR
from distbn.model.sampling import sample_table
from distbn.registry import find_score
from tests.em.support import blanked, expected_counts, log_likelihood, random_model

BIC = find_score("bic")


def slow_em(model, table):
    for _ in range(60):
        counts = expected_counts(model, table)
        model = replace(
            model, tables={name: DEFAULT_PRIOR.estimate(each) for name, each in counts.items()}
        )
    return model


def slow_bic(truth, dag, table):
    """Of the observed cells."""
    table = distinct_rows(table)
    model = slow_em(model_of(fit(sample_table(truth, 500, 1), dag)), table)
    parameters = sum(each[..., 1:].size for each in model.tables.values())
    return log_likelihood(model, table) - parameters * math.log(table.size) / 2


@pytest.mark.parametrize("seed", range(3))
def test_the_tables_and_the_score_are_those_of_exact_em(seed):
    truth = random_model(seed, 3, density=0.8)
    table = blanked(truth, 1000, 0.3, seed)
    fitted, slow = model_of(fit_network(table, truth.dag)), slow_em(truth, distinct_rows(table))
    counts = expected_counts(slow, distinct_rows(table))
    for name, expected in slow.tables.items():
        common = counts[name].sum(axis=-1) > 30
        assert fitted.tables[name][common] == pytest.approx(expected[common], abs=3e-3)
    assert graph_score(table, truth.dag, BIC) == pytest.approx(
        slow_bic(truth, truth.dag, table), abs=0.5
    )


def test_em_undoes_the_bias_of_blanks_that_depend_on_another_column():
    truth = random_model(0, 2, density=1)
    ((cause, effect),) = truth.dag.arcs
    table = sample_table(truth, 20_000, 0)
    codes, places = table.codes.copy(), [table.names.index(each) for each in (cause, effect)]
    codes[places[0], (codes[places[1]] == 0) & (np.arange(table.rows) % 5 > 0)] = BLANK
    fitted = model_of(fit_network(replace(table, codes=codes), truth.dag))
    complete_cases = model_of(fit(table.take(np.flatnonzero(codes.max(0) != BLANK)), truth.dag))
    assert fitted.tables[effect] == pytest.approx(truth.tables[effect], abs=0.03)
    assert complete_cases.tables[effect] != pytest.approx(truth.tables[effect], abs=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_an_arc_is_worth_what_the_observed_cells_say_and_not_the_filled_ones(seed):
    truth = random_model(seed, 2, density=1)
    table = blanked(truth, 2000, 0.6, seed)
    observed = slow_bic(truth, truth.dag, table) - slow_bic(truth, Dag(table.names), table)
    (loss,) = fit_and_measure(table, truth.dag, BIC)[2].values()
    filled = Filler(table).fill(truth, 16, (0,)).table
    (as_if_seen,) = fit_and_measure(filled, truth.dag, BIC)[2].values()
    assert loss == pytest.approx(observed, abs=1, rel=0.15)
    assert as_if_seen > 1.5 * loss or loss < as_if_seen < 0


@pytest.mark.parametrize("rate", [0, 0.3])
def test_the_mean_log_likelihood_honours_weights_and_interventions(rate):
    model, rng = random_model(5), np.random.default_rng(0)
    table = blanked(model, 40, rate)
    intervened = (rng.random(table.codes.shape) < 0.2) & (table.codes != BLANK)
    table = replace(table, case_weights=rng.uniform(1, 3, 40), intervened=intervened)
    expected = log_likelihood(model, table) / table.size
    assert mean_log_likelihood(model, table) == pytest.approx(expected)
