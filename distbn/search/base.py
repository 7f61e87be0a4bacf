"""The base of every algorithm: frozen settings, and a state of arrays that `step` advances."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PositiveInt

from distbn.jit import Flags
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.search.curve import current_curve
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng


class Settings(BaseModel):
    """An algorithm's fields are what `--set` accepts for it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    generations: PositiveInt | None = None

    def check(self, problem: Problem) -> None:
        """Refuse, before the search starts, a problem that these settings do not fit."""


S = TypeVar("S", bound=Settings)


class Search(ABC, Generic[S]):
    """A population of networks. Every one that leaves it is acyclic and obeys `problem.rules`."""

    settings_type: ClassVar[type[Settings]]

    def __init__(self, problem: Problem, settings: S, rng: Rng) -> None:
        self.problem, self.settings, self.rng = problem, settings, rng
        self.best, self.budget = problem.required_network, problem.budget
        self._generation = np.zeros((), np.int64)

    @abstractmethod
    def run_generation(self, halt: Flags) -> None:
        """Run one generation. Once `halt[0]` is set, return soon, with `best` up to date.

        The budget sets it too, when it first refuses a score. That generation is not counted, and
        a larger budget runs it again from the state that it left.
        """

    def emigrants(self, count: int) -> list[Candidate]:
        """Copies of up to `count` different networks, the best first."""
        return [self.best.copy()]

    def admit(self, immigrant: Candidate) -> None:
        """Take in a network from elsewhere. It may be changed or kept."""
        self.record(immigrant)

    def arrays(self) -> Mapping[str, Any]:
        """The rest of the state: arrays of fixed shape, or mappings of them.

        The keys name the arrays in checkpoints, so they must not change within a release.
        """
        return {}

    @property
    def generation(self) -> int:
        return int(self._generation)

    @property
    def next_generation(self) -> int:
        """The one that a step works on, from 1."""
        return self.generation + 1

    @property
    def has_gained(self) -> bool:
        """Whether `best` has an arc that is not required."""
        return bool((self.best.graph != self.problem.rules.required).any())

    @property
    def finished(self) -> bool:
        limit = self.settings.generations
        return limit is not None and self.generation >= limit

    def step(self, halt: Flags) -> None:
        if curve := current_curve():
            curve.generation = self.next_generation
        self.run_generation(halt)
        self._generation += not self.budget.exhausted

    def record(self, candidate: Candidate) -> None:
        """Keep `candidate` if it is the best yet, and the budget did not refuse a score of it."""
        if candidate.total > self.best.total and IMPOSSIBLE not in candidate.scores:
            self.best.graph[:], self.best.scores[:] = candidate
            self.problem.note_gain(candidate.total)

    def _state(self) -> Mapping[str, Any]:
        best = {"graph": self.best.graph, "scores": self.best.scores}
        return {"rng": self.rng, "best": best, "generation": self._generation, **self.arrays()}

    def save(self, prefix: str = "state") -> dict[str, NDArray[Any]]:
        return {name: array.copy() for name, array in leaves(prefix, self._state())}

    def restore(self, saved: Mapping[str, NDArray[Any]], prefix: str = "state") -> None:
        for name, array in leaves(prefix, self._state()):
            array[...] = saved[name]


def leaves(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays in nested mappings, under dotted names."""
    if isinstance(value, np.ndarray):
        yield name, value
    else:
        for key, part in value.items():
            yield from leaves(f"{name}.{key}", part)


def saved_under(name: str, saved: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Copies of the `leaves` of one mapping, for state whose shape is not fixed."""
    keys = [key for key in saved if key.startswith(f"{name}.")]
    return {key.removeprefix(f"{name}."): saved[key].copy() for key in keys}
