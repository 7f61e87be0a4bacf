"""The distribution of one variable given parents among which are measurements, in plain NumPy.

In every function, `measured` is [row, measured parent], `groups` is each row's configuration of the
discrete parents, and a row that is not to count has the weight zero.
"""

import math
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Codes = NDArray[np.integer]

COLLINEAR = 1e-10
"""With a smaller share of its variance left unexplained, a column is a function of the others."""
LEAST_VARIANCE = 1e-8
"""What such a column is taken to have left, so that its density is finite."""
LEAST_FREEDOM = 5
"""The degrees of freedom that a group needs for a regression of its own. With fewer, the log
density that it gives a new row has no finite variance."""
RIDGE = 0.01
"""The precision of a normal prior on logistic coefficients, which keeps them finite."""
MAX_COEFFICIENTS = 512
"""Of one logistic model."""
CONVERGED, MOST_STEPS = 1e-10, 100


class Linear(NamedTuple):
    """In configuration c, the child is normal about `intercepts[c] + slopes[c] @ measured`."""

    intercepts: Reals
    slopes: Reals
    deviations: Reals

    def means(self, measured: Reals, groups: Codes) -> Reals:
        return self.intercepts[groups] + (self.slopes[groups] * measured).sum(axis=1)

    def log_densities(self, child: Reals, measured: Reals, groups: Codes) -> Reals:
        deviations = self.deviations[groups]
        errors = (child - self.means(measured, groups)) / deviations
        return -(errors**2 + math.log(2 * math.pi)) / 2 - np.log(deviations)


class Logistic(NamedTuple):
    """In configuration c, state k has the log odds `intercepts[c, k] + slopes[k] @ measured`.

    They are against the first state, whose own coefficients are zero.
    """

    intercepts: Reals
    slopes: Reals

    def log_probabilities(self, measured: Reals, groups: Codes) -> Reals:
        """At [row, state]."""
        return _normalised(self.intercepts[groups] + measured @ self.slopes.T)


def fit_linear(
    child: Reals, measured: Reals, groups: Codes, configurations: int, weights: Reals
) -> Linear:
    """Least squares in each configuration, with the unbiased variance, as in bnlearn's `bn.fit`.

    One with fewer than LEAST_FREEDOM degrees takes the pooled slopes. If all together leave no
    degree, each takes the child's overall mean and deviation.
    """
    (centre, scale), parents = centre_and_scale(child, weights), measured.shape[1]
    centres, scales = centres_and_scales(measured, weights)
    standard, inputs = (child - centre) / scale, (measured - centres) / scales
    sizes = np.bincount(groups, weights, configurations).astype(float)
    intercepts, slopes = np.zeros(configurations), np.zeros((configurations, parents))
    variances, own = np.ones(configurations), has_own_regression(sizes, parents)
    if not own.all() and pooled_freedom(sizes, parents) >= 1:
        intercepts, slopes[:], variances = _fit_pooled(standard, inputs, groups, sizes, weights)
    for group in np.flatnonzero(own):
        rows = groups == group
        intercepts[group], slopes[group], squares = _least_squares(
            standard[rows], inputs[rows], weights[rows]
        )
        variances[group] = squares / (sizes[group] - parents - 1)
    floor = least_variance(standard) if configurations > 1 else LEAST_VARIANCE
    slopes *= scale / scales
    deviations = scale * np.sqrt(variances.clip(floor))
    return Linear(centre + scale * intercepts - slopes @ centres, slopes, deviations)


def has_own_regression(sizes: Reals, parents: int) -> NDArray[np.bool_]:
    """Of groups with so many rows and measured parents."""
    return sizes - parents - 1 >= LEAST_FREEDOM


def pooled_freedom(sizes: Reals, parents: int) -> float:
    """Of the regression in which the groups differ only in their intercepts."""
    return float(sizes.sum() - np.count_nonzero(sizes) - parents)


def group_means(columns: Reals, groups: Codes, sizes: Reals, weights: Reals) -> Reals:
    """At [group, column]. Zero for a group without rows."""
    sums = np.zeros((len(sizes), columns.shape[1]))
    np.add.at(sums, groups, weights[:, None] * columns)
    return sums / np.where(sizes > 0, sizes, 1)[:, None]


def fit_logistic(
    child: Codes, states: int, measured: Reals, groups: Codes, configurations: int, weights: Reals
) -> Logistic:
    """The most probable coefficients, under a weak prior on those of standardised parents."""
    centres, scales = centres_and_scales(measured, weights)
    design = np.hstack([np.eye(configurations)[groups], (measured - centres) / scales])
    found = np.pad(_newton(design, np.eye(states)[child], weights), ((0, 0), (1, 0)))
    slopes = found[configurations:].T / scales
    return Logistic(found[:configurations] - slopes @ centres, slopes)


