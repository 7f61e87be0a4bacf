"""The votes for each arc. The fused graph and its strengths both come from here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ensemble.graphs import Arc, Graph, reverse


class Support(NamedTuple):
    arc: Arc
    strength: float  # the share of the votes that join its nodes, either way
    direction: float  # the share of those that point as `arc` does
    # The shares of those whose equivalence class has the arc, its reverse, or an undirected edge.
    forward: float
    backward: float
    undetermined: float


@dataclass
class Tally:
    """Sparse weighted adjacency matrices, of whole numbers so that their sums are exact."""

    over_classes: bool
    """Whether a reversible arc gives half its vote to each direction."""
    compelled: Counter[Arc] = field(default_factory=Counter)
    reversible: Counter[Arc] = field(default_factory=Counter)
    total: int = 0

    def add(self, graph: Graph, weight: int) -> None:
        self.total += weight
        for arc in graph.compelled:
            self.compelled[arc] += weight
        for arc in graph.reversible:
            self.reversible[arc] += weight

    def share(self, arc: Arc) -> float:
        """Of all votes, those for this arc in this direction."""
        return self._half_votes(arc) / (2 * self.total)

    def lead(self, arc: Arc) -> float:
        """How far this direction is ahead of the other, as a share of all votes."""
        return (self._half_votes(arc) - self._half_votes(reverse(arc))) / (2 * self.total)

    def is_directed(self, arc: Arc) -> bool:
        """Whether more classes have this arc than its reverse, and than an undirected edge."""
        forward, *others = self._by_class(arc)
        return forward > max(others)

    def support(self, arc: Arc) -> Support:
        if not (joined := sum(votes := self._by_class(arc))):  # only by graphs without weight
            return Support(arc, 0.0, 0.5, 0.0, 0.0, 1.0)
        direction = self._half_votes(arc) / (2 * joined)
        return Support(arc, joined / self.total, direction, *(each / joined for each in votes))

    def pairs(self) -> Iterator[Support]:
        """Each pair that some graph joins, pointing the way that has more votes."""
        for arc in sorted({min(arc, reverse(arc)) for arc in (*self.compelled, *self.reversible)}):
            yield self.support(arc if self.lead(arc) >= 0 else reverse(arc))

    def _by_class(self, arc: Arc) -> tuple[int, int, int]:
        undirected = self.reversible[arc] + self.reversible[reverse(arc)]
        return self.compelled[arc], self.compelled[reverse(arc)], undirected

    def _half_votes(self, arc: Arc) -> int:
        other_half = reverse(arc) if self.over_classes else arc
        return 2 * self.compelled[arc] + self.reversible[arc] + self.reversible[other_half]
