"""`ensemble`: run the members, fuse them, and fit the result on all rows."""

import logging
import time
from collections.abc import Iterable, Sequence

from distbn.errors import listing
from distbn.history import HistoryRow
from distbn.run.ensemble.learner import BaseLearner
from distbn.run.ensemble.muster import Muster, Progress
from distbn.run.ensemble.request import EnsembleJob
from distbn.run.ensemble.result import EnsembleResult, Strength
from distbn.run.ensemble.rules import FusionRules
from distbn.run.finishing import finish
from distbn.run.keeping import Keeper
from distbn.run.result import describe_run
from distbn.run.scoring import score_dag
from ensemble.fusion import Consensus, Fusion
from ensemble.graphs import Arc
from ensemble.members import Ensemble, Member

_log = logging.getLogger("distbn")


def run_ensemble(job: EnsembleJob, progress: Progress | None, keeper: Keeper) -> EnsembleResult:
    problem, plan, (entrant,) = job.base.problem, job.plan, job.base.entrants
    learner = BaseLearner(problem, entrant, corrected=plan.resampling == "corrected")
    ensemble = Ensemble(learner, job.resampler, plan.resamples, plan.repeats, problem.seed)
    with keeper.running("ensemble", job.base.reading, job.settings(), job.may_change):
        muster = Muster(ensemble, keeper, progress)
        muster.gather(job.options)
        if muster.members:  # else the run was interrupted, which the keeper raises
            keeper.deliver(result := _fuse(job, muster))
    return result


def _fuse(job: EnsembleJob, muster: Muster) -> EnsembleResult:
    problem, plan, start = job.base.problem, job.plan, time.perf_counter()
    rules = FusionRules(problem, _parent_limit(job))
    fusion = Fusion(plan.fusion, plan.weights, plan.threshold, plan.repeats, rules)
    consensus = fusion.fuse(muster.members)
    _explain(consensus, rules)
    dag = rules.dag_of(consensus.arcs)
    network = finish(problem, dag)
    history = _history(muster.members, job.base.entrants[0].name)
    record = describe_run(
        "ensemble",
        job.base.reading,
        score=score_dag(problem.data, dag, problem.score, problem.ess),
        seconds=muster.seconds + time.perf_counter() - start,
        evaluations=sum(row.evaluations for row in history),
        stopped_because="interrupted" if muster.left else "resamples",
        members=len(muster.members),
        failures=[
            {"repeat": seat.repeat, "member": seat.number, "reason": reason}
            for seat, reason in sorted(muster.failures.items())
        ],
        threshold=consensus.threshold,
        settings=job.settings() | {"workers": muster.workers},
    )
    pairs = [Strength(*rules.named(arc), *shares) for arc, *shares in consensus.strengths]
    return EnsembleResult(network, record, history, pairs, muster.members, job.base.reading)


def _parent_limit(job: EnsembleJob) -> int:
    """The paper holds the fused network to the cap of its members, where they have one."""
    limit, (entrant,) = job.base.problem.max_parents, job.base.entrants
    if job.plan.fusion == "paper":
        return min(limit, getattr(entrant.settings, "parent_cap", limit))
    return limit


def _explain(consensus: Consensus, rules: FusionRules) -> None:
    def arrows(arcs: Sequence[Arc]) -> str:
        return listing(" -> ".join(rules.named(arc)) for arc in arcs)

    reason = "to avoid a cycle or too many parents"
    if consensus.turned:
        _log.warning("Turned against most members, %s: %s.", reason, arrows(consensus.turned))
    if consensus.dropped:
        _log.warning("Above the threshold but left out, %s: %s.", reason, arrows(consensus.dropped))
    if not consensus.arcs and not consensus.dropped:
        _log.warning(
            "The network has no arcs: none is above the threshold, %g.", consensus.threshold
        )


def _history(members: Iterable[Member], algorithm: str) -> list[HistoryRow]:
    """A member is an island that lives for one epoch, which is its repeat."""
    return sorted(
        HistoryRow(
            epoch=seat.repeat,
            island=seat.number,
            algorithm=algorithm,
            best=finding.score,
            evaluations=finding.evaluations,
            immigrants=0,
            host=host,
            pid=pid,
            sources=[],
            generation=finding.generations,
            seconds=seconds,
        )
        for seat, finding, seconds, host, pid in members
    )
