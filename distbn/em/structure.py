"""Structural EM (Friedman 1997): a loop around any search, which gets a new table each round.

Cells that were filled from a network exaggerate its arcs and play down all others. So arcs are also
proposed from the observed cells, some rounds give the filled table more weight, and every round
drops the arcs that the observed cells do not support.
"""

import json
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cluster import interruption
from distbn.data.table import BLANK, Table
from distbn.em.filling import Filled, Filler
from distbn.em.parameters import Estimate, magnitude, observed_losses, observed_score, step
from distbn.em.proposals import with_proposed_arcs
from distbn.graph.dag import Arc, Dag
from distbn.record import EmRound
from distbn.scoring.soundness import count_parameters
from distbn.search.problem import Problem

WEIGHTS = (1, 4, 2)
"""Of the filled table, by round and over again."""
MOST_ROUNDS, PATIENCE = 30, 3
TOLERANCE = 1e-4
"""The share of the score that so many rounds must gain together."""
SEARCHED_COMPLETIONS, MOST_DRAWS = 1 << 14, 16
GAUSSIAN_COMPLETIONS, MIXED_COMPLETIONS = 1 << 13, 1 << 12
"""In their place. A mixed score reads every row for every family."""
PARAMETER_STEPS = 2


@dataclass
class Clock:
    limit: float = math.inf
    start: float = field(default_factory=time.perf_counter)

    def seconds(self) -> float:
        return time.perf_counter() - self.start

    def left(self) -> float:
        return self.limit - self.seconds()

    def must_stop(self) -> bool:
        return self.left() <= 0 or interruption.requested()


class StructuralEm:
    """Until `finished`: search `problem`, going on from `start`, and `update` with the result."""

    def __init__(
        self, observed: Problem, first: Estimate | None = None, weights: Sequence[int] = WEIGHTS
    ) -> None:
        self._observed, self._weights, self.filler = observed, weights, Filler(observed.data)
        table = self.filler.table
        measured = MIXED_COMPLETIONS if table.arity.any() else GAUSSIAN_COMPLETIONS
        completions = measured if table.numbers else SEARCHED_COMPLETIONS
        self._draws = self.filler.draws_for(completions, MOST_DRAWS)
        self.current = self.best = first or Estimate.from_observed(table, Dag(table.names))
        self.rounds: list[EmRound] = []
        self._updates = 0

    @cached_property
    def filled(self) -> Filled:
        return self.filler.fill(self.current.model, self._draws, self._seed(0))

    @property
    def problem(self) -> Problem:
        """Each round has its own seed, so that the search tries other ways."""
        observed, table, limit = self._observed, self._searched, self._observed.max_parents
        weighed = replace(table, case_weights=table.weights / table.row_counts * self._weight)
        if self._weight > 1:  # or a score with a low penalty would give a dense graph
            limit = min(limit, 1 + max(map(len, self.current.dag.parents.values())))
        return replace(
            observed, data=weighed, seed=observed.seed + len(self.rounds), max_parents=limit
        )

    @property
    def start(self) -> Dag | None:
        return self.current.dag if self.rounds else None

    @property
    def in_last_round(self) -> bool:
        """One more follows those that level off, for a thorough search."""
        return self._level_off(self.rounds) or len(self.rounds) + 1 >= MOST_ROUNDS

    @property
    def converged(self) -> bool:
        return self._level_off(self.rounds[:-1])

    @property
    def finished(self) -> bool:
        return self.converged or len(self.rounds) >= MOST_ROUNDS

    @property
    def evaluations(self) -> int:
        return sum(each["evaluations"] for each in self.rounds)

    def update(self, found: Dag, evaluations: int, clock: Clock) -> None:
        self._move_to(Estimate.of(self._searched, found))
        self._updates += 1
        for number in range(PARAMETER_STEPS):
            if not clock.must_stop():
                self._move_to(
                    step(self.filler, self.current, self._draws, self._seed(2 + number))[0]
                )
        self._drop_unsupported_arcs(clock)
        latest = EmRound(
            log_likelihood=self.filled.log_likelihood,
            score=observed_score(self.filled, self.current, self._observed.score),
            log_prior=self._observed.knowledge.log_prior(self.current.dag),
            arcs=len(self.current.dag.arcs),
            evaluations=evaluations,
            seconds=clock.seconds(),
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

    @cached_property
    def _searched(self) -> Table:
        proposed = with_proposed_arcs(self.current, self.filled, self._observed)
        if proposed is self.current:
            return self.filled.table
        return self.filler.fill(proposed.model, self._draws, self._seed(0)).table

    @property
    def _weight(self) -> int:
        """No draw weighs more than a case, or the search would fit the noise of the draws."""
        weight = self._weights[len(self.rounds) % len(self._weights)]
        return 1 if self.in_last_round else min(weight, self._draws)

    def _level_off(self, rounds: Sequence[EmRound]) -> bool:
        posteriors = list(map(self._posterior, rounds))
        if (before := max(posteriors[:-PATIENCE], default=None)) is None:
            return False
        return max(posteriors) - before <= TOLERANCE * magnitude(before, self.filler.table)

    def _drop_unsupported_arcs(self, clock: Clock) -> None:
        """One parent of a child at a time, since the others may be needed without it."""
        while not clock.must_stop() and (weak := self._unsupported_arcs()):
            weakest = {child: (parent, child) for parent, child in weak}.values()
            dag = Dag(self.current.dag.nodes, set(self.current.dag.arcs) - set(weakest))
            self._move_to(Estimate.of(self.filled.table, dag))
            if len(weakest) == len(weak):
                break

    def _unsupported_arcs(self) -> list[Arc]:
        """The weakest last."""
        score, knowledge = self._observed.score, self._observed.knowledge
        losses = observed_losses(
            self.filler, self.filled, self.current, score, self._seed(1), self._is_sure
        )
        log_odds, usual = knowledge.log_odds(), knowledge.usual_log_odds
        worth = {arc: loss + log_odds.get(arc, usual) for arc, loss in losses.items()}
        weak = [arc for arc in worth if worth[arc] < 0 and arc not in knowledge.required]
        return sorted(weak, key=lambda arc: -worth[arc])

    def _is_sure(self, arc: Arc, loss: float) -> bool:
        """Whether the rows that hold its whole family would pay for it twice over."""
        (parent, child), table = arc, self.filler.table
        family = table.select([*self.current.dag.parents[child], child])
        share = family.weights[(family.codes != BLANK).all(axis=0)].sum() / table.size
        others = [each for each in family.variables if each.name != parent]
        added = count_parameters(family.variables) - count_parameters(others)
        return bool(
            share * loss > added * (self._observed.score.penalty or 1) * math.log(table.size)
        )

    def _posterior(self, record: EmRound) -> float:
        """Higher is better, also for a score that is reported the other way round."""
        return self._observed.score.as_reported(record["score"]) + record["log_prior"]

    def _move_to(self, estimate: Estimate) -> None:
        self.current = estimate
        for cached in ("filled", "_searched"):
            vars(self).pop(cached, None)

    def _seed(self, purpose: int) -> tuple[int, ...]:
        return self._observed.seed, self._updates, purpose
