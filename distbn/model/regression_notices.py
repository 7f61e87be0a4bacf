"""Saying where the rows could not settle a regression's coefficients."""

from collections.abc import Callable

import numpy as np

from distbn.data.table import Table
from distbn.errors import listing
from distbn.model.fit import counted_rows
from distbn.model.local import Regression
from distbn.model.local.linear import LinearRegression
from distbn.model.local.logistic import LogisticRegression
from distbn.model.local.parents import columns_of
from distbn.model.model import Model
from distbn.scoring.regressions import COLLINEAR, LEAST_FREEDOM, centres_and_scales


def regression_notices(model: Model, table: Table) -> list[str]:
    """`table` is the one that `model` was fitted to."""
    found: dict[str, list[str]] = {message: [] for message in _CHECKS}
    for name, regression in model.regressions.items():
        rows = counted_rows(table, model.family(name)).in_declared_order()
        given = listing(map(repr, model.dag.parents[name]), 4)
        for message, applies in _CHECKS.items():
            if rows.rows and applies(regression, rows):
                found[message].append(f"{name!r} given {given}" if given else repr(name))
    return [message.format(_first_few(families)) for message, families in found.items() if families]


def _first_few(families: list[str], most: int = 3) -> str:
    others = len(families) - most
    return "; ".join(families[:most]) + f"; and {others:,} more" * (others > 0)


def _too_few_rows(regression: Regression, rows: Table) -> bool:
    if not isinstance(regression, LinearRegression) or not any(regression.parents):
        return False
    return bool(regression.freedom.max() < LEAST_FREEDOM)


def _small_groups(regression: Regression, rows: Table) -> bool:
    if not isinstance(regression, LinearRegression) or _too_few_rows(regression, rows):
        return False
    return bool(regression.parents.discrete and (regression.fitted & ~regression.own).any())


def _exact(regression: Regression, rows: Table) -> bool:
    """Whether some deviation is the least that is allowed, and not that of the residuals."""
    if not isinstance(regression, LinearRegression):
        return False
    columns = columns_of(rows)
    groups = regression.parents.groups(columns, rows.rows)
    residuals = columns[regression.child] - regression.means(columns, rows.rows)
    squares = rows.weights * (residuals / regression.deviations[groups]) ** 2
    sums = np.bincount(groups, squares, regression.parents.configurations)
    sums[~regression.own] = sums.sum()  # since their deviation comes from all rows
    return bool((sums < regression.freedom / 100)[regression.fitted].any())


def _collinear(regression: Regression, rows: Table) -> bool:
    inputs, weights = regression.parents.inputs(columns_of(rows), rows.rows), rows.weights
    if not 1 < inputs.shape[1] < rows.rows:
        return False
    centres, scales = centres_and_scales(inputs, weights)
    covariance = np.cov((inputs - centres) / scales, rowvar=False, aweights=weights)
    return bool(np.linalg.eigvalsh(covariance)[0] <= COLLINEAR)


def _separated(regression: Regression, rows: Table) -> bool:
    if not isinstance(regression, LogisticRegression):
        return False
    missed = rows.weights @ (regression.log_densities(columns_of(rows)) < np.log(0.5))
    by_guessing = np.sort(np.bincount(rows.codes[-1], rows.weights))[:-1].sum()
    return bool(missed < by_guessing / 100)


_CHECKS: dict[str, Callable[[Regression, Table], bool]] = {
    "There are too few rows for the regression of {}. Remove parents.": _too_few_rows,
    "Some groups have too few rows for a regression of their own, so they take the slopes and "
    "deviation of all groups together: {}. `distbn table` shows the rows.": _small_groups,
    "No variance is left, in some group or in all rows, so a small one is assumed: {}. Check for "
    "a derived column, or a number that is a code. Bin a column with many equal values, such as "
    "zeros, with --cuts.": _exact,
    "Some parents are linear functions of each other, so they share a slope that the data cannot "
    "divide: {}.": _collinear,
    "The measurements tell the state almost without error, so the size of the log odds is "
    "arbitrary: {}.": _separated,
}
