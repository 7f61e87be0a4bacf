"""`mopso-bn+refine`: the swarm with a good start, local moves, and a guard.

A search that follows the count of errors learns the folds: it keeps each arc that happens to tip
one close row. The guard has it follow the Brier score, which a tipped row hardly changes and false
confidence worsens, and charges a toll for each arc. The count of errors only decides who is on the
front that is returned.
"""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from distbn.classify.baselines import baseline
from distbn.classify.evaluation import evaluate_graph
from distbn.classify.mopso_bn import Mopso, MopsoSettings, ParentCap
from distbn.classify.moves import REMEMBERED, explore
from distbn.classify.problem import Classification
from distbn.graph.parent_sets import ParentSets
from distbn.jit import Flags
from distbn.limits import MAX_PARENTS
from distbn.registry import BASELINES
from distbn.scoring.fixed_point import UNIT
from distbn.search.order_ga import OrderGA, OrderGASettings
from distbn.search.rng import Rng

MDL_PATIENCE = 8
"""Generations without a gain, after which `order-ga` hands over its network as a seed."""


class RefinedSettings(MopsoSettings):
    generations: PositiveInt = 50
    population: PositiveInt = 25
    parent_cap: ParentCap = MAX_PARENTS
    moves: NonNegativeInt = 225
    guard: bool = True
    toll: Annotated[float, Field(ge=0, le=1e6)] = 2.0

    @property
    def evaluations(self) -> int:
        return self.generations * (self.population + self.moves)


class RefinedMopso(Mopso[RefinedSettings]):
    settings_type = RefinedSettings

    def __init__(self, problem: Classification, settings: RefinedSettings, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        objectives = self.evaluator.objectives._replace(
            guarded=settings.guard, toll=round(settings.toll * UNIT)
        )
        self.evaluator = self.evaluator._replace(objectives=objectives)
        self.visited = np.zeros(REMEMBERED, np.uint64)

    def run_generation(self, halt: Flags) -> None:
        if self.generation == 0:
            for name in BASELINES:
                evaluate_graph(self.evaluator, baseline(name, self.problem, halt))
            evaluate_graph(self.evaluator, self._least_mdl(halt))
        super().run_generation(halt)
        explore(self.evaluator, self.visited, self.settings.moves, self.rng, halt)

    def arrays(self) -> Mapping[str, Any]:
        return {**super().arrays(), "visited": self.visited}

    def _least_mdl(self, halt: Flags) -> ParentSets:
        search = OrderGA(self.problem, OrderGASettings(patience=MDL_PATIENCE), self.rng)
        while not (search.finished or halt[0]):
            search.step(halt)
        return search.best.graph
