"""The parent sets from which an exact method chooses one for each node."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSets, no_parents
from distbn.jit import FlagMatrix, Flags, Ints


class Families(NamedTuple):
    """A node's own are from `starts[node]` to `starts[node + 1]`, the best first."""

    starts: Ints
    children: Ints
    parents: ParentSets  # no wider than the largest set needs
    scores: Ints

    @property
    def nodes(self) -> int:
        return len(self.starts) - 1

    def only(self, kept: Flags) -> "Families":
        return _grouped(self.nodes, self.children[kept], self.parents[kept], self.scores[kept])

    def graph(self, chosen: Ints, width: int) -> ParentSets:
        """From one family for each node."""
        graph = no_parents(self.nodes, width=width)
        graph[:, : self.parents.shape[1]] = self.parents[chosen]
        return graph

    def arcs(self) -> FlagMatrix:
        """At [child, parent], whether any family has that arc."""
        arcs = np.zeros((self.nodes, self.nodes + 1), bool)  # NONE falls in the last column
        arcs[self.children[:, None], self.parents] = True
        return arcs[:, :NONE]


class ScoredSets(NamedTuple):
    """Those of one node, the best first."""

    parents: ParentSets
    scores: Ints


def join(by_node: Sequence[ScoredSets]) -> Families:
    width = 1 + max(int((each.parents != NONE).any(axis=0).sum()) for each in by_node)
    children = np.repeat(np.arange(len(by_node)), [len(each.scores) for each in by_node])
    parents = np.concatenate([each.parents[:, :width] for each in by_node])
    scores = np.concatenate([each.scores for each in by_node])
    return _grouped(len(by_node), children, parents, scores)


def components(arcs: FlagMatrix) -> list[Ints]:
    """The strongly connected components. No cycle leaves one, so each is a problem of its own."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    count, labels = connected_components(arcs, connection="strong")
    return [np.flatnonzero(labels == label) for label in range(count)]


def _grouped(nodes: int, children: Ints, parents: ParentSets, scores: Ints) -> Families:
    return Families(np.searchsorted(children, np.arange(nodes + 1)), children, parents, scores)
