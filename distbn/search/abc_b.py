"""`abc-b` (Ji, Wei and Liu 2013): a colony of bees, whose food sources are networks.

A reconstruction, from the account in Wang and Liu (2018) and the pheromone rules of ACO-B.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from distbn.jit import Flags, Floats, Ints
from distbn.search.colonies.base import Colony, ColonySettings, Exponent, Population, Share
from distbn.search.colonies.guidance import ALL, add_guided_arcs, roulette
from distbn.search.colonies.neighbours import add_random_arcs, try_neighbours
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng, uniform

LEAST_FITNESS = 0.01


class AbcBSettings(ColonySettings):
    generations: PositiveInt = 500
    population: Population = 40
    beta: Exponent = 1.0
    evaporation: Share = 0.1
    local_evaporation: Share = 0.1
    limit: PositiveInt = 3
    guided: Share = 0.5
    start_arcs: NonNegativeFloat = 1.0


def fitness(totals: Ints) -> Floats:
    """An onlooker picks a source in proportion to this."""
    return (totals - totals.min()) / max(np.ptp(totals), 1) + LEAST_FITNESS


class AbcB(Colony[AbcBSettings]):
    settings_type = AbcBSettings

    def __init__(self, problem: Problem, settings: AbcBSettings, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        self.graphs = np.tile(self.required.graph, (settings.population, 1, 1))
        self.scores = np.tile(self.required.scores, (settings.population, 1))
        self.sources = list(map(Candidate, self.graphs, self.scores))  # views of those
        self.idle = np.zeros(settings.population, np.int64)  # generations without a gain

    @property
    def totals(self) -> Ints:
        return self.scores.sum(axis=1)

    def start(self, halt: Flags) -> None:
        problem = self.problem
        most = round(min(self.settings.start_arcs, problem.size) * problem.size)
        for source in self.sources:
            if not halt[0]:
                add_random_arcs(source, most, problem.scorer, problem.rules, self.rng, halt)
                self.record(source)

    def iterate(self, halt: Flags) -> None:
        before = self.totals
        self.send_employed_bees(halt)
        self.send_onlookers(halt)
        self.reinforce_best()
        self.idle[:] = np.where(self.totals > before, 0, self.idle + 1)
        self.send_scouts(halt)

    def send_employed_bees(self, halt: Flags) -> None:
        for source in self.sources:
            try_neighbours(source, self.problem.scorer, self.problem.rules, self.rng, halt)
        self.record(self.sources[self.totals.argmax()])

    def send_onlookers(self, halt: Flags) -> None:
        weights = fitness(self.totals)
        for _ in self.sources:
            if halt[0]:
                return
            source = self.sources[roulette(weights, self.rng)]
            if uniform(self.rng) < self.settings.guided:
                add_guided_arcs(self.guide, source, ALL, 1, self.rng, halt)
            else:
                try_neighbours(source, self.problem.scorer, self.problem.rules, self.rng, halt)
            self.record(source)

    def send_scouts(self, halt: Flags) -> None:
        for place in np.flatnonzero(self.idle >= self.settings.limit):
            if not halt[0]:
                self._replace(int(place), self.build(self.guide, halt))

    def _replace(self, place: int, network: Candidate) -> None:
        self.graphs[place], self.scores[place] = network
        self.idle[place] = 0

    def emigrants(self, count: int) -> list[Candidate]:
        totals, places = np.unique(-self.totals, return_index=True)
        others = places[totals != -self.best.total][: count - 1]
        return [self.best.copy(), *(self.sources[place].copy() for place in others)]

    def admit(self, immigrant: Candidate) -> None:
        """It replaces the worst source, if it is new and better."""
        self.record(immigrant)
        totals = self.totals
        if immigrant.total > totals.min() and immigrant.total not in totals:
            self._replace(int(totals.argmin()), immigrant)

    def arrays(self) -> Mapping[str, Any]:
        sources = {"graphs": self.graphs, "scores": self.scores, "idle": self.idle}
        return {**super().arrays(), "sources": sources}
