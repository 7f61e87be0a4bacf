"""The parent sets that chains have visited, from which the lists and the blocks are made."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE, ParentSets, as_tuple
from distbn.jit import FloatMatrix, Floats, Ints

Parents = tuple[int, ...]


class Visits(NamedTuple):
    """Distinct families, in the order of their nodes."""

    nodes: Ints
    sets: ParentSets
    shares: Floats

    def of_node(self, node: int, least: float = 0.0) -> dict[Parents, float]:
        start, end = np.searchsorted(self.nodes, [node, node + 1])
        own = start + np.flatnonzero(self.shares[start:end] >= least)
        return dict(zip(map(as_tuple, self.sets[own]), self.shares[own].tolist(), strict=True))

    def arc_shares(self) -> FloatMatrix:
        """At [child, parent]."""
        nodes, (rows, slots) = self.nodes[-1] + 1, np.nonzero(self.sets != NONE)
        shares = np.zeros((nodes, nodes))
        np.add.at(shares, (self.nodes[rows], self.sets[rows, slots]), self.shares[rows])
        return shares


def count_visits(graphs: NDArray[np.int16]) -> Visits:
    """`graphs` is at [graph, node, slot]."""
    count, nodes, width = graphs.shape
    shares = np.full(count * nodes, 1 / count)
    return _distinct(Visits(np.tile(np.arange(nodes), count), graphs.reshape(-1, width), shares))


def mean_visits(parts: Sequence[Visits]) -> Visits:
    nodes, sets, shares = map(np.concatenate, zip(*parts, strict=True))
    return _distinct(Visits(nodes, sets, shares / len(parts)))


def _distinct(visits: Visits) -> Visits:
    used = visits.sets[:, : (visits.sets >= 0).any(axis=0).sum()]
    order = np.lexsort((*used.T, visits.nodes.astype(np.int16)))
    nodes, used = visits.nodes[order], used[order]
    changes = (nodes[1:] != nodes[:-1]) | (used[1:] != used[:-1]).any(axis=1)
    firsts = np.flatnonzero(np.append(True, changes))
    shares = np.add.reduceat(visits.shares[order], firsts)
    return Visits(nodes[firsts], visits.sets[order[firsts]], shares)
