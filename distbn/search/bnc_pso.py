"""`bnc-pso` (Gheisari and Meybodi 2016), and `pc-pso`, which starts it from PC-stable's arcs.

A particle has no velocity. It mutates, and is crossed with its own best and with the swarm's.
"""

from typing import NamedTuple

from distbn.jit import Flags, allocating_kernel
from distbn.search.matrices.evaluation import Cycles, Repair, evaluate, make_repair
from distbn.search.matrices.seeding import SeededSettings, seed
from distbn.search.matrices.swarm import Swarm, SwarmSearch, update_bests
from distbn.search.matrices.variation import cross_bits, edit_one_arc
from distbn.search.problem import Problem
from distbn.search.rng import Rng, uniform


class BncPsoSettings(SeededSettings):
    cycles: Cycles = "random-arc"


class Probabilities(NamedTuple):
    mutation: float
    own_best: float
    swarm_best: float


@allocating_kernel
def move_particles(
    swarm: Swarm, probabilities: Probabilities, repair: Repair, rng: Rng, halt: Flags
) -> None:
    for particle in range(len(swarm.positions.arcs)):
        if halt[0]:
            return
        arcs = swarm.positions.arcs[particle]
        if uniform(rng) < probabilities.mutation:
            edit_one_arc(arcs, rng)
        if uniform(rng) < probabilities.own_best:
            cross_bits(arcs, swarm.bests.arcs[particle], 0.5, rng)
        if uniform(rng) < probabilities.swarm_best:
            cross_bits(arcs, swarm.bests.arcs[swarm.leader[0]], 0.5, rng)
        update_bests(swarm, particle, evaluate(arcs, repair, rng))


class BncPso(SwarmSearch[BncPsoSettings]):
    settings_type = BncPsoSettings

    def __init__(self, problem: Problem, settings: BncPsoSettings, rng: Rng) -> None:
        super().__init__(problem, settings, rng, make_repair(problem, settings.cycles))

    def start(self, halt: Flags) -> None:
        seed(self.swarm.positions.arcs, self.problem, self.settings, self.rng, halt)
        self.evaluate(self.swarm.positions, halt)
        self.reset_bests()

    def iterate(self, halt: Flags) -> None:
        settings = self.settings
        probabilities = Probabilities(
            mutation=self.between(settings.inertia_start, settings.inertia_end),
            own_best=self.between(settings.cognitive_start, settings.cognitive_end),
            swarm_best=self.between(settings.social_start, settings.social_end),
        )
        move_particles(self.swarm, probabilities, self.repair, self.rng, halt)
        self.record_best_of(self.swarm.bests)
