"""The cross-validated terms of a family that holds the class and a measurement.

Each fold gets the regression of `scoring/regressions.py`, fitted on the other folds. A validator
calls this through an address, so that tables without measurements never compile it.
"""

import math
from typing import Annotated, NamedTuple, cast

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.data.table import Table
from distbn.graph.parent_sets import ParentSet, copy_set, drop_parent, no_parents
from distbn.jit import FloatMatrix, Floats, Ints, Kernel, allocating_kernel, kernel, subkernel
from distbn.scoring.backend import state_loader, store_in_block, store_state
from distbn.scoring.fixed_point import UNIT
from distbn.scoring.measurements.cholesky import factor_row, solve
from distbn.scoring.measurements.groups import Rows, group_rows, make_rows, shape_of
from distbn.scoring.measurements.logistic import (
    Newton,
    fill_log_odds,
    make_newton,
    maximise,
)
from distbn.scoring.measurements.moments import measure
from distbn.scoring.regressions import COLLINEAR, LEAST_FREEDOM, LEAST_VARIANCE, least_variance

LogOdds = Annotated[NDArray[np.int32], types.int32[:, ::1]]
Products = Annotated[NDArray[np.float64], types.float64[:, :, ::1]]

MOST_LOG_ODDS = 31.0
"""That one family adds. More would not fit the integers that hold them."""
NO_ROWS = 1e-9
"""More than rounding leaves of a group's weight, once all its rows are taken away."""


class State(NamedTuple):
    rows: Rows  # whose one sample has the weights of the fit in hand
    weights: FloatMatrix  # [node, row], or one line for all nodes
    sample_of: Ints
    newton: Newton
    target: int
    fold_edges: Ints
    floors: Floats  # of each measurement's variance within a group
    context: ParentSet  # scratch
    logs: FloatMatrix  # [class, row]: of the child's value, if the row had that class


_load = state_loader(State)


def regression_terms(table: Table, target: int, fold_edges: Ints) -> tuple[Ints, int]:
    """For rows that are sorted by fold. Returns `_fill_terms`' state, and its address."""
    moments, nodes = measure(table), len(table.variables)
    rows = make_rows(table, moments, np.argsort(np.argsort(table.names)))
    columns = zip(rows.values, rows.arity, strict=True)
    state = State(
        rows=rows._replace(weights=np.zeros((1, table.rows)), sample_of=np.zeros(nodes, np.int64)),
        weights=moments.weights,
        sample_of=moments.sample_of,
        newton=make_newton(rows),
        target=target,
        fold_edges=fold_edges,
        floors=np.array([LEAST_VARIANCE if states else least_variance(x) for x, states in columns]),
        context=no_parents(),
        logs=np.zeros((table.arity[target], table.rows)),
    )
    return store_in_block(state, _store), cast(Kernel, _fill_terms).load().address


@subkernel
def _add_moments(
    rows: Rows, weights: Floats, first: int, last: int, sign: int, members: Ints, sums: Products
) -> None:
    """For each group, the lower half of the products of a one and the `members`."""
    for row in range(first, last):
        products, weight = sums[rows.labels[row]], sign * weights[row]
        products[0, 0] += weight
        for member in range(len(members)):
            value = weight * rows.values[members[member], row]
            products[member + 1, 0] += value
            for other in range(member + 1):
                products[member + 1, other + 1] += value * rows.values[members[other], row]


@subkernel
def _fit_group(products: FloatMatrix, freedom: float, factor: FloatMatrix, fitted: Floats) -> None:
    """`fitted` gets the intercept, the slopes and the variance. The child is the last member."""
    size, last = products[0, 0], len(products) - 1
    for row in range(last + 1):
        for column in range(row + 1):
            factor[row, column] = products[row, column] / size
        left = factor_row(factor, row, COLLINEAR)
    for column in range(last):
        fitted[column] = products[last, column] / size
    solve(factor, last, fitted)
    fitted[last] = size * left / freedom


@subkernel
def _pool(sums: Products, whole: FloatMatrix, within: FloatMatrix) -> float:
    """Add up the groups' products, as they are and about their means. Returns the freedom left."""
    freedom = 2.0 - len(whole)
    for group in range(len(sums)):
        products, size = sums[group], sums[group, 0, 0]
        if size <= NO_ROWS:
            continue
        freedom += size - 1
        for row in range(len(whole)):
            for column in range(row + 1):
                product = products[row, column]
                whole[row, column] += product
                within[row, column] += product - products[row, 0] * products[column, 0] / size
    within[0, 0] = whole[0, 0]
    return freedom


@subkernel
def _fit_intercept(products: FloatMatrix, pooled: Floats, fitted: Floats) -> None:
    """Take the `pooled` slopes, and that variance unless the group shows more."""
    size, last, total, squares = max(products[0, 0], NO_ROWS), len(products) - 1, 0.0, 0.0
    for row in range(1, last + 1):
        fitted[row] = pooled[row] if row < last else -1.0
        total -= fitted[row] * products[row, 0]
        for column in range(1, row + 1):
            squares += (1 + (column < row)) * fitted[row] * fitted[column] * products[row, column]
    fitted[0] = total / size
    fitted[last] = max((squares - total**2 / size) / max(size - 1, 1), pooled[last])


