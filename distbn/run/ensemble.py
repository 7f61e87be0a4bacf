"""`ensemble`: run the members, fuse them, and fit the result on all rows."""

import heapq
import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from cluster import interruption
from cluster.folder import Location
from distbn.data.read import Reading
from distbn.data.sources import Data
from distbn.data.stacking import read_tables
from distbn.data.table import Table
from distbn.errors import InputError
from distbn.graph.knowledge import NO_PREFERENCE
from distbn.history import HistoryRow
from distbn.limits import MAX_MEMBERS
from distbn.model.fit_set import fit_graph_set
from distbn.model.graph_set import GraphSet
from distbn.record import EnsembleRecord
from distbn.registry import AlgorithmSpec, ScoreSpec, find_algorithms
from distbn.run.checkpoint import CheckpointStore
from distbn.run.consensus import ConsensusResult, FittedConsensus, fit_consensus
from distbn.run.fusion import FusionRules
from distbn.run.identity import Identity
from distbn.run.job import Job, time_left
from distbn.run.members import MemberLearner, MemberRunner
from distbn.run.options import FUSION_DEFAULTS, EnsembleOptions
from distbn.scoring.budget import UNLIMITED
from distbn.search.problem import Problem
from ensemble.fusion import Fusion
from ensemble.members import Ensemble, Member
from ensemble.resampling import Blocks, Bootstrap, Counted, Resampler, Subsample
from ensemble.store import MemberStore
from ensemble.weighting import FULL_WEIGHT, WEIGHTINGS

if TYPE_CHECKING:
    from distbn.report.page import Section

TABLES = "tables"
"""The `resampling` of an ensemble that is given a list of tables."""
SCORE_FOR = {"bootstrap": "bdeu", "corrected": "perks", "subsample": "qnml", TABLES: "k2"}
CORRECTION = 0.5
"""What a bootstrap's repeated rows add to the log-likelihood for each parameter, and so what the
corrected bootstrap takes off (Steck and Jaakkola 2003)."""
MOST_STORED_MEMBERS = 1_000
"""For questions that average over the members. More would hardly change an answer."""
# A resample moves the best network far more than a long search does, so members search briefly.
MEMBER_SETTINGS: Mapping[str, Mapping[str, int]] = {
    "order-ga": {"generations": 3, "population": 4},
    "esl-ga+refine": {"generations": 5, "population": 10, "kicks": 20},
}

_log = logging.getLogger("distbn")


class EnsembleResult(ConsensusResult):
    """What `learn_ensemble` returns: a `Result`, with how far the members agree on each arc.

    Attributes:
        members: How many were fused.
        threshold: The strength that a kept arc exceeds.
        failures: The `repeat`, `member` and `reason` of each member that failed.
    """

    _record: EnsembleRecord

    def __init__(
        self,
        fitted: FittedConsensus,
        record: EnsembleRecord,
        history: Sequence[HistoryRow],
        members: MemberStore,
        identity: Identity,
    ) -> None:
        super().__init__(fitted, record, history)
        self.members, self.failures = record["members"], record["failures"]
        self._members, self._identity = members, identity

    def save(self, folder: Location) -> None:
        """Write the run's files into `folder`, with the members, so that it can be resumed."""
        store = CheckpointStore(folder)
        with store.running(self._identity):
            for batch in self._members.batches() if self._members else [[]]:
                store.add({"members": batch})
            store.save_result(self)

    def _sections(self) -> "list[Section]":
        from distbn.report.ensemble import members_section

        return [*super()._sections(), members_section(self._pairs, self._history, self._record)]


