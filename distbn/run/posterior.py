"""`posterior`: sample networks on ladders of chains, and average over them."""

import copy
import logging
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cluster import interruption
from cluster.pool import WorkerPool
from distbn.graph.knowledge import NO_PREFERENCE, Knowledge
from distbn.history import HistoryRow
from distbn.posterior.agreement import compare
from distbn.posterior.chain import Status
from distbn.posterior.diagnostics import Diagnostics, diagnose, doubts
from distbn.posterior.findings import agreement_of, ladder_of
from distbn.posterior.plan import LEAST_ROUNDS, Plan, round_sweeps
from distbn.record import ConsensusRecord
from distbn.registry import ALGORITHMS, GAUSSIAN_SCORES, AlgorithmSpec, ScoreSpec, plugin_digests
from distbn.run.averaging import Average, AveragedResult, average_sample
from distbn.run.checkpoint import Checkpoint, CheckpointStore
from distbn.run.job import Job, time_left
from distbn.run.posterior_islands import ChainFactory, Outcome, Sampling
from distbn.run.posterior_options import (
    DEFAULT_SCORE,
    GAUSSIAN_SCORE,
    SEARCH_GENERATIONS,
    SIZE_PRIOR,
    PosteriorOptions,
)
from distbn.run.workers import RAY_SECONDS, choose_workers, open_workers
from distbn.search.problem import Problem
from islands.snapshot import pack

if TYPE_CHECKING:
    from distbn.report.page import Section

# From about these many variables, a run takes longer than RAY_SECONDS, or than a few seconds.
RAY_VARIABLES, THREAD_VARIABLES = 300, 30
SEARCH_SHARE = 0.25
"""Of a time limit, for the ladders' searches together."""
FILLED = (
    "The blanks were filled from one network, and the sampler takes what was filled for data. So "
    "the strengths are approximate: too sure of that network's arcs, the more so the more is blank."
)
_IDLE = (
    "There are %d chains, so only as many of the %d workers are used. A new run with more "
    "--temperatures or --ladders has more."
)

_log = logging.getLogger("distbn")


class PosteriorRecord(ConsensusRecord):
    diagnostics: Diagnostics


class PosteriorResult(AveragedResult):
    """What `learn_posterior` returns: a `Result` for the consensus of the sampled networks.

    Attributes:
        threshold: The strength that a kept arc exceeds.
        diagnostics: Whether the ladders `agreed`, their largest `disagreement` on an arc, the
            `least_effective_size`, and more, as in run.json.
    """

    _record: PosteriorRecord

    def __init__(
        self, average: Average, record: PosteriorRecord, history: Sequence[HistoryRow]
    ) -> None:
        super().__init__(average, record, history)
        self.diagnostics = copy.deepcopy(record["diagnostics"])

    def _sections(self) -> "list[Section]":
        from distbn.report.posterior import sampling_section

        found, ladders = self._record["diagnostics"], self.settings["ladders"]
        return [*super()._sections(), sampling_section(found, self._history, ladders)]

    def _warnings(self) -> list[str]:
        return _caveats(self._record)


class SamplingProgress(NamedTuple):
    """What `progress` is told after each round of sweeps."""

    sweeps: int
    most_sweeps: int
    disagreement: float | None  # when it was last measured

    def __str__(self) -> str:
        if not self.sweeps:
            return "found the networks to start from"
        gap = "" if self.disagreement is None else f", ladders differ by {self.disagreement:.3f}"
        return f"{self.sweeps:,} sweeps{gap}"


