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
from distbn.scoring.measurements.linear import LARGEST_FAMILY
from distbn.scoring.regressions import MAX_COEFFICIENTS, MOST_STEPS, RIDGE

CONVERGED = 1e-4
"""The gain that a further step would promise, in nats. It is added without taking the step."""
NEGLIGIBLE = RIDGE / 100
"""A curvature that all rows together may leave out. Most rows rule out most states."""


class Newton(NamedTuple):
    """Scratch."""

    coefficients: Floats
    step: Floats
    curvature: FloatMatrix
    expected: FloatMatrix  # [state after the first, row]: probabilities
    terms: Floats  # of one row: a one, and its measured parents
    products: Floats
    product_sums: Floats  # [group, pair of states, pair of terms]
    residuals: Floats  # by row
    losses: Floats  # by variable: about what the last fit would lose without this measured parent


def make_newton(rows: Rows) -> Newton:
    size = len(rows.labels)
    return Newton(
        coefficients=np.zeros(MAX_COEFFICIENTS),
        step=np.zeros(MAX_COEFFICIENTS),
        curvature=np.zeros((MAX_COEFFICIENTS, MAX_COEFFICIENTS)),
        expected=np.zeros((max(rows.arity.max() - 1, 0), size)),
        terms=np.ones(LARGEST_FAMILY),
        products=np.ones(math.comb(LARGEST_FAMILY + 1, 2)),
        product_sums=np.zeros(max(map(_most_product_sums, set(rows.arity.tolist())))),
        residuals=np.zeros(size),
        losses=np.zeros(len(rows.arity)),
    )


def _most_product_sums(states: int) -> int:
    columns = MAX_COEFFICIENTS // max(states - 1, 1)
    return columns * math.comb(states, 2) * math.comb(min(columns, LARGEST_FAMILY) + 1, 2)


@inline_kernel
def _half(size: int) -> int:
    """The cells in the lower half of a square, with its diagonal."""
    return size * (size + 1) // 2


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


@inline_kernel
def _fill_products(work: Newton, rows: Rows, row: int, parents: int) -> None:
    """The lower half of the products of a one and the row's measured parents."""
    terms, place = work.terms, 1
    for parent in range(1, parents + 1):
        terms[parent] = value = rows.values[rows.measured[parent - 1], row]
        products = work.products[place : place + parent + 1]
        for earlier in range(len(products)):
            products[earlier] = value * terms[earlier]
        place += parent + 1


@subkernel
def _sum_products(work: Newton, rows: Rows, node: int, groups: int, parents: int) -> None:
    """For each group and pair of states, weighing a row by the covariance of the two states."""
    others, weights = rows.arity[node] - 1, rows.weights[rows.sample_of[node]]
    products, least = work.products[: _half(parents + 1)], NEGLIGIBLE / len(weights)
    for place in range(groups * _half(others) * len(products)):
        work.product_sums[place] = 0
    for row, label in enumerate(rows.labels):
        _fill_products(work, rows, row, parents)
        start = label * _half(others) * len(products)
        for first in range(others):
            chance = weights[row] * work.expected[first, row]
            for second in range(first + 1):
                spread = chance * ((first == second) - work.expected[second, row])
                if abs(spread) > least:
                    sums = work.product_sums[start : start + len(products)]
                    for place in range(len(products)):
                        sums[place] += spread * products[place]
                start += len(products)


@subkernel
def _fill_curvature(work: Newton, rows: Rows, node: int, groups: int, parents: int) -> None:
    others, curvature, place = rows.arity[node] - 1, work.curvature, 0
    for row in range((groups + parents) * others):
        for earlier in range(row + 1):
            curvature[row, earlier] = 0
    _sum_products(work, rows, node, groups, parents)
    for group in range(groups):
        for first in range(others):
            for second in range(first + 1):
                for term in range(parents + 1):
                    ours = (groups + term - 1 if term else group) * others
                    for earlier in range(term + 1):
                        theirs = (groups + earlier - 1 if earlier else group) * others
                        curvature[ours + first, theirs + second] += work.product_sums[place]
                        if first != second and term != earlier:
                            curvature[ours + second, theirs + first] += work.product_sums[place]
                        place += 1


@subkernel
def _fill_gradient(work: Newton, rows: Rows, node: int, groups: int, parents: int) -> None:
    """Of the log-likelihood, into `step`."""
    others, weights = rows.arity[node] - 1, rows.weights[rows.sample_of[node]]
    codes, residuals = rows.codes[node], work.residuals
    for place in range(groups * others):
        work.step[place] = 0
    for state in range(others):
        for row, label in enumerate(rows.labels):
            residuals[row] = weights[row] * ((codes[row] == state + 1) - work.expected[state, row])
            work.step[label * others + state] += residuals[row]
        for parent in range(parents):
            values = rows.values[rows.measured[parent]]
            work.step[(groups + parent) * others + state] = _dot(residuals, values)


@subkernel
def find_step(work: Newton, rows: Rows, node: int, groups: int, parents: int) -> float:
    """Fill `step` with Newton's from the `expected` probabilities. Returns the gain it promises."""
    size = (groups + parents) * (rows.arity[node] - 1)
    _fill_gradient(work, rows, node, groups, parents)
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
