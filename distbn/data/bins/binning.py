"""Cutting numbers into bins.

Each function returns interior edges, ascending, and ignores NaN. A number equal to an edge
belongs to the bin below it. With `weights`, each value counts as so many.
"""

from bisect import insort
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from distbn.data.choices import Cuts
from distbn.data.labels import number_label
from distbn.data.numbers import Numbers
from distbn.limits import MAX_BINS


def quantile_cuts(values: ArrayLike, bins: int, weights: Numbers | None = None) -> Cuts:
    """Edges for `bins` bins of nearly equal counts; fewer only if there are fewer values."""
    if weights is None:
        distinct, counts = np.unique(_finite(values), return_counts=True)
    else:
        distinct, codes = np.unique(_finite(values), return_inverse=True)
        counts = np.bincount(codes, weights[np.isfinite(values)])
    if len(distinct) <= bins:
        return tuple(roundest(low, high) for low, high in pairwise(distinct.tolist()))
    below = _capped_counts(counts, bins).cumsum()
    cuts, start = [], 0
    for left in range(bins, 1, -1):
        used = below[start - 1] if start else 0
        candidates = below[start : len(below) - left + 1]
        start += int(np.abs(candidates - used - (below[-1] - used) / left).argmin()) + 1
        cuts.append(roundest(float(distinct[start - 1]), float(distinct[start])))
    return tuple(cuts)


def uniform_cuts(values: ArrayLike, bins: int) -> Cuts:
    """Edges for `bins` bins of equal width."""
    finite = _finite(values)
    if not len(finite) or finite.min() == finite.max():
        return ()
    low, high = float(finite.min()), float(finite.max())
    slack = (high / bins - low / bins) * 1e-6
    edges = (low * (1 - place / bins) + high * (place / bins) for place in range(1, bins))
    return tuple(sorted({roundest(edge - slack, edge + slack) for edge in edges}))


def caim_cuts(values: ArrayLike, classes: ArrayLike, weights: Numbers | None = None) -> Cuts:
    """Edges by class-attribute interdependence maximisation (Kurgan and Cios, 2004).

    The criterion is the mean over bins of (largest class count)² / (rows in the bin). The best
    midpoint is added for as long as that rises, or there are fewer bins than classes.
    """
    numbers = np.asarray(values, np.float64)
    finite = np.isfinite(numbers)
    distinct, value_codes = np.unique(numbers[finite], return_inverse=True)
    kinds, class_codes = np.unique(np.asarray(classes)[finite], return_inverse=True)
    below = np.zeros((len(distinct) + 1, len(kinds)), np.int32 if weights is None else np.float64)
    np.add.at(below, (value_codes + 1, class_codes), 1 if weights is None else weights[finite])
    below.cumsum(axis=0, out=below)

    edges = [0, len(distinct)]
    gains = np.full(len(distinct) + 1, -np.inf)
    gains[1:-1] = _gains(below)
    total = float(_quality(below[-1])) if len(distinct) else 0.0
    while (bins := len(edges) - 1) < min(len(distinct), MAX_BINS):
        edge = int(np.argmax(gains >= gains.max() - 1e-9))
        if bins >= len(kinds) and (total + gains[edge]) / (bins + 1) <= total / bins:
            break
        total += gains[edge]
        gains[edge] = -np.inf
        insort(edges, edge)
        place = edges.index(edge)
        for start, stop in pairwise(edges[place - 1 : place + 2]):
            gains[start + 1 : stop] = _gains(below[start : stop + 1])
    return tuple(_midpoint(*distinct[edge - 1 : edge + 1].tolist()) for edge in edges[1:-1])


def bin_codes(values: ArrayLike, cuts: Sequence[float]) -> NDArray[np.intp]:
    """The bin of each number."""
    return np.searchsorted(cuts, np.asarray(values, np.float64), side="left")


def bin_labels(cuts: Sequence[float]) -> list[str]:
    edges = list(map(number_label, cuts))
    if not edges:
        return ["any"]
    inner = [f"({low}, {high}]" for low, high in pairwise(edges)]
    return [f"<={edges[0]}", *inner, f">{edges[-1]}"]


def is_bin_label(label: str) -> bool:
    """Without the last bin's, which a censored value may have too."""
    return label.startswith("<=") or (label.startswith("(") and label.endswith("]"))


def _capped_counts(counts: NDArray[Any], bins: int) -> NDArray[np.float64]:
    """Counts capped at one bin's share, so that a frequent value such as 0 uses up only one bin."""
    largest = np.sort(counts)[::-1][:bins]
    shares = (counts.sum() - largest.cumsum() + largest) / np.arange(bins, 0, -1)
    return np.minimum(counts, shares.min())


def _finite(values: ArrayLike) -> NDArray[np.float64]:
    numbers = np.asarray(values, np.float64)
    return numbers[np.isfinite(numbers)]


def _quality(counts: NDArray[Any]) -> NDArray[np.float64]:
    totals = counts.sum(axis=-1)
    return counts.max(axis=-1, initial=0).astype(np.float64) ** 2 / np.where(totals, totals, 1)


def _gains(below: NDArray[Any]) -> NDArray[np.float64]:
    """What each cut of one bin adds to the summed quality, from its running class counts."""
    inner = below[1:-1]
    return _quality(inner - below[0]) + _quality(below[-1] - inner) - _quality(below[-1] - below[0])


def _midpoint(low: float, high: float) -> float:
    middle, slack = low / 2 + high / 2, (high / 2 - low / 2) * 1e-6
    rounded = roundest(middle - slack, middle + slack)
    return rounded if rounded < high else low


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    if low <= 0 < high:
        return 0.0
    for digits in range(1, 17):
        for number in (low / 2 + high / 2, low):
            if low <= (rounded := float(f"{number:.{digits}g}")) < high:
                return rounded
    return low
