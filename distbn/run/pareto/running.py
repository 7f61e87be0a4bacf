"""`pareto`: search on islands, pool their fronts, and pick a member."""

import math
from dataclasses import replace

from distbn.classify.choice import choose
from distbn.errors import InputError
from distbn.run.exploring import Findings, Progress, exploring
from distbn.run.keeping import Keeper
from distbn.run.learning import RAY_SECONDS
from distbn.run.pareto.island import FrontFounder
from distbn.run.pareto.pooling import measured, measured_baselines, pool
from distbn.run.pareto.request import ParetoJob, ParetoOptions
from distbn.run.pareto.result import OPTIMISM, Front, ParetoResult
from distbn.run.result import describe_run
from islands.timer import halt_after

# Roughly what one evaluation costs, for choosing whether to start Ray.
SECONDS_A_VOTE = 4e-9
SECONDS_A_BIT = 1e-8

SECONDS_FOR_BASELINES = 1.0
"""After a search that was stopped early. They are only drawn for comparison."""


def run_pareto(
    job: ParetoJob, options: ParetoOptions, progress: Progress | None, keeper: Keeper
) -> ParetoResult:
    founder, worth_ray = FrontFounder(job.problem, job.entrants), _worth_ray(job, options)
    with exploring(
        "pareto", job, options, founder, keeper, worth_ray=worth_ray, progress=progress
    ) as found:
        front = _front(job, found)
        picked, outcome = _pick(front, options.pick, keeper), found.outcome()
        hurried = found.stopped_because in ("time limit", "interrupted")
        with halt_after(SECONDS_FOR_BASELINES if hurried else math.inf) as halt:
            baselines = measured_baselines(job.problem, halt)
        record = describe_run(
            "pareto",
            job.reading,
            score=front.members[picked].mdl,
            error=front.members[picked].error,
            caveat=OPTIMISM,
            picked=picked,
            front=[member.row() for member in front.members],
            baselines={name: member.row() for name, member in baselines.items()},
            **outcome,
        )
        keeper.deliver(result := ParetoResult(front, record, found.history))
    return result


def _front(job: ParetoJob, found: Findings) -> Front:
    """A search for one objective alone keeps only its best."""
    graphs = pool(job.problem, [status.front for status in found.statuses], found.earlier)
    kept = {"both": graphs, "mdl": graphs[:1], "error": graphs[-1:]}[job.search.objective]
    members = [measured(job.problem, graph) for graph in kept]
    return Front(replace(job.problem), members)  # a copy, so that a result holds on to no caches


def _pick(front: Front, pick: str | int, keeper: Keeper) -> int:
    try:
        return choose(front.points, pick)
    except InputError as error:
        saved = " The search is saved: pass --resume with another --pick." if keeper.folder else ""
        raise InputError(f"{error}{saved}") from None


def _worth_ray(job: ParetoJob, options: ParetoOptions) -> bool:
    problem, islands = job.problem, options.islands or job.entrants[0].algorithm.islands
    evaluations = min(islands * job.search.evaluations, options.max_evaluations or math.inf)
    votes = problem.table.rows * (problem.table.arity[problem.class_node] - 1)
    seconds = evaluations * (votes * SECONDS_A_VOTE + problem.size**2 * SECONDS_A_BIT)
    return min(seconds, options.time_limit or math.inf) >= RAY_SECONDS
