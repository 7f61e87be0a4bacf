"""A measurement: a linear regression for each configuration of its discrete parents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Variable
from distbn.model.local.parents import Columns, Parents, StateOrders
from distbn.scoring.regressions import (
    COLLINEAR,
    Codes,
    Linear,
    Reals,
    centres_and_scales,
    fit_linear,
    group_means,
    has_own_regression,
    pooled_freedom,
)


@dataclass(frozen=True, eq=False)
class LinearRegression:
    """Every array has the configuration as its first axis. The terms are the intercept, then the
    measured parents."""

    child: str
    parents: Parents
    intercepts: Reals
    slopes: Reals
    deviations: Reals
    rows: Reals
    """The observed rows behind each configuration."""
    covariance_root: Reals
    """Times its transpose, the covariance of the terms' coefficients. The covariance itself would
    lose its digits for a parent that lies far from zero."""

    @classmethod
    def fit(cls, family: Sequence[Variable], columns: Columns, weights: Reals) -> Self:
        child, parents = family[-1].name, Parents.of(family[:-1])
        inputs, groups = (
            parents.inputs(columns, len(weights)),
            parents.groups(columns, len(weights)),
        )
        found = fit_linear(columns[child], inputs, groups, parents.configurations, weights)
        rows = np.bincount(groups, weights, parents.configurations).astype(float)
        root = _unit_root(inputs, groups, rows, weights) * found.deviations[:, None, None]
        return cls(child, parents, *found, rows.round(4), root)

    @staticmethod
    def shapes(family: Sequence[Variable]) -> dict[str, tuple[int, ...]]:
        """Of its arrays, which are all that a file needs to hold."""
        parents = Parents.of(family[:-1])
        lines, slopes = parents.configurations, len(parents.measured)
        return {
            "intercepts": (lines,),
            "slopes": (lines, slopes),
            "deviations": (lines,),
            "rows": (lines,),
            "covariance_root": (lines, slopes + 1, slopes + 1),
        }

    @property
    def estimate(self) -> Linear:
        return Linear(self.intercepts, self.slopes, self.deviations)

    @property
    def errors(self) -> Reals:
        """The standard errors, at [configuration, term]."""
        return np.asarray(np.hypot.reduce(self.covariance_root, axis=-1, initial=0))

    @property
    def own(self) -> NDArray[np.bool_]:
        """Which configurations have a regression of their own. The others take pooled slopes."""
        return has_own_regression(self.rows, len(self.parents.measured))

    @property
    def freedom(self) -> Reals:
        """Each configuration's degrees of freedom."""
        slopes = len(self.parents.measured)
        return np.where(self.own, self.rows - slopes - 1, pooled_freedom(self.rows, slopes))

    @property
    def fitted(self) -> NDArray[np.bool_]:
        """Which configurations' estimates rest on rows of theirs."""
        return (self.rows > 0) & (self.freedom >= 1)

    def by_equation(self) -> tuple[Reals, Reals]:
        """Estimates and errors at [configuration, 0, term], with the deviation as a last term."""
        estimates = np.column_stack(self.estimate)
        errors = np.column_stack([self.errors, self.deviations / np.sqrt(2 * self.freedom.clip(1))])
        return estimates[:, None], errors[:, None]

    def means(self, columns: Columns, rows: int) -> Reals:
        parents = self.parents
        return self.estimate.means(parents.inputs(columns, rows), parents.groups(columns, rows))

    def log_densities(self, columns: Columns) -> Reals:
        values, parents = columns[self.child], self.parents
        inputs, groups = parents.inputs(columns, len(values)), parents.groups(columns, len(values))
        return self.estimate.log_densities(values, inputs, groups)

    def sample(self, columns: Columns, rows: int, rng: np.random.Generator) -> Reals:
        deviations = self.deviations[self.parents.groups(columns, rows)]
        return self.means(columns, rows) + deviations * rng.standard_normal(rows)

    def draw(self, count: int, rng: np.random.Generator) -> Linear:
        """Parameters from their posterior, along a new first axis. Under the usual flat prior,
        their intervals are Student's."""
        freedom = self.freedom.clip(1)
        chi_squares = rng.chisquare(freedom, (count, len(freedom)))
        factors = np.where(self.fitted, np.sqrt(freedom / chi_squares), 1)
        normal = rng.standard_normal((count, *self.covariance_root.shape[:2]))
        shifts = np.einsum("cij,dcj,dc->dci", self.covariance_root, normal, factors)
        return Linear(
            self.intercepts + shifts[..., 0],
            self.slopes + shifts[..., 1:],
            self.deviations * factors,
        )

    def resting_on(self, rows: Reals) -> Self:
        """The same estimates, as uncertain as if only so many rows had given them."""
        wider = np.sqrt(self.rows.clip(1) / rows.clip(1))
        return replace(self, rows=rows, covariance_root=self.covariance_root * wider[:, None, None])

    def reordered(self, orders: StateOrders) -> Self:
        old = self.parents.reordered(orders)
        arrays = (*self.estimate, self.rows, self.covariance_root)
        return type(self)(self.child, self.parents, *(array[old] for array in arrays))


