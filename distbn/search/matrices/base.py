"""What the methods that search over adjacency matrices have in common."""

from abc import abstractmethod
from typing import Annotated, TypeVar

import numpy as np
from pydantic import Field, PositiveInt

from distbn.errors import InputError
from distbn.jit import Flags
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.search.base import Search, Settings
from distbn.search.curve import current_curve
from distbn.search.matrices.evaluation import Repair, evaluate_all
from distbn.search.matrices.graphs import Graphs, as_matrix, as_parent_sets
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng
from distbn.search.salvage import gaining_families

MAX_MATRIX_BITS = 100_000_000
"""The population times the square of the variables, on one island."""

Probability = Annotated[float, Field(ge=0, le=1)]


class MatrixSettings(Settings):
    generations: PositiveInt = 100
    population: Annotated[int, Field(ge=4)] = 50

    def check(self, problem: Problem) -> None:
        if self.population * problem.size**2 > MAX_MATRIX_BITS:
            raise InputError(
                f"A population of {self.population:,} adjacency matrices on {problem.size:,} "
                f"variables is past the limit of {MAX_MATRIX_BITS:,} bits. Use order-ga, or a "
                "smaller --set population."
            )


S = TypeVar("S", bound=MatrixSettings)


class MatrixSearch(Search[S]):
    def __init__(self, problem: Problem, settings: S, rng: Rng, repair: Repair) -> None:
        super().__init__(problem, settings, rng)
        self.repair = repair

    @abstractmethod
    def start(self, halt: Flags) -> None:
        """Draw and score the first population."""

    @abstractmethod
    def iterate(self, halt: Flags) -> None:
        """One generation of the published method."""

    @abstractmethod
    def population(self) -> Graphs:
        """The networks that may emigrate."""

    @abstractmethod
    def insert(self, immigrant: Graphs) -> None:
        """Put an immigrant, already projected and scored, into the population."""

    def run_generation(self, halt: Flags) -> None:
        if self.generation == 0:
            self.start(halt)
        if not halt[0]:
            self.iterate(halt)
        if self.budget.exhausted and not self.has_gained:
            self._salvage()

    def emigrants(self, count: int) -> list[Candidate]:
        population = self.population()
        totals, members = np.unique(-population.totals, return_index=True)
        others = members[totals != -self.best.total][: count - 1]
        return [self.best.copy(), *(self._recall(population, member) for member in others)]

    def admit(self, immigrant: Candidate) -> None:
        """Arcs outside this method's superstructure or caps are dropped."""
        graphs = self.graphs_like(immigrant, 1)
        self.project(graphs)
        self.evaluate(graphs, np.zeros(1, bool))
        if not self.budget.exhausted:
            self.insert(graphs)

    def project(self, graphs: Graphs) -> None:
        """Drop the arcs that this method has no way to represent."""

    def between(self, first: float, last: float) -> float:
        """A linear schedule. The papers' t/T is 1/T in the first generation, and 1 in the last."""
        return first + (last - first) * min((self.generation + 1) / self.settings.generations, 1.0)

    def graphs_like(self, candidate: Candidate, count: int) -> Graphs:
        arcs = np.tile(as_matrix(candidate.graph), (count, 1, 1))
        return Graphs(arcs, np.full(count, candidate.total))

    def evaluate(self, graphs: Graphs, halt: Flags) -> None:
        """Repair, cap and score, in place. If the budget allows none, all become the best."""
        before = self.budget.spent
        evaluate_all(graphs, self.repair, self.rng, halt)
        if graphs.totals[0] == IMPOSSIBLE:
            graphs.put(slice(None), self.graphs_like(self.best, 1))
        elif curve := current_curve():
            for scored, total in enumerate(graphs.totals.tolist(), 1):
                curve.note(before + scored * self.problem.size, total)
        self.record_best_of(graphs)

    def record_best_of(self, graphs: Graphs) -> None:
        member = int(graphs.totals.argmax())
        if graphs.totals[member] > self.best.total:
            self.record(self._recall(graphs, member))

    def _recall(self, graphs: Graphs, member: int) -> Candidate:
        return self.problem.recall(as_parent_sets(graphs.arcs[member], self.problem.width))

    def _salvage(self) -> None:
        """Random networks are often worse than none, but have families that are not."""
        population = self.population()
        for member in population.ranking():
            if not self.has_gained:
                self.record(gaining_families(self.problem, self._recall(population, member)))
