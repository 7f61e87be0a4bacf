"""`exact`: a network of the highest score, by dynamic programming."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import PositiveInt

from distbn.errors import InputError
from distbn.graph.parent_sets import NONE
from distbn.jit import Flags
from distbn.search.base import Search, Settings
from distbn.search.exact.families import components, join
from distbn.search.exact.listing import check_listed, list_sets
from distbn.search.exact.size import check_sets
from distbn.search.exact.subsets import MOST_NODES, best_choice
from distbn.search.problem import Problem
from distbn.search.rng import Rng
from distbn.search.tabu import Tabu, TabuSettings


class ExactSettings(Settings):
    generations: PositiveInt = 1

    def check(self, problem: Problem) -> None:
        arcs, required = problem.rules.optional.copy(), problem.rules.required
        arcs[np.nonzero(required != NONE)[0], required[required != NONE]] = True
        if (largest := max(map(len, components(arcs)))) > MOST_NODES:
            unordered = "" if largest == problem.size else " whose order the knowledge leaves open"
            raise InputError(
                f"exact takes up to {MOST_NODES} variables, since each one more doubles its time "
                f"and memory, and there are {largest:,}{unordered}. Choose --columns, give tiers "
                f"of up to {MOST_NODES} variables in --knowledge, or use `learn --prove` with the "
                "default algorithm and a small --max-parents."
            )
        check_sets(problem, "exact")


class Exact(Search[ExactSettings]):
    """One whole generation solves the problem, and further ones do nothing."""

    settings_type = ExactSettings

    def __init__(self, problem: Problem, settings: ExactSettings, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        self._solved = np.zeros((), bool)

    @property
    def finished(self) -> bool:
        """A run claims optimality once it has finished, which a halted generation must not do."""
        return super().finished and bool(self._solved)

    def run_generation(self, halt: Flags) -> None:
        if not self._solved:
            self._climb(halt)
            self._solve(halt)

    def arrays(self) -> Mapping[str, Any]:
        return {"solved": self._solved}

    def _climb(self, halt: Flags) -> None:
        """Dynamic programming has no network before its end, and a run may be cut short."""
        tabu = Tabu(self.problem, TabuSettings(), self.rng)
        tabu.admit(self.best.copy())
        tabu.step(halt)
        self.record(tabu.best)

    def _solve(self, halt: Flags) -> None:
        by_node = []
        for node in range(self.problem.size):
            if (sets := list_sets(self.problem, node, halt)) is None:
                return
            by_node.append(sets)
        families = join(by_node)
        check_listed(self.problem, families, self.best)
        if (chosen := best_choice(families, halt)) is not None:
            self.record(families.network(chosen, self.problem.width))
            self._solved[()] = True
