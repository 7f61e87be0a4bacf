"""The parent sets from which an exact method chooses one for each node."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from distbn.graph.parent_sets import NONE, ParentSets, no_parents
from distbn.jit import FlagMatrix, Flags, Ints
from distbn.search.problem import Candidate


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

    @property
    def highest(self) -> int:
        """The score if every node took its best, cycles or not."""
        return int(self.scores[self.starts[:-1]].sum())

    def network(self, chosen: Ints, width: int) -> Candidate:
        """From one family for each node."""
        graph = no_parents(self.nodes, width=width)
        graph[:, : self.parents.shape[1]] = self.parents[chosen]
        return Candidate(graph, self.scores[chosen])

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
    children = np.repeat(np.arange(len(by_node)), [len(each.scores) for each in by_node])
    parents = stacked([each.parents for each in by_node])
    scores = np.concatenate([each.scores for each in by_node])
    return _grouped(len(by_node), children, parents, scores)


def stacked(blocks: Sequence[ParentSets]) -> ParentSets:
    """With the narrower ones padded."""
    rows = no_parents(sum(map(len, blocks)), width=max(each.shape[1] for each in blocks))
    first = 0
    for block in blocks:
        rows[first : first + len(block), : block.shape[1]] = block
        first += len(block)
    return rows


def components(arcs: FlagMatrix) -> list[Ints]:
    """The strongly connected components. No cycle leaves one, so each is a problem of its own."""
    count, labels = connected_components(arcs, connection="strong")
    return [np.flatnonzero(labels == label) for label in range(count)]


def _grouped(nodes: int, children: Ints, parents: ParentSets, scores: Ints) -> Families:
    return Families(np.searchsorted(children, np.arange(nodes + 1)), children, parents, scores)
