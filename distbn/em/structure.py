"""Structural EM (Friedman 1997): a loop around any search, which gets a new table each round.

Cells that were filled from a network exaggerate its arcs and play down all others. So some rounds
give the filled table more weight, which lets the search propose other arcs, and every round drops
the arcs that the observed cells do not support.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.em.filling import Filled, Filler
from distbn.em.parameters import Estimate, observed_losses, observed_score, step
from distbn.graph.dag import Arc, Dag
from distbn.record import EmRound
from distbn.search.problem import Problem

WEIGHTS = (4, 2, 1)
"""Of the filled table, by round and over again."""
MOST_ROUNDS, PATIENCE = 30, 3
TOLERANCE = 1e-5
"""The share of the score that so many rounds must gain together."""
SEARCHED_COMPLETIONS, MOST_DRAWS = 1 << 14, 16
PARAMETER_STEPS = 2


class StructuralEm:
    """Until `finished`: search `problem`, going on from `start`, and `update` with the result."""

    def __init__(
        self, whole: Problem, first: Estimate | None = None, weights: Sequence[int] = WEIGHTS
    ) -> None:
        self._whole, self._weights, self.filler = whole, weights, Filler(whole.data)
        self._draws = self.filler.draws_for(SEARCHED_COMPLETIONS, MOST_DRAWS)
        self.current = self.best = first or Estimate.independent(self.filler.table)
        self.rounds: list[EmRound] = []
        self._updates = 0

    @cached_property
    def filled(self) -> Filled:
        return self.filler.fill(self.current.model, self._draws, self._seed(0))

    @property
    def problem(self) -> Problem:
        """Each round has its own seed, so that the search tries other ways."""
        table = self.filled.table
        weighed = replace(table, case_weights=table.weights / table.row_counts * self._weight)
        return replace(self._whole, data=weighed, seed=self._whole.seed + len(self.rounds))

    @property
    def start(self) -> Dag | None:
        return self.current.dag if self.rounds else None

    @property
    def finished(self) -> bool:
        return self.has_levelled_off or len(self.rounds) >= MOST_ROUNDS

    @property
    def has_levelled_off(self) -> bool:
        posteriors = list(map(self._posterior, self.rounds))
        before = max(posteriors[:-PATIENCE], default=None)
        return before is not None and max(posteriors) - before <= TOLERANCE * abs(before)

    @property
    def evaluations(self) -> int:
        return sum(each["evaluations"] for each in self.rounds)

    def update(self, found: Dag, evaluations: int, clock: Callable[[], float]) -> None:
        self._move_to(Estimate.of(self.filled.table, found))
        self._updates += 1
        for number in range(PARAMETER_STEPS):
            self._move_to(step(self.filler, self.current, self._draws, self._seed(2 + number))[0])
        self._drop_unsupported_arcs()
        latest = EmRound(
            log_likelihood=self.filled.log_likelihood,
            score=observed_score(self.filled, self.current, self._whole.score),
            log_prior=self._whole.knowledge.log_prior(self.current.dag),
            arcs=len(self.current.dag.arcs),
            evaluations=evaluations,
            seconds=clock(),
        )
        if all(self._posterior(latest) > self._posterior(each) for each in self.rounds):
            self.best = self.current
        self.rounds.append(latest)

    def save(self) -> dict[str, NDArray[Any]]:
        arrays = {"rounds": np.frombuffer(json.dumps(self.rounds).encode(), np.uint8)}
        return arrays | self.current.save("current") | self.best.save("best")

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        self.rounds, variables = json.loads(saved["rounds"].tobytes()), self.current.variables
        self.best, self._updates = Estimate.restore(variables, saved, "best"), len(self.rounds)
        self._move_to(Estimate.restore(variables, saved, "current"))

    @property
    def _weight(self) -> int:
        """No draw weighs more than a case, or the search would fit the noise of the draws."""
        return min(self._weights[len(self.rounds) % len(self._weights)], self._draws)

    def _drop_unsupported_arcs(self) -> None:
        """One parent of a child at a time, since the others may be needed without it."""
        while weak := self._unsupported_arcs():
            weakest = {child: (parent, child) for parent, child in weak}.values()
            dag = Dag(self.current.dag.nodes, set(self.current.dag.arcs) - set(weakest))
            self._move_to(Estimate.of(self.filled.table, dag))
            if len(weakest) == len(weak):
                break

    def _unsupported_arcs(self) -> list[Arc]:
        """The weakest last."""
        score, knowledge = self._whole.score, self._whole.knowledge
        losses = observed_losses(self.filler, self.filled, self.current, score, self._seed(1))
        log_odds, usual = knowledge.log_odds(), knowledge.usual_log_odds
        worth = {arc: loss + log_odds.get(arc, usual) for arc, loss in losses.items()}
        weak = [arc for arc in worth if worth[arc] < 0 and arc not in knowledge.required]
        return sorted(weak, key=lambda arc: -worth[arc])

    def _posterior(self, record: EmRound) -> float:
        """Higher is better, also for a score that is reported the other way round."""
        return self._whole.score.as_reported(record["score"]) + record["log_prior"]

    def _move_to(self, estimate: Estimate) -> None:
        self.current = estimate
        vars(self).pop("filled", None)

    def _seed(self, purpose: int) -> tuple[int, ...]:
        return self._whole.seed, self._updates, purpose
