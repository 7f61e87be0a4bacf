"""A search for a front as the island model sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from distbn.classify.archive import Archive
from distbn.classify.base import FrontSearch
from distbn.classify.problem import Classification
from distbn.run.island import Founder, Island, Status
from distbn.run.lineup import Entrant
from distbn.run.pareto.pooling import pool
from distbn.search.problem import Candidate


@dataclass(frozen=True)
class FrontStatus(Status):
    front: Archive

    @property
    def score(self) -> float:
        """The least MDL."""
        return -super().score


class FrontIsland(Island):
    """Its evaluations are networks, as in the paper's budget, and not local scores."""

    _search: FrontSearch[Any]

    def __init__(
        self, problem: Classification, entrant: Entrant, number: int, budget: int | None
    ) -> None:
        super().__init__(problem, entrant, number, budget)
        self._counter, self._evaluations = self._search.judge.ledger.evaluations, 0

    def status(self) -> FrontStatus:
        return FrontStatus(**vars(super().status()), front=self._search.front)


class FrontFounder(Founder):
    problem: Classification

    def create(self, island: int) -> FrontIsland:
        return FrontIsland(self.problem, self.entrants[0], island, self.budget)

    def elite(self, statuses: Sequence[Any], earlier: Sequence[Candidate]) -> list[Candidate]:
        """The pooled front."""
        graphs = pool(self.problem, [status.front for status in statuses], earlier)
        return [self.problem.candidate(graph) for graph in graphs]
