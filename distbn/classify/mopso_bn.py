"""`mopso-bn` (Aguilera-Rueda et al. 2026): a binary swarm that minimises MDL and error at once."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np
from numba import types
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, PositiveInt

from distbn.classify.archive import Archive, Point, contribution_at, dominates, greatest_contributor
from distbn.classify.base import FrontSearch, FrontSettings
from distbn.classify.evaluation import Evaluator, evaluate_graph, repair_and_pack, unpack
from distbn.classify.problem import Classification
from distbn.errors import InputError
from distbn.jit import FlagMatrix, Flags, IntMatrix, allocating_kernel, kernel, subkernel
from distbn.limits import MAX_PARENTS, MAX_SWARM_BITS
from distbn.search.matrices.base import Probability
from distbn.search.matrices.graphs import Matrices, copy_matrix
from distbn.search.matrices.variation import draw_sparse_dags, flip_bits
from distbn.search.problem import Problem
from distbn.search.rng import Rng, uniform

NEGLIGIBLE = 1e-7
"""In single precision, the sigmoid of a smaller velocity is ½, as that of zero is."""

ParentCap = Annotated[int, Field(ge=0, le=MAX_PARENTS)]


class MopsoSettings(FrontSettings):
    generations: PositiveInt = 200
    population: PositiveInt = 100
    inertia: Probability = 0.4
    cognitive: Annotated[float, Field(ge=0, le=100)] = 2.1
    social: Annotated[float, Field(ge=0, le=100)] = 2.0
    start_arcs: NonNegativeFloat = 1.0
    parent_cap: ParentCap = 4

    @property
    def evaluations(self) -> int:
        return self.generations * self.population

    def check(self, problem: Problem) -> None:
        if self.population * problem.size**2 > MAX_SWARM_BITS:
            raise InputError(
                f"A swarm of {self.population:,} adjacency matrices on {problem.size:,} variables "
                f"is past the limit of {MAX_SWARM_BITS:,} bits. Choose fewer --columns, or a "
                "smaller --set population."
            )


class Swarm(NamedTuple):
    positions: Matrices
    velocities: Annotated[NDArray[np.float32], types.float32[:, :, ::1]]
    bests: Matrices
    best_points: IntMatrix


class Coefficients(NamedTuple):
    inertia: float
    cognitive: float
    social: float


@kernel
def move(
    swarm: Swarm, particle: int, leader: FlagMatrix, coefficients: Coefficients, rng: Rng
) -> None:
    """v ← wv + c₁r₁(best − x) + c₂r₂(leader − x). A bit is set where sigmoid(x + v) > ½."""
    for child in range(len(leader)):
        bits, velocities = swarm.positions[particle, child], swarm.velocities[particle, child]
        best, lead = swarm.bests[particle, child], leader[child]
        for parent in range(len(bits)):
            bit, velocity = bits[parent], coefficients.inertia * velocities[parent]
            away = -1.0 if bit else 1.0
            if best[parent] != bit:
                velocity += coefficients.cognitive * uniform(rng) * away
            if lead[parent] != bit:
                velocity += coefficients.social * uniform(rng) * away
            if abs(velocity) < NEGLIGIBLE:
                velocity = 0.0
            bits[parent], velocities[parent] = bit + velocity > 0, velocity


@subkernel
def replaces(new: Point, old: Point, archive: Archive) -> bool:
    """Dominance decides a personal best, then hypervolume. A tie goes to the new position."""
    if dominates(new, old) or dominates(old, new):
        return dominates(new, old)
    return contribution_at(archive, new) >= contribution_at(archive, old)


@allocating_kernel
def move_particles(
    swarm: Swarm,
    evaluator: Evaluator,
    coefficients: Coefficients,
    first: bool,
    rng: Rng,
    halt: Flags,
) -> None:
    """One generation. In the `first`, particles are evaluated without moving."""
    leaders, leader = evaluator.archives.leaders, np.empty_like(swarm.positions[0])
    unpack(leaders.graphs[greatest_contributor(leaders)], leader)
    for particle in range(len(swarm.positions)):
        if halt[0]:
            return
        position, best = swarm.positions[particle], swarm.best_points[particle]
        if not first:
            move(swarm, particle, leader, coefficients, rng)
            flip_bits(position, rng)
        repair_and_pack(evaluator, position, rng)
        point = evaluate_graph(evaluator, evaluator.graph)
        if not halt[0] and (first or replaces(point, Point(best[0], best[1]), leaders)):
            copy_matrix(position, swarm.bests[particle])
            best[0], best[1] = point


S = TypeVar("S", bound=MopsoSettings)


class Mopso(FrontSearch[S]):
    settings_type = MopsoSettings

    def __init__(self, problem: Classification, settings: S, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        self.evaluator.repair.parent_caps[:] = settings.parent_cap
        shape = settings.population, problem.size, problem.size
        self.coefficients = Coefficients(settings.inertia, settings.cognitive, settings.social)
        self.swarm = Swarm(
            positions=np.zeros(shape, bool),
            velocities=np.zeros(shape, np.float32),
            bests=np.zeros(shape, bool),
            best_points=np.zeros((settings.population, 2), np.int64),
        )
        draw_sparse_dags(self.swarm.positions, settings.start_arcs, rng)

    def run_generation(self, halt: Flags) -> None:
        move_particles(
            self.swarm, self.evaluator, self.coefficients, self.generation == 0, self.rng, halt
        )

    def arrays(self) -> Mapping[str, Any]:
        names = "positions", "velocities", "bests", "best_points"
        return {**super().arrays(), "swarm": dict(zip(names, self.swarm, strict=True))}
