"""Split the networks by their arcs, until no part can hold a better one than is known."""

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np

from distbn.jit import Flags, Ints
from distbn.proof.branching import Brancher, Decision
from distbn.proof.cuts import violated_cuts
from distbn.proof.relaxation import Relaxation, Solution
from distbn.proof.rounding import round_to_network
from distbn.scoring.fixed_point import SAME_SCORE, UNIT, in_nats
from distbn.search.exact.families import Families

ROOT_PATIENCE, PATIENCE, LEAST_PROGRESS = 20, 3, 0.02
"""Cutting ends once so many rounds have closed less than this share of the gap."""


class Part(NamedTuple):
    """The networks that agree with some decisions. In a heap, the highest bound comes first."""

    negated_bound: int
    number: int
    decisions: tuple[Decision, ...]


class BranchAndCut:
    """No network scores more than SAME_SCORE above `bound`, after any number of steps.

    Attributes:
        score: The best known, at first that of a network found elsewhere.
        chosen: Each node's family in a better network than that, once one is found.
    """

    def __init__(self, families: Families, score: int, halt: Flags) -> None:
        self.score = score
        self.chosen: Ints | None = None
        self._families, self._halt, self._numbers = families, halt, count(1)
        self._relaxation = Relaxation(families, halt)
        self._brancher = Brancher(families, self._relaxation, halt)
        self._parts = [Part(-families.highest, 0, ())]
        self._bounds = np.full(len(families.scores), families.highest)  # given each family

    @property
    def bound(self) -> int:
        bound = -self._parts[0].negated_bound if self._parts else self.score
        return bound if bound > self._to_beat else self.score

    @property
    def finished(self) -> bool:
        return self.bound == self.score

    def step(self) -> None:
        """Bound the most promising part, and split it if that does not settle it."""
        part, families = heapq.heappop(self._parts), self._families
        allowed = self._bounds > self._to_beat
        for decision in part.decisions:
            allowed = decision.narrow(families, allowed)
        if (chosen := round_to_network(families, allowed, families.scores)) is None:
            return
        self._offer(chosen)
        self._relaxation.add_families(chosen)  # so that the relaxation has a solution
        bound, solution = self._tighten(part, allowed)
        if bound <= self._to_beat:
            return
        preferences = (solution.shares * UNIT).astype(np.int64) - solution.losses
        self._offer(round_to_network(families, allowed, preferences))
        for decision in self._brancher.split(allowed, solution.shares, in_nats(bound - self.score)):
            decisions = *part.decisions, decision
            heapq.heappush(self._parts, Part(-bound, next(self._numbers), decisions))

    @property
    def _to_beat(self) -> int:
        """Equivalent networks differ by rounding, and are too many to tell apart."""
        return self.score + SAME_SCORE

    def _tighten(self, part: Part, allowed: Flags) -> tuple[int, Solution]:
        """Add families and cuts to the relaxation while that pays."""
        relaxation, bound, before = self._relaxation, -part.negated_bound, [-part.negated_bound]
        patience = PATIENCE if part.decisions else ROOT_PATIENCE
        while True:
            solution = relaxation.solve(allowed)
            bound = min(bound, solution.bound)
            if not part.decisions and solution.bound == bound:
                self._bounds = np.minimum(self._bounds, bound - solution.losses)
            if bound <= self._to_beat or self._halt[0]:
                return bound, solution
            if len(missing := relaxation.missing_families(solution, allowed)):
                relaxation.add_families(missing)
                continue
            needed = LEAST_PROGRESS * (bound - self.score)
            stalled = len(before) >= patience and before[-patience] - bound < needed
            if stalled or not self._cut_off(solution):
                return bound, solution
            before.append(bound)

    def _cut_off(self, solution: Solution) -> bool:
        support = solution.support
        cuts = violated_cuts(self._families.only(support), solution.shares[support], self._halt)
        if found := len(cuts.orders) > 0:
            self._relaxation.add_cuts(cuts)
        return found

    def _offer(self, chosen: Ints | None) -> None:
        if chosen is not None and (score := self._families.scores[chosen].sum()) > self._to_beat:
            self.score, self.chosen = int(score), chosen
