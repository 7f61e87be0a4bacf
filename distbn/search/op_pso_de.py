"""`op-pso-de` (Sun and others 2025): differential evolution in a swarm, with opposition."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from distbn.jit import FlagMatrix, Flags, allocating_kernel, inline_kernel, kernel
from distbn.limits import MAX_PARENTS
from distbn.search.matrices.base import MatrixSearch, Probability
from distbn.search.matrices.evaluation import make_repair
from distbn.search.matrices.graphs import Graphs, Matrices, copy_matrix, joined
from distbn.search.matrices.seeding import SeededSettings, seed
from distbn.search.matrices.variation import cross_bits
from distbn.search.problem import Problem
from distbn.search.rng import Rng, below, shuffle, uniform


class OpPsoDeSettings(SeededSettings):
    elites: NonNegativeInt = 25
    opposition: Literal["transpose", "complement", "none"] = "transpose"
    mutation: Literal["threshold", "probability"] = "threshold"
    scale: Probability = 0.5
    disturbance: Probability = 0.001
    parent_cap: Annotated[int, Field(ge=1, le=MAX_PARENTS)] = 11
    child_cap: PositiveInt = 11


class Rates(NamedTuple):
    """The paper's F, σ, w, c1 and c2."""

    scale: float
    disturbance: float
    inertia: float
    cognitive: float
    social: float
    by_threshold: bool


@inline_kernel
def pressure(differ: bool, rates: Rates) -> float:
    """On a bit to mutate, given whether two other individuals differ on it."""
    return min(1.0, rates.scale * differ + rates.disturbance)


@allocating_kernel
def mutate(trial: FlagMatrix, members: Graphs, member: int, rates: Rates, rng: Rng) -> None:
    """Copy the best of three others and, if `member` beats it, let the other two disturb it."""
    others = np.arange(len(members.totals) - 1)
    if member < len(others):
        others[member] = len(others)
    shuffle(rng, others)
    base, first, second = others[0], others[1], others[2]
    if members.totals[first] > members.totals[base]:
        base, first = first, base
    if members.totals[second] > members.totals[base]:
        base, second = second, base
    copy_matrix(members.arcs[base], trial)
    disturbed = members.totals[member] > members.totals[base]
    one, other = members.arcs[first], members.arcs[second]
    if not rates.by_threshold:
        for child in range(len(trial)):
            for parent in range(len(trial)):
                differ = disturbed and one[child, parent] != other[child, parent]
                trial[child, parent] ^= uniform(rng) < pressure(differ, rates)
    elif disturbed and pressure(True, rates) >= rates.inertia:
        # Only bits that differ, or every bit would flip once w has fallen to σ.
        for child in range(len(trial)):
            for parent in range(len(trial)):
                trial[child, parent] ^= one[child, parent] != other[child, parent]


@kernel
def cross(trial: FlagMatrix, guide: FlagMatrix, keep: float, rng: Rng) -> None:
    """Binomial crossover, in which one random bit always stays the trial's."""
    child, parent = below(rng, len(trial)), below(rng, len(trial))
    kept = trial[child, parent]
    cross_bits(trial, guide, keep, rng)
    trial[child, parent] = kept


@allocating_kernel
def make_trials(trials: Matrices, members: Graphs, bests: Graphs, rates: Rates, rng: Rng) -> None:
    """`members` must be sorted, best first."""
    for member in range(len(trials)):
        mutate(trials[member], members, member, rates, rng)
        cross(trials[member], bests.arcs[member], rates.cognitive, rng)
        cross(trials[member], members.arcs[0], rates.social, rng)


def transposed(matrices: Matrices, rng: Rng) -> Matrices:
    """Every arc reversed, and a random parent for one isolated node, as in the authors' code."""
    opposites = matrices.transpose(0, 2, 1).copy()
    nodes, isolated = matrices.shape[1], (matrices | opposites).sum(axis=1) == 0
    for member in np.flatnonzero(isolated.any(axis=1)):
        choices = np.flatnonzero(isolated[member])
        child = choices[below(rng, len(choices))]
        opposites[member, child, (child + 1 + below(rng, nodes - 1)) % nodes] = True
    return opposites


class OpPsoDe(MatrixSearch[OpPsoDeSettings]):
    settings_type = OpPsoDeSettings

    def __init__(self, problem: Problem, settings: OpPsoDeSettings, rng: Rng) -> None:
        repair = make_repair(
            problem, "sink", parent_cap=settings.parent_cap, child_cap=settings.child_cap
        )
        super().__init__(problem, settings, rng, repair)
        self.members = self.graphs_like(self.best, settings.population)  # best first
        self.bests = self.graphs_like(self.best, settings.population)  # of each rank
        self.success_rate = np.zeros(())

    def start(self, halt: Flags) -> None:
        seed(self.members.arcs, self.problem, self.settings, self.rng, halt)
        self.evaluate(self.members, halt)
        self._keep_best(self._with_opposites(self.members, halt))
        self.bests.put(slice(None), self.members)

    def iterate(self, halt: Flags) -> None:
        trials = Graphs(np.empty_like(self.members.arcs), np.empty_like(self.members.totals))
        make_trials(trials.arcs, self.members, self.bests, self.rates(), self.rng)
        self.evaluate(trials, halt)
        self._keep_best(self._with_opposites(joined(self.members, trials), halt))
        improved = np.flatnonzero(self.members.totals > self.bests.totals)
        self.bests.put(improved, self.members.part(improved))
        self.success_rate[...] = len(improved) / self.settings.population

    def rates(self) -> Rates:
        settings = self.settings
        falling = self.between(settings.inertia_start - settings.inertia_end, 0)
        return Rates(
            scale=settings.scale,
            disturbance=settings.disturbance,
            inertia=falling + settings.inertia_end * float(self.success_rate),
            cognitive=self.between(settings.cognitive_start, settings.cognitive_end),
            social=self.between(settings.social_start, settings.social_end),
            by_threshold=settings.mutation == "threshold",
        )

    def population(self) -> Graphs:
        return self.members

    def insert(self, immigrant: Graphs) -> None:
        if immigrant.totals[0] not in self.members.totals:
            self._keep_best(joined(self.members, immigrant))

    def arrays(self) -> Mapping[str, Any]:
        members, bests = self.members.arrays(), self.bests.arrays()
        return {"members": members, "bests": bests, "success_rate": self.success_rate}

    def _with_opposites(self, pool: Graphs, halt: Flags) -> Graphs:
        if self.settings.opposition == "none" or self.settings.elites == 0 or halt[0]:
            return pool
        elite = pool.part(pool.ranking()[: self.settings.elites])
        by_transpose = self.settings.opposition == "transpose"
        elite.arcs[:] = transposed(elite.arcs, self.rng) if by_transpose else ~elite.arcs
        self.evaluate(elite, halt)
        return joined(pool, elite)

    def _keep_best(self, pool: Graphs) -> None:
        self.members.put(slice(None), pool.part(pool.ranking()[: self.settings.population]))