def centre_and_scale(values: Reals, weights: Reals) -> tuple[float, float]:
    """The mean and the standard deviation. That of a constant counts as 1."""
    counted = values[weights > 0]
    if not len(counted) or counted.min() == counted.max():
        return float(counted[0]) if len(counted) else 0.0, 1.0
    largest = np.abs(counted).max()  # so that no square overflows
    shares, shrunk = weights / weights.sum(), values / largest
    mean = (shares * shrunk).sum()
    return float(mean * largest), math.sqrt((shares * (shrunk - mean) ** 2).sum()) * largest


def least_variance(standard: Reals) -> float:
    """That of rounding to the smallest step between two values: equal values show no less."""
    steps = np.diff(np.unique(standard))
    return max(steps.min() ** 2 / 12 if len(steps) else 0, LEAST_VARIANCE)


def centres_and_scales(measured: Reals, weights: Reals) -> Reals:
    return np.reshape([centre_and_scale(column, weights) for column in measured.T], (-1, 2)).T


def _fit_pooled(
    child: Reals, inputs: Reals, groups: Codes, sizes: Reals, weights: Reals
) -> tuple[Reals, Reals, Reals]:
    """For standardised columns: each group's intercept, the shared slopes, and each one's variance.

    That is the pooled one, or the group's own about its line if that is more. A group without rows
    is taken to be like all rows together.
    """
    columns = np.column_stack([inputs, child])
    means = group_means(columns, groups, sizes, weights)
    within = columns - means[groups]
    _, slopes, squares = _least_squares(within[:, -1], within[:, :-1], weights)
    residual = np.append(-slopes, 1)
    own = np.bincount(groups, weights * (within @ residual) ** 2, len(sizes)) / (sizes - 1).clip(1)
    own[sizes == 0] = weights @ (columns @ residual) ** 2 / (sizes.sum() - 1)
    return means @ residual, slopes, own.clip(squares / pooled_freedom(sizes, len(slopes)))


def _least_squares(child: Reals, inputs: Reals, weights: Reals) -> tuple[float, Reals, float]:
    """Collinear inputs share their slope, and a constant one gets none."""
    shares = weights / weights.sum()
    mean, means = shares @ child, shares @ inputs
    roots = np.sqrt(shares)
    target, design = roots * (child - mean), roots[:, None] * (inputs - means)
    left, lengths, right = np.linalg.svd(design, full_matrices=False)
    kept = lengths**2 > COLLINEAR
    slopes = right[kept].T @ (target @ left[:, kept] / lengths[kept])
    return mean - means @ slopes, slopes, weights.sum() * ((target - design @ slopes) ** 2).sum()


def _newton(design: Reals, observed: Reals, weights: Reals) -> Reals:
    """Coefficients at [column of the design, state after the first]."""

    def evaluate(coefficients: Reals) -> tuple[float, Reals]:
        logs = _normalised(np.pad(design @ coefficients, ((0, 0), (1, 0))))
        value = (weights @ (observed * logs)).sum() - RIDGE / 2 * (coefficients**2).sum()
        return value, np.exp(logs[:, 1:])

    found = np.zeros((design.shape[1], observed.shape[1] - 1))
    value, expected = evaluate(found)
    for _ in range(MOST_STEPS):
        gradient = design.T @ (weights[:, None] * (observed[:, 1:] - expected)) - RIDGE * found
        curvature = information(design, expected, weights) + RIDGE * np.eye(found.size)
        step = np.linalg.solve(curvature, gradient.ravel()).reshape(found.shape)
        while (promised := (gradient * step).sum()) > CONVERGED:
            if (trial := evaluate(found + step))[0] > value:
                break
            step /= 2
        if promised <= CONVERGED:
            break
        found, (value, expected) = found + step, trial
    return found


def information(design: Reals, expected: Reals, weights: Reals) -> Reals:
    columns, states = design.shape[1], expected.shape[1]
    blocks = np.zeros((columns, states, columns, states))
    for first, second in combinations_with_replacement(range(states), 2):
        spread = weights * expected[:, first] * ((first == second) - expected[:, second])
        block = design.T @ (spread[:, None] * design)
        blocks[:, first, :, second] = blocks[:, second, :, first] = block
    return blocks.reshape(columns * states, columns * states)


def _normalised(log_odds: Reals) -> Reals:
    by_state = log_odds.T.copy()  # NumPy is slow to reduce a short last axis
    by_state -= by_state.max(axis=0)
    return np.asarray(by_state - np.log(np.exp(by_state).sum(axis=0))).T
