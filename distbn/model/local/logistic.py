"""A discrete variable with a measured parent: a multinomial logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Variable
from distbn.model.local.parents import Columns, Parents, StateOrders
from distbn.model.local.table import draw_states
from distbn.scoring.regressions import (
    RIDGE,
    Codes,
    Logistic,
    Reals,
    centres_and_scales,
    fit_logistic,
    information,
)


@dataclass(frozen=True, eq=False)
class LogisticRegression:
    """The terms are an intercept for each configuration, then the measured parents. Coefficients
    are log odds against the first state, whose own are zero."""

    child: str
    parents: Parents
    intercepts: Reals
    """At [configuration, state]."""
    slopes: Reals
    """At [state, measured parent]."""
    rows: Reals
    """The observed rows behind each configuration."""
    covariance_root: Reals
    """At [term, state, k]. The covariance of two coefficients is the sum of their products."""

    @classmethod
    def fit(cls, family: Sequence[Variable], columns: Columns, weights: Reals) -> Self:
        child, parents = family[-1], Parents.of(family[:-1])
        inputs, groups = (
            parents.inputs(columns, len(weights)),
            parents.groups(columns, len(weights)),
        )
        lines, states = parents.configurations, len(child.states)
        found = fit_logistic(columns[child.name], states, inputs, groups, lines, weights)
        rows = np.bincount(groups, weights, lines).astype(float).round(4)
        return cls(child.name, parents, *found, rows, _root(found, inputs, groups, weights))

    @staticmethod
    def shapes(family: Sequence[Variable]) -> dict[str, tuple[int, ...]]:
        """Of its arrays, which are all that a file needs to hold."""
        parents, states = Parents.of(family[:-1]), len(family[-1].states)
        lines, slopes = parents.configurations, len(parents.measured)
        return {
            "intercepts": (lines, states),
            "slopes": (states, slopes),
            "rows": (lines,),
            "covariance_root": (lines + slopes, states, (lines + slopes) * (states - 1)),
        }

    @property
    def estimate(self) -> Logistic:
        return Logistic(self.intercepts, self.slopes)

    @property
    def errors(self) -> Reals:
        """The standard errors, at [term, state]."""
        return np.asarray(np.hypot.reduce(self.covariance_root, axis=-1, initial=0))

    @property
    def fitted(self) -> NDArray[np.bool_]:
        """Which configurations any row shows."""
        return self.rows > 0

    def by_equation(self) -> tuple[Reals, Reals]:
        """Estimates and errors at [configuration, state after the first, intercept or parent]."""

        def arranged(intercepts: Reals, slopes: Reals) -> Reals:
            shared = np.broadcast_to(slopes, (len(intercepts), *slopes.shape))
            return np.dstack([intercepts, shared])[:, 1:]

        of_intercepts, of_slopes = np.split(self.errors, [len(self.rows)])
        return arranged(*self.estimate), arranged(of_intercepts, of_slopes.T)

    def log_probabilities(self, columns: Columns, rows: int) -> Reals:
        """At [row, state]."""
        inputs, groups = self.parents.inputs(columns, rows), self.parents.groups(columns, rows)
        return self.estimate.log_probabilities(inputs, groups)

    def log_densities(self, columns: Columns) -> Reals:
        codes = columns[self.child]
        return self.log_probabilities(columns, len(codes))[np.arange(len(codes)), codes]

    def sample(self, columns: Columns, rows: int, rng: np.random.Generator) -> NDArray[np.uint8]:
        return draw_states(np.exp(self.log_probabilities(columns, rows)), np.arange(rows), rng)

    def draw(self, count: int, rng: np.random.Generator) -> Logistic:
        """Parameters from the normal approximation of their posterior, along a new first axis."""
        normal = rng.standard_normal((count, self.covariance_root.shape[-1]))
        shifts, lines = np.tensordot(normal, self.covariance_root, (1, 2)), len(self.rows)
        return Logistic(
            self.intercepts + shifts[:, :lines], self.slopes + shifts[:, lines:].swapaxes(1, 2)
        )

    def resting_on(self, rows: Reals) -> Self:
        """The same estimates, as uncertain as if only so many rows had given them."""
        wider = np.sqrt(max(self.rows.sum(), 1) / max(rows.sum(), 1))
        return replace(self, rows=rows, covariance_root=self.covariance_root * wider)

    def reordered(self, orders: StateOrders) -> Self:
        def against_first(array: Reals) -> Reals:
            moved = array[:, orders[self.child]]
            return moved - moved[:, :1]

        old = self.parents.reordered(orders)
        root = np.concatenate([self.covariance_root[old], self.covariance_root[len(old) :]])
        return replace(
            self,
            intercepts=against_first(self.intercepts[old]),
            slopes=against_first(self.slopes.T).T,
            rows=self.rows[old],
            covariance_root=against_first(root),
        )


def _root(found: Logistic, inputs: Reals, groups: Codes, weights: Reals) -> Reals:
    """From the curvature at the estimate, found for standardised parents and scaled back."""
    (centres, scales), (lines, states) = (
        centres_and_scales(inputs, weights),
        found.intercepts.shape,
    )
    design = np.hstack([np.eye(lines)[groups], (inputs - centres) / scales])
    expected = np.exp(found.log_probabilities(inputs, groups))[:, 1:]
    curvatures, directions = np.linalg.eigh(information(design, expected, weights))
    root = directions / np.sqrt(curvatures.clip(0) + RIDGE)
    root = np.pad(root.reshape(design.shape[1], states - 1, len(root)), ((0, 0), (1, 0), (0, 0)))
    root[lines:] /= scales[:, None, None]
    root[:lines] -= np.tensordot(centres, root[lines:], 1)
    return root
