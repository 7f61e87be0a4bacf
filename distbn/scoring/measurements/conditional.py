"""The likelihood of a measurement with a regression for each group of rows. See `fit_linear`."""

import math
from typing import NamedTuple

import numpy as np

from distbn.jit import FloatMatrix, Floats, Ints, subkernel
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.measurements.cholesky import factor_members, factor_row, insert_member
from distbn.scoring.measurements.groups import Rows, sort_rows
from distbn.scoring.measurements.linear import LARGEST_FAMILY
from distbn.scoring.regressions import COLLINEAR, least_variance

LOG_TWO_PI = math.log(2 * math.pi)


class Conditional(NamedTuple):
    floors: Floats  # of each measurement's variance within a group
    # The rest is scratch. A family's measurements are numbered with the child last.
    centred: FloatMatrix  # [member, row of the group]
    matrix: FloatMatrix
    within: FloatMatrix  # the groups' matrices, weighed by their sizes
    factor: FloatMatrix
    members: Ints
    rank: Ints


class Likelihoods(NamedTuple):
    separate: int
    pooled: int  # if the groups share their slopes and their variance


def make_conditional(rows: Rows) -> Conditional:
    largest = min(np.count_nonzero(rows.arity == 0), LARGEST_FAMILY)
    columns = zip(rows.values, rows.arity, strict=True)
    return Conditional(
        floors=np.array([0.0 if states else least_variance(x) for x, states in columns]),
        centred=np.zeros((largest, len(rows.labels))),
        matrix=np.zeros((largest, largest)),
        within=np.zeros((largest, largest)),
        factor=np.zeros((largest, largest)),
        members=np.zeros(largest, np.int64),
        rank=np.zeros(largest, np.int64),
    )


@subkernel
def _fill_covariances(
    work: Conditional, rows: Rows, group: Ints, weights: Floats, size: float, members: int
) -> None:
    for member in range(members):
        values, ours, mean = rows.values[rows.measured[member]], work.centred[member], 0.0
        for place, row in enumerate(group):
            ours[place] = values[row]
            mean += weights[row] * values[row]
        mean /= size
        for place, row in enumerate(group):
            ours[place] = (ours[place] - mean) * math.sqrt(weights[row])
        for other in range(member + 1):
            theirs, total = work.centred[other], 0.0
            for place in range(len(group)):
                total += ours[place] * theirs[place]
            work.matrix[member, other] = work.matrix[other, member] = total / size
            work.within[member, other] += total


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
def _pooled_term(work: Conditional, size: float, groups: int, parents: int, floor: float) -> int:
    if size < groups + parents + 1:
        return IMPOSSIBLE
    for member in range(parents + 1):
        for other in range(member + 1):
            work.matrix[member, other] = work.matrix[other, member] = (
                work.within[member, other] / size
            )
    return _regression_term(work, size, size - groups - parents, parents, floor)


@subkernel
def conditional_likelihoods(
    work: Conditional, rows: Rows, node: int, groups: int, parents: int
) -> Likelihoods:
    """Of the standardised child, with so many measured `parents`, once the rows are grouped."""
    sort_rows(rows, groups)
    weights, floor = rows.weights[rows.sample_of[node]], work.floors[node]
    rows.measured[parents], separate, whole, seen = node, 0, 0.0, 0
    for member in range(parents + 1):
        work.rank[member] = rows.rank[rows.measured[member]]
        for other in range(member + 1):
            work.within[member, other] = 0
    for label in range(groups):
        group, size, squares = rows.by_group[rows.starts[label] : rows.starts[label + 1]], 0.0, 0.0
        for row in group:
            size += weights[row]
            squares += weights[row] * rows.values[node, row] ** 2
        if size > 0:
            _fill_covariances(work, rows, group, weights, size, parents + 1)
            whole, seen = whole + size, seen + 1
        if size < parents + 2:
            separate += round(-(size * LOG_TWO_PI + squares) / 2 * UNIT)
        else:
            separate += _regression_term(work, size, size - parents - 1, parents, floor)
    return Likelihoods(separate, _pooled_term(work, whole, seen, parents, floor))
