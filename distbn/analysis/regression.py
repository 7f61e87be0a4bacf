"""Tests of whether further columns improve a variable's regression on its parents.

Rows are scaled by the roots of their weights, so that every test is one of how much of a vector of
residuals lies in the span of some columns.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from distbn.data.table import BLANK, Table
from distbn.jit import Flags, FloatMatrix, Floats, Ints
from distbn.scoring.regressions import COLLINEAR, centre_and_scale, fit_logistic

MOST_CELLS = 1 << 22
"""In the columns that are tested at once."""


class _Explained(NamedTuple):
    """An entry for each test."""

    squares: Floats  # of the residuals, in the span of its columns
    degrees: Floats
    scales: Floats  # one over the design effect of sampling weights (Rao and Scott 1984)


class RegressionTests:
    """For a child, parents and others among which is a measurement."""

    def __init__(self, table: Table) -> None:
        self._table, self._weights, self._arity = table, table.weights, table.arity
        self._case_weights = table.weights / table.row_counts
        self._values = {
            place: _standardised(table.numbers[name], self._weights)
            for place, name in enumerate(table.names)
            if name in table.numbers
        }

    def against(self, child: int, parents: Sequence[int], others: Ints, usable: Flags) -> Floats:
        """At [figure, test]: the weight of the rows, the statistic and its degrees of freedom."""
        measured = [each for each in parents if each in self._values]
        discrete = [each for each in parents if each not in self._values]
        totals = np.zeros((3, len(others)))
        for tests, rows in self._batches(child, others, usable):
            strata = np.unique(self._table.codes[discrete][:, rows], axis=1, return_inverse=True)[1]
            totals[0, tests] = self._weights[rows].sum()
            if measured and child not in self._values:
                totals[1:, tests] = self._logistic(child, measured, others[tests], rows, strata)
                continue
            test = self._linear if child in self._values else self._by_class
            for stratum in np.split(rows[strata.argsort()], np.bincount(strata).cumsum()[:-1]):
                totals[1:, tests] += test(child, measured, others[tests], stratum)
        return totals

    def _batches(self, child: int, others: Ints, usable: Flags) -> Iterator[tuple[Ints, Ints]]:
        """Tests that have the same rows, and those rows."""
        table, arity = self._table, self._arity.clip(1)
        seen = table.codes[others] != BLANK
        whole = np.flatnonzero(seen[:, usable].all(axis=1))
        cells = (arity[others[whole]] * arity[child] ** 2 * table.rows).cumsum()
        batches = np.split(whole, np.flatnonzero(np.diff(cells // MOST_CELLS)) + 1)
        for tests in [*batches, *np.delete(np.arange(len(others)), whole)[:, None]]:
            if len(tests) and len(rows := np.flatnonzero(usable & seen[tests[0]])):
                yield tests, rows

    def _linear(self, child: int, measured: list[int], others: Ints, rows: Ints) -> Floats:
        """The likelihood ratio in one stratum, which has its own slopes and variance."""
        roots = np.sqrt(self._weights[rows])[:, None]
        basis = _basis(roots * np.hstack([np.ones_like(roots), self._columns(measured, rows)[0]]))
        residuals = _beyond(basis, roots * self._values[child][rows, None])[:, 0]
        if (total := residuals @ residuals) <= COLLINEAR * (size := (roots**2).sum()):
            return np.zeros((2, len(others)))
        columns, tests = self._columns(others, rows)
        found = _explain(residuals, _beyond(basis, roots * columns), tests, self._sampled(rows))
        return _bartlett(found.squares / total, found.degrees, size * found.scales - basis.shape[1])

    def _by_class(self, child: int, _measured: list[int], others: Ints, rows: Ints) -> Floats:
        """An analysis of variance of each measurement, by the states of a discrete child."""
        roots = np.sqrt(self._weights[rows])[:, None]
        constant = _basis(roots)
        classes = _basis(_beyond(constant, roots * self._columns([child], rows)[0]))
        centred = _beyond(constant, roots * self._columns(others, rows)[0])
        totals, size = (centred**2).sum(axis=0), (roots**2).sum()
        varied = totals > COLLINEAR * size
        shares = ((classes.T @ centred) ** 2).sum(axis=0) / np.where(varied, totals, 1)
        leverages = (classes**2).sum(axis=1, keepdims=True) * centred**2
        scales = _ratio(*(each @ leverages for each in self._sampled(rows)))
        return _bartlett(shares, classes.shape[1] * varied, size * scales - 1)

    def _logistic(
        self, child: int, measured: list[int], others: Ints, rows: Ints, strata: Ints
    ) -> Floats:
        """Rao's score test. Each row becomes one for each state of the child."""
        weights, inputs = self._weights[rows], self._columns(measured, rows)[0]
        states, codes = np.unique(self._table.codes[child, rows], return_inverse=True)
        if (count := len(states)) < 2:
            return np.zeros((2, len(others)))
        fitted = fit_logistic(codes, count, inputs, strata, strata.max() + 1, weights)
        chances = np.exp(fitted.log_probabilities(inputs, strata)).clip(COLLINEAR)
        residuals = (np.eye(count)[codes] - chances) * np.sqrt(weights[:, None] / chances)
        roots = np.sqrt(weights[:, None] * chances)[:, :, None]
        spread = roots * (np.eye(count)[:, 1:] - chances[:, None, 1:])

        def by_state(columns: FloatMatrix) -> FloatMatrix:
            return np.einsum("rc,rks->rkcs", columns, spread).reshape(residuals.size, -1)

        basis = _basis(by_state(np.hstack([np.eye(strata.max() + 1)[strata], inputs])))
        columns, tests = self._columns(others, rows)
        added, sampled = _beyond(basis, by_state(columns)), self._sampled(rows.repeat(count))
        found = _explain(residuals.ravel(), added, tests.repeat(count - 1), sampled)
        return np.array([found.squares * found.scales, found.degrees])

    def _columns(self, places: Sequence[int] | Ints, rows: Ints) -> tuple[FloatMatrix, Ints]:
        """A column for a measurement and for each state but the first, and whose each is."""
        table = self._table
        parts = [
            self._values[place][rows, None]
            if place in self._values
            else table.codes[place, rows, None] == np.arange(1, max(self._arity[place], 2))
            for place in places
        ]
        owners = np.repeat(np.arange(len(parts)), np.array([part.shape[1] for part in parts], int))
        return np.hstack([np.zeros((len(rows), 0)), *parts]), owners

    def _sampled(self, rows: Ints) -> FloatMatrix:
        """For each row, what turns two scaled squares into its weight, and that weight squared."""
        return np.array([1 / self._weights[rows], self._case_weights[rows] / self._weights[rows]])


