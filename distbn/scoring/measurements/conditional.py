"""The likelihood of a measurement with a regression for each group of rows. See `fit_linear`."""

import math
from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import ParentSet
from distbn.jit import Flags, FloatMatrix, Floats, IntMatrix, Ints, subkernel
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.measurements.cholesky import factor_members, factor_row, insert_member
from distbn.scoring.measurements.groups import Rows, list_measured
from distbn.scoring.measurements.linear import LARGEST_FAMILY
from distbn.scoring.measurements.within import Within, find_covariances, make_within, use_grouping
from distbn.scoring.regressions import COLLINEAR, least_variance

LOG_TWO_PI = math.log(2 * math.pi)
COLLINEAR_VARIANCE = 1e-5
"""The least within a group, of a linear function of other columns. It is above the noise that such
a column keeps without groups, or else any discrete parent would seem to explain that noise."""


class Conditional(NamedTuple):
    floors: Floats  # of each measurement's variance within a group
    least_freedom: int  # that a regression needs
    within: Within
    # The rest is scratch. A family's measurements are numbered with the child last.
    places: IntMatrix  # of their covariances
    matrix: FloatMatrix
    factor: FloatMatrix
    members: Ints
    rank: Ints


class Likelihoods(NamedTuple):
    separate: int
    pooled: int  # if the groups share their slopes and their variance


def make_conditional(rows: Rows, collinear: Flags, least_freedom: int) -> Conditional:
    largest = min(int(np.count_nonzero(rows.arity == 0)), LARGEST_FAMILY)
    columns = zip(rows.values, rows.arity, strict=True)
    floors = np.array([0.0 if states else least_variance(x) for x, states in columns])
    return Conditional(
        floors=np.maximum(floors, COLLINEAR_VARIANCE * collinear),
        least_freedom=least_freedom,
        within=make_within(rows),
        places=np.zeros((largest, largest), np.int64),
        matrix=np.zeros((largest, largest)),
        factor=np.zeros((largest, largest)),
        members=np.zeros(largest, np.int64),
        rank=np.zeros(largest, np.int64),
    )


@subkernel
def _regression_term(
    work: Conditional, size: float, degrees: float, parents: int, floor: float
) -> int:
    matrix, members, factor = work.matrix, work.members, work.factor
    for member in range(parents):
        members[member] = member
    of_parents = factor_members(matrix, members, 0, parents, factor, COLLINEAR)
    for member in range(parents + 1):
        factor[parents, member] = matrix[parents, member]
    squares = size * max(factor_row(factor, parents, COLLINEAR), 0.0)
    if squares > floor * degrees:  # then as in `linear.py`, so that equivalent networks tie
        place = insert_member(members, parents, parents, work.rank)
        of_family = factor_members(matrix, members, place, parents + 1, factor, COLLINEAR)
        if max(of_parents, of_family) < math.inf:
            rest = round(-(size * (LOG_TWO_PI + math.log(size / degrees)) + degrees) / 2 * UNIT)
            return rest + round(size / 2 * of_parents * UNIT) - round(size / 2 * of_family * UNIT)
    variance = max(squares / degrees, floor)
    return round(-(size * (LOG_TWO_PI + math.log(variance)) + squares / variance) / 2 * UNIT)


@subkernel
def _locate_covariances(work: Conditional, rows: Rows, members: int) -> None:
    for member in range(members):
        work.rank[member] = rows.rank[rows.measured[member]]
        for other in range(member, -1, -1):
            pair = rows.measured[member], rows.measured[other]
            work.places[member, other] = find_covariances(work.within, rows, pair[0], pair[1])


@subkernel
def _marginal_term(rows: Rows, node: int) -> int:
    total, weights = 0.0, rows.weights[rows.sample_of[node]]
    for row, value in enumerate(rows.values[node]):
        total += weights[row] * (LOG_TWO_PI + value**2)
    return round(-total / 2 * UNIT)


@subkernel
def _separate_terms(work: Conditional, node: int, groups: int, parents: int, pooled: int) -> int:
    """The rows of groups that are too small get their share of the `pooled` likelihood."""
    score, total, small = 0, 0.0, 0.0
    for group in range(groups):
        size = work.within.sizes[group]
        total += size
        if size - parents - 1 < work.least_freedom:
            small += size
            continue
        for member in range(parents + 1):
            for other in range(member + 1):
                covariance = work.within.covariances[work.places[member, other] + group]
                work.matrix[member, other] = work.matrix[other, member] = covariance
        score += _regression_term(work, size, size - parents - 1, parents, work.floors[node])
    return score + round(pooled * (small / total))


@subkernel
def _pooled_term(work: Conditional, node: int, groups: int, parents: int) -> int:
    sizes, size, degrees = work.within.sizes, 0.0, -1.0 * parents
    for group in range(groups):
        size, degrees = size + sizes[group], degrees + sizes[group] - (sizes[group] > 0)
    if degrees < work.least_freedom:
        return IMPOSSIBLE
    for member in range(parents + 1):
        for other in range(member + 1):
            total = 0.0
            for group in range(groups):
                total += sizes[group] * work.within.covariances[work.places[member, other] + group]
            work.matrix[member, other] = work.matrix[other, member] = total / size
    return _regression_term(work, size, degrees, parents, work.floors[node])


@subkernel
def conditional_likelihoods(
    work: Conditional, rows: Rows, node: int, parents: ParentSet
) -> Likelihoods:
    """Of the standardised child."""
    groups = use_grouping(work.within, rows, node, parents)
    measured = list_measured(rows, parents)
    rows.measured[measured] = node
    _locate_covariances(work, rows, measured + 1)
    pooled = _pooled_term(work, node, groups, measured)
    if pooled == IMPOSSIBLE:  # too few rows for any regression
        return Likelihoods(_marginal_term(rows, node), IMPOSSIBLE)
    return Likelihoods(_separate_terms(work, node, groups, measured, pooled), pooled)
