"""The votes for each arc. The fused graph and its strengths both come from here."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ensemble.graphs import Arc, Graph, reverse


class Support(NamedTuple):
    arc: Arc
    strength: float  # the share of the votes that join its nodes, either way
    direction: float  # the share of those that point as `arc` does


class Tally:
    """A sparse weighted adjacency matrix, in half votes, so that a split vote is an integer."""

    def __init__(self, over_classes: bool) -> None:
        self._over_classes = over_classes
        self._votes: Counter[Arc] = Counter()
        self._total = 0

    def add(self, graph: Graph, weight: int) -> None:
        """Over equivalence classes, a reversible arc gives half its vote to each direction."""
        self._total += 2 * weight
        for arc in graph.compelled:
            self._votes[arc] += 2 * weight
        for arc in graph.reversible:
            self._votes[arc] += weight
            self._votes[reverse(arc) if self._over_classes else arc] += weight

    def share(self, arc: Arc) -> float:
        """Of all votes, those for this arc in this direction."""
        return self._votes[arc] / self._total

    def lead(self, arc: Arc) -> float:
        """How far this direction is ahead of the other, as a share of all votes."""
        return (self._votes[arc] - self._votes[reverse(arc)]) / self._total

    def support(self, arc: Arc) -> Support:
        joined = self._votes[arc] + self._votes[reverse(arc)]
        return Support(arc, joined / self._total, self._votes[arc] / joined if joined else 0.5)

    def pairs(self) -> Iterator[Support]:
        """Each pair that some member joins, pointing the way that has more votes."""
        for arc in sorted({min(arc, reverse(arc)) for arc in self._votes}):
            yield self.support(arc if self.lead(arc) >= 0 else reverse(arc))
