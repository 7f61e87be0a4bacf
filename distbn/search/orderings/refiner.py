"""What `+refine` asks of the local search on lists of parent sets."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from distbn.jit import Flags
from distbn.search.orderings.climber import Climber
from distbn.search.orderings.enumeration import enumerate_sets
from distbn.search.orderings.lists import make_lists
from distbn.search.problem import Candidate, Problem
from distbn.search.refine import Refiner
from distbn.search.rng import Rng


class ListRefiner(Refiner):
    def __init__(self, problem: Problem, rng: Rng) -> None:
        lists = make_lists(problem.required_network)
        self._climber = Climber(problem, lists, rng)

    def improve(self, start: Candidate, halt: Flags) -> Candidate:
        return self._climber.climb(self._climber.order_of(start), halt)

    def kick(self, start: Candidate, halt: Flags) -> Candidate:
        return self._climber.vary(start, None, halt)

    def prepare_kicks(self, halt: Flags) -> None:
        problem = self._climber.problem
        enumerate_sets(self._climber.lists, problem, np.arange(problem.size), halt)

    def arrays(self) -> Mapping[str, Any]:
        return {"lists": self._climber.lists._asdict()}
