"""`+refine`: local search over orderings improves another method's elites as it runs."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, create_model

from distbn.jit import Flags
from distbn.search.base import Search
from distbn.search.orderings.climber import Climber
from distbn.search.orderings.enumeration import enumerate_sets
from distbn.search.orderings.lists import make_lists
from distbn.search.orderings.recombination import recombine
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng

KICKS = 200
ELITES = 2


class Refined(Search[Any]):
    """Keeps the best refined network, and passes it to the method, which may drop some arcs."""

    method_type: ClassVar[type[Search[Any]]]

    def __init__(self, problem: Problem, settings: Any, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        self.method = self.method_type(problem, settings, rng)
        self.climber = Climber(problem, make_lists(self.best), rng)
        self.climbed = np.zeros(ELITES, np.int64)  # the scores of the last elites

    def run_generation(self, halt: Flags) -> None:
        before = self.best.total
        self.method.step(halt)
        elites = self.method.emigrants(ELITES)
        for elite in elites:
            if elite.total not in self.climbed:
                self._keep(self.climber.climb(self.climber.order_of(elite), halt))
        self.climbed[: len(elites)] = [elite.total for elite in elites]
        if self.generation == 0:
            enumerate_sets(self.climber.lists, self.problem, np.arange(self.problem.size), halt)
        for _ in range(self._kicks_due()):
            if halt[0]:
                return
            self._keep(self.climber.vary(self.best, None, halt))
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
        return {"lists": self.climber.lists._asdict(), "climbed": self.climbed}

    def save(self, prefix: str = "state") -> dict[str, NDArray[Any]]:
        return super().save(prefix) | self.method.save(f"{prefix}.method")

    def restore(self, saved: Mapping[str, NDArray[Any]], prefix: str = "state") -> None:
        super().restore(saved, prefix)
        self.method.restore(saved, f"{prefix}.method")

    def _keep(self, candidate: Candidate) -> None:
        self.record(recombine(self.best, candidate))

    def _kicks_due(self) -> int:
        """A kick mutates the best ordering and climbs. They are spread evenly over generations."""
        kicks, generations = self.settings.kicks, self.settings.generations
        return kicks * (self.generation + 1) // generations - kicks * self.generation // generations


@cache
def refined(method: type[Search[Any]]) -> type[Refined]:
    """`method` with refinement, and with `kicks` among its settings."""
    settings = create_model(
        "RefinedSettings", __base__=method.settings_type, kicks=(NonNegativeInt, KICKS)
    )
    return type("Refined", (Refined,), {"method_type": method, "settings_type": settings})
