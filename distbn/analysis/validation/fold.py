"""One fold: cut the bins, learn and fit on the other folds, then measure on this one."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cluster import interruption
from distbn.analysis.validation import measured
from distbn.analysis.validation.learners import collecting_warnings
from distbn.analysis.validation.logistic import logistic_probabilities, numeric_columns
from distbn.analysis.validation.metrics import class_figures
from distbn.analysis.validation.study import Study
from distbn.analysis.validation.target import Target
from distbn.classify.held_out import cases_of, predicted_classes
from distbn.data.column import Counts, Mask
from distbn.data.design import kish_scaled
from distbn.data.numbers import Numbers
from distbn.data.table import BLANK, Table
from distbn.em.measures import mean_log_likelihood
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.model.model import Model, Probabilities
from distbn.model.network import model_of
from distbn.model.prior import CLASSIFIER_PRIOR
from distbn.validation_record import (
    LINEAR,
    LOG_LIKELIHOOD,
    LOGISTIC,
    MAJORITY,
    MEAN,
    NAIVE_BAYES,
    NETWORK,
    NO_ARCS,
    Figures,
    FoldRecord,
)


class Outcome(NamedTuple):
    record: FoldRecord
    probabilities: Probabilities
    """At [method, predicted row, class], or a measurement's forecasts. Empty without a target."""


class _Split(NamedTuple):
    table: Table
    """Every row, in the bins of the training cases."""
    weights: Numbers
    """What each of them weighs in training."""
    held_out: Counts
    train: Table
    test: Table


def run_fold(study: Study, fold: int) -> Outcome | InputError:
    """A refusal is returned, since a pool would keep only the text of what is raised."""
    try:
        with interruption.interruptible():
            return _learn_and_measure(study, fold)
    except InputError as error:
        return error


def _learn_and_measure(study: Study, fold: int) -> Outcome:
    split, target = _split(study, fold), study.target
    with collecting_warnings() as warnings:
        learned = study.learner.learn(replace(study.reading, table=split.train))
    if interruption.requested():  # a search then returns its best so far, which is not the fold's
        raise KeyboardInterrupt
    record = FoldRecord(
        fold=fold + 1,
        rows=split.test.cases,
        weight=split.test.size,
        predicted_weight=0.0,
        unseen_rows=0,
        arcs=list(map(list, learned.model.dag.arcs)),
        seconds=learned.seconds,
        stopped_because=learned.stopped_because,
        warnings=warnings,
        figures={
            NETWORK: _likelihood(learned.model, split.test),
            NO_ARCS: _likelihood(
                model_of(fit(split.train, Dag(split.train.names, []))), split.test
            ),
        },
    )
    if target is None:
        return Outcome(record, np.empty((0, 0, 0)))
    cases = study.predicted_cases(fold)
    predicted = split.table.with_counts(cases)
    unseen = _unseen(predicted, split.train, target.name)
    evidence = _as_evidence(predicted, unseen, study.missing_as_state)
    record["predicted_weight"] = predicted.size
    record["unseen_rows"] = int(predicted.row_counts[unseen.any(axis=0)].sum())
    if target.values is None:
        answers = _classify(study, target, split, learned.model, evidence)
        classes, weights = target.codes[cases > 0], predicted.weights
        figures = {name: class_figures(each, classes, weights) for name, each in answers.items()}
    else:
        answers = _forecast(study, target, split, learned.model, evidence)
        figures = measured.number_figures(answers, target.values[cases > 0], predicted.weights)
    for method, each in figures.items():
        record["figures"].setdefault(method, {}).update(each)
    return Outcome(record, np.stack(list(answers.values())))


def _split(study: Study, fold: int) -> _Split:
    held_out = study.folds.held_out(fold)
    training = study.uncoded.design.counts - held_out
    table = study.uncoded.binned_on(training)
    train = cases_of(table, training)
    if study.uncoded.design.is_survey and train.case_weights is not None:
        train = replace(train, case_weights=kish_scaled(train.case_weights, train.row_counts))
    weights = np.zeros(table.rows)
    weights[training > 0] = train.weights
    return _Split(table, weights, held_out, train, cases_of(table, held_out))


def _likelihood(model: Model, test: Table) -> Figures:
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = mean_log_likelihood(model, test)
    return {LOG_LIKELIHOOD: mean if math.isfinite(mean) else None}


def _unseen(rows: Table, train: Table, target: str) -> Mask:
    """At [variable, row], whether no training row has this label. An empty bin is still known."""
    unseen = np.zeros(rows.codes.shape, bool)
    for place, variable in enumerate(rows.variables):
        known = np.bincount(train.codes[place], minlength=BLANK + 1) > 0
        known[: len(variable.bins) + variable.gaussian] = known[BLANK] = True
        if variable.missing is not None:
            known[variable.missing] = True
        unseen[place] = ~known[rows.codes[place]] & (variable.name != target)
    return unseen


def _as_evidence(rows: Table, unseen: Mask, missing_as_state: bool) -> Table:
    """As in `predict`, labels that training lacked are unobserved, and so are blanks."""
    missing = [BLANK if each.missing is None else each.missing for each in rows.variables]
    hidden = unseen | ((rows.codes == np.array(missing)[:, None]) & (not missing_as_state))
    return replace(rows, codes=np.where(hidden, np.uint8(BLANK), rows.codes))


def _classify(
    study: Study, target: Target, split: _Split, network: Model, evidence: Table
) -> dict[str, Probabilities]:
    """Each classifier's probabilities at [row, class]."""
    name = target.name
    arcs = [(name, other) for other in split.table.names if other != name]
    naive = model_of(fit(split.train, Dag(split.table.names, arcs), CLASSIFIER_PRIOR))
    shares = target.among_classes(naive.tables[name])

    def by_network(model: Model) -> Probabilities:
        if not evidence.rows:
            return np.empty((0, len(shares)))
        found = target.among_classes(predicted_classes(model, evidence, name))
        return np.where(np.isnan(found), shares, found)

    numbers = numeric_columns(study.uncoded.plans)
    weights, test = split.weights * target.predictable, (split.held_out > 0) & target.predictable
    return {
        NETWORK: by_network(network),
        MAJORITY: np.tile(shares, (evidence.rows, 1)),
        NAIVE_BAYES: by_network(naive),
        LOGISTIC: logistic_probabilities(split.table, numbers, name, weights, test, shares),
    }


def _forecast(
    study: Study, target: Target, split: _Split, network: Model, evidence: Table
) -> dict[str, Probabilities]:
    """Each method's forecasts of a measurement."""
    assert target.values is not None
    numbers = numeric_columns(study.uncoded.plans)
    weights, test = split.weights * target.predictable, (split.held_out > 0) & target.predictable
    if not weights.any():
        raise InputError(f"The --target {target.name!r} has no value to learn from.")
    return {
        NETWORK: measured.by_network(network, evidence, target.name),
        MEAN: measured.by_mean(target.values, weights, test),
        LINEAR: measured.by_regression(split.table, numbers, target, weights, test),
    }
