"""A search as the island model sees it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.jit import Flags, load_kernels
from distbn.registry import AlgorithmSpec
from distbn.scoring.fixed_point import in_nats
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import make_rng

KEPT_NETWORKS = 4
LEAST_GAIN = 1e-4
"""In nats. Equivalent networks differ by rounding."""


@dataclass(frozen=True)
class Status:
    algorithm: str
    best: Candidate
    generation: int
    evaluations: int
    best_generation: int

    @property
    def score(self) -> float:
        """As the history shows it."""
        return in_nats(self.best.total)


class Island:
    def __init__(
        self, problem: Problem, algorithm: AlgorithmSpec, number: int, budget: int | None = None
    ) -> None:
        self._name, self._counter = algorithm.name, problem.scorer.evaluations
        self._evaluations, self._budget = 0, budget
        self._best_generation = 0
        seed = np.random.SeedSequence(problem.seed, spawn_key=(number,))
        with self._counting():
            self._search = algorithm.start(problem, make_rng(seed))

    @property
    def finished(self) -> bool:
        spent = self._budget is not None and self._evaluations >= self._budget
        return self._search.finished or (spent and self._search.generation > 0)

    def step(self, halt: Flags) -> None:
        with self._counting(), self._noting_gain():
            self._search.step(halt)

    def emigrants(self, count: int) -> list[Candidate]:
        """A search may draw them at random, and how often it is asked must not matter."""
        before = self._search.rng.copy()
        chosen = self._search.emigrants(count)
        self._search.rng[:] = before
        return chosen

    def admit(self, immigrants: Sequence[Candidate]) -> None:
        with self._counting(), self._noting_gain():
            for immigrant in immigrants:
                self._search.admit(immigrant.copy())  # Ray's arrays are read-only

    def status(self) -> Status:
        search = self._search
        return Status(
            self._name,
            search.best.copy(),
            search.generation,
            self._evaluations,
            self._best_generation,
        )

    def save(self) -> dict[str, NDArray[Any]]:
        return self._search.save() | {
            "counts": np.array([self._evaluations, self._best_generation])
        }

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        self._search.restore(saved)
        self._evaluations, self._best_generation = map(int, saved["counts"])

    @contextmanager
    def _counting(self) -> Iterator[None]:
        """The islands of one process share a scorer, and its counter."""
        before = self._counter[0]
        yield
        self._evaluations += int(self._counter[0] - before)

    @contextmanager
    def _noting_gain(self) -> Iterator[None]:
        before = self._search.best.total
        yield
        if in_nats(self._search.best.total - before) > LEAST_GAIN:
            self._best_generation = self._search.generation


@dataclass(frozen=True)
class IslandFactory:
    """Assigns the algorithms to the islands, in turn."""

    problem: Problem
    algorithms: Sequence[AlgorithmSpec]
    budget: int | None = None  # of evaluations, for each island

    def prepare(self) -> None:
        load_code(self.problem, self.algorithms)

    def create(self, island: int) -> Island:
        algorithm = self.algorithms[island % len(self.algorithms)]
        return Island(self.problem, algorithm, island, self.budget)

    def elite(self, statuses: Sequence[Status], earlier: Sequence[Candidate]) -> list[Candidate]:
        """The networks worth keeping, the best first. `earlier` are those kept before a resume."""
        found = [*(status.best for status in statuses), *earlier]
        return sorted(found, key=lambda candidate: -candidate.total)[:KEPT_NETWORKS]


def load_code(problem: Problem, algorithms: Sequence[AlgorithmSpec]) -> None:
    """Import and compile all that a worker needs, before its clock starts."""
    problem.score.load()
    for algorithm in algorithms:
        algorithm.load()
    load_kernels()
