"""`learn`: search on islands, and keep the best network that any of them finds."""

import logging

from distbn.data.summary import plural
from distbn.report.strength import score_losses
from distbn.run.exploring import Progress, exploring
from distbn.run.finishing import finish
from distbn.run.island import Founder
from distbn.run.keeping import Keeper
from distbn.run.options import LearnOptions
from distbn.run.request import Job
from distbn.run.result import Result, describe_run
from distbn.run.workers import RAY_SECONDS
from distbn.search.problem import in_nats

# A search outlasts Ray's start-up several times over from about this size.
RAY_VARIABLES = 400
RAY_VARIABLE_GENERATIONS = 100_000
RAY_CELLS = 10_000_000

_log = logging.getLogger("distbn")


def run_learning(
    job: Job, options: LearnOptions, progress: Progress | None, keeper: Keeper | None = None
) -> Result:
    problem, keeper = job.problem, keeper or Keeper()
    founder, worth_ray = Founder(problem, job.entrants), _worth_ray(job, options)
    with exploring(
        "learn", job, options, founder, keeper, worth_ray=worth_ray, progress=progress
    ) as found:
        best = founder.elite(found.statuses, found.earlier)[0]
        dag = problem.dag_of(best.graph)
        network, outcome = finish(problem, dag), found.outcome()
        if not network.arcs:
            _explain_no_arcs(job, found.stopped_because)
        record = describe_run("learn", job.reading, score=in_nats(best.total), **outcome)
        losses = score_losses(problem.data, dag, problem.score, problem.ess)
        keeper.deliver(result := Result(network, record, found.history, losses))
    return result


def _worth_ray(job: Job, options: LearnOptions) -> bool:
    if options.time_limit is not None and options.time_limit < RAY_SECONDS:
        return False
    variables = len(job.problem.data.variables)
    if variables * job.problem.data.rows >= RAY_CELLS:
        return True
    if options.generations:
        return variables * options.generations >= RAY_VARIABLE_GENERATIONS
    return variables >= RAY_VARIABLES


def _explain_no_arcs(job: Job, stopped_because: str) -> None:
    if stopped_because == "time limit":
        _log.warning("The network has no arcs: none was found within the time limit.")
    elif stopped_because != "interrupted":
        _log.warning(
            "The network has no arcs: none that is allowed improved the %s score on %s.",
            job.problem.score,
            plural(job.problem.data.rows, "row"),
        )
