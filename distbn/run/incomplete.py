"""Structural EM around the search of each command, for a table with blanks."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cluster import interruption
from cluster.pool import WorkerPool
from distbn.data.table import Table
from distbn.em.fitted import refine
from distbn.em.parameters import Estimate
from distbn.em.structure import StructuralEm
from distbn.graph.knowledge import Knowledge
from distbn.jit import Flags
from distbn.model.network import Network
from distbn.record import EmRound
from distbn.registry import ALGORITHMS, AlgorithmSpec
from distbn.run.archipelago import IslandCheckpoints, IslandJob, Outcome
from distbn.run.checkpoint import Checkpoint, CheckpointStore
from distbn.run.job import check_network
from distbn.run.members import MemberLearner
from distbn.run.population import Found, search_alone
from distbn.run.result import Result
from distbn.search.problem import Problem
from islands.snapshot import pack, unpack
from islands.timer import halt_after

STATE = "em.npy.zst"
GENERATIONS = 2
"""Of `order-ga` in a round. The next table will differ by more than a longer search gains."""
MEMBER_WEIGHTS = (2, 1)
"""One for each round of a member: see `em.structure.WEIGHTS`."""
TIME_SHARE = 0.25
"""Of a time limit, for the network that an ensemble or a Pareto search starts from."""

_log = logging.getLogger("distbn")


class Rounds:
    """`learn`: each round is a search on the job's islands.

    A checkpoint also holds what its round started from, and so gives the same filled table again.
    """

    def __init__(self, job: IslandJob[Any, Any], store: CheckpointStore) -> None:
        start = time.perf_counter()
        self._job, self._store, self._resumed = job, store, next(store.checkpoints(), None)
        self.em = _restored(job.problem, self._resumed)
        self._limit = job.options.time_limit or math.inf
        self._preparing = time.perf_counter() - start

    def run(self) -> Result:
        """Its history is that of the last round, and its evaluations and seconds those of all."""
        job, em, score = self._job, self.em, self._job.problem.score
        with job.open_pool() as pool:
            em.filler.pool, self._start = pool, time.perf_counter() - self._preparing
            outcome = self._round(pool)
            while not (stopped := self._why_stopped(outcome)):
                outcome = self._round(pool)
            check_network(job.problem, em.best.dag)
            fitted = refine(em.filler, em.best, self._must_stop)
            losses, outcome = fitted.losses(score), replace(outcome, stopped_because=stopped)
            job.em_rounds = em.rounds
            record = job.search_record(outcome, em.best.dag, fitted.score(score))
        if stopped not in ("converged", "interrupted"):
            _log.warning(f"EM had not levelled off when it stopped in round {len(em.rounds)}.")
        return Result(Network(fitted.model), record, outcome.history, losses)

    def _round(self, pool: WorkerPool) -> Outcome:
        job, em, earlier = self._job, self.em, self.em.evaluations
        budget = job.options.max_evaluations and max(job.options.max_evaluations - earlier, 1)
        factory = job.make_factory(em.problem, _brief(job.algorithms), budget)
        saved = IslandCheckpoints(self._store, factory, job.archipelago, {STATE: pack(em.save())})
        if self._resumed:
            saved.resume(self._resumed)
            self._resumed, self._limit = None, self._limit + saved.snapshot.seconds
        else:
            saved.begin(self._seconds(), em.start)
        outcome = job.evolve(saved, pool, max(self._limit - saved.snapshot.seconds, 1e-9))
        self._start = outcome.start
        if not (outcome.stopped_early and em.rounds):
            best = factory.elite(outcome.statuses, outcome.earlier)[0]
            em.update(factory.problem.dag_of(best.graph), outcome.evaluations, self._seconds)
            _log_round(em)
        return replace(outcome, evaluations=earlier + outcome.evaluations)

    def _why_stopped(self, last: Outcome) -> str | None:
        if self.em.has_levelled_off:
            return "converged"
        if self._must_stop():
            return "interrupted" if interruption.requested() else "time limit"
        if last.stopped_early or last.stopped_because == "evaluations":
            return last.stopped_because
        if last.evaluations >= (self._job.options.max_evaluations or math.inf):
            return "evaluations"
        return "rounds" if self.em.finished else None

    def _must_stop(self) -> bool:
        return interruption.requested() or self._seconds() >= self._limit

    def _seconds(self) -> float:
        return time.perf_counter() - self._start


@dataclass(frozen=True)
class EmMemberLearner(MemberLearner):
    """Each member fills its own blanks, at first from the whole table's network."""

    start: Estimate
    filled: Table

    @property
    def scored_table(self) -> Table:
        return self.filled

    def search(self, problem: Problem, halt: Flags) -> Found:
        """Not from that network's graph, or the members would agree too much."""
        em = StructuralEm(problem, self.start, MEMBER_WEIGHTS)
        found = _round_alone(em, self.algorithm, halt)
        while len(em.rounds) < len(MEMBER_WEIGHTS) and not halt[0]:
            found = _round_alone(em, self.algorithm, halt)
        return Found(em.best.dag, found.generations, em.evaluations)


