"""Kernels count in whole numbers, so a row's weight becomes a whole number of some unit."""

import math
from typing import NamedTuple

import numpy as np

from distbn.data.table import Table
from distbn.jit import Ints

MOST_UNITS = 1 << 30
"""In a whole table: at least MAX_CASES, and well within a count's 32 bits."""
MEAN_UNITS = 1 << 12
"""In a weight that must be rounded. Each further bit would make counting slower."""


class WholeWeights(NamedTuple):
    units: Ints  # of each row
    unit: float  # what one weighs


def whole_weights(table: Table) -> WholeWeights:
    """Whole weights stay as they are, and multiples of a power of two stay exact."""
    weights, step = table.weights, 2.0 ** math.ceil(math.log2(table.size / MOST_UNITS))
    if step <= 1 and _are_multiples(table, 1):
        return WholeWeights(weights.astype(np.int64), 1.0)
    if not _are_multiples(table, step):
        step = max(step, 2.0 ** math.floor(math.log2(weights.mean() / MEAN_UNITS)))
    units = np.maximum(np.rint(weights / step), 1).astype(np.int64)
    units //= np.gcd.reduce(units)
    return WholeWeights(units, table.size / int(units.sum()))


def _are_multiples(table: Table, step: float) -> bool:
    return not (table.weighted and (table.weights % step).any())
