"""The rows of a mixed table, grouped by a family's discrete parents, and their counts' score."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.data.table import Table
from distbn.graph.parent_sets import NONE, ParentSet, size_of
from distbn.jit import FloatMatrix, Floats, Ints, inline_kernel, subkernel
from distbn.limits import MAX_STATES, MAX_TABLE_CELLS
from distbn.scoring.fixed_point import UNIT
from distbn.scoring.measurements.cholesky import insert_member
from distbn.scoring.measurements.linear import LARGEST_FAMILY
from distbn.scoring.measurements.moments import Moments

CodeMatrix = Annotated[NDArray[np.uint8], types.Array(types.uint8, 2, "C", readonly=True)]


class Rows(NamedTuple):
    arity: Ints  # zero for a measurement
    codes: CodeMatrix
    values: FloatMatrix  # [variable, row], standardised
    weights: FloatMatrix  # [sample, row]
    sample_of: Ints
    rank: Ints  # of each name
    # The rest is of the family that was last grouped.
    measured: Ints  # parents, in the order of their names
    labels: Ints  # groups are numbered as they first occur, whatever the order of the parents
    by_group: Ints
    starts: Ints  # of each group in `by_group`
    numbers: Ints  # scratch
    counts: Floats


class Shape(NamedTuple):
    """Of a set of parents."""

    configurations: int
    discrete: int
    measured: int


def make_rows(table: Table, moments: Moments, rank: Ints) -> Rows:
    values = np.zeros(table.codes.shape)
    for place, name in enumerate(table.names):
        if name in table.numbers:
            values[place] = (table.numbers[name] - moments.centres[place]) / moments.scales[place]
    return Rows(
        arity=table.arity,
        codes=table.codes,
        values=values,
        weights=moments.weights,
        sample_of=moments.sample_of,
        rank=rank,
        measured=np.zeros(LARGEST_FAMILY, np.int64),
        labels=np.zeros(table.rows, np.int64),
        by_group=np.zeros(table.rows, np.int64),
        starts=np.zeros(table.rows + 2, np.int64),
        numbers=np.zeros(min(table.rows * MAX_STATES, MAX_TABLE_CELLS), np.int64),
        counts=np.zeros(min(table.rows * MAX_STATES, MAX_TABLE_CELLS)),
    )


@subkernel
def shape_of(arity: Ints, parents: ParentSet) -> Shape:
    configurations, discrete, size = 1, 0, size_of(parents)
    for slot in range(size):
        if arity[parents[slot]]:
            configurations = min(configurations * arity[parents[slot]], MAX_TABLE_CELLS + 1)
            discrete += 1
    return Shape(configurations, discrete, size - discrete)


@subkernel
def list_measured(rows: Rows, parents: ParentSet) -> int:
    """Fill `measured`, and return how many they are."""
    count = 0
    for parent in parents[: size_of(parents)]:
        if rows.arity[parent] == 0:
            insert_member(rows.measured, count, parent, rows.rank)
            count += 1
    return count


@subkernel
def group_rows(rows: Rows, parents: ParentSet) -> int:
    """Fill `labels` and `measured`. Returns how many configurations occur."""
    labels, numbers, groups = rows.labels, rows.numbers, 1
    list_measured(rows, parents)
    for row in range(len(labels)):
        labels[row] = 0
    for parent in parents[: size_of(parents)]:
        states, codes = rows.arity[parent], rows.codes[parent]
        if states == 0:
            continue
        for cell in range(groups * states):
            numbers[cell] = NONE
        groups = 0
        for row in range(len(labels)):
            cell = labels[row] * states + codes[row]
            if numbers[cell] == NONE:
                numbers[cell], groups = groups, groups + 1
            labels[row] = numbers[cell]
    return groups


@subkernel
def sort_rows(rows: Rows, groups: int) -> None:
    """Fill `by_group` and `starts`."""
    starts = rows.starts
    for group in range(groups + 2):
        starts[group] = 0
    for label in rows.labels:
        starts[label + 2] += 1
    for group in range(groups):
        starts[group + 2] += starts[group + 1]
    for row, label in enumerate(rows.labels):
        rows.by_group[starts[label + 1]] = row
        starts[label + 1] += 1


@inline_kernel
def _count_term(count: float) -> int:
    return round(count * math.log(count) * UNIT) if count > 0 else 0


@subkernel
def count_likelihood(rows: Rows, node: int, groups: int) -> int:
    """Of a discrete variable without measured parents."""
    states, counts, weights = rows.arity[node], rows.counts, rows.weights[rows.sample_of[node]]
    for cell in range(groups * states):
        counts[cell] = 0
    for row, label in enumerate(rows.labels):
        counts[label * states + rows.codes[node, row]] += weights[row]
    score = 0
    for group in range(groups):
        total = 0.0
        for count in counts[group * states : (group + 1) * states]:
            score, total = score + _count_term(count), total + count
        score -= _count_term(total)
    return score
