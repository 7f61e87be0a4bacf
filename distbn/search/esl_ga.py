"""`esl-ga` (Contaldi, Vafaee and Nelson 2019), whose settings also give related GAs."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from distbn.jit import FlagMatrix, Flags, Floats
from distbn.limits import MAX_PARENTS
from distbn.scoring.fixed_point import UNIT
from distbn.scoring.independence import independence_test
from distbn.search.matrices import alleles
from distbn.search.matrices.base import MatrixSearch, MatrixSettings, Probability
from distbn.search.matrices.evaluation import make_repair
from distbn.search.matrices.graphs import Graphs, Matrices
from distbn.search.problem import Problem
from distbn.search.rng import Rng

THRESHOLD_STEP, LOWEST_THRESHOLD = 0.01, 0.5
NO_PREFERENCE = 1 / 3


class EslGASettings(MatrixSettings):
    population: Annotated[int, Field(ge=2)] = 100
    test_level: Annotated[float, Field(gt=0, le=1)] = 0.01
    parent_cap: Annotated[int, Field(ge=1, le=MAX_PARENTS)] = 4
    adaptive_cap: bool = False
    parent_choice: Literal["weight", "random"] = "weight"
    crossover: Literal["uniform", "parent-set"] = "uniform"
    mutation: Literal["site-specific", "uniform"] = "site-specific"
    mutation_floor: Probability = 0.01
    elite_threshold: Annotated[float, Field(ge=LOWEST_THRESHOLD, le=1)] = 0.9
    diversity_low_start: Probability = 0.2
    diversity_low_end: Probability = 0.1
    diversity_high_start: Probability = 0.6
    diversity_high_end: Probability = 0.5


def superstructure(problem: Problem, level: float) -> FlagMatrix:
    """The symmetric matrix of pairs that may have an arc and are dependent, marginally.

    A pair with a believed arc is kept whatever the test says. One that the budget leaves untested
    is not, since random arcs between unrelated variables would make every network a poor one.
    """
    test, optional = independence_test(problem.indexed, problem.budget), problem.rules.optional
    pairs = np.tril(optional | optional.T) if problem.symmetric else optional.copy()
    with problem.budget.preparation(np.zeros(1, bool)):
        for node in range(problem.size):
            pairs[node] &= ~test.independent(node, pairs[node], level)
            pairs[node] &= not problem.budget.exhausted
    pairs |= problem.believed_arcs()
    return pairs | pairs.T


class EslGA(MatrixSearch[EslGASettings]):
    settings_type = EslGASettings

    def __init__(self, problem: Problem, settings: EslGASettings, rng: Rng) -> None:
        repair = make_repair(problem, "feedback-arcs", parent_cap=settings.parent_cap)
        self.weights = np.full((problem.size, problem.size), NO_PREFERENCE)
        if settings.parent_choice == "weight":
            repair = repair._replace(weights=self.weights)
        super().__init__(problem, settings, rng, repair)
        self.superstructure = superstructure(problem, settings.test_level)
        self.loci = np.ascontiguousarray(np.argwhere(np.triu(self.superstructure)))
        self.members = self.graphs_like(self.best, 2 * settings.population)
        self.threshold = np.array(settings.elite_threshold)

    def start(self, halt: Flags) -> None:
        alleles.draw_alleles(self.members.arcs, self.loci, self.rng)
        self.evaluate(self.members, halt)

    def iterate(self, halt: Flags) -> None:
        best_before = self.best.total
        if np.ptp(self.members.totals) > 0:
            children = self._select_and_cross()
            if self.settings.mutation == "site-specific":
                self.evaluate(children, halt)
        if halt[0]:
            return
        if self.settings.mutation == "site-specific":
            self._mutate_by_site()
        else:
            alleles.mutate_uniformly(self.members.arcs, self.loci, self.rng)
        self.evaluate(self.members, halt)
        if self.members.totals.max() <= best_before or self.members.totals.max() < self.best.total:
            self.insert(self.graphs_like(self.best, 1))

    def population(self) -> Graphs:
        return self.members

    def project(self, graphs: Graphs) -> None:
        np.logical_and(graphs.arcs, self.superstructure, out=graphs.arcs)

    def insert(self, immigrant: Graphs) -> None:
        """It replaces the worst member."""
        self.members.put(self.members.ranking()[-1:], immigrant)

    def arrays(self) -> Mapping[str, Any]:
        return {
            "members": self.members.arrays(),
            "weights": self.weights,
            "threshold": self.threshold,
            "parent_caps": self.repair.parent_caps,
        }

    def _fitness(self) -> Floats:
        return alleles.normalised(self.members.totals / UNIT)

    def _select_and_cross(self) -> Graphs:
        """Fill the first half with parents and the second with their children, and return those."""
        size, fitness = self.settings.population, self._fitness()
        chosen = np.zeros(size, np.int64)
        alleles.select(fitness / fitness.max(), chosen, self.rng)
        self.members.put(slice(None), self.members.part(np.tile(chosen, 2)))
        parents, children = self.members.part(slice(size)), self.members.part(slice(size, None))
        whole_sets = self.settings.crossover == "parent-set"
        alleles.cross_with_others(children.arcs, parents.arcs, whole_sets, self.rng)
        return children

    def _mutate_by_site(self) -> None:
        fitness, floor = self._fitness(), self.settings.mutation_floor
        if fitness.any():
            # The best is always in, since a threshold of 1 would leave the elite empty.
            chosen = fitness >= min(self.threshold, fitness.max())
            elite = self.members.arcs[chosen]
            self._adapt_threshold(elite)
            alleles.weigh_alleles(elite, fitness[chosen], self.weights)
            if self.settings.adaptive_cap:
                self._adapt_caps(elite)
        else:
            self.weights[:] = NO_PREFERENCE
        alleles.mutate_by_site(self.members.arcs, self.loci, fitness, self.weights, floor, self.rng)

    def _adapt_threshold(self, elite: Matrices) -> None:
        """Widen an elite that is too alike, and narrow one that is too varied."""
        settings, best = self.settings, self.members.arcs[self.members.totals.argmax()]
        entropy, most = alleles.diversity(elite, best, self.loci)
        low = most * self.between(settings.diversity_low_start, settings.diversity_low_end)
        high = most * self.between(settings.diversity_high_start, settings.diversity_high_end)
        step = THRESHOLD_STEP * ((entropy > high) - (entropy < low))
        self.threshold[...] = min(max(self.threshold + step, LOWEST_THRESHOLD), 1)

    def _adapt_caps(self, elite: Matrices) -> None:
        """Move each cap a step towards one more than the parents that the elite gives its node."""
        caps, wanted = self.repair.parent_caps, 1 + elite.any(axis=0).sum(axis=1)
        caps += np.sign(np.minimum(wanted, self.settings.parent_cap) - caps)
