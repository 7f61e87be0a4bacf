"""What every search for a front has in common."""

from collections.abc import Mapping
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import PositiveInt

from distbn.classify.archive import Archive, make_archive
from distbn.classify.evaluation import Archives, Evaluator, Objectives, evaluate_graph
from distbn.classify.problem import Classification
from distbn.graph.parent_sets import no_parents
from distbn.jit import Flags
from distbn.scoring.budget import LIMIT, Budget, make_meter
from distbn.search.base import Search, Settings
from distbn.search.matrices.evaluation import make_repair
from distbn.search.problem import Candidate
from distbn.search.rng import Rng, permutation

FRONT_CAPACITY = 500
"""No two members have the same loss, so by errors only a long or weighted table fills it."""


class FrontSettings(Settings):
    generations: PositiveInt = 1
    objective: Literal["both", "mdl", "error"] = "both"

    @property
    def evaluations(self) -> int:
        """About how many networks one island will evaluate."""
        return self.generations


S = TypeVar("S", bound=FrontSettings)


class FrontSearch(Search[S]):
    """Migrants are plain networks, which the receiving island evaluates again."""

    problem: Classification

    def __init__(self, problem: Classification, settings: S, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        front, leaders = (make_archive(FRONT_CAPACITY, problem.size) for _ in range(2))
        objective = settings.objective
        self.evaluator = Evaluator(
            validator=problem.validator,
            repair=make_repair(problem, "random-arc"),
            archives=Archives(front, leaders, make_meter()),
            objectives=Objectives(mdl=objective != "error", error=objective != "mdl"),
            graph=no_parents(problem.size),
            scores=np.zeros(problem.size, np.int64),
        )
        self.budget = Budget(self.evaluator.archives.evaluations, network_cost=1)

    @property
    def front(self) -> Archive:
        return self.evaluator.archives.front.members()

    @property
    def evaluations(self) -> int:
        return self.budget.spent

    def step(self, halt: Flags) -> None:
        super().step(halt)
        if self.evaluator.archives.front.size[0]:
            self.record(self.problem.candidate(self.evaluator.archives.front.graphs[0]))

    def emigrants(self, count: int) -> list[Candidate]:
        """The best classifier among the leaders, then others at random."""
        leaders = self.evaluator.archives.leaders
        if not (size := leaders.size[0]):
            return []
        members = [size - 1, *permutation(self.rng, size - 1)][:count]
        return [self.problem.candidate(leaders.graphs[member]) for member in members]

    def admit(self, immigrant: Candidate) -> None:
        evaluate_graph(self.evaluator, immigrant.graph)

    def arrays(self) -> Mapping[str, Any]:
        front, leaders, meter = self.evaluator.archives
        count = meter[:LIMIT]
        archives = {"front": front.arrays(), "guides": leaders.arrays(), "evaluations": count}
        return {"ledger": archives}
