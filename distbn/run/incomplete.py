"""Structural EM around the search of each command, for a table with blanks."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from cluster import interruption
from cluster.pool import InProcessPool, WorkerPool
from cluster.reuse import reusing_actors
from cluster.threads import ThreadPool
from distbn.data.table import Table
from distbn.em.fitted import FittedByEm, go_on_fitting
from distbn.em.parameters import Estimate
from distbn.em.structure import Clock, StructuralEm
from distbn.graph.dag import Dag
from distbn.graph.knowledge import Knowledge
from distbn.model.network import Network
from distbn.record import EmRound
from distbn.registry import ALGORITHMS, AlgorithmSpec, ScoreSpec, find_score
from distbn.run.archipelago import IslandCheckpoints, IslandJob, Outcome
from distbn.run.checkpoint import Checkpoint, CheckpointStore
from distbn.run.job import check_network
from distbn.run.members import MemberLearner
from distbn.run.population import Found, load_code, search_alone, starting_cost
from distbn.run.result import Result
from distbn.scoring.budget import UNLIMITED
from distbn.search.problem import Problem
from islands.snapshot import pack, unpack

STATE = "em.npy.zst"
GENERATIONS = 2
"""Of `order-ga` in all rounds but the last. The next table differs by more than it would gain."""
MIXED_GENERATIONS = 1, 2
"""In those rounds and in the last, if the score reads every filled row for every family."""
MEMBER_ROUNDS = 2
SHARE = 0.25
"""Of a budget, for the network that fills the blanks of an ensemble or a Pareto search."""
FEWEST_ACTORS = 64
"""That are asked for if there are workers for them: even one island's blanks can use them."""

_log = logging.getLogger("distbn")


class Rounds:
    """`learn`: each round is a search on the job's islands.

    A checkpoint also holds what its round started from, and so gives the same filled table again.
    """

    def __init__(self, job: IslandJob[Any, Any], store: CheckpointStore, start: Dag | None) -> None:
        self._clock = Clock(job.options.time_limit or math.inf)
        self._job, self._store, self._resumed = job, store, next(store.checkpoints(), None)
        self._em, self._start = _restored(job.problem, self._resumed), start

    def run(self) -> Result:
        """Its history is that of the last round, and its evaluations and seconds those of all."""
        job, em, score = self._job, self._em, self._job.problem.score
        with self._open_pool() as pool:
            outcome = self._round(pool)
            while not (stopped := self._why_stopped(outcome)):
                outcome = self._round(pool)
            fitted = self._best_fitted()
            check_network(job.problem, dag := fitted.estimate.dag)
            losses, outcome = fitted.losses(score), replace(outcome, stopped_because=stopped)
            job.em_rounds = em.rounds
            record = job.search_record(outcome, dag, fitted.score(score))
        if stopped not in ("converged", "interrupted"):
            _warn_unfinished(em)
        return Result(Network(fitted.model), record, outcome.history, losses)

    def _best_fitted(self) -> FittedByEm:
        """The rounds go by filled tables, so only the observed cells can say that they gained."""
        em, problem = self._em, self._job.problem
        starts = [Estimate.from_observed(em.filler.table, self._start)] if self._start else []
        return max(
            (go_on_fitting(em.filler, each, self._clock.must_stop) for each in [em.best, *starts]),
            key=lambda fitted: (
                fitted.score(problem.score) + problem.knowledge.log_prior(fitted.estimate.dag)
            ),
        )

    @contextmanager
    def _open_pool(self) -> Iterator[WorkerPool]:
        """The clock stands still while Ray starts."""
        job, before = self._job, time.perf_counter()
        with ExitStack() as stack:
            pool = stack.enter_context(job.open_pool())
            if not isinstance(pool, InProcessPool | ThreadPool):
                prepare = partial(_load_code, job.problem.score, job.algorithms)
                actors = max(job.archipelago.islands, FEWEST_ACTORS)
                pool = stack.enter_context(reusing_actors(pool, prepare, actors))
            self._em.filler.pool = pool
            self._clock.start += time.perf_counter() - before
            yield pool

    def _round(self, pool: WorkerPool) -> Outcome:
        job, em, clock, earlier = self._job, self._em, self._clock, self._em.evaluations
        carried = em.problem.size if em.start else 0  # the last network, scored on the new table
        budget = job.options.max_evaluations
        budget = budget and max(budget - earlier - carried, 1)
        algorithms = [
            _shortened(each, job.problem.data, em.in_last_round) for each in job.algorithms
        ]
        factory = job.make_factory(em.problem, algorithms, budget)
        factory = replace(factory, start=None if em.rounds else self._start)
        saved = IslandCheckpoints(self._store, factory, job.archipelago, {STATE: pack(em.save())})
        if self._resumed:
            saved.resume(self._resumed)
            self._resumed, clock.limit = None, clock.limit + saved.snapshot.seconds
        else:
            saved.begin(clock.seconds(), em.start)
        outcome = job.evolve(saved, pool, max(clock.limit - saved.snapshot.seconds, 1e-9))
        clock.start, evaluations = outcome.start, carried + outcome.evaluations
        if not (outcome.stopped_early and em.rounds):
            best = factory.elite(outcome.statuses, outcome.earlier)[0]
            em.update(factory.problem.dag_of(best.graph), evaluations, clock)
            _log_round(em)
        return replace(outcome, evaluations=earlier + evaluations)

    def _why_stopped(self, last: Outcome) -> str | None:
        if self._clock.must_stop():
            return "interrupted" if interruption.requested() else "time limit"
        if last.stopped_early or last.stopped_because == "evaluations":
            return last.stopped_because
        if self._em.finished:
            return "converged" if self._em.converged else "rounds"
        job = self._job
        needed = last.evaluations + job.problem.size + job.factory.least_budget
        return "evaluations" if needed > (job.options.max_evaluations or math.inf) else None


