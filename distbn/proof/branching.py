"""The arc by which to split a set of networks: strong branching, guided by pseudo-costs."""

from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import NONE
from distbn.jit import Flags, FloatMatrix, Floats
from distbn.proof.relaxation import Relaxation
from distbn.search.exact.families import Families

NEW_TRIALS, REPEATED_TRIALS = 8, 4
LEAST_DOUBT = 0.02
LEAST_COST = 1e-3
"""In nats. It keeps a product from ignoring its other factor."""


class Decision(NamedTuple):
    child: int
    parent: int
    present: bool

    def narrow(self, families: Families, allowed: Flags) -> Flags:
        own, narrowed = slice(*families.starts[self.child : self.child + 2]), allowed.copy()
        narrowed[own] &= (families.parents[own] == self.parent).any(axis=1) == self.present
        return narrowed


class Brancher:
    def __init__(self, families: Families, relaxation: Relaxation, halt: Flags) -> None:
        self._families, self._relaxation, self._halt = families, relaxation, halt
        self._rates: dict[tuple[int, int], tuple[Floats, int]] = {}
        """For each arc: its costs out and in for a unit of share, summed over so many trials."""

    def split(self, allowed: Flags, shares: Floats, gap: float) -> list[Decision]:
        """Both ways for one arc, or none if only one network is left. `gap` is in nats."""
        having = self._by_arc(allowed)
        choices = np.add.reduceat(allowed, self._families.starts[:-1], dtype=np.int64)
        undecided = (having > 0) & (having < choices[:, None])
        if not undecided.any():
            return []
        arc_shares = self._by_arc(shares)
        doubts = np.where(undecided, np.minimum(arc_shares, 1 - arc_shares), -np.inf)
        merits = {
            arc: self._try(arc, arc_shares[arc], allowed, gap)
            for arc in self._shortlist(doubts, arc_shares)
            if not self._halt[0]
        }
        fallback = divmod(int(np.where(undecided, arc_shares, -np.inf).argmax()), len(doubts))
        arc = max(merits, key=merits.__getitem__, default=fallback)
        return [Decision(*arc, present) for present in (True, False)]

    def _by_arc(self, weights: Flags | Floats) -> FloatMatrix:
        """At [child, parent], the sum over the families that have that arc."""
        families, some = self._families, np.flatnonzero(weights)
        sums = np.zeros((families.nodes, families.nodes + 1))
        arcs = families.children[some, None], families.parents[some]
        np.add.at(sums, arcs, weights[some, None].astype(float))
        return sums[:, :NONE]

    def _shortlist(self, doubts: FloatMatrix, shares: FloatMatrix) -> list[tuple[int, int]]:
        """The most doubtful arcs that were never tried, and the most promising that were."""

        def promise(arc: tuple[int, int]) -> float:
            rates, trials = self._rates[arc]
            return _merit(rates / trials * _moved(shares[arc]))

        arcs = [(child, parent) for child, parent in np.argwhere(doubts > LEAST_DOUBT).tolist()]
        new = sorted((arc for arc in arcs if arc not in self._rates), key=lambda arc: -doubts[arc])
        tried = sorted((arc for arc in arcs if arc in self._rates), key=promise, reverse=True)
        return new[:NEW_TRIALS] + tried[:REPEATED_TRIALS]

    def _try(self, arc: tuple[int, int], share: float, allowed: Flags, gap: float) -> float:
        ways = (Decision(*arc, way).narrow(self._families, allowed) for way in (False, True))
        costs = np.minimum([self._relaxation.estimate_cost(way) for way in ways], gap)
        rates, trials = self._rates.get(arc, (np.zeros(2), 0))
        self._rates[arc] = rates + costs / _moved(share), trials + 1
        return _merit(costs)


def _moved(share: float) -> Floats:
    """If the arc is ruled out, and if it is ruled in."""
    return np.array([share, 1 - share])


def _merit(costs: Floats) -> float:
    return float(np.maximum(costs, LEAST_COST).prod())
