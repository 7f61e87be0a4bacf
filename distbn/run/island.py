"""A search as the island model sees it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from distbn.jit import Flags
from distbn.run.lineup import Entrant
from distbn.search.chance import make_rng
from distbn.search.problem import Candidate, Problem


@dataclass(frozen=True)
class Status:
    algorithm: str
    best: Candidate
    generation: int
    evaluations: int


class Island:
    def __init__(self, problem: Problem, entrant: Entrant, number: int) -> None:
        self._name, self._counter = entrant.name, problem.scorer.evaluations
        self._evaluations = 0
        seed = np.random.SeedSequence(problem.seed, spawn_key=(number,))
        with self._counting():
            self._search = entrant.start(problem, make_rng(seed))

    @property
    def finished(self) -> bool:
        return self._search.finished

    def step(self, halt: Flags) -> None:
        with self._counting():
            self._search.step(halt)

    def emigrants(self, count: int) -> list[Candidate]:
        return self._search.emigrants(count)

    def admit(self, immigrants: Sequence[Candidate]) -> None:
        with self._counting():
            for immigrant in immigrants:
                self._search.admit(immigrant.copy())  # Ray's arrays are read-only

    def status(self) -> Status:
        search = self._search
        return Status(self._name, search.best.copy(), search.generation, self._evaluations)

    @contextmanager
    def _counting(self) -> Iterator[None]:
        """The islands of one process share a scorer, and its counter."""
        before = self._counter[0]
        yield
        self._evaluations += int(self._counter[0] - before)


@dataclass(frozen=True)
class Founder:
    """Deals the algorithms over the islands, in turn."""

    problem: Problem
    entrants: Sequence[Entrant]

    def prepare(self) -> None:
        for entrant in self.entrants:
            entrant.algorithm.load()

    def found(self, island: int) -> Island:
        return Island(self.problem, self.entrants[island % len(self.entrants)], island)
