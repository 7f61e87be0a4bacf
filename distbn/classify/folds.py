"""Stratified folds of cases. The cases of a row that has a count go to different folds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import stratified_folds

MOST_CASES_DEALT = 200_000
"""Of one class. Beyond that, folds that are drawn at random are even enough."""


class Folds(NamedTuple):
    """`counts[i]` cases of the row `rows[i]` are in the fold `folds[i]`."""

    rows: NDArray[np.int64]
    folds: NDArray[np.int64]
    counts: NDArray[np.int64]

    def held_out(self, fold: int) -> NDArray[np.int64]:
        """For each row, its cases in this fold."""
        return np.bincount(self.rows, self.counts * (self.folds == fold)).astype(np.int64)


def fold_cases(classes: NDArray[np.uint8], counts: NDArray[np.int64], k: int, seed: int) -> Folds:
    """The `k` folds that the rows would get if each were repeated, unless a class is very large."""
    most = np.maximum(MOST_CASES_DEALT, k * np.bincount(classes))
    large = (np.bincount(classes, counts) > most)[classes]
    row_of_case = np.repeat(np.arange(len(classes)), np.where(large, 0, counts))
    fold_of_case = stratified_folds(classes[row_of_case], k, seed)
    pairs, sizes = np.unique(row_of_case * k + fold_of_case, return_counts=True)
    drawn = np.random.default_rng(seed).multinomial(counts[large], np.full(k, 1 / k))
    places, folds = np.nonzero(drawn)
    return Folds(
        rows=np.concatenate([pairs // k, np.flatnonzero(large)[places]]),
        folds=np.concatenate([pairs % k, folds]),
        counts=np.concatenate([sizes, drawn[places, folds]]),
    )
