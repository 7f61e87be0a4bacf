"""`order-ga`: a genetic algorithm over orderings, with local search on every child."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from distbn.jit import Flags, IntMatrix
from distbn.scoring.fixed_point import in_nats
from distbn.search.base import Search, Settings
from distbn.search.orderings.climber import Climber
from distbn.search.orderings.recombination import recombine
from distbn.search.orderings.variation import cross, mutate
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng, below, uniform

ENUMERATION_GENERATION = 3
"""When all small parent sets are scored: late, so that a short time limit goes to climbing."""
LONGEST_ANNEALING = 8
"""In multiples of the `annealing` setting."""
LEAST_ANNEALING_GAIN = 0.1
"""The gain, in nats a variable, above which an annealing counts as a success."""


class OrderGASettings(Settings):
    population: Annotated[int, Field(ge=1, le=1000)] = 3
    crossover: Annotated[float, Field(ge=0, le=1)] = 0.4
    lifetime: PositiveInt = 8
    annealing: NonNegativeInt = 60
    patience: PositiveInt | None = None
    tolerance: NonNegativeFloat = 0.02


class Members(NamedTuple):
    """The networks of the population."""

    graphs: NDArray[np.int16]  # [member, node, slot]
    scores: IntMatrix

    @property
    def totals(self) -> NDArray[np.int64]:
        return self.scores.sum(axis=1)

    def get(self, member: int) -> Candidate:
        return Candidate(self.graphs[member], self.scores[member]).copy()

    def put(self, member: int, candidate: Candidate) -> None:
        self.graphs[member], self.scores[member] = candidate

    def elite(self, best: Candidate, count: int) -> list[Candidate]:
        """`best`, then the best members, no two with the same score."""
        totals, members = np.unique(-self.totals, return_index=True)
        others = members[totals != -best.total][: count - 1]
        return [best.copy(), *map(self.get, others)]


class OrderGA(Search[OrderGASettings]):
    settings_type = OrderGASettings

    def __init__(self, problem: Problem, settings: OrderGASettings, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        self.climber = Climber(problem, rng)
        (graph, scores), size = self.best, settings.population
        self.members = Members(np.stack([graph] * size), np.stack([scores] * size))
        # All members start at their `lifetime`, so generation 0 climbs from random orderings.
        self.idle = np.full(settings.population, settings.lifetime)
        self.last_gain = np.array([0, self.best.total])  # its generation and score
        self.schedule = np.array([2, 1, 1])  # of the next annealing: generation, pause, length

    def run_generation(self, halt: Flags) -> None:
        if self.generation == ENUMERATION_GENERATION:
            self.climber.offer_small_sets(halt)
        if self.generation == self.schedule[0] and self.settings.annealing:
            self._anneal_best(halt)
        for member in range(self.settings.population):
            if halt[0]:
                return
            if self.idle[member] >= self.settings.lifetime:
                child = self.climber.climb(self.climber.random_order(), halt)
                self._replace(member, child)
            else:
                child = self._child_of(member, halt)
                self._replace_parent(member, child)
            self._improve_best(child)

    def emigrants(self, count: int) -> list[Candidate]:
        return self.members.elite(self.best, count)

    def admit(self, immigrant: Candidate) -> None:
        """Recombine the immigrant with the best member, and keep the result if it is better."""
        if immigrant.total > self.best.total:
            self._replace(int(self.members.totals.argmax()), immigrant)
        self._improve_best(immigrant)

    def arrays(self) -> Mapping[str, Any]:
        return {
            "lists": self.climber.lists.arrays(),
            "members": {"graphs": self.members.graphs, "scores": self.members.scores},
            "idle": self.idle,
            "last_gain": self.last_gain,
            "schedule": self.schedule,
        }

    @property
    def finished(self) -> bool:
        if self.settings.generations is not None:
            return super().finished
        # Generations are cheap on few variables, so the default patience is longer there.
        patience = self.settings.patience or min(max(4000 // self.problem.size, 20), 50)
        return self.generation - int(self.last_gain[0]) >= patience

    def _anneal_best(self, halt: Flags) -> None:
        """Annealing costs many climbs. A success makes it longer, and a failure rarer."""
        _, pause, length = self.schedule
        before = self.best.total
        self.admit(self.climber.anneal(self.best, length * self.settings.annealing, halt))
        if in_nats(self.best.total - before) > LEAST_ANNEALING_GAIN * self.problem.size:
            pause, length = 1, min(length * 2, LONGEST_ANNEALING)
        else:
            pause, length = pause * 4, max(length // 2, 1)
        self.schedule[:] = self.generation + pause, pause, length

    def _child_of(self, member: int, halt: Flags) -> Candidate:
        parent, size = self.members.get(member), self.settings.population
        order = self.climber.order_of(parent)
        if size > 1 and uniform(self.rng) < self.settings.crossover:
            mate = self.members.get((member + 1 + below(self.rng, size - 1)) % size)
            order = cross(order, self.climber.order_of(mate, order), self.rng)
        else:
            order = mutate(order, self.rng)
        self.climber.offer_distant_sets(parent, halt)
        return recombine(parent, self.climber.climb(order, halt))

    def _replace_parent(self, member: int, child: Candidate) -> None:
        """A child replaces its parent, unless another member has the same score."""
        totals = self.members.totals
        if child.total not in totals:
            self._replace(member, child)
            return
        self.idle[member] += 1
        if child.total == totals[member]:
            self.members.put(member, child)

    def _replace(self, member: int, candidate: Candidate) -> None:
        self.members.put(member, candidate)
        self.idle[member] = 0

    def _improve_best(self, candidate: Candidate) -> None:
        combined = recombine(self.best, candidate)
        if combined.total > max(self.best.total, candidate.total):
            self._replace(int(self.members.totals.argmax()), combined)
        self.record(combined)
        gain = in_nats(combined.total - self.last_gain[1])
        if gain > self.settings.tolerance * self.problem.size:
            self.last_gain[:] = self.generation, combined.total
