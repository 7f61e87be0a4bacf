"""The likelihood of a discrete variable with measured parents. See `fit_logistic`.

Coefficients are numbered by column, and within that by state after the first. The columns are the
groups' intercepts, and then the measured parents.
"""

import math
from typing import NamedTuple

import numpy as np

from distbn.jit import FloatMatrix, Floats, inline_kernel, subkernel
from distbn.scoring.measurements.cholesky import factor_row, solve
from distbn.scoring.measurements.groups import Rows
from distbn.scoring.regressions import MAX_COEFFICIENTS, MOST_STEPS, RIDGE

CONVERGED = 1e-4
"""The gain that a further step would promise, in nats. It is added without taking the step."""


class Newton(NamedTuple):
    """Scratch."""

    coefficients: Floats
    step: Floats
    curvature: FloatMatrix
    expected: FloatMatrix  # [state after the first, row]: probabilities
    spread: Floats  # by row
    weighted: Floats
    sums: Floats  # by column
    losses: Floats  # by variable: about what the last fit would lose without this measured parent


def make_newton(rows: Rows) -> Newton:
    size = len(rows.labels)
    return Newton(
        coefficients=np.zeros(MAX_COEFFICIENTS),
        step=np.zeros(MAX_COEFFICIENTS),
        curvature=np.zeros((MAX_COEFFICIENTS, MAX_COEFFICIENTS)),
        expected=np.zeros((max(rows.arity.max() - 1, 0), size)),
        spread=np.zeros(size),
        weighted=np.zeros(size),
        sums=np.zeros(MAX_COEFFICIENTS),
        losses=np.zeros(len(rows.arity)),
    )


@inline_kernel
def _dot(first: Floats, second: Floats) -> float:
    """In four sums, which the processor can add up side by side."""
    a = b = c = d = 0.0
    whole = len(first) // 4
    for quarter in range(whole):
        row = 4 * quarter
        a, b = a + first[row] * second[row], b + first[row + 1] * second[row + 1]
        c, d = c + first[row + 2] * second[row + 2], d + first[row + 3] * second[row + 3]
    for row in range(4 * whole, len(first)):
        a += first[row] * second[row]
    return (a + b) + (c + d)


@subkernel
def _sum_by_column(rows: Rows, terms: Floats, groups: int, parents: int, sums: Floats) -> None:
    """The product of `terms` with each intercept's column, and those of the first `parents`."""
    for group in range(groups):
        sums[group] = 0
    for row, label in enumerate(rows.labels):
        sums[label] += terms[row]
    for parent in range(parents):
        sums[groups + parent] = _dot(terms, rows.values[rows.measured[parent]])


@subkernel
def fill_log_odds(work: Newton, rows: Rows, others: int, groups: int, parents: int) -> None:
    for state in range(others):
        log_odds = work.expected[state]
        for row, label in enumerate(rows.labels):
            log_odds[row] = work.coefficients[label * others + state]
        for parent in range(parents):
            values = rows.values[rows.measured[parent]]
            slope = work.coefficients[(groups + parent) * others + state]
            for row in range(len(values)):
                log_odds[row] += slope * values[row]


@subkernel
def _evaluate(work: Newton, rows: Rows, node: int, groups: int, parents: int) -> float:
    """Fill `expected`, and return the log-likelihood plus the log prior."""
    others, weights = rows.arity[node] - 1, rows.weights[rows.sample_of[node]]
    fill_log_odds(work, rows, others, groups, parents)
    expected, value = work.expected, 0.0
    for row, code in enumerate(rows.codes[node]):
        observed, peak = expected[code - 1, row] if code else 0.0, 0.0
        for state in range(others):
            peak = max(peak, expected[state, row])
        total = math.exp(-peak) if peak else 1.0
        for state in range(others):
            below = expected[state, row] - peak
            expected[state, row] = odds = math.exp(below) if below else 1.0
            total += odds
        for state in range(others):
            expected[state, row] /= total
        value += weights[row] * (observed - peak - math.log(total))
    for coefficient in work.coefficients[: (groups + parents) * others]:
        value -= RIDGE / 2 * coefficient**2
    return value


