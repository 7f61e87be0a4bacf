"""One family of a table with measurements, whichever kind of distribution it has."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from distbn.data.family_counts import count_family
from distbn.data.table import BLANK, Table
from distbn.model.fit import fit_regression
from distbn.model.local import LocalDistribution, Regression
from distbn.model.local.parents import Parents, columns_of
from distbn.model.local.table import ProbabilityTable
from distbn.model.prior import DEFAULT_PRIOR
from distbn.scoring.soundness import count_parameters

Statistics = NDArray[np.float64] | Regression
"""A table's counts, or a regression."""


def fit_family(table: Table, family: Sequence[str]) -> Statistics:
    """The parents in name order, then the child."""
    if table.numbers.keys().isdisjoint(family):
        return count_family(table.select(family), range(len(family)), table.weights)
    return fit_regression(table, family)


def fit_local(table: Table, family: Sequence[str]) -> LocalDistribution:
    if not isinstance(found := fit_family(table, family), np.ndarray):
        return found
    parents = Parents.of(table.select(family[:-1]).variables)
    return ProbabilityTable(family[-1], parents, DEFAULT_PRIOR.estimate(found))


def family_likelihood(local: LocalDistribution, table: Table, child: str) -> float:
    """Of the child's values that no experiment set."""
    logs = table.weights * local.log_densities(columns_of(table))
    if table.intervened is not None:
        logs = logs[~table.intervened[table.names.index(child)]]
    return float(logs.sum())


def first_regression(table: Table, family: Sequence[str]) -> Regression:
    """From the complete rows, and a few rows' worth of the others.

    Their blanks get values of other rows. So the start has the columns' scales and some variance,
    however few rows are complete.
    """
    table, rng = table.select(family), np.random.default_rng(0)
    codes, numbers = table.codes.copy(), {name: x.copy() for name, x in table.numbers.items()}
    for name, column in zip(family, codes, strict=True):
        blank, values = column == BLANK, numbers.get(name, column)
        values[blank] = rng.choice(values[~blank], blank.sum()) if not blank.all() else 0
        column[column == BLANK] = 0
    incomplete = (table.codes == BLANK).any(axis=0)
    added = count_parameters(table.variables)
    shares = np.where(incomplete, added / max(table.weights[incomplete].sum(), added), 1)
    weights = table.weights * shares
    patched = Table(table.variables, codes, None, weights, table.intervened, numbers)
    return fit_regression(patched, family)
