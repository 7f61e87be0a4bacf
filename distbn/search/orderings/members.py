"""The population of `order-ga`: a few networks, each replaced by its better children."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.jit import IntMatrix, Ints
from distbn.scoring.fixed_point import SAME_SCORE
from distbn.search.orderings.recombination import recombine
from distbn.search.problem import Candidate


class Children(NamedTuple):
    members: Ints  # whose child each is
    graphs: NDArray[np.int16]  # [child, node, slot]
    scores: IntMatrix


def child_of(member: int, network: Candidate) -> Children:
    return Children(np.array([member]), network.graph[None], network.scores[None])


class Members:
    def __init__(self, start: Candidate, size: int, lifetime: int) -> None:
        self._graphs, self._scores = (np.stack([each] * size) for each in start)
        self._lifetime = lifetime
        self._idle = np.full(size, lifetime)  # children that were no better; all start expired

    def __getitem__(self, member: int) -> Candidate:
        return Candidate(self._graphs[member], self._scores[member]).copy()

    def expired(self, member: int) -> bool:
        """Whether its next child starts from a random ordering, and replaces it in any case."""
        return bool(self._idle[member] >= self._lifetime)

    def elite(self, best: Candidate, count: int) -> list[Candidate]:
        """`best`, then the best members, no two with the same score."""
        totals, members = np.unique(-self._totals, return_index=True)
        others = members[-totals < best.total][: count - 1]
        return [best.copy(), *(self[member] for member in others)]

    def replace_parents(self, children: Children) -> None:
        """A child replaces its parent if it is better, unless another member has its score."""
        expired = {member for member in children.members if self.expired(member)}
        for member, graph, scores in zip(*children, strict=True):
            child = Candidate(graph, scores).copy()
            if member in expired:
                expired.remove(member)
                self._put(member, child)
            elif self._is_new(child := recombine(self[member], child)):
                self._put(member, child)
            else:
                self._idle[member] += 1

    def include(self, best: Candidate) -> None:
        if self._is_new(best):
            self._put(int(self._totals.argmax()), best)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"graphs": self._graphs, "scores": self._scores, "idle": self._idle}

    @property
    def _totals(self) -> Ints:
        return self._scores.sum(axis=1)

    def _is_new(self, network: Candidate) -> bool:
        return bool(np.abs(self._totals - network.total).min() > SAME_SCORE)

    def _put(self, member: int, network: Candidate) -> None:
        self._graphs[member], self._scores[member] = network
        self._idle[member] = 0
