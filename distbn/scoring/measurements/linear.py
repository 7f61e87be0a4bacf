"""The score of a measurement with measured parents, from a matrix of covariances.

It is the term of the whole family less that of the parents. A set's term is a rounded multiple of
its log-determinant, factored in the order of the names. So equivalent networks tie exactly, and no
score depends on a column's place. Updates of a factor only estimate which parents are worth trying.
"""

import math
from typing import NamedTuple

import numpy as np

from distbn.data.table import Table
from distbn.graph.parent_sets import NONE, ParentSet, size_of
from distbn.jit import FloatMatrix, Floats, IntMatrix, Ints, inline_kernel, subkernel
from distbn.limits import MAX_GAUSSIAN_PARENTS
from distbn.scoring.fixed_point import UNIT, fixed
from distbn.scoring.measurements.cholesky import factor_members, insert_member
from distbn.scoring.measurements.moments import Matrices, Moments, invertible

LARGEST_FAMILY = MAX_GAUSSIAN_PARENTS + 1
PARENTS = np.arange(LARGEST_FAMILY + 1)
TINY = 1e-15


class LinearFormula(NamedTuple):
    """A set of m variables has the term −(power + m × power_step) × its log-determinant."""

    matrices: Matrices  # by sample
    log_diagonals: FloatMatrix  # [sample, variable]: what the matrices were scaled down by
    powers: Floats  # by sample
    power_step: float
    size_terms: IntMatrix  # [sample, number of parents], with the penalty
    most_parents: Ints  # by sample: with more, too few rows are left for a variance
    marginals: Ints  # by node: what then stands for the terms of the sets
    offsets: Ints  # by node


class LinearFamilies(NamedTuple):
    formula: LinearFormula
    sample_of: Ints
    rank: Ints  # of each name
    # The rest is scratch.
    members: Ints
    factor: FloatMatrix
    columns: FloatMatrix  # [parent, variable]: the factor's row for any variable that came next
    columns_of: Ints  # their sample, and then their parents
    variances: Floats  # that the parents leave
    covariances: Floats  # with the child, that the parents leave


def make_families(table: Table, moments: Moments, formula: LinearFormula) -> LinearFamilies:
    nodes = len(table.variables)
    return LinearFamilies(
        formula=formula,
        sample_of=moments.sample_of,
        rank=np.argsort(sorted(range(nodes), key=table.names.__getitem__)),
        members=np.zeros(LARGEST_FAMILY, np.int64),
        factor=np.zeros((LARGEST_FAMILY, LARGEST_FAMILY)),
        columns=np.zeros((LARGEST_FAMILY, nodes)),
        columns_of=np.full(LARGEST_FAMILY + 2, NONE),
        variances=np.zeros(nodes),
        covariances=np.zeros(nodes),
    )


def likelihood_formula(moments: Moments, per_parameter: float) -> LinearFormula:
    """The log-likelihood with the unbiased variance, as bnlearn has it, less a penalty."""
    sizes, nodes = moments.sizes, np.arange(len(moments.scales))
    size, degrees = sizes[:, None], sizes[:, None] - PARENTS - 1
    unbiased = size * np.log(np.maximum(size, 1) / np.maximum(degrees, 1)) + degrees
    size_terms = -(size * math.log(2 * math.pi) + np.where(degrees >= 1, unbiased, 0)) / 2
    own = moments.sample_of
    squares = moments.covariances[own, nodes, nodes] + moments.means[own, nodes] ** 2
    return LinearFormula(
        matrices=np.array([invertible(each) for each in moments.covariances]),
        log_diagonals=np.zeros_like(moments.means),
        powers=sizes / 2,
        power_step=0.0,
        size_terms=fixed(size_terms) - round(per_parameter * UNIT) * (PARENTS + 2),
        most_parents=np.floor(sizes - 2).astype(np.int64),
        marginals=fixed(-sizes[own] * squares / 2),
        offsets=fixed(-sizes[own] * np.log(moments.scales)),
    )


@inline_kernel
def _set_term(families: LinearFamilies, sample: int, factored: int, size: int) -> int:
    formula, members = families.formula, families.members
    matrix = formula.matrices[sample]
    logarithm = factor_members(matrix, members, factored, size, families.factor, 0.0)
    for place in range(size if formula.power_step else 0):
        logarithm += formula.log_diagonals[sample, members[place]]
    return round(-(formula.powers[sample] + size * formula.power_step) * logarithm * UNIT)


