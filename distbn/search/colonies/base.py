"""What ACO-B and ABC-B share: pheromone on the arcs, and networks that are built under it."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Field

from distbn.graph.parent_sets import NONE
from distbn.jit import Flags
from distbn.search.base import Search, Settings
from distbn.search.colonies.guidance import ALL, Guide, add_guided_arcs, make_additions
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng

Share = Annotated[float, Field(ge=0, le=1)]
Exponent = Annotated[float, Field(ge=0, le=10)]
Population = Annotated[int, Field(ge=1, le=10_000)]


class ColonySettings(Settings):
    alpha: Exponent = 1.0
    beta: Exponent
    exploitation: Share = 0.8
    evaporation: Share
    local_evaporation: Share


S = TypeVar("S", bound=ColonySettings)


class Colony(Search[S]):
    def __init__(self, problem: Problem, settings: S, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        self.required = self.best.copy()
        self.first_total = np.zeros((), np.int64)  # the papers' f(G₀)
        self.guide = Guide(
            problem.scorer,
            problem.rules,
            problem.workspace(make_additions),
            np.ones((problem.size, problem.size)),
            settings.alpha,
            settings.beta,
            settings.exploitation,
            settings.local_evaporation,
        )

    @abstractmethod
    def start(self, halt: Flags) -> None:
        """Record a first network, whose score sets the initial pheromone."""

    @abstractmethod
    def iterate(self, halt: Flags) -> None:
        """One generation of the published method."""

    def run_generation(self, halt: Flags) -> None:
        if self.generation == 0:
            self.start(halt)
            self.first_total[...] = self.best.total
        if not halt[0]:
            self.iterate(halt)

    def build(self, guide: Guide, halt: Flags) -> Candidate:
        """An ant's work: from the required arcs, guided additions until none helps."""
        network, changed = self.required.copy(), ALL
        # The first ant's every arc is a gain, which a convergence curve should show.
        most = network.graph.size if self.has_gained else 1
        while changed != NONE:
            changed = add_guided_arcs(guide, network, changed, most, self.rng, halt)
            self.record(network)
        return network

    def reinforce_best(self) -> None:
        """The global update. The pheromone on other arcs does not evaporate."""
        children, slots = np.nonzero(self.best.graph != NONE)
        arcs, pheromone = (children, self.best.graph[children, slots]), self.guide.pheromone
        pheromone[arcs] += self.settings.evaporation * (self._deposit() - pheromone[arcs])

    def _deposit(self) -> float:
        """1/|f(G*)|, in units of τ₀ = 1/(n·|f(G₀)|).

        The ratio of two scores is left out where it means nothing: if they are not both negative,
        or if they hold densities, which the columns' units shift.
        """
        meaningful = self.best.total < 0 and not self.problem.table.numbers
        return self.problem.size * (int(self.first_total) / self.best.total if meaningful else 1)

    def arrays(self) -> Mapping[str, Any]:
        return {"pheromone": self.guide.pheromone, "first_total": self.first_total}
