"""Graphs over numbered nodes, and the rules that a fused one must obey."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

Arc = tuple[int, int]
"""(parent, child): one entry of a sparse adjacency matrix."""


class Graph(NamedTuple):
    """A DAG's arcs, split by whether some equivalent DAG has them the other way."""

    compelled: Sequence[Arc]
    reversible: Sequence[Arc]


class Rules(Protocol):
    """Constraints on the fused graph, supplied by the caller."""

    @property
    def required(self) -> Sequence[Arc]:
        """Arcs that every result has. They are acyclic, and satisfy `fits`."""

    @property
    def rank(self) -> Sequence[int]:
        """A rank for each node, which breaks exact ties."""

    def allows(self, arc: Arc) -> bool: ...

    def fits(self, child: int, parents: Collection[int]) -> bool:
        """Whether a node may have all these parents at once."""

    def classify(self, arcs: Sequence[Arc]) -> Graph:
        """Tell which of a DAG's arcs are reversible."""


def reverse(arc: Arc) -> Arc:
    return arc[1], arc[0]
