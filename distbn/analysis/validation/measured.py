"""Predicting a target that stays a number: by the network, the mean and linear regression."""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtr

from distbn.analysis.validation.logistic import feature_matrix
from distbn.analysis.validation.target import Target
from distbn.classify.held_out import LEVELS, MEANS, predicted_values
from distbn.data.column import Mask
from distbn.data.numbers import Numbers
from distbn.data.table import Table
from distbn.jit import FloatMatrix
from distbn.model.model import Model
from distbn.scoring.regressions import COLLINEAR, LEAST_VARIANCE, centre_and_scale
from distbn.validation_record import COVERED, MEAN, NUMBER_MEASURES, Figures


def by_network(model: Model, evidence: Table, target: str) -> FloatMatrix:
    return predicted_values(model, evidence, target) if evidence.rows else np.empty((0, 3))


def by_mean(values: Numbers, weights: Numbers, test: Mask) -> FloatMatrix:
    return _least_squares(np.empty((len(values), 0)), values, weights, test)


def by_regression(
    table: Table, numbers: Mapping[str, Numbers], target: Target, weights: Numbers, test: Mask
) -> FloatMatrix:
    assert target.values is not None
    features = feature_matrix(table, numbers, target.name, weights)
    dense = features if isinstance(features, np.ndarray) else features.toarray()
    return _least_squares(dense, target.values, weights, test)


def number_figures(
    forecasts: Mapping[str, FloatMatrix], values: Numbers, weights: Numbers
) -> dict[str, Figures]:
    """R² is against the mean of the training rows, which is all that a forecast may know."""
    if not len(values):
        return {method: dict.fromkeys(NUMBER_MEASURES) for method in forecasts}
    roots = np.sqrt(weights / weights.sum())
    errors = {
        method: float(np.hypot.reduce(roots * (each[:, MEANS] - values), initial=0))
        for method, each in forecasts.items()
    }
    return {
        method: {
            "rmse": errors[method],
            "r2": 1 - (errors[method] / errors[MEAN]) ** 2 if errors[MEAN] else None,
            "coverage": float(
                np.average(abs(each[:, LEVELS] - 0.5) <= COVERED / 2, weights=weights)
            ),
        }
        for method, each in forecasts.items()
    }


def _least_squares(
    features: FloatMatrix, values: Numbers, weights: Numbers, test: Mask
) -> FloatMatrix:
    """The errors are taken as normal, with the variance of the residuals."""
    training, design = weights > 0, np.column_stack([np.ones(len(values)), features])
    centre, scale = centre_and_scale(values[training], weights[training])
    standard, roots = (values - centre) / scale, np.sqrt(weights[training])
    inputs, outputs = roots[:, None] * design[training], roots * standard[training]
    slopes, _, rank, _ = np.linalg.lstsq(inputs, outputs, COLLINEAR**0.5)
    variance = ((outputs - inputs @ slopes) ** 2).sum() / max(weights.sum() - rank, 1)
    means, deviation = design[test] @ slopes, max(variance, LEAST_VARIANCE) ** 0.5
    levels = ndtr((standard[test] - means) / deviation)
    return np.column_stack([centre + scale * means, np.full_like(means, scale * deviation), levels])
