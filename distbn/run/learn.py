"""`learn`: search on islands, and keep the best network that any of them finds."""

import logging
import math
import time
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from cluster import interruption
from cluster.pool import WorkerPool
from distbn.data.summary import plural
from distbn.data.table import Table
from distbn.graph.dag import Dag
from distbn.model.graph_sources import read_graph
from distbn.record import RunRecord
from distbn.registry import (
    ALGORITHMS,
    EXACT,
    REFINE,
    AlgorithmSpec,
    ScoreSpec,
    find_algorithms,
    plugin_digests,
)
from distbn.run.archipelago import IslandCheckpoints, IslandJob, Outcome
from distbn.run.bounded import BoundedResult, Proof, verdict
from distbn.run.checkpoint import CheckpointStore
from distbn.run.job import finish
from distbn.run.options import LearnOptions
from distbn.run.population import IslandFactory
from distbn.run.result import Result, record_of
from distbn.run.start import legal_start
from distbn.run.workers import RAY_SECONDS
from distbn.scoring.fixed_point import in_nats
from distbn.scoring.graphs import score_losses
from distbn.search.problem import Candidate, Problem

if TYPE_CHECKING:
    from distbn.run.proof import Prover

# From about this size, a search takes longer than RAY_SECONDS.
RAY_VARIABLES = 600
RAY_VARIABLE_GENERATIONS = 100_000
RAY_CELLS = 10_000_000
# From about this size, it takes a second.
THREAD_VARIABLES, THREAD_CELLS = 50, 500_000
MIXED_CELL_COST = 50
"""A mixed table's regressions read every row, and a logistic one does so in every step."""

MOST_VARIABLES_WITH_LAG = 1000
SEARCH_SHARE = 0.5
"""The most of a time limit that a search takes, if a proof is to follow."""

_log = logging.getLogger("distbn")


def lag_pays(problem: Problem) -> bool:
    """On a wide table an epoch is long, and old news costs more than waiting does."""
    return problem.size <= MOST_VARIABLES_WITH_LAG


def _cells_searched(table: Table) -> int:
    """As many as would take a search of a discrete table as long.

    One of measurements alone reads only their covariances, until EM fills their blanks.
    """
    cells = len(table.variables) * table.rows
    if table.numbers and table.arity.max() > 1:
        return MIXED_CELL_COST * cells
    return 0 if table.numbers and not table.has_blanks else cells


