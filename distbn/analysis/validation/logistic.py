"""Logistic regression, as an analyst would run it: on the numbers themselves, and not on bins."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from distbn.data.choices import Kind
from distbn.data.column import Mask
from distbn.data.numbers import Numbers
from distbn.data.table import Table
from distbn.data.variables.plan import Plan
from distbn.model.model import Probabilities

MOST_ITERATIONS = 1000


def numeric_columns(plans: Sequence[Plan]) -> dict[str, Numbers]:
    """Measurements, and columns of a few numbers that nobody declared to be categories."""

    def is_numeric(plan: Plan) -> bool:
        column = plan.column
        declared = plan.choices.kind is not None or column.nominal
        all_numbers = not np.isnan(column.numbers[column.present]).any()
        return plan.kind in (Kind.BINNED, Kind.GAUSSIAN) or (all_numbers and not declared)

    columns = (plan.column for plan in plans if is_numeric(plan))
    return {column.name: column.numbers[column.codes] for column in columns}


def logistic_probabilities(
    table: Table,
    numbers: Mapping[str, Numbers],
    target: str,
    weights: Numbers,
    test: Mask,
    shares: Probabilities,
) -> Probabilities:
    """For the `test` rows, from those that have training `weights`.

    A class without training rows keeps its part of `shares`, where scikit-learn would hold it
    impossible.
    """
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    training, probabilities = weights > 0, np.tile(shares, (test.sum(), 1))
    classes = table.codes[table.names.index(target)][training]
    if len(seen := np.unique(classes)) > 1 and test.any():
        features = feature_matrix(table, numbers, target, weights)
        with threadpool_limits(1):  # the last bits must not depend on the machine's cores
            model = LogisticRegression(max_iter=MOST_ITERATIONS)
            model.fit(features[training], classes, sample_weight=weights[training])
            probabilities[:, seen] = model.predict_proba(features[test]) * shares[seen].sum()
    return probabilities


def feature_matrix(
    table: Table, numbers: Mapping[str, Numbers], target: str, weights: Numbers
) -> Any:
    """Standardised numbers, and a column for each label. Missing is a label."""
    from scipy import sparse
    from sklearn.preprocessing import OneHotEncoder

    scaled, labels = [np.empty((table.rows, 0))], []
    for name, codes in zip(table.names, table.codes, strict=True):
        if name == target:
            continue
        if name in numbers:
            scaled.append(_standardised(numbers[name], weights)[:, None])
            codes = np.where(np.isfinite(numbers[name]), -1, codes.astype(np.int16))
        if name not in numbers or (codes >= 0).any():
            labels.append(codes)
    if not labels:
        return np.hstack(scaled)
    by_row = np.column_stack(labels)
    encoder = OneHotEncoder(handle_unknown="ignore").fit(by_row[weights > 0])
    return sparse.hstack([sparse.csr_array(np.hstack(scaled)), encoder.transform(by_row)], "csr")


def _standardised(values: Numbers, weights: Numbers) -> Numbers:
    """By the training rows. What is no number gets their mean."""
    known = np.isfinite(values)
    if not (used := known & (weights > 0)).any() or values[used].min() == values[used].max():
        return np.zeros(len(values))
    values = values / np.abs(values[used]).max()  # so that no square overflows
    centred = np.where(known, values - np.average(values[used], weights=weights[used]), 0)
    return centred / np.sqrt(np.average(centred[used] ** 2, weights=weights[used]))
