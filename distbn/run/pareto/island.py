"""A search for a front as the island model sees it."""

from dataclasses import dataclass

from distbn.classify.archive import Archive
from distbn.classify.base import FrontSearch
from distbn.run.island import Founder, Island, Status


@dataclass(frozen=True)
class FrontStatus(Status):
    """`evaluations` counts networks here, as the paper's budget does."""

    front: Archive


class FrontIsland(Island):
    _search: FrontSearch

    def status(self) -> FrontStatus:
        search = self._search
        return FrontStatus(
            self._name, search.best.copy(), search.generation, search.evaluations, search.front
        )


class FrontFounder(Founder):
    def found(self, island: int) -> FrontIsland:
        return FrontIsland(self.problem, self.entrants[0], island)
