"""`aco-b` (de Campos and others 2002): ants add arcs one by one, guided by gains and pheromone."""

from pydantic import PositiveInt

from distbn.jit import Flags
from distbn.search.colonies.base import Colony, ColonySettings, Exponent, Population, Share
from distbn.search.problem import Candidate
from distbn.search.tabu import Tabu, TabuSettings

HILL_CLIMBING = TabuSettings(tenure=0, patience=0)


class AcoBSettings(ColonySettings):
    generations: PositiveInt = 100
    population: Population = 10
    beta: Exponent = 2.0
    evaporation: Share = 0.4
    local_evaporation: Share = 0.4
    climb_every: PositiveInt = 100


class AcoB(Colony[AcoBSettings]):
    """No ant outlives its generation, so an immigrant acts through the pheromone alone."""

    settings_type = AcoBSettings

    def start(self, halt: Flags) -> None:
        self.build(self.guide._replace(exploitation=1.0), halt)

    def iterate(self, halt: Flags) -> None:
        settings, number = self.settings, self.next_generation
        climbing = number % settings.climb_every == 0 or number == settings.generations
        for _ in range(settings.population):
            if halt[0]:
                return
            network = self.build(self.guide, halt)
            if climbing and not halt[0]:
                self._climb(network, halt)
        self.reinforce_best()

    def _climb(self, network: Candidate, halt: Flags) -> None:
        climber = Tabu(self.problem, HILL_CLIMBING, self.rng)
        climber.admit(network)
        climber.step(halt)
        self.record(climber.best)