def reverse_covered(
    parent: LinearRegression, child: LinearRegression
) -> tuple[LinearRegression, LinearRegression]:
    """Turn the arc between two measurements whose other parents are the same. Their joint
    distribution stays. Returns the new regression of `parent`, then that of `child`."""
    old_place = 1 + child.parents.measured.index(parent.child)
    measured = tuple(sorted((*parent.parents.measured, child.child)))
    new_place = 1 + measured.index(child.child)
    above, below = (np.column_stack([each.intercepts, each.slopes]) for each in (parent, child))
    slope = below[:, old_place]
    shared_root = parent.covariance_root / parent.deviations[:, None, None]

    alone = np.delete(below, old_place, axis=1) + slope[:, None] * above
    spread = np.hypot(child.deviations, slope * parent.deviations)
    root = shared_root * spread[:, None, None]
    new_child = LinearRegression(
        child.child, parent.parents, alone[:, 0], alone[:, 1:], spread, child.rows, root
    )

    share = parent.deviations / spread
    new_slope, left = slope * share**2, child.deviations * share
    given = np.insert(above - new_slope[:, None] * alone, new_place, new_slope, axis=1)
    # What the shared parents leave of the child is a new direction, independent of theirs.
    direction = np.insert(-alone, new_place, 1, axis=1)
    direction /= (spread * np.sqrt(parent.freedom.clip(1)))[:, None]
    root = (
        np.dstack([np.insert(shared_root, new_place, 0, axis=1), direction]) * left[:, None, None]
    )
    parents = parent.parents._replace(measured=measured)
    new_parent = LinearRegression(
        parent.child, parents, given[:, 0], given[:, 1:], left, parent.rows, root
    )
    return new_parent, new_child


def _unit_root(inputs: Reals, groups: Codes, rows: Reals, weights: Reals) -> Reals:
    """For a deviation of 1. A standardised term that no rows settle has the error 1."""
    centres, scales = centres_and_scales(inputs, weights)
    standard, slopes = (inputs - centres) / scales, inputs.shape[1]
    root = np.tile(np.eye(slopes + 1), (len(rows), 1, 1))
    means, own = group_means(standard, groups, rows, weights), has_own_regression(rows, slopes)
    within = standard - means[groups]
    if not own.all() and pooled_freedom(rows, slopes) >= 1:
        root[:, 1:, 1:] = _slopes_root(within, weights)
    for group in np.flatnonzero(own):
        chosen = groups == group
        root[group, 1:, 1:] = _slopes_root(within[chosen], weights[chosen])
    root[:, 0, 0] = 1 / np.sqrt(np.where(rows > 0, rows, 1))
    root[:, 1:] /= scales[:, None]
    root[:, 0] -= np.einsum("gp,gpk->gk", centres + scales * means, root[:, 1:])
    return root


def _slopes_root(centred: Reals, weights: Reals) -> Reals:
    size = weights.sum()
    variances, directions = np.linalg.eigh(centred.T @ (weights[:, None] / size * centred))
    # The rows say nothing along a direction in which they do not vary.
    return np.asarray(directions / np.sqrt(np.where(variances > COLLINEAR, variances * size, 1)))
