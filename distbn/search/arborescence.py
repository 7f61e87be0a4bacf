"""The best directed spanning tree (Chu and Liu 1965, Edmonds 1967), for asymmetric weights."""

from dataclasses import dataclass

import numpy as np

from distbn.graph.parent_sets import NONE
from distbn.jit import FloatMatrix, Floats, Ints


@dataclass
class _Group:
    """A node, or a cycle of groups that now acts as one node."""

    gains: Floats  # of entering it from each node
    entries: Ints  # the member that such an arc would point at
    parent: int = NONE  # where its best arc comes from
    within: "_Group | None" = None
    entered: bool = False


def best_parents(weights: FloatMatrix) -> Ints:
    """Each node's parent or NONE, in the heaviest of the forests with the fewest roots.

    `weights[child, parent]` is −inf for an arc that may not be taken.
    """
    nodes = len(weights)
    parents = np.full(nodes, NONE)
    groups = _contract_cycles(weights)
    for group in reversed(groups):
        if not group.entered:
            child = group.entries[group.parent]
            parents[child] = group.parent if group.parent < nodes else NONE
            inner: _Group | None = groups[child]
            while inner and not inner.entered:
                inner.entered, inner = True, inner.within
    return parents


def _contract_cycles(weights: FloatMatrix) -> list[_Group]:
    """Give each group its best arc. The nodes come first, and a cycle after its members."""
    nodes = len(weights)
    # One more node is the parent of the roots, at a cost that no choice of arcs makes up for.
    as_root = -1 - 2 * nodes * np.abs(weights[np.isfinite(weights)]).max(initial=0)
    groups = [_Group(np.append(weights[v], as_root), np.full(nodes + 1, v)) for v in range(nodes)]
    outermost = np.arange(nodes + 1)  # each node's group
    outermost[nodes] = NONE
    for number, group in enumerate(groups):  # which grow meanwhile
        group.parent = int(np.where(outermost == number, -np.inf, group.gains).argmax())
        path = [number]
        while (above := outermost[groups[path[-1]].parent]) != NONE and above < number:
            path.append(above)
        if above == number:
            outermost[np.isin(outermost, path)] = len(groups)
            groups.append(_merge([groups[member] for member in path]))
    return groups


def _merge(cycle: list[_Group]) -> _Group:
    """An arc into a cycle gains its weight, less that of the arc which it replaces."""
    gains = np.array([each.gains - each.gains[each.parent] for each in cycle])
    entries = np.array([each.entries for each in cycle])
    merged = _Group(gains.max(axis=0), entries[gains.argmax(axis=0), np.arange(gains.shape[1])])
    for each in cycle:
        each.within = merged
    return merged
