"""`mopso-bn+refine`: the swarm, started from the baselines, with local search.

A search that minimises the count of errors overfits the folds: it keeps each arc that happens to
flip one borderline row. With `guard` it minimises the Brier score, which such a row hardly changes
and overconfidence worsens, plus a penalty of `toll` for each arc. The count of errors then only
decides which networks are on the front that is returned. The log-loss is smooth already, so with
that as the objective only the penalty is added.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from distbn.classify.baselines import baseline
from distbn.classify.evaluation import evaluate_graph
from distbn.classify.mopso_bn import Mopso, MopsoSettings, ParentCap
from distbn.classify.moves import VISITED_SLOTS, local_search
from distbn.classify.problem import Classification
from distbn.graph.parent_sets import ParentSets
from distbn.jit import Flags
from distbn.limits import MAX_PARENTS
from distbn.registry import ALGORITHMS, BASELINES
from distbn.scoring.fixed_point import UNIT
from distbn.search.rng import Rng

MDL_SEARCH = replace(ALGORITHMS["order-ga"], values={"population": 4, "patience": 8})
"""Of the short `order-ga` run that seeds the archive."""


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
            guard=settings.guard, arc_penalty=round(settings.toll * UNIT)
        )
        self.evaluator = self.evaluator._replace(objectives=objectives)
        self.visited = np.zeros(VISITED_SLOTS, np.uint64)

    def run_generation(self, halt: Flags) -> None:
        if self.generation == 0:
            for name in BASELINES:
                evaluate_graph(self.evaluator, baseline(name, self.problem, halt))
            evaluate_graph(self.evaluator, self._least_mdl(halt))
        super().run_generation(halt)
        local_search(self.evaluator, self.visited, self.settings.moves, self.rng, halt)

    def arrays(self) -> Mapping[str, Any]:
        return {**super().arrays(), "visited": self.visited}

    def _least_mdl(self, halt: Flags) -> ParentSets:
        search = MDL_SEARCH.start(self.problem, self.rng)
        while not (search.finished or halt[0]):
            search.step(halt)
        return search.best.graph
