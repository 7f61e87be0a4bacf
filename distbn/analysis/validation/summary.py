"""From the folds' outcomes to the figures of the whole validation."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.analysis.validation.fold import Outcome
from distbn.analysis.validation.learners import Command, FixedGraph
from distbn.analysis.validation.metrics import calibration_curve, spread
from distbn.analysis.validation.study import Study
from distbn.classify.held_out import MEANS, likeliest
from distbn.data.numbers import Numbers
from distbn.data.summary import plural
from distbn.model.model import Probabilities
from distbn.record import DataRecord, versions
from distbn.validation_record import (
    CLASSIFIERS,
    FORMAT,
    LOG_LIKELIHOOD,
    NETWORK,
    VERSION,
    Calibration,
    FoldRecord,
    Spread,
    ValidationRecord,
)

MOST_PLOTTED = 400
LONGEST_WARNING = 200
"""Characters that a caveat quotes. The fold's record has them all."""


class Predictions(NamedTuple):
    """An entry for each row and each fold that holds some of its cases, in the rows' order."""

    rows: NDArray[np.int64]
    """Their places in the source, from 0."""
    folds: NDArray[np.int64]
    weights: Numbers
    actual: NDArray[Any]
    """Classes, or the values of a measurement."""
    probabilities: Probabilities
    """At [method, entry, class], or a measurement's forecasts."""


def out_of_fold(study: Study, outcomes: Sequence[Outcome]) -> Predictions | None:
    if (target := study.target) is None:
        return None
    parts = []
    for fold in range(len(outcomes)):
        cases = study.predicted_cases(fold)
        rows = np.flatnonzero(cases)
        parts.append((rows, np.full(len(rows), fold + 1), cases[rows]))
    rows, folds, counts = map(np.concatenate, zip(*parts, strict=True))
    order, design = np.argsort(rows, kind="stable"), study.uncoded.design
    assert design.places is not None
    weights = counts * (1.0 if design.case_weights is None else design.case_weights[rows])
    return Predictions(
        rows=design.places[rows[order]],
        folds=folds[order],
        weights=weights[order],
        actual=(target.codes if target.values is None else target.values)[rows[order]],
        probabilities=np.concatenate([each.probabilities for each in outcomes], axis=1)[:, order],
    )


def summarise(
    study: Study,
    settings: dict[str, Any],
    outcomes: Sequence[Outcome],
    predictions: Predictions | None,
) -> ValidationRecord:
    folds = [outcome.record for outcome in outcomes]
    classes = list(study.target.classes) if study.target else []
    of_classes = predictions if classes else None
    record = ValidationRecord(
        format=FORMAT,
        version=VERSION,
        summary={
            method: {measure: _spread(folds, method, measure) for measure in figures}
            for method, figures in folds[0]["figures"].items()
        },
        classes=classes,
        confusion=[] if of_classes is None else _confusion(of_classes),
        calibration=None if of_classes is None else _calibration(of_classes, classes),
        caveats=list(_caveats(study, folds)),
        folds=folds,
        settings=settings,
        data=DataRecord(sha256=study.reading.table.fingerprint(), **study.reading.summary),
        labels={each.name: each.label for each in study.reading.table.variables if each.label},
        versions=dict(versions()),
    )
    if predictions and not classes:
        pairs = np.column_stack([predictions.probabilities[0, :, MEANS], predictions.actual])
        record["scatter"] = pairs[:: math.ceil(len(pairs) / MOST_PLOTTED)].tolist()
    return record


def _spread(folds: Sequence[FoldRecord], method: str, measure: str) -> Spread:
    values = [fold["figures"][method][measure] for fold in folds]
    if measure != LOG_LIKELIHOOD:
        return spread(values, [fold["predicted_weight"] for fold in folds])
    return spread([], []) if None in values else spread(values, [fold["weight"] for fold in folds])


def _confusion(predictions: Predictions) -> list[list[float]]:
    network = predictions.probabilities[0]
    matrix = np.zeros((network.shape[1],) * 2)
    np.add.at(matrix, (predictions.actual, likeliest(network)), predictions.weights)
    return matrix.tolist()


def _calibration(predictions: Predictions, classes: Sequence[str]) -> Calibration:
    """Of two classes, that of the rarer one. Of more, that of each row's prediction."""
    weights, curves = predictions.weights, {}
    rarer = int(np.bincount(predictions.actual, weights).argmin()) if len(classes) == 2 else None
    for method, probabilities in zip(CLASSIFIERS, predictions.probabilities, strict=True):
        chosen = likeliest(probabilities) if rarer is None else rarer
        predicted = probabilities[np.arange(len(weights)), chosen]
        curves[method] = calibration_curve(predicted, predictions.actual == chosen, weights)
    return Calibration(state=None if rarer is None else classes[rarer], curves=curves)


def _caveats(study: Study, folds: Sequence[FoldRecord]) -> Iterator[str]:
    figures = [fold["figures"][NETWORK] for fold in folds]
    if isinstance(study.learner, FixedGraph):
        yield "If the graph was learned from these rows, its figures are optimistic."
    elif study.learner.settings.get("start"):
        yield "If --start was learned from these rows, the figures are optimistic."
    if isinstance(study.learner, Command) and study.learner.name == "posterior":
        yield "These are the figures of the consensus network, as under `predict --no-average`."
    if _ignores_missing_states(study):
        yield (
            "Missing was a state in learning, but blanks were unobserved in predicting, as in "
            "`distbn predict`. Try --missing-as-state, or --missing em."
        )
    if unseen := sum(fold["unseen_rows"] for fold in folds):
        rows = plural(unseen, "held-out row")
        yield f"In {rows}, a label that the training rows lacked counted as unobserved."
    if lacking := sum(each.get("auc", 0) is None for each in figures):
        yield f"No AUC in {plural(lacking, 'fold')}, for lack of two classes. Fewer --folds help."
    if any(each[LOG_LIKELIHOOD] is None for each in figures):
        yield "The network holds some held-out rows impossible, so it has no log-likelihood."
    if any(each.transform for each in study.reading.table.variables):
        yield "The log-likelihood is that of normal scores, and not of the values as measured."
    if timed := sum(fold["stopped_because"] == "time limit" for fold in folds):
        yield f"The time limit stopped the search in {plural(timed, 'fold')}."
    said = set(study.reading.summary["notices"])
    news = [[each for each in fold["warnings"] if each not in said] for fold in folds]
    if warned := [each for each in news if each]:
        first = textwrap.shorten(warned[0][0], LONGEST_WARNING, placeholder=" ...")
        yield f"The learner warned in {plural(len(warned), 'fold')}. First: {first}"


def _ignores_missing_states(study: Study) -> bool:
    if study.target is None or study.missing_as_state:
        return False
    others = (each for each in study.reading.table.variables if each.name != study.target.name)
    return any(each.missing is not None for each in others)