def learn_to_fill(
    problem: Problem, time_limit: float | None, resumed: Checkpoint | None = None
) -> StructuralEm:
    """Structural EM with the default search, in this process, unless `resumed` has its result."""
    start, (algorithm,) = time.perf_counter(), _brief([ALGORITHMS["order-ga"]])
    em = _restored(problem, resumed)
    if not em.rounds:
        _log.info("Learning a network to fill the blanks from.")
        with halt_after((time_limit or math.inf) * TIME_SHARE) as halt:
            while not (em.finished or (halt[0] and em.rounds)):
                _round_alone(em, algorithm, halt, start)
                _log_round(em)
    return em


class FilledFeatures(NamedTuple):
    table: Table
    rounds: list[EmRound]
    attachments: dict[str, bytes]
    """With these, a checkpoint gives the same table again."""


def fill_features(
    problem: Problem, target: str, time_limit: float | None, resumed: Checkpoint | None
) -> FilledFeatures:
    """One draw for each blank. The class plays no part, or the draws would give it away."""
    apart = [arc for name in problem.data.names for arc in [(name, target), (target, name)]]
    blind = Problem(problem.data, problem.score, problem.seed, Knowledge(forbidden=tuple(apart)))
    em = learn_to_fill(blind, time_limit, resumed)
    table = em.filler.fill(em.best.model, 1, (problem.seed,)).table
    if (table.weights == table.row_counts).all():
        table = replace(table, case_weights=None)
    return FilledFeatures(table, em.rounds, {STATE: pack(em.save())})


def _restored(problem: Problem, checkpoint: Checkpoint | None) -> StructuralEm:
    em = StructuralEm(problem)
    if checkpoint and not checkpoint.identity.from_other_release:
        em.restore(unpack(checkpoint.attachments[STATE]))
    return em


def _round_alone(
    em: StructuralEm, algorithm: AlgorithmSpec, halt: Flags, began: float = 0.0
) -> Found:
    found = search_alone(em.problem, algorithm, halt, em.start)
    em.update(found.dag, found.evaluations, lambda: time.perf_counter() - began)
    return found


def _log_round(em: StructuralEm) -> None:
    line = "EM round {}: log-likelihood {log_likelihood:,.1f}, score {score:,.1f}, {arcs:,} arcs."
    _log.info(line.format(len(em.rounds), **em.rounds[-1]))


def _brief(algorithms: Sequence[AlgorithmSpec]) -> list[AlgorithmSpec]:
    """`order-ga` gets few generations, unless the user says when it stops."""

    def brief(spec: AlgorithmSpec) -> AlgorithmSpec:
        if spec.name != "order-ga" or spec.settings.generations or spec.settings.patience:
            return spec
        return replace(spec, values={**spec.values, "generations": GENERATIONS})

    return list(map(brief, algorithms))
