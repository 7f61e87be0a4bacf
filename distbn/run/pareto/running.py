"""`pareto`: search on islands, pool their fronts, and pick a member."""

import time

import numpy as np

from cluster.opening import open_pool
from distbn.classify.choice import choose
from distbn.run.learning import Progress, _archipelago, _history_rows, _settings, _why_stopped
from distbn.run.pareto.island import FrontFounder
from distbn.run.pareto.pooling import measured_baselines, pooled_front
from distbn.run.pareto.request import ParetoOptions
from distbn.run.pareto.result import OPTIMISM, ParetoResult
from distbn.run.request import Job
from distbn.run.result import HistoryRow, describe_run
from distbn.run.workers import choose_workers
from islands.archipelago import evolve


def run_pareto(job: Job, options: ParetoOptions, progress: Progress | None) -> ParetoResult:
    archipelago = _archipelago(job, options)
    workers = choose_workers(options, archipelago.islands, False)
    history: list[HistoryRow] = []
    with open_pool(workers, options.address) as pool:
        founder = FrontFounder(job.problem, job.entrants)
        for epoch in evolve(archipelago, founder, pool, options.time_limit):
            history += (rows := _history_rows(epoch))
            if progress:
                progress(rows)
    start = time.perf_counter()
    statuses = [report.status for report in epoch.reports]
    objective = job.entrants[0].settings.objective
    front = pooled_front(job.problem, [status.front for status in statuses], objective)
    picked = choose(front.points, options.pick)
    baselines = measured_baselines(job.problem, np.zeros(1, bool))
    record = describe_run(
        "pareto",
        job.reading,
        score=front.members[picked].mdl,
        error=front.members[picked].error,
        picked=picked,
        front=[member.row() for member in front.members],
        baselines={name: member.row() for name, member in baselines.items()},
        caveat=OPTIMISM,
        seconds=epoch.seconds + time.perf_counter() - start,
        evaluations=sum(status.evaluations for status in statuses),
        stopped_because=_why_stopped(job, epoch),
        settings=_settings(job, options, archipelago, history),
    )
    return ParetoResult(front, record, history)
