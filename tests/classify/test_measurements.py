"""Classifiers whose features stay numbers."""

from dataclasses import replace

import numpy as np
import pytest

import distbn
from distbn.classify.validation import error_rate, make_validator, mean_log_loss
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.model.local.parents import columns_of
from distbn.model.network import model_of
from distbn.model.prior import CLASSIFIER_PRIOR
from distbn.registry import find_score
from distbn.search.problem import Problem
from tests.measured import ARCS, study, with_blanks

GRAPHS = [
    ARCS,
    [("ill", name) for name in ("age", "dose", "marker", "noise", "sex", "site")],
    [("ill", "site"), ("dose", "site"), ("sex", "site"), ("sex", "ill"), ("marker", "ill")],
    [(name, "dose") for name in ("age", "ill", "marker", "sex", "site")],
    [(name, "dose") for name in ("age", "ill", "rare", "site")],
]


def refitted_losses(table, dag, target, folds):
    """The log-loss and the error, each fold's from a network fitted to the other folds."""
    place = table.names.index(target)
    natural = np.ones(table.codes.shape) if table.intervened is None else ~table.intervened
    logs = np.zeros((table.rows, table.arity[place]))
    for fold, state in np.ndindex(folds.max() + 1, logs.shape[1]):
        model = model_of(fit(table.take(np.flatnonzero(folds != fold)), dag, CLASSIFIER_PRIOR))
        columns = {**columns_of(table), target: np.full(table.rows, state)}
        terms = [model.log_probabilities(name, columns) for name in table.names]
        logs[folds == fold, state] = (natural * terms).sum(axis=0)[folds == fold]
    own = logs[np.arange(table.rows), table.codes[place]]
    losses = np.logaddexp.reduce(logs, axis=1) - own, logs.argmax(axis=1) != table.codes[place]
    return np.average(losses, axis=1, weights=table.weights * natural[place])


@pytest.mark.parametrize("target", ["ill", "site"])
@pytest.mark.parametrize("designed", [False, True])
def test_the_losses_are_those_of_refitting_in_each_fold(target, designed):
    frame = study(400).assign(rare=np.arange(400) < 16)  # some of its groups are small or empty
    table, rng = read_table(frame, numeric="gaussian").table, np.random.default_rng(1)
    if designed:
        intervened = rng.random(table.codes.shape) < 0.1
        table = replace(table, case_weights=rng.uniform(0.5, 2, 400), intervened=intervened)
    problem, folds = Problem(table, find_score("mdl"), 0), np.arange(400) % 3
    table = problem.table
    validator = make_validator(table, table.names.index(target), folds, log_loss=True)
    for dag in (Dag(table.names, arcs) for arcs in GRAPHS):
        graph = problem.graph_of(dag)
        found = mean_log_loss(validator, graph), error_rate(validator, graph)
        assert found == pytest.approx(refitted_losses(table, dag, target, folds), abs=3e-3)


def test_the_front_has_the_mixed_mdl_and_beats_bins():
    frame, later = study(400), study(2000, seed=1)
    features, options = frame.drop(columns="ill"), {"generations": 3, "workers": 1}
    fitted = distbn.ParetoClassifier(numeric="gaussian", **options).fit(features, frame["ill"])
    binned = distbn.ParetoClassifier(**options).fit(features, frame["ill"])
    bic = distbn.score(fitted.network_.arcs, frame, numeric="gaussian", score="bic")
    assert fitted.result_.score == pytest.approx(-bic)
    accuracies = [each.score(later.drop(columns="ill"), later["ill"]) for each in (fitted, binned)]
    assert accuracies[0] > max(accuracies[1], 0.85)


def test_blank_features_are_filled():
    frame = with_blanks(study(300), 0.1)
    result = distbn.learn_pareto(frame, "ill", numeric="gaussian", generations=2, workers=1)
    assert result.error < 0.25


def test_a_measured_target_is_refused():
    with pytest.raises(distbn.InputError, match="'dose' stays a number"):
        distbn.learn_pareto(study(50), "dose", numeric="gaussian", loss="log-loss")
