"""Cluster cuts (Jaakkola and others 2010), in the general form of Cussens (2011).

In a DAG, the first k nodes of any cluster have fewer than k parents inside it. So at most its size
less k of its nodes have k parents or more inside it. k is called the cut's order here.
"""

import math
from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSet, size_of
from distbn.jit import FlagMatrix, Flags, Floats, Ints, allocating_kernel, kernel, subkernel
from distbn.search.exact.families import Families, components

HIGHEST_ORDER = 3
LEAST_VIOLATION = 0.01
PER_MEMBER = 1e-3
"""Makes the smaller of two equally violated clusters win, whose cut is sparser."""
TENURE, PATIENCE = 3, 30
"""Of the tabu search for a cluster, in steps."""


class Cuts(NamedTuple):
    members: FlagMatrix  # [cut, node]
    orders: Ints

    @property
    def limits(self) -> Ints:
        return self.members.sum(axis=1) - self.orders

    def only(self, kept: Flags) -> "Cuts":
        return Cuts(self.members[kept], self.orders[kept])

    def counting(self, families: Families, among: Ints) -> FlagMatrix:
        """At [cut, place in `among`], whether the family counts towards the cut's limit."""
        counted = np.zeros((len(self.orders), len(among)), bool)
        _mark_counted(self, families, among, counted)
        return counted


def violated_cuts(support: Families, shares: Floats, halt: Flags) -> Cuts:
    """Some that a solution breaks, which gives each of these families its share of its node."""
    found = {}
    for nodes in components(support.arcs()):
        for order in range(1, min(HIGHEST_ORDER + 1, len(nodes))):
            for node in nodes:
                for from_all in (False, True):
                    members = np.zeros(support.nodes, bool)
                    members[nodes if from_all else node] = True
                    if not halt[0] and _find_cluster(support, shares, order, nodes, node, members):
                        found[order, members.tobytes()] = members
    clusters = np.array(list(found.values()), bool).reshape(-1, support.nodes)
    return Cuts(clusters, np.array([order for order, _ in found], np.int64))


@subkernel
def _inside(parents: ParentSet, members: Flags) -> int:
    count = 0
    for parent in parents:
        if parent == NONE:
            break
        count += members[parent]
    return count


@kernel
def _mark_counted(cuts: Cuts, families: Families, among: Ints, counted: FlagMatrix) -> None:
    for cut in range(len(cuts.orders)):
        members = cuts.members[cut]
        for place in range(len(among)):
            if members[families.children[among[place]]]:
                inside = _inside(families.parents[among[place]], members)
                counted[cut, place] = inside >= cuts.orders[cut]


@kernel
def charge(cuts: Cuts, multipliers: Ints, families: Families, scores: Ints) -> None:
    """Take each cut's multiplier off the `scores` of the families that count towards it."""
    for cut in range(len(cuts.orders)):
        members = cuts.members[cut]
        for node in range(len(members) if multipliers[cut] else 0):
            if members[node]:
                for family in range(families.starts[node], families.starts[node + 1]):
                    if _inside(families.parents[family], members) >= cuts.orders[cut]:
                        scores[family] -= multipliers[cut]


@subkernel
def _weigh_moves(
    support: Families, shares: Floats, order: int, members: Flags, changes: Floats
) -> float:
    """The share of members with too few parents inside, and how it `changes` as each node moves."""
    total = 0.0
    for node in range(len(changes)):
        changes[node] = 0
    for family in range(len(shares)):
        child, parents, share = support.children[family], support.parents[family], shares[family]
        inside = _inside(parents, members)
        if inside < order:
            total += share * members[child]
            changes[child] += -share if members[child] else share
        for parent in parents[: size_of(parents) if members[child] else 0]:
            if inside == order - 1 + members[parent]:
                changes[parent] += share if members[parent] else -share
    return total


@allocating_kernel
def _find_cluster(
    support: Families, shares: Floats, order: int, nodes: Ints, anchor: int, members: Flags
) -> bool:
    """Tabu search from `members`, among the clusters of `nodes` that hold `anchor`.

    If it finds a violated one, it leaves the most violated in `members`.
    """
    current, changes = members.copy(), np.zeros(len(members))
    free_from, size = np.zeros(len(members), np.int64), 0
    for member in members:
        size += member
    lowest, violated, step, last_gain = math.inf, False, 0, 0
    while step - last_gain < PATIENCE:
        total = _weigh_moves(support, shares, order, current, changes)
        if size > order and total + PER_MEMBER * size < lowest - 1e-9:
            lowest, last_gain = total + PER_MEMBER * size, step
            violated = total < order - LEAST_VIOLATION
            for node in nodes:
                members[node] = current[node]
        moved, least = NONE, math.inf
        for node in nodes:
            change = changes[node] + (-PER_MEMBER if current[node] else PER_MEMBER)
            movable = not current[node] or (node != anchor and size > order + 1)
            if movable and free_from[node] <= step and change < least:
                moved, least = node, change
        step += 1
        if moved != NONE:
            size += -1 if current[moved] else 1
            current[moved], free_from[moved] = not current[moved], step + TENURE + step % 3
    return violated
