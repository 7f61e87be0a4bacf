"""`bvd-mpso` (Wang and Liu 2018): each bit has two velocities, one towards 0 and one towards 1."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray
from pydantic import NonNegativeFloat, PositiveInt

from distbn.graph.parent_sets import add_parent, drop_parent, size_of
from distbn.jit import FlagMatrix, Flags, allocating_kernel, inline_kernel, subkernel
from distbn.scoring.scorer import Scorer, known_score, local_score
from distbn.search.matrices.base import MatrixSettings, Probability
from distbn.search.matrices.cycles import find_cycle
from distbn.search.matrices.evaluation import Repair, evaluate, make_repair
from distbn.search.matrices.graphs import as_matrix
from distbn.search.matrices.swarm import Swarm, SwarmSearch, update_bests
from distbn.search.matrices.variation import flip_bits
from distbn.search.problem import Problem, Rules
from distbn.search.rng import Rng, below, shuffle, uniform

Velocity = Annotated[NDArray[np.float32], types.float32[:, :, ::1]]  # [child, parent, towards]
Velocities = Annotated[NDArray[np.float32], types.float32[:, :, :, ::1]]

NEGLIGIBLE = 1e-9
"""A smaller velocity is set to zero: it would never set a bit, and tiny floats are slow."""


class BvdMpsoSettings(MatrixSettings):
    generations: PositiveInt = 500
    inertia: Probability = 0.1
    cognitive: NonNegativeFloat = 1.1
    social: NonNegativeFloat = 1.1
    start_arcs: NonNegativeFloat = 1.0
    reversal: Probability = 0.5
    alpha: Literal["bit", "particle"] = "bit"


class Coefficients(NamedTuple):
    inertia: float
    cognitive: float
    social: float
    alpha_per_bit: bool


@inline_kernel
def pull(velocity: Velocity, child: int, parent: int, towards: bool, strength: float) -> None:
    """Velocities are clipped at 1, and are added by taking the larger."""
    row = 1 if towards else 0
    velocity[child, parent, row] = max(velocity[child, parent, row], min(strength, 1.0))


@subkernel
def accelerate(
    velocity: Velocity, arcs: FlagMatrix, target: FlagMatrix, weight: float, rng: Rng
) -> None:
    for child in range(len(arcs)):
        for parent in range(len(arcs)):
            if arcs[child, parent] != target[child, parent]:
                pull(velocity, child, parent, target[child, parent], weight * uniform(rng))


@subkernel
def advance(arcs: FlagMatrix, velocity: Velocity, coefficients: Coefficients, rng: Rng) -> None:
    """Set each bit whose velocity is at least α, then scale the velocities by the inertia."""
    alpha = 1 - uniform(rng)
    for child in range(len(arcs)):
        for parent in range(len(arcs)):
            off, on = velocity[child, parent, 0], velocity[child, parent, 1]
            if off + on > 0:
                alpha = 1 - uniform(rng) if coefficients.alpha_per_bit else alpha
                if max(off, on) >= alpha:
                    both = min(off, on) >= alpha
                    arcs[child, parent] = below(rng, 2) == 1 if both else on >= alpha
                velocity[child, parent, 0] = off * coefficients.inertia * (off > NEGLIGIBLE)
                velocity[child, parent, 1] = on * coefficients.inertia * (on > NEGLIGIBLE)


@allocating_kernel
def move_particles(
    swarm: Swarm,
    velocities: Velocities,
    coefficients: Coefficients,
    repair: Repair,
    rng: Rng,
    halt: Flags,
) -> None:
    for particle in range(len(velocities)):
        if halt[0]:
            return
        arcs, velocity = swarm.positions.arcs[particle], velocities[particle]
        accelerate(velocity, arcs, swarm.bests.arcs[particle], coefficients.cognitive, rng)
        accelerate(velocity, arcs, swarm.bests.arcs[swarm.leader[0]], coefficients.social, rng)
        advance(arcs, velocity, coefficients, rng)
        flip_bits(arcs, rng)
        update_bests(swarm, particle, evaluate(arcs, repair, rng))


@allocating_kernel
def add_helpful_arcs(
    arcs: FlagMatrix, most: int, scorer: Scorer, rules: Rules, rng: Rng, halt: Flags
) -> None:
    """To the required arcs, add up to `most` that raise the score, tried in random order."""
    graph, pairs = rules.required.copy(), np.arange(arcs.size)
    shuffle(rng, pairs)
    for pair in pairs:
        child, parent = divmod(int(pair), len(arcs))
        if most == 0 or halt[0]:
            return
        if rules.optional[child, parent] and size_of(graph[child]) < rules.max_parents:
            before = known_score(scorer, child, graph[child])
            add_parent(graph[child], parent)
            arcs[child, parent] = True
            if local_score(scorer, child, graph[child]) > before and not len(find_cycle(arcs, rng)):
                most -= 1
            else:
                drop_parent(graph[child], parent)
                arcs[child, parent] = False


class BvdMpso(SwarmSearch[BvdMpsoSettings]):
    settings_type = BvdMpsoSettings

    def __init__(self, problem: Problem, settings: BvdMpsoSettings, rng: Rng) -> None:
        repair = make_repair(problem, "back-arcs", reversal=settings.reversal)
        super().__init__(problem, settings, rng, repair)
        self.velocities = np.zeros((*self.swarm.positions.arcs.shape, 2), np.float32)

    def start(self, halt: Flags) -> None:
        problem, positions = self.problem, self.swarm.positions
        most = round(min(self.settings.start_arcs, problem.size) * problem.size)
        positions.arcs[:] = as_matrix(problem.rules.required)
        with self.budget.preparation(halt):
            for arcs in positions.arcs:
                if not halt[0]:
                    add_helpful_arcs(arcs, most, problem.scorer, problem.rules, self.rng, halt)
        self.evaluate(positions, halt)
        self.reset_bests()

    def iterate(self, halt: Flags) -> None:
        settings = self.settings
        coefficients = Coefficients(
            settings.inertia, settings.cognitive, settings.social, settings.alpha == "bit"
        )
        move_particles(self.swarm, self.velocities, coefficients, self.repair, self.rng, halt)
        self.record_best_of(self.swarm.bests)

    def reset_velocity(self, particle: int) -> None:
        self.velocities[particle] = 0

    def arrays(self) -> Mapping[str, Any]:
        return {**super().arrays(), "velocities": self.velocities}