class EnsembleJob(Job[EnsembleOptions, EnsembleResult]):
    command, options_type = "ensemble", EnsembleOptions
    before_options: ClassVar[Mapping[str, Any]] = {"directions": "majority"}

    def __init__(self, data: Data | Reading, options: EnsembleOptions, *saved: Any) -> None:
        if isinstance(data, list | tuple):
            options = _for_tables(options, len(data))
        super().__init__(data, options, *saved)

    def choose_algorithms(self) -> list[AlgorithmSpec]:
        base, *others = find_algorithms(self.options.algorithm)
        if others:
            raise InputError("An ensemble has one base algorithm. Give --algorithm one name.")
        budget = dict(MEMBER_SETTINGS.get(base.name, {}))
        if any(name.endswith("patience") for name in self.options.set or {}):
            budget.pop("generations", None)
        return [replace(base, values={**budget, **base.values})]

    def choose_score(self) -> ScoreSpec:
        """A published method, or the paper's fusion, uses the method's own score."""
        (base,), options = self.algorithms, self.options
        ours = (base.name == "order-ga" or base.refine) and options.fusion == "presence"
        default = SCORE_FOR[options.resampling or "corrected"] if ours else base.score
        return options.find_score(default)

    def read(self, data: Data | Reading) -> Reading:
        if isinstance(data, list | tuple):
            return read_tables(data, self.options)
        return super().read(data)

    @cached_property
    def plan(self) -> dict[str, Any]:
        """The options that shape an ensemble, with their defaults filled in."""
        options, resampling = self.options, self.problem.score.load().resamplings[0]
        defaults = {"resampling": resampling, **FUSION_DEFAULTS[options.fusion]}
        plan = defaults | options.model_dump(include=set(defaults), exclude_none=True)
        # A member must at least afford to try each arc.
        affordable = self._budget // (options.repeats * self.problem.size**2 or 1)
        if (most := max(affordable, 1)) < plan["resamples"]:
            _log.warning(f"--max-evaluations pays for {most:,} of {plan['resamples']:,} resamples.")
            plan["resamples"] = most
        return plan

    @property
    def _budget(self) -> int:
        return min(self.options.max_evaluations or UNLIMITED, UNLIMITED)

    def check(self) -> None:
        if (members := self.plan["resamples"] * self.options.repeats) > MAX_MEMBERS:
            raise InputError(
                f"--resamples times --repeats is {members:,}; the limit is {MAX_MEMBERS:,}."
            )
        score, resampling = self.problem.score, self.plan["resampling"]
        if resampling not in (TABLES, *(possible := score.load().resamplings)):
            raise InputError(
                f"--resampling {resampling} is not available for {score.name}. Use "
                f"{' or '.join(possible)}, or another --score."
            )

    def may_change(self) -> tuple[str, ...]:
        """Their numbers decide which members get given tables, and their shares of a budget."""
        fixed = self.reading.parts or self.options.max_evaluations
        counts = () if fixed else ("resamples", "repeats")
        return *super().may_change(), "threshold", "directions", *counts

    def settings(self) -> dict[str, Any]:
        tables = {TABLES: self.reading.parts} if self.reading.parts else {}
        return super().settings() | self.plan | tables

    def execute(self, store: CheckpointStore) -> EnsembleResult:
        start, options, learner = time.perf_counter(), self.options, self._learner()
        counts, spent = (self.plan["resamples"], options.repeats), time.perf_counter() - start
        options = options.model_copy(update={"time_limit": time_left(options.time_limit, spent)})
        ensemble = Ensemble(learner, self._resampler(), *counts, options.seed)
        runner = MemberRunner(ensemble, store, options)
        runner.run()
        if interruption.requested() and not runner.members:
            raise KeyboardInterrupt
        if runner.left and not interruption.requested():
            _warn_of_time_limit(len(runner.members), ensemble.size)
        return self._fuse(runner, spent, learner.scored_table)

    def _learner(self) -> MemberLearner:
        penalty = CORRECTION if self.plan["resampling"] == "corrected" else 0
        problem = _with_members_prior(self.problem)
        (base,), members = self.algorithms, self.plan["resamples"] * self.options.repeats
        if not problem.data.has_blanks:
            return MemberLearner(problem, base, penalty, self._budget // members)
        from distbn.run.incomplete import EmMemberLearner, learn_filling_network

        em = learn_filling_network(self.problem, self.options.time_limit, None, self._budget)
        self.em_rounds, share = em.rounds, (self._budget - em.evaluations) // members
        return EmMemberLearner(problem, base, penalty, share, em.best, em.filled.table)

    def _resampler(self) -> Resampler:
        if self.reading.parts:
            return Blocks(self.reading.parts)
        kind = Subsample if self.plan["resampling"] == "subsample" else Bootstrap
        cases, counts = kind(self.problem.data.cases), self.problem.data.counts
        return cases if counts is None else Counted(cases, counts)

    def _fuse(self, runner: MemberRunner, spent: float, filled: Table) -> EnsembleResult:
        """`spent` is the seconds before the first member, and `filled` the table without blanks."""
        problem, plan, options, start = self.problem, self.plan, self.options, time.perf_counter()
        members = runner.members or runner.cut_short
        rules = FusionRules(problem, self._parent_limit())
        method = options.directions if options.fusion == "presence" else options.fusion
        fusion = Fusion(method, plan["weights"], plan["threshold"], options.repeats, rules)
        consensus, graphs = fusion.fuse(members), self._fit_members(members, rules, filled)
        fitted = fit_consensus(problem, rules, consensus, graphs, roughly=runner.left > 0)
        history = _history(members, self.algorithms[0].name)
        filling = sum(each["evaluations"] for each in self.em_rounds)
        stopped_early = "interrupted" if interruption.requested() else "time limit"
        common = self.record(
            score=fitted.score,
            seconds=spent + runner.seconds + time.perf_counter() - start,
            evaluations=filling + sum(row.evaluations for row in history),
            stopped=stopped_early if runner.left else "resamples",
            workers=runner.workers,
        )
        failures = [
            {"repeat": member_id.repeat, "member": member_id.number, "reason": reason}
            for member_id, reason in sorted(runner.failures.items())
        ]
        record = EnsembleRecord(
            **self.with_remarks(common, rules.dag_of(consensus.arcs)),
            members=len(members),
            failures=failures,
            threshold=consensus.threshold,
        )
        return EnsembleResult(fitted, record, history, runner.members, self.identity)

    def _fit_members(self, members: MemberStore, rules: FusionRules, filled: Table) -> GraphSet:
        """To all rows: a resample shows which graphs are plausible, and has no more to tell."""
        first = heapq.nsmallest(MOST_STORED_MEMBERS, members, key=lambda each: each.id[::-1])
        weigh = WEIGHTINGS[self.plan["weights"]]([each.result.score for each in first])
        weighted = (
            (rules.dag_of([*graph.compelled, *graph.reversible]), weight / FULL_WEIGHT)
            for graph, score, *_ in (each.result for each in first)
            if (weight := weigh(score))
        )
        return fit_graph_set(self.problem.data, filled, weighted, rules.fixed)

    def _parent_limit(self) -> int:
        """The paper holds the fused network to the cap of its members, where they have one."""
        limit = self.problem.max_parents
        if self.options.fusion == "paper":
            return min(limit, getattr(self.algorithms[0].settings, "parent_cap", limit))
        return limit


def _with_members_prior(problem: Problem) -> Problem:
    """`perks` charges little for a parent, so an arc gets prior odds of 1 to the other variables.

    Not beside beliefs: a low one, meant against its arc, would then count for it.
    """
    knowledge, others = problem.knowledge, len(problem.data.names) - 1
    has_prior = knowledge.beliefs or knowledge.sparsity != NO_PREFERENCE
    if problem.score.name != "perks" or has_prior or not others:
        return problem
    sparse = knowledge.model_copy(update={"sparsity": others / (others + 2)})
    return replace(problem, knowledge=sparse)


def _for_tables(options: EnsembleOptions, tables: int) -> EnsembleOptions:
    if not tables:
        raise InputError("The list of tables is empty.")
    if options.resampling is not None:
        raise InputError("A list of tables is not resampled. Leave out `resampling`.")
    resamples = options.resamples or max(tables // options.repeats, 1)
    if resamples * options.repeats != tables:
        raise InputError(
            f"Each member takes one table, but there are {tables:,} tables for {resamples:,} "
            f"resamples and {options.repeats:,} repeats."
        )
    return options.model_copy(update={"resamples": resamples, "resampling": TABLES})


def _warn_of_time_limit(finished: int, members: int) -> None:
    if finished:
        _log.warning(f"The time limit left only {finished:,} of {members:,} members to fuse.")
    else:
        _log.warning(
            "No member finished within the time limit. The network is from unfinished searches, "
            "and its strengths mean nothing."
        )


def _history(members: Iterable[Member], algorithm: str) -> list[HistoryRow]:
    """A row for each member: `epoch` is its repeat, and `island` its number."""
    return sorted(
        HistoryRow(
            epoch=member_id.repeat,
            island=member_id.number,
            algorithm=algorithm,
            best=result.score,
            evaluations=result.evaluations,
            immigrants=0,
            host=host,
            pid=pid,
            sources=[],
            generation=result.generations,
            seconds=seconds,
        )
        for member_id, result, seconds, host, pid in members
    )