@allocating_kernel
def _fit_groups(sums: Products, floor: float, fitted: FloatMatrix) -> None:
    """As `fit_linear` does."""
    shape, last = sums[0].shape, sums.shape[1] - 1
    whole, within, factor = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    pooled, freedom = np.zeros(last + 1), _pool(sums, whole, within)
    if freedom >= 1:
        _fit_group(within, freedom, factor, pooled)
    for group in range(len(sums)):
        products = sums[group]
        if products[0, 0] - last >= LEAST_FREEDOM:
            _fit_group(products, products[0, 0] - last, factor, fitted[group])
        else:
            known = freedom >= 1 and products[0, 0] > NO_ROWS
            _fit_intercept(products if known else whole, pooled, fitted[group])
        fitted[group, last] = max(fitted[group, last], floor)


@subkernel
def _log_density(rows: Rows, row: int, members: Ints, fitted: Floats) -> float:
    error, last = rows.values[members[-1], row] - fitted[0], len(members)
    for parent in range(last - 1):
        error -= fitted[parent + 1] * rows.values[members[parent], row]
    return -(error**2 / fitted[last] + math.log(fitted[last])) / 2


@allocating_kernel
def _linear_logs(block: Ints, node: int, groups: int, parents: int) -> None:
    """Each fold's sums of products are taken from those of all rows."""
    state = _load(block)
    rows, edges, weights = state.rows, state.fold_edges, state.weights[state.sample_of[node]]
    rows.measured[parents], width = node, parents + 2
    members, classes = rows.measured[: parents + 1], rows.codes[state.target]
    sums, fitted = np.zeros((groups, width, width)), np.zeros((groups, width))
    _add_moments(rows, weights, 0, len(weights), 1, members, sums)
    for fold in range(len(edges) - 1):
        others = sums.copy()
        _add_moments(rows, weights, edges[fold], edges[fold + 1], -1, members, others)
        _fit_groups(others, state.floors[node], fitted)
        for row in range(edges[fold], edges[fold + 1]):
            for each in range(len(state.logs)):
                group = rows.labels[row] - classes[row] + each
                state.logs[each, row] = _log_density(rows, row, members, fitted[group])


@subkernel
def _log_chance(log_odds: FloatMatrix, others: int, row: int, code: int, shifts: Floats) -> float:
    """`shifts` are added to the log odds of the states after the first."""
    peak = 0.0
    for state in range(others):
        peak = max(peak, log_odds[state, row] + shifts[state])
    total = math.exp(-peak)
    for state in range(others):
        total += math.exp(log_odds[state, row] + shifts[state] - peak)
    return (log_odds[code - 1, row] + shifts[code - 1] if code else 0.0) - peak - math.log(total)


@allocating_kernel
def _logistic_logs(block: Ints, node: int, groups: int, parents: int) -> None:
    """Each fold's fit starts from that of all rows."""
    state = _load(block)
    rows, edges, weights = state.rows, state.fold_edges, state.weights[state.sample_of[node]]
    newton, others, classes = state.newton, rows.arity[node] - 1, rows.codes[state.target]
    for row in range(len(weights)):
        rows.weights[0, row] = weights[row]
    found, shifts = newton.coefficients[: (groups + parents) * others], np.zeros(others)
    for place in range(len(found)):
        found[place] = 0
    maximise(newton, rows, node, groups, parents)
    start = found.copy()
    for fold in range(len(edges) - 1):
        for row in range(len(weights)):
            rows.weights[0, row] = 0 if edges[fold] <= row < edges[fold + 1] else weights[row]
        for place in range(len(start)):
            found[place] = start[place]
        maximise(newton, rows, node, groups, parents)
        fill_log_odds(newton, rows, others, groups, parents)
        for row in range(edges[fold], edges[fold + 1]):
            for each in range(len(state.logs)):
                code, own = each, rows.labels[row] * others
                if node != state.target:
                    code, moved = rows.codes[node, row], own + (each - classes[row]) * others
                    for other in range(others):
                        shifts[other] = found[moved + other] - found[own + other]
                state.logs[each, row] = _log_chance(newton.expected, others, row, code, shifts)


@kernel
def _store(state: State, block: Ints) -> None:
    store_state(state, block)


@allocating_kernel
def _fill_terms(block: Ints, node: int, parents: ParentSet, log_odds: LogOdds) -> int:
    """Returns 0, and leaves `log_odds` alone, for a family without a measurement."""
    state = _load(block)
    rows, classes = state.rows, state.rows.codes[state.target]
    measured = shape_of(rows.arity, parents).measured
    if rows.arity[node] and not measured:
        return 0
    copy_set(parents, state.context)
    if node != state.target:
        drop_parent(state.context, state.target)
    groups = group_rows(rows, state.context)
    if node != state.target:  # the groups that differ only in the class become neighbours
        groups *= len(state.logs)
        for row in range(len(classes)):
            rows.labels[row] = rows.labels[row] * len(state.logs) + classes[row]
    if rows.arity[node]:
        _logistic_logs(block, node, groups, measured)
    else:
        _linear_logs(block, node, groups, measured)
    for wrong in range(len(log_odds)):
        for row in range(len(classes)):
            gap = state.logs[wrong + (wrong >= classes[row]), row] - state.logs[classes[row], row]
            log_odds[wrong, row] = round(min(max(gap, -MOST_LOG_ODDS), MOST_LOG_ODDS) * UNIT)
    return 1