@dataclass(frozen=True)
class EmMemberLearner(MemberLearner):
    """Each member fills its own blanks, at first from the whole table's network."""

    start: Estimate
    filled: Table

    @property
    def scored_table(self) -> Table:
        return self.filled

    def search(self, problem: Problem, time_limit: float) -> Found:
        """Not from that network's graph, or the members would agree too much."""
        em, clock = StructuralEm(problem, self.start, weights=[1]), Clock(time_limit)
        algorithm = _shortened(self.algorithm, problem.data, last=True)
        share = self.max_evaluations // MEMBER_ROUNDS
        found = _round_alone(em, algorithm, clock, share)
        while len(em.rounds) < MEMBER_ROUNDS and not clock.must_stop() and _affords(em, share):
            found = _round_alone(em, algorithm, clock, share)
        return Found(em.best.dag, found.generations, em.evaluations, clock.must_stop())


def learn_filling_network(
    problem: Problem,
    time_limit: float | None,
    resumed: Checkpoint | None = None,
    max_evaluations: int = UNLIMITED,
) -> StructuralEm:
    """By BIC and the default search, in this process, unless `resumed` has the result."""
    clock, budget = Clock((time_limit or math.inf) * SHARE), int(max_evaluations * SHARE)
    algorithm = _shortened(ALGORITHMS["order-ga"], problem.data, last=False)
    usual = replace(find_score("bic"), named=False, strict=problem.score.strict)
    em = _restored(replace(problem, score=usual), resumed)
    if not em.rounds:
        _log.info("Learning a network to fill the blanks from, by BIC.")
        while not (em.in_last_round or (em.rounds and clock.must_stop())):
            _round_alone(em, algorithm, clock, budget - em.evaluations)
            _log_round(em)
            if not _affords(em, budget - em.evaluations):
                break
    if not em.in_last_round:
        _warn_unfinished(em)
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
    em = learn_filling_network(blind, time_limit, resumed)
    table = em.filler.fill(em.best.model, 1, (problem.seed,)).table
    if (table.weights == table.row_counts).all():
        table = replace(table, case_weights=None)
    return FilledFeatures(table, em.rounds, {STATE: pack(em.save())})


def _restored(problem: Problem, checkpoint: Checkpoint | None) -> StructuralEm:
    em = StructuralEm(problem)
    if checkpoint and not checkpoint.identity.from_other_release:
        em.restore(unpack(checkpoint.attachments[STATE]))
    return em


def _load_code(score: ScoreSpec, algorithms: Sequence[AlgorithmSpec]) -> None:
    """A worker imports this module to call it, so the filling's kernels are loaded too."""
    load_code(score, algorithms)


def _affords(em: StructuralEm, evaluations: int) -> bool:
    """Whether they are more than a round takes to start."""
    return evaluations > starting_cost(em.problem, em.start)


def _round_alone(em: StructuralEm, algorithm: AlgorithmSpec, clock: Clock, budget: int) -> Found:
    found = search_alone(em.problem, algorithm, clock.left(), em.start, budget)
    em.update(found.dag, found.evaluations, clock)
    return found


def _warn_unfinished(em: StructuralEm) -> None:
    _log.warning(f"EM had not levelled off when it stopped in round {len(em.rounds)}.")


def _log_round(em: StructuralEm) -> None:
    line = "EM round {}: log-likelihood {log_likelihood:,.1f}, score {score:,.1f}, {arcs:,} arcs."
    _log.info(line.format(len(em.rounds), **em.rounds[-1]))


def _shortened(spec: AlgorithmSpec, table: Table, last: bool) -> AlgorithmSpec:
    """`order-ga` gets few generations, unless the user says when it stops."""
    if spec.name != "order-ga" or spec.settings.generations or spec.settings.patience:
        return spec
    if table.numbers and table.arity.any():
        return replace(spec, values={**spec.values, "generations": MIXED_GENERATIONS[last]})
    return spec if last else replace(spec, values={**spec.values, "generations": GENERATIONS})