@subkernel
def score_linear(families: LinearFamilies, node: int, parents: ParentSet) -> int:
    formula, sample, size = families.formula, families.sample_of[node], size_of(parents)
    score = formula.offsets[node] + formula.size_terms[sample, size]
    if size > formula.most_parents[sample]:
        return score + formula.marginals[node]
    for slot in range(size):
        insert_member(families.members, slot, parents[slot], families.rank)
    score -= _set_term(families, sample, 0, size)
    place = insert_member(families.members, size, node, families.rank)
    return score + _set_term(families, sample, place, size + 1)


@subkernel
def _update_columns(families: LinearFamilies, sample: int, parents: ParentSet) -> None:
    """Those of the parents that the last call began with too are kept: they would be the same."""
    columns, known, size = families.columns, families.columns_of, size_of(parents)
    kept = 0
    while known[0] == sample and kept < size and known[kept + 1] == parents[kept]:
        kept += 1
    for slot in range(kept, size):
        parent, ours = parents[slot], columns[slot]
        source = families.formula.matrices[sample, parent]
        for other in range(len(ours)):
            ours[other] = source[other]
        for earlier in range(slot):
            theirs, weight = columns[earlier], columns[earlier, parent]
            for other in range(len(ours)):
                ours[other] -= weight * theirs[other]
        scale = 1 / math.sqrt(ours[parent])
        for other in range(len(ours)):
            ours[other] *= scale
        known[0], known[slot + 1], known[slot + 2] = sample, parent, NONE


@subkernel
def _partial_out(families: LinearFamilies, node: int, parents: ParentSet) -> None:
    sample, variances, covariances = (
        families.sample_of[node],
        families.variances,
        families.covariances,
    )
    matrix = families.formula.matrices[sample]
    _update_columns(families, sample, parents)
    for other in range(len(variances)):
        variances[other], covariances[other] = matrix[other, other], matrix[node, other]
    for slot in range(size_of(parents)):
        column, weight = families.columns[slot], families.columns[slot, node]
        for other in range(len(column)):
            variances[other] -= column[other] * column[other]
            covariances[other] -= weight * column[other]


@inline_kernel
def _step_cost(formula: LinearFormula, sample: int, node: int, other: int, product: float) -> float:
    """What the growth of the power takes from a further parent. `product` is of both variances."""
    logs = formula.log_diagonals[sample]
    return formula.power_step * (math.log(max(product, TINY**2)) + logs[node] + logs[other])


@subkernel
def _estimate_additions(families: LinearFamilies, node: int, size: int, gains: Floats) -> None:
    formula, sample, variances = families.formula, families.sample_of[node], families.variances
    power, left = formula.powers[sample] + (size + 2) * formula.power_step, variances[node]
    change = (formula.size_terms[sample, size + 1] - formula.size_terms[sample, size]) / UNIT
    for other in range(len(gains)):
        product, shared = max(left * variances[other], TINY**2), families.covariances[other] ** 2
        # This is r² / √(1 − r²): just above −ln(1 − r²), and far quicker.
        root = math.sqrt(product * max(product - shared, TINY * product))
        gains[other] = change + power * shared / root
    for other in range(len(gains) if formula.power_step else 0):
        gains[other] -= _step_cost(formula, sample, node, other, left * variances[other])


@subkernel
def _estimate_removals(
    families: LinearFamilies, node: int, parents: ParentSet, gains: Floats
) -> None:
    formula, sample, size = families.formula, families.sample_of[node], size_of(parents)
    columns, inverse, left = families.columns, families.factor[0], families.variances[node]
    power = formula.powers[sample] + (size + 1) * formula.power_step
    for slot in range(size):
        precision = slope = 0.0
        for row in range(slot, size):  # a column of the factor's inverse
            parent, rest = parents[row], 1.0 * (row == slot)
            for earlier in range(slot, row):
                rest -= columns[earlier, parent] * inverse[earlier]
            inverse[row] = rest = rest / columns[row, parent]
            precision, slope = precision + rest * rest, slope + rest * columns[row, node]
        parent, without = parents[slot], left + slope * slope / precision
        change = (formula.size_terms[sample, size - 1] - formula.size_terms[sample, size]) / UNIT
        gains[parent] = change - power * math.log(without / left)
        if formula.power_step:
            gains[parent] += _step_cost(formula, sample, node, parent, without / precision)


@subkernel
def estimate_linear(families: LinearFamilies, node: int, parents: ParentSet, gains: Floats) -> None:
    """For each measurement, no less than the family gains by taking it in or leaving it out."""
    size, most = size_of(parents), families.formula.most_parents[families.sample_of[node]]
    if size > most:
        for other in range(len(gains)):
            gains[other] = math.inf
        return
    _partial_out(families, node, parents)
    _estimate_additions(families, node, size, gains)
    _estimate_removals(families, node, parents, gains)
