"""The covariances of measurements within groups of rows.

A search tries many families with the same discrete parents, so those of the last grouping are kept.
Each is computed from its two columns alone, and so does not depend on what else was kept.
"""

import math
from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSet, copy_set, no_parents, same_set, size_of
from distbn.jit import FloatMatrix, Floats, IntMatrix, Ints, subkernel
from distbn.limits import MAX_TABLE_CELLS
from distbn.scoring.measurements.groups import Rows, group_rows, sort_rows
from distbn.scoring.measurements.linear import LARGEST_FAMILY

SAMPLE, GROUPS, FIRST, END = range(4)


class Within(NamedTuple):
    discrete: ParentSet  # the parents of the last grouping
    wanted: ParentSet  # scratch
    counters: Ints  # its SAMPLE and GROUPS, and the FIRST and END of the numbers of its covariances
    sizes: Floats  # by group
    centred: FloatMatrix  # [variable, place in `by_group`], times the root of the row's weight
    numbers: IntMatrix  # of each pair's covariance in the first group; below FIRST, it is stale
    covariances: Floats


def make_within(rows: Rows) -> Within:
    nodes, size = rows.values.shape
    return Within(
        discrete=no_parents(),
        wanted=no_parents(),
        counters=np.array([NONE, 0, 1, 1]),
        sizes=np.zeros(size),
        centred=np.zeros((nodes, size)),
        numbers=np.zeros((nodes, nodes), np.int64),
        covariances=np.zeros(LARGEST_FAMILY * min(LARGEST_FAMILY * size, MAX_TABLE_CELLS)),
    )


@subkernel
def use_grouping(within: Within, rows: Rows, node: int, parents: ParentSet) -> int:
    """Sort the rows by the discrete parents, with room for the family. Returns the groups."""
    counters, wanted, discrete, size = within.counters, within.wanted, 0, size_of(parents)
    for slot in range(len(wanted)):
        wanted[slot] = NONE
    for parent in parents[:size]:
        if rows.arity[parent]:
            wanted[discrete], discrete = parent, discrete + 1
    if counters[SAMPLE] != rows.sample_of[node] or not same_set(wanted, within.discrete):
        copy_set(wanted, within.discrete)
        counters[SAMPLE], counters[FIRST] = rows.sample_of[node], counters[END]
        counters[GROUPS] = groups = group_rows(rows, wanted)
        sort_rows(rows, groups)
        for group in range(groups):
            within.sizes[group] = 0
        for row, label in enumerate(rows.labels):
            within.sizes[label] += rows.weights[counters[SAMPLE], row]
    pairs = (size - discrete + 1) * (size - discrete + 2) // 2
    if counters[END] - counters[FIRST] + pairs * counters[GROUPS] > len(within.covariances):
        counters[FIRST] = counters[END]
    return counters[GROUPS]


@subkernel
def _centre(within: Within, rows: Rows, variable: int) -> None:
    values, weights = rows.values[variable], rows.weights[within.counters[SAMPLE]]
    for group in range(within.counters[GROUPS]):
        start, mean = rows.starts[group], 0.0
        members = rows.by_group[start : rows.starts[group + 1]]
        for row in members:
            mean += weights[row] * values[row]
        mean = mean / within.sizes[group] if within.sizes[group] else 0.0
        for place, row in enumerate(members):
            within.centred[variable, start + place] = (values[row] - mean) * math.sqrt(weights[row])


@subkernel
def find_covariances(within: Within, rows: Rows, first: int, second: int) -> int:
    """Where the pair's `covariances` begin, group after group. Ask for each one's own first."""
    counters = within.counters
    if within.numbers[first, second] < counters[FIRST]:
        if first == second:
            _centre(within, rows, first)
        within.numbers[first, second] = within.numbers[second, first] = counters[END]
        for group in range(counters[GROUPS]):
            start, end, total = rows.starts[group], rows.starts[group + 1], 0.0
            ours, theirs = within.centred[first, start:end], within.centred[second, start:end]
            for place in range(len(ours)):
                total += ours[place] * theirs[place]
            size = within.sizes[group]
            within.covariances[counters[END] - counters[FIRST]] = total / size if size else 0.0
            counters[END] += 1
    return within.numbers[first, second] - counters[FIRST]