@subkernel
def _fill_block(
    work: Newton, rows: Rows, others: int, groups: int, parents: int, first: int, second: int
) -> None:
    """The curvature between two states' coefficients, given each row's `spread`."""
    curvature, sums, spread = work.curvature, work.sums, work.spread
    _sum_by_column(rows, spread, groups, 0, sums)
    for group in range(groups):
        curvature[group * others + first, group * others + second] = sums[group]
    for parent in range(parents):
        values, column = rows.values[rows.measured[parent]], groups + parent
        for row in range(len(values)):
            work.weighted[row] = spread[row] * values[row]
        _sum_by_column(rows, work.weighted, groups, parent + 1, sums)
        for earlier in range(column + 1):
            curvature[column * others + first, earlier * others + second] = sums[earlier]
            curvature[column * others + second, earlier * others + first] = sums[earlier]


@subkernel
def _fill_curvature(work: Newton, rows: Rows, node: int, groups: int, parents: int) -> None:
    others, weights = rows.arity[node] - 1, rows.weights[rows.sample_of[node]]
    for place in range((groups + parents) * others):
        for earlier in range(place):
            work.curvature[place, earlier] = 0
    for first in range(others):
        for second in range(first + 1):
            ours, theirs, same = work.expected[first], work.expected[second], first == second
            for row in range(len(weights)):
                work.spread[row] = weights[row] * ours[row] * (same - theirs[row])
            _fill_block(work, rows, others, groups, parents, first, second)


@subkernel
def find_step(work: Newton, rows: Rows, node: int, groups: int, parents: int) -> float:
    """Fill `step` with Newton's from the `expected` probabilities. Returns the gain it promises."""
    others, weights = rows.arity[node] - 1, rows.weights[rows.sample_of[node]]
    codes, size = rows.codes[node], (groups + parents) * others
    for state in range(others):
        for row in range(len(weights)):
            work.weighted[row] = weights[row] * (
                (codes[row] == state + 1) - work.expected[state, row]
            )
        _sum_by_column(rows, work.weighted, groups, parents, work.sums)
        for column in range(groups + parents):
            work.step[column * others + state] = work.sums[column]
    _fill_curvature(work, rows, node, groups, parents)
    for place in range(size):
        work.step[place] -= RIDGE * work.coefficients[place]
        work.curvature[place, place] += RIDGE
        factor_row(work.curvature, place, 0.0)
    return solve(work.curvature, size, work.step) / 2


@subkernel
def maximise(work: Newton, rows: Rows, node: int, groups: int, parents: int) -> float:
    value = _evaluate(work, rows, node, groups, parents)
    for _ in range(MOST_STEPS):
        promised = find_step(work, rows, node, groups, parents)
        before, length, taken = value, 1.0, 0.0
        while value <= before:
            if promised * length < CONVERGED:
                return before + promised * length
            for place in range((groups + parents) * (rows.arity[node] - 1)):
                work.coefficients[place] += (length - taken) * work.step[place]
            value, taken, length = _evaluate(work, rows, node, groups, parents), length, length / 2
    return value


@subkernel
def _fill_losses(work: Newton, rows: Rows, others: int, groups: int, parents: int) -> None:
    """By Wald's test of each parent's clearest slope."""
    size = (groups + parents) * others
    for parent in range(parents):
        loss = 0.0
        for slope in range((groups + parent) * others, (groups + parent + 1) * others):
            for place in range(size):
                work.step[place] = place == slope
            variance = solve(work.curvature, size, work.step)
            loss = max(loss, work.coefficients[slope] ** 2 / variance / 2)
        work.losses[rows.measured[parent]] = loss


@subkernel
def logistic_likelihood(work: Newton, rows: Rows, node: int, groups: int, parents: int) -> float:
    """With the log prior, and so many measured `parents`, once the rows are grouped.

    Only `expected` and `losses` stay behind. The coefficients go back to zero, where every fit
    starts, so that its result depends on no earlier one.
    """
    value = maximise(work, rows, node, groups, parents)
    _fill_losses(work, rows, rows.arity[node] - 1, groups, parents)
    for place in range((groups + parents) * (rows.arity[node] - 1)):
        work.coefficients[place] = 0
    return value
