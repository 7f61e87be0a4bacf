"""A family's counts as an array, for fitting its table. The scorer has kernels of its own."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import BLANK, Table, table_shape

FamilyCounts = NDArray[np.float64]
"""An axis for each parent, then one for the child."""


def count_family(table: Table, family: Sequence[int], weights: NDArray[np.float64]) -> FamilyCounts:
    """`family` has the columns' places, with the child last.

    Left out are the rows with a blank among them, and those in which the child was set.
    """
    shape = table_shape([table.variables[each] for each in family])
    codes = table.codes[list(family)]
    if table.intervened is not None:
        weights = weights * ~table.intervened[family[-1]]
    if table.has_blanks:
        weights = weights * (codes != BLANK).all(axis=0)
    cell_of_row = np.ravel_multi_index(list(codes), shape, mode="clip")
    return np.bincount(cell_of_row, weights, math.prod(shape)).reshape(shape).astype(float)
