"""A variable's parents, as a regression takes them from rows of data."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Table, Variable
from distbn.scoring.regressions import Reals

Columns = Mapping[str, NDArray[Any]]
"""Codes of discrete variables, and numbers of measurements: under a transform, their scores."""

StateOrders = Mapping[str, Sequence[int]]
"""For each variable, the old code of each of its states."""


def columns_of(table: Table) -> Columns:
    return {**dict(zip(table.names, table.codes, strict=True)), **table.numbers}


class Parents(NamedTuple):
    """Both kinds are in name order. Among configurations, the last parent varies fastest."""

    discrete: tuple[str, ...]
    shape: tuple[int, ...]
    measured: tuple[str, ...]

    @classmethod
    def of(cls, parents: Sequence[Variable]) -> Self:
        discrete = {each.name: len(each.states) for each in parents if not each.gaussian}
        measured = tuple(each.name for each in parents if each.gaussian)
        return cls(tuple(discrete), tuple(discrete.values()), measured)

    @property
    def configurations(self) -> int:
        return math.prod(self.shape)

    def groups(self, columns: Columns, rows: int) -> NDArray[np.intp]:
        """Each row's configuration."""
        if not self.discrete:
            return np.zeros(rows, np.intp)
        return np.ravel_multi_index([columns[name] for name in self.discrete], self.shape)

    def inputs(self, columns: Columns, rows: int) -> Reals:
        """At [row, measured parent]."""
        return np.reshape([columns[name] for name in self.measured], (len(self.measured), rows)).T

    def reordered(self, orders: StateOrders) -> NDArray[np.intp]:
        """The old number of each configuration."""
        numbers = np.arange(self.configurations).reshape(self.shape)
        return np.ravel(numbers[np.ix_(*(orders[name] for name in self.discrete))])