def _standardised(values: Floats, weights: Floats) -> Floats:
    known = ~np.isnan(values)
    centre, scale = centre_and_scale(values[known], weights[known])
    return (values - centre) / scale


def _basis(columns: FloatMatrix) -> FloatMatrix:
    left, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, lengths**2 > COLLINEAR * len(columns)]


def _beyond(basis: FloatMatrix, columns: FloatMatrix) -> FloatMatrix:
    return columns - basis @ (basis.T @ columns)


def _explain(
    residuals: Floats, added: FloatMatrix, tests: Ints, sampled: FloatMatrix
) -> _Explained:
    """`tests` says whose each of the `added` columns is."""
    squares = (added**2).sum(axis=0)
    units = added / np.sqrt(np.where(squares > COLLINEAR * len(added), squares, np.inf))
    for test in np.flatnonzero(np.bincount(tests) > 1):
        own = np.flatnonzero(tests == test)
        basis, units[:, own] = _basis(added[:, own]), 0
        units[:, own[: basis.shape[1]]] = basis
    terms = (residuals @ units) ** 2, units.any(axis=0), *(sampled * residuals**2 @ units**2)
    explained, freedom, plain, weighted = (np.bincount(tests, each).astype(float) for each in terms)
    return _Explained(explained, freedom, _ratio(plain, weighted))


def _ratio(plain: Floats, weighted: Floats) -> Floats:
    return np.divide(plain, weighted, out=np.ones_like(plain), where=weighted > 0)


def _bartlett(shares: Floats, degrees: Floats, freedom: Floats) -> Floats:
    """From the share of squares that a test explains, with Bartlett's factor for few rows."""
    statistics = -(freedom - degrees / 2 - 1) * np.log((1 - shares).clip(COLLINEAR))
    return np.array([statistics, degrees]) * (freedom.round(6) >= degrees + 1)
