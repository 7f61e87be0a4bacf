"""`+refine`: local search over orderings improves another method's elites as it runs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import nullcontext
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, create_model

from distbn.jit import Flags
from distbn.search.base import Search
from distbn.search.orderings.recombination import recombine
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng

KICKS = 200
ELITES = 2


class Refiner(ABC):
    """A local search. It is made from a problem and a source of random numbers."""

    @abstractmethod
    def improve(self, start: Candidate, halt: Flags) -> Candidate:
        """Climb."""

    @abstractmethod
    def kick(self, start: Candidate, halt: Flags) -> Candidate:
        """Change the ordering at random, and climb."""

    def prepare_kicks(self, halt: Flags) -> None:  # noqa: B027
        """Is called once, before the first."""

    def arrays(self) -> Mapping[str, Any]:
        """Its state, as for a `Search`."""
        return {}


class Refined(Search[Any]):
    """Keeps the best refined network, and passes it to the method, which may drop some arcs."""

    method_type: ClassVar[type[Search[Any]]]
    refiner_type: ClassVar[Any]

    def __init__(self, problem: Problem, settings: Any, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        self.method = self.method_type(problem, settings, rng)
        self.refiner: Refiner = self.refiner_type(problem, rng)
        self.climbed = np.zeros(ELITES, np.int64)  # the scores of the last elites

    def run_generation(self, halt: Flags) -> None:
        before = self.best.total
        # A method's first population could take the whole of a small budget.
        with self.budget.preparation(halt) if self.generation == 0 else nullcontext():
            self.method.step(halt)
        elites = self.method.emigrants(ELITES)
        for elite in elites:
            if elite.total not in self.climbed:
                self._keep(self.refiner.improve(elite, halt))
        self.climbed[: len(elites)] = [elite.total for elite in elites]
        if self.generation == 0:
            self.refiner.prepare_kicks(halt)
        for _ in range(self._kicks_due()):
            if halt[0]:
                return
            self._keep(self.refiner.kick(self.best, halt))
        if self.best.total > before:
            self.method.admit(self.best.copy())

    def emigrants(self, count: int) -> list[Candidate]:
        others = [each for each in self.method.emigrants(count) if each.total != self.best.total]
        return [self.best.copy(), *others][:count]

    def admit(self, immigrant: Candidate) -> None:
        self._keep(immigrant)
        self.method.admit(immigrant)
        self._keep(self.method.best)

    def arrays(self) -> Mapping[str, Any]:
        return {**self.refiner.arrays(), "climbed": self.climbed}

    def save(self, prefix: str = "state") -> dict[str, NDArray[Any]]:
        return super().save(prefix) | self.method.save(f"{prefix}.method")

    def restore(self, saved: Mapping[str, NDArray[Any]], prefix: str = "state") -> None:
        super().restore(saved, prefix)
        self.method.restore(saved, f"{prefix}.method")

    def _keep(self, candidate: Candidate) -> None:
        self.record(recombine(self.best, candidate))

    def _kicks_due(self) -> int:
        """They are spread evenly over generations."""
        kicks, generations = self.settings.kicks, self.settings.generations
        return kicks * (self.generation + 1) // generations - kicks * self.generation // generations


@cache
def refined(method: type[Search[Any]], refiner: type[Refiner]) -> type[Refined]:
    """`method` with refinement, and with `kicks` among its settings."""
    settings = create_model(
        "RefinedSettings", __base__=method.settings_type, kicks=(NonNegativeInt, KICKS)
    )
    members = {"method_type": method, "refiner_type": refiner, "settings_type": settings}
    return type("Refined", (Refined,), members)
