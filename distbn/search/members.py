"""The networks of a population, held in two arrays."""

from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.jit import IntMatrix
from distbn.search.problem import Candidate


class Members(NamedTuple):
    graphs: Annotated[NDArray[np.int16], types.int16[:, :, ::1]]
    scores: IntMatrix

    @property
    def totals(self) -> NDArray[np.int64]:
        return self.scores.sum(axis=1)

    def get(self, member: int) -> Candidate:
        return Candidate(self.graphs[member], self.scores[member]).copy()

    def put(self, member: int, candidate: Candidate) -> None:
        self.graphs[member], self.scores[member] = candidate

    def elite(self, best: Candidate, count: int) -> list[Candidate]:
        """`best`, then the best members, no two with the same score."""
        totals, members = np.unique(-self.totals, return_index=True)
        others = members[totals != -best.total][: count - 1]
        return [best.copy(), *map(self.get, others)]


def copies_of(candidate: Candidate, count: int) -> Members:
    return Members(np.tile(candidate.graph, (count, 1, 1)), np.tile(candidate.scores, (count, 1)))
