"""How good predicted probabilities are. Rows have weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.classify.held_out import likeliest
from distbn.data.numbers import Numbers
from distbn.model.model import Probabilities
from distbn.validation_record import CLASS_MEASURES, CalibrationPoint, Figures, Spread

LEAST_PROBABILITY = 1e-15
"""In the log-loss, which one impossible row would make infinite."""
CALIBRATION_GROUPS = 10

Classes = NDArray[np.integer]


def class_figures(probabilities: Probabilities, classes: Classes, weights: Numbers) -> Figures:
    """With two classes the Brier score is that of one of them, as is usual. Else it is the sum."""
    if not len(classes):
        return dict.fromkeys(CLASS_MEASURES)
    own = probabilities[np.arange(len(classes)), classes]
    squares = (probabilities**2).sum(axis=1) - 2 * own + 1
    return {
        "error": _mean(likeliest(probabilities) != classes, weights),
        "auc": _auc(probabilities, classes, weights),
        "brier": _mean(squares / 2 if probabilities.shape[1] == 2 else squares, weights),
        "log_loss": _mean(-np.log(own.clip(LEAST_PROBABILITY)), weights),
    }


def spread(values: Sequence[float | None], weights: Sequence[float]) -> Spread:
    """Over the folds that have a value. The mean weighs each, so that it is the mean over rows."""
    known = [pair for pair in zip(values, weights, strict=True) if pair[0] is not None]
    if not known:
        return Spread(mean=None, sd=None)
    numbers, sizes = np.array(known).T
    return Spread(
        mean=_mean(numbers, sizes), sd=float(numbers.std(ddof=1)) if len(known) > 1 else None
    )


def calibration_curve(
    predicted: Numbers, happened: NDArray[np.bool_], weights: Numbers
) -> list[CalibrationPoint]:
    """Groups of about equal weight, by rising probability. Equal probabilities stay together."""
    _, level_of_row = np.unique(predicted.round(12), return_inverse=True)
    sizes = np.bincount(level_of_row, weights)
    middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
    group_of_row = (middles * CALIBRATION_GROUPS).round(9).astype(int)[level_of_row]
    return [
        CalibrationPoint(
            predicted=_mean(predicted[rows], weights[rows]),
            observed=_mean(happened[rows], weights[rows]),
            weight=float(weights[rows].sum()),
        )
        for rows in (group_of_row == group for group in np.unique(group_of_row))
    ]


def _auc(probabilities: Probabilities, classes: Classes, weights: Numbers) -> float | None:
    """The mean over the classes that occur, each against the rest."""
    from sklearn.metrics import roc_auc_score

    if len(present := np.unique(classes)) < 2:
        return None
    scores = probabilities.round(12)
    areas = [roc_auc_score(classes == k, scores[:, k], sample_weight=weights) for k in present]
    return float(np.mean(areas))


def _mean(values: NDArray[Any], weights: Numbers) -> float:
    return float(np.average(values, weights=weights))
