"""The distribution of one variable given its parents: a table, or a regression."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Variable
from distbn.model.local.linear import LinearRegression
from distbn.model.local.logistic import LogisticRegression
from distbn.model.local.parents import Columns
from distbn.scoring.regressions import Reals

Regression = LinearRegression | LogisticRegression


class LocalDistribution(Protocol):
    def log_densities(self, columns: Columns) -> Reals:
        """Of each row's value given its parents. Of a state, the log probability."""

    def sample(self, columns: Columns, rows: int, rng: np.random.Generator) -> NDArray[np.number]:
        """A value for each row, given its parents."""


def regression_for(family: Sequence[Variable]) -> type[Regression] | None:
    """That of the last variable on the others. None if it has a table."""
    if family[-1].gaussian:
        return LinearRegression
    return LogisticRegression if any(each.gaussian for each in family) else None
