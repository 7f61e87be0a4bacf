"""A swarm whose particles remember their own best positions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from distbn.jit import Ints, kernel
from distbn.search.matrices.base import MatrixSearch, S
from distbn.search.matrices.evaluation import Repair
from distbn.search.matrices.graphs import Graphs, copy_member
from distbn.search.problem import Problem
from distbn.search.rng import Rng


class Swarm(NamedTuple):
    positions: Graphs
    bests: Graphs
    leader: Ints  # one number: the particle whose personal best is the global best


@kernel
def update_bests(swarm: Swarm, particle: int, total: int) -> None:
    """Note a particle's new score, and update both bests on a strict improvement."""
    swarm.positions.totals[particle] = total
    if total > swarm.bests.totals[swarm.leader[0]]:
        swarm.leader[0] = particle
    if total > swarm.bests.totals[particle]:
        copy_member(swarm.positions, particle, swarm.bests, particle)


class SwarmSearch(MatrixSearch[S]):
    def __init__(self, problem: Problem, settings: S, rng: Rng, repair: Repair) -> None:
        super().__init__(problem, settings, rng, repair)
        positions, bests = (self.graphs_like(self.best, settings.population) for _ in range(2))
        self.swarm = Swarm(positions, bests, np.zeros(1, np.int64))

    def reset_bests(self) -> None:
        self.swarm.bests.put(slice(None), self.swarm.positions)
        self.swarm.leader[0] = self.swarm.bests.totals.argmax()

    def population(self) -> Graphs:
        return self.swarm.bests

    def insert(self, immigrant: Graphs) -> None:
        """It replaces the particle with the worst personal best, if it is new and better."""
        totals, total = self.swarm.bests.totals, immigrant.totals[0]
        particle = int(totals.argmin())
        if total > totals[particle] and total not in totals:
            self.swarm.positions.arcs[particle] = immigrant.arcs[0]
            update_bests(self.swarm, particle, total)
            self.reset_velocity(particle)

    def reset_velocity(self, particle: int) -> None:
        """Forget the particle's velocity, in methods that have one."""

    def arrays(self) -> Mapping[str, Any]:
        positions, bests = self.swarm.positions.arrays(), self.swarm.bests.arrays()
        return {"swarm": {"positions": positions, "bests": bests, "leader": self.swarm.leader}}