class PosteriorJob(Job[PosteriorOptions, PosteriorResult]):
    command, options_type = "posterior", PosteriorOptions
    per_invocation = ("time_limit", "sweeps", "max_sweeps")

    def choose_algorithms(self) -> list[AlgorithmSpec]:
        return [replace(ALGORITHMS["order-ga"], values={"generations": SEARCH_GENERATIONS})]

    def choose_score(self) -> ScoreSpec:
        return self.options.find_score(DEFAULT_SCORE)

    def make_problem(self, score: ScoreSpec, knowledge: Knowledge, max_parents: int) -> Problem:
        """A mixed table has no marginal likelihood here, so its default gives way to BIC."""
        table = self.reading.table
        if table.numbers and (table.arity <= 1).all() and not (score.named or score.penalty):
            score = replace(score, name=GAUSSIAN_SCORE, home=GAUSSIAN_SCORES[GAUSSIAN_SCORE])
        return super().make_problem(score, knowledge, max_parents)

    @cached_property
    def size_prior(self) -> float:
        default = SIZE_PRIOR if self.problem.knowledge.sparsity == NO_PREFERENCE else 0.0
        return default if self.options.size_prior is None else self.options.size_prior

    @cached_property
    def plan(self) -> Plan:
        options, nodes = self.options, self.problem.size
        sweeps = options.sweeps or options.max_sweeps
        tolerance = None if options.sweeps else options.tolerance
        return Plan(
            nodes, options.ladders, options.temperatures, sweeps, tolerance, round_sweeps(nodes)
        )

    def may_change(self) -> tuple[str, ...]:
        return *super().may_change(), "tolerance", "threshold"

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"size_prior": self.size_prior}

    def execute(self, store: CheckpointStore) -> PosteriorResult:
        start, resumed = time.perf_counter(), next(store.checkpoints(), None)
        problem, attachments = self._without_blanks(resumed)
        spent = time.perf_counter() - start
        limit = time_left(self.options.time_limit, spent)
        sampling = Sampling(self.make_factory(problem, limit), store, attachments)
        if resumed:
            sampling.resume(resumed)
        with self._open_pool() as pool:
            self._sample(sampling, pool, limit)
        return self._average(problem, sampling.outcome(), sampling.history, spent)

    def make_factory(self, problem: Problem, time_limit: float | None = None) -> ChainFactory:
        search_seconds = time_limit and time_limit * SEARCH_SHARE / self.plan.ladders
        return ChainFactory(problem, self.plan, self.size_prior, self.algorithms[0], search_seconds)

    def _without_blanks(self, resumed: Checkpoint | None) -> tuple[Problem, dict[str, bytes]]:
        """With what a checkpoint needs to give the same table again."""
        if not self.problem.data.has_blanks:
            return self.problem, {}
        from distbn.run.incomplete import STATE, learn_filling_network

        em = learn_filling_network(self.problem, self.options.time_limit, resumed)
        self.em_rounds, saved = em.rounds, em.save()
        em.restore(saved)  # as after a resume
        return replace(self.problem, data=em.filled.table), {STATE: pack(saved)}

    def _open_pool(self) -> AbstractContextManager[WorkerPool]:
        """A plug-in holds Python's lock, and need not be safe to run on several threads."""
        options, nodes = self.options, self.plan.nodes
        ray = nodes >= RAY_VARIABLES and (options.time_limit or RAY_SECONDS) >= RAY_SECONDS
        threads = nodes >= THREAD_VARIABLES and not plugin_digests(self.problem.score)
        asked, chains = options.workers, self.plan.chains
        if asked and asked > chains:
            _log.warning(_IDLE, chains, asked)
            asked = chains
        workers = choose_workers(asked, options.address, chains, ray, threads)
        return open_workers(workers, options.address)

    def _sample(self, sampling: Sampling, pool: WorkerPool, time_limit: float | None) -> None:
        show, gap = self.options.progress, None
        for epoch in sampling.run(pool, time_limit):
            statuses: list[Status] = [report.status for report in epoch.reports]
            if show and (agreement := agreement_of(statuses, self.plan)):
                gap = float(agreement.gaps.max(initial=0))
            if show:
                show(SamplingProgress(statuses[0].sweeps, self.plan.most_sweeps, gap))

    def _average(
        self, sampled: Problem, outcome: Outcome, history: Sequence[HistoryRow], spent: float
    ) -> PosteriorResult:
        """`spent` is the seconds before the sampling."""
        start, problem, hurried = time.perf_counter(), self.problem, not outcome.finished
        graphs = np.concatenate([memory.graphs() for memory in outcome.memories])
        filled = sampled.data if problem.data.has_blanks else None
        average = average_sample(problem, graphs, None, self.options.threshold, filled, hurried)
        diagnostics = self._diagnose(outcome, len(graphs))
        common = self.record(
            score=average.score,
            seconds=spent + outcome.seconds + time.perf_counter() - start,
            evaluations=sum(status.evaluations for status in outcome.statuses),
            stopped=self._why_stopped(outcome, diagnostics["agreed"]),
            workers=outcome.workers,
        )
        record = PosteriorRecord(
            **self.with_remarks(common, average.dag),
            threshold=average.threshold,
            diagnostics=diagnostics,
        )
        for caveat in _caveats(record):
            _log.warning("%s", caveat)
        return PosteriorResult(average, record, history)

    def _diagnose(self, outcome: Outcome, graphs: int) -> Diagnostics:
        plan, agreement, agreed = self.plan, None, False
        if sweeps := min(memory.trace.sweeps for memory in outcome.memories):
            estimates = [each.batches.estimate(plan.round_sweeps) for each in outcome.memories]
            agreement, long_enough = compare(estimates), sweeps >= LEAST_ROUNDS * plan.round_sweeps
            agreed = long_enough and agreement.tolerance_met <= self.options.tolerance
        ladder = ladder_of(outcome.statuses, plan)[0].tolist()
        return diagnose(agreement, agreed, self.problem.table.names, sweeps, graphs, ladder)

    def _why_stopped(self, outcome: Outcome, agreed: bool) -> str:
        if not outcome.finished:
            return "interrupted" if interruption.requested() else "time limit"
        return "converged" if agreed and not self.options.sweeps else "sweeps"


def _caveats(record: PosteriorRecord) -> list[str]:
    filled = [FILLED] if record.get("em_rounds") else []
    return [*doubts(record["diagnostics"], record["settings"]["tolerance"]), *filled]
