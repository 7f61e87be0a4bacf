"""Structural EM (Friedman 1997): a loop around any search, which gets a new table each round."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.em.filling import Filled, Filler
from distbn.em.parameters import Estimate, observed_losses, observed_score, step
from distbn.graph.dag import Dag
from distbn.record import EmRound
from distbn.search.problem import Problem

MOST_ROUNDS, PATIENCE = 30, 3
TOLERANCE = 1e-5
"""The share of the score that so many rounds must gain together."""
SEARCHED_COMPLETIONS, MOST_DRAWS = 1 << 14, 16
PARAMETER_STEPS = 2


class StructuralEm:
    """Until `finished`: search `problem`, going on from `current.dag`, and `update` with that."""

    def __init__(self, whole: Problem, start: Estimate | None = None) -> None:
        self._whole, self.filler = whole, Filler(whole.data)
        self._draws = self.filler.draws_for(SEARCHED_COMPLETIONS, MOST_DRAWS)
        self.current = self.best = start or Estimate.independent(self.filler.table)
        self.rounds: list[EmRound] = []
        self._updates = 0

    @cached_property
    def filled(self) -> Filled:
        return self.filler.fill(self.current.model, self._draws, self._seed(0))

    @property
    def problem(self) -> Problem:
        """Each round has its own seed, so that the search tries other ways."""
        seed = self._whole.seed + len(self.rounds)
        return replace(self._whole, data=self.filled.table, seed=seed)

    @property
    def start(self) -> Dag | None:
        """A graph without arcs may lack the required ones, and is no help."""
        return self.current.dag if self.current.dag.arcs else None

    @property
    def finished(self) -> bool:
        return self.has_levelled_off or len(self.rounds) >= MOST_ROUNDS

    @property
    def has_levelled_off(self) -> bool:
        aims = list(map(_aim, self.rounds))
        before = max(aims[:-PATIENCE], default=None)
        return before is not None and max(aims) - before <= TOLERANCE * abs(before)

    @property
    def evaluations(self) -> int:
        return sum(each["evaluations"] for each in self.rounds)

    def update(self, found: Dag, evaluations: int, clock: Callable[[], float]) -> None:
        """Fit the graph's tables, drop the arcs that only filled cells support, and fill again."""
        self._move_to(Estimate.of(self.filled.table, found))
        self._updates += 1
        for number in range(PARAMETER_STEPS):
            self._move_to(step(self.filler, self.current, self._draws, self._seed(2 + number))[0])
        self._drop_unsupported_arcs()
        latest = EmRound(
            log_likelihood=self.filled.log_likelihood,
            score=observed_score(self.filled, self.current, self._whole.score),
            log_prior=0.0,
            arcs=len(self.current.dag.arcs),
            evaluations=evaluations,
            seconds=clock(),
        )
        if all(_aim(latest) > _aim(each) for each in self.rounds):
            self.best = self.current
        self.rounds.append(latest)

    def save(self) -> dict[str, NDArray[Any]]:
        arrays = {"rounds": np.frombuffer(json.dumps(self.rounds).encode(), np.uint8)}
        return arrays | self.current.save("current") | self.best.save("best")

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        self.rounds, variables = json.loads(saved["rounds"].tobytes()), self.current.variables
        self.best, self._updates = Estimate.restore(variables, saved, "best"), len(self.rounds)
        self._move_to(Estimate.restore(variables, saved, "current"))

    def _drop_unsupported_arcs(self) -> None:
        current, whole = self.current, self._whole
        losses = observed_losses(self.filler, self.filled, current, whole.score, self._seed(1))
        weakest = {
            arc[1]: arc
            for arc, loss in sorted(losses.items(), key=itemgetter(1), reverse=True)
            if loss < 0 and arc not in whole.knowledge.required
        }
        if weakest:
            dag = Dag(current.dag.nodes, set(current.dag.arcs) - set(weakest.values()))
            self._move_to(Estimate.of(self.filled.table, dag))

    def _move_to(self, estimate: Estimate) -> None:
        self.current = estimate
        vars(self).pop("filled", None)

    def _seed(self, purpose: int) -> tuple[int, ...]:
        return self._whole.seed, self._updates, purpose


def _aim(round_: EmRound) -> float:
    return round_["score"] + round_["log_prior"]
