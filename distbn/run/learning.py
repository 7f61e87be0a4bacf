"""`learn`: search on islands, and keep the best network that any of them finds."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from cluster.opening import open_pool
from distbn.errors import InputError
from distbn.run.finishing import finish
from distbn.run.island import Founder, Status
from distbn.run.options import LearnOptions
from distbn.run.request import Job
from distbn.run.result import HistoryRow, Result, describe_run
from distbn.run.workers import choose_workers
from distbn.search.problem import in_nats
from islands.archipelago import Archipelago, Epoch, evolve

Progress = Callable[[Sequence[HistoryRow]], None]

# A search outlasts Ray's start-up several times over from about this size.
RAY_VARIABLES = 400
RAY_VARIABLE_GENERATIONS = 100_000
RAY_SECONDS = 15

_log = logging.getLogger("distbn")


def run_learning(job: Job, options: LearnOptions, progress: Progress | None) -> Result:
    archipelago = _archipelago(job, options)
    workers = choose_workers(options, archipelago.islands, _worth_ray(job, options))
    history: list[HistoryRow] = []
    with open_pool(workers, options.address) as pool:
        founder = Founder(job.problem, job.entrants)
        for epoch in evolve(archipelago, founder, pool, options.time_limit):
            history += (rows := _history_rows(epoch))
            if progress:
                progress(rows)
    start = time.perf_counter()
    statuses: list[Status] = [report.status for report in epoch.reports]
    best = max((status.best for status in statuses), key=lambda candidate: candidate.total)
    network = finish(job.problem, job.problem.dag_of(best.graph))
    stopped_because = _why_stopped(job, epoch)
    if not network.arcs:
        _explain_no_arcs(job, stopped_because)
    record = describe_run(
        "learn",
        job.reading,
        score=in_nats(best.total),
        seconds=epoch.seconds + time.perf_counter() - start,
        evaluations=sum(status.evaluations for status in statuses),
        stopped_because=stopped_because,
        settings=_settings(job, options, archipelago, history),
    )
    return Result(network, record, history)


def _archipelago(job: Job, options: LearnOptions) -> Archipelago:
    algorithms = [entrant.algorithm for entrant in job.entrants]
    islands = options.islands or max(len(algorithms), *(each.islands for each in algorithms))
    if islands < len(algorithms):
        raise InputError(f"{len(algorithms)} algorithms need at least as many --islands.")
    migrate_every = options.migrate_every or min(each.migrate_every for each in algorithms)
    return Archipelago(islands, options.topology, migrate_every, options.migrants, options.seed)


def _worth_ray(job: Job, options: LearnOptions) -> bool:
    if options.time_limit is not None and options.time_limit < RAY_SECONDS:
        return False
    variables = len(job.problem.data.variables)
    if options.generations:
        return variables * options.generations >= RAY_VARIABLE_GENERATIONS
    return variables >= RAY_VARIABLES


def _history_rows(epoch: Epoch) -> list[HistoryRow]:
    return [
        HistoryRow(
            epoch=epoch.number,
            island=report.island,
            algorithm=report.status.algorithm,
            best=in_nats(report.status.best.total),
            evaluations=report.status.evaluations,
            immigrants=report.immigrants,
            host=report.host,
            pid=report.pid,
            sources=list(epoch.sources[report.island]) if report.immigrants else [],
            generation=report.status.generation,
            seconds=epoch.seconds,
        )
        for report in epoch.reports
    ]


def _why_stopped(job: Job, last: Epoch) -> str:
    if not last.finished:
        return "time limit"
    budgeted = all(entrant.settings.generations for entrant in job.entrants)
    return "generations" if budgeted else "converged"


def _explain_no_arcs(job: Job, stopped_because: str) -> None:
    if stopped_because == "time limit":
        _log.warning("The network has no arcs: none was found within the time limit.")
    else:
        _log.warning(
            "The network has no arcs: none that is allowed improved the %s score on %d rows.",
            job.problem.score,
            job.problem.data.rows,
        )


def _settings(
    job: Job, options: LearnOptions, archipelago: Archipelago, history: Sequence[HistoryRow]
) -> dict[str, Any]:
    used = {"workers": len({(row.host, row.pid) for row in history})}
    return options.model_dump(exclude={"address"}) | asdict(archipelago) | used | job.settings()