class LearnJob(IslandJob[LearnOptions, Result]):
    command, options_type = "learn", LearnOptions
    start: Dag | None = None

    def choose_algorithms(self) -> list[AlgorithmSpec]:
        return find_algorithms(self.options.algorithm)

    def choose_score(self) -> ScoreSpec:
        """A published method alone uses its paper's score."""
        alone = len({each.name.removesuffix(REFINE) for each in self.algorithms}) == 1
        default = self.algorithms[0].score if alone else "bic"
        return self.options.find_score(default)

    @cached_property
    def factory(self) -> IslandFactory:
        return replace(super().factory, start=self.start)

    def check(self) -> None:
        super().check()
        if self.options.start is not None:
            self.start = legal_start(read_graph(self.options.start), self.problem, self.columns)
        if self.options.prove:
            self._prover_type.check(self.problem)
        elif self._is_exact and self.problem.data.has_blanks:
            _log.warning("With --missing em, exact is exact in each round, but not as a whole.")

    def may_change(self) -> tuple[str, ...]:
        return *super().may_change(), "prove"

    @property
    def _is_exact(self) -> bool:
        """A plug-in's class may have that name too."""
        home = ALGORITHMS[EXACT].home
        return any(each.home == home and not each.refine for each in self.algorithms)

    @property
    def _prover_type(self) -> type["Prover"]:
        from distbn.run.proof import Prover  # only now, so that no other run loads its kernels

        return Prover

    def settings(self) -> dict[str, Any]:
        """The start is kept as its arcs, so that a resumed run does not need its source."""
        return super().settings() | {"start": self.start and list(map(list, self.start.arcs))}

    def choose_lag(self, divided: bool) -> int:
        """Whoever sets the length of an epoch gets migrants at its end, unless they say so."""
        default = divided and self.options.migrate_every is None and lag_pays(self.problem)
        return int(default if self.options.lag is None else self.options.lag)

    def worth_ray(self) -> bool:
        options, variables = self.options, len(self.problem.data.variables)
        if options.time_limit is not None and options.time_limit < RAY_SECONDS:
            return False
        if _cells_searched(self.problem.data) >= RAY_CELLS:
            return True
        if options.generations:
            return variables * options.generations >= RAY_VARIABLE_GENERATIONS
        return variables >= RAY_VARIABLES

    def worth_threads(self) -> bool:
        """A plug-in holds Python's lock, and need not be safe to run on several threads."""
        data, limit = self.problem.data, self.options.time_limit
        if plugin_digests(self.problem.score, *self.algorithms) or (limit and limit < 1):
            return False
        variables = len(data.variables)
        return variables >= THREAD_VARIABLES or _cells_searched(data) >= THREAD_CELLS

    def execute(self, store: CheckpointStore) -> Result:
        result = self._learn_by_em(store) if self.problem.data.has_blanks else self._learn(store)
        if not result.network.arcs:
            self._explain_no_arcs(result.stopped_because)
        return result

    def evolve(
        self, saved: IslandCheckpoints, pool: WorkerPool, time_limit: float | None
    ) -> Outcome:
        """Notes when the time is up, on a clock that leaves out Ray and earlier invocations."""
        share = SEARCH_SHARE if self.options.prove and not self._is_exact else 1
        earlier = saved.snapshot.seconds
        outcome = super().evolve(saved, pool, time_limit and time_limit * share)
        self._deadline = outcome.start + earlier + (time_limit or math.inf)
        return outcome

    def _learn(self, store: CheckpointStore) -> Result:
        prover = self._prover_type(self.problem, store) if self.options.prove else None
        outcome = self.search(store)
        best = self.factory.elite(outcome.statuses, outcome.earlier)[0]
        if not (prover or self._is_exact):
            return self._result(Result, outcome, best)
        solved = self._is_exact and outcome.stopped_because in ("generations", "converged")
        proof = Proof(best, best.total if solved else None)
        if prover:
            proof = prover.prove(proof, self._deadline - time.perf_counter(), self.options.workers)
        result = self._result(BoundedResult, proof.after(outcome), proof.best, **proof.claims)
        if prover and interruption.requested():  # and so no summary follows
            _log.warning("Proof: %s.", verdict(record_of(result)))
        return result

    def _result(self, kind: type[Result], outcome: Outcome, best: Candidate, **more: Any) -> Result:
        problem = self.problem
        network = finish(problem, dag := problem.dag_of(best.graph))
        score = in_nats(best.total) - problem.knowledge.log_prior(dag)
        record = cast(RunRecord, self.search_record(outcome, dag, score) | more)
        losses = score_losses(problem.data, dag, problem.score)
        return kind(network, record, outcome.history, losses)

    def _learn_by_em(self, store: CheckpointStore) -> Result:
        from distbn.run.incomplete import Rounds

        return Rounds(self, store, self.start).run()

    def _explain_no_arcs(self, stopped_because: str) -> None:
        if stopped_because == "time limit":
            _log.warning("The network has no arcs: none was found within the time limit.")
        elif stopped_because == "evaluations":
            _log.warning("The network has no arcs: none was found within --max-evaluations.")
        elif stopped_because != "interrupted":
            summary = self.reading.summary
            _log.warning(
                "The network has no arcs: the search found none that improves the %s score on %s.",
                self.problem.score.name,
                plural(summary["rows"] - summary.get("blank_rows", 0), "row"),
            )
