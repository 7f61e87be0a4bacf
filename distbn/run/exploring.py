"""A search on islands, from a job to what each island found. `learn` and `pareto` share it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

from cluster import interruption
from cluster.opening import open_pool
from distbn.errors import InputError
from distbn.history import HistoryRow
from distbn.run.island import Founder
from distbn.run.island_store import IslandStore
from distbn.run.keeping import Keeper
from distbn.run.options import LearnOptions
from distbn.run.request import Job
from distbn.run.workers import choose_workers
from distbn.search.problem import Candidate
from distbn.version import release
from islands.archipelago import Archipelago, Epoch, evolve

Progress = Callable[[Sequence[HistoryRow]], None]

MAY_CHANGE = ("generations", "time_limit", "max_evaluations", "pick")
"""On a resume: the budgets, and what only chooses among the results."""


@dataclass(frozen=True)
class Findings:
    statuses: Sequence[Any]
    earlier: Sequence[Candidate]
    """If the search was stopped early, the best networks from before a resume, else none."""
    history: Sequence[HistoryRow]
    stopped_because: str
    settings: dict[str, Any]
    origin: float  # on `time.perf_counter`, moved so as to leave out Ray and the last checkpoint

    def outcome(self) -> dict[str, Any]:
        """For `describe_run`. Its `seconds` run until this call."""
        return {
            "seconds": time.perf_counter() - self.origin,
            "evaluations": sum(status.evaluations for status in self.statuses),
            "stopped_because": self.stopped_because,
            "settings": self.settings,
        }


@contextmanager
def exploring(
    command: str,
    job: Job,
    options: LearnOptions,
    founder: Founder,
    keeper: Keeper,
    *,
    worth_ray: bool,
    progress: Progress | None,
) -> Iterator[Findings]:
    """Search, and hold the folder while the block makes the result and delivers it."""
    archipelago = _archipelago(job, options)
    settings = options.model_dump(exclude={"address"}) | asdict(archipelago) | job.settings()
    if options.max_evaluations:
        founder = replace(founder, budget=-(-options.max_evaluations // archipelago.islands))
    with keeper.running(command, job.reading, settings, MAY_CHANGE):
        store = IslandStore(keeper, founder, archipelago.islands)
        workers = choose_workers(options, archipelago.islands, worth_ray)
        with open_pool(workers, options.address, release) as pool:
            for epoch in evolve(
                archipelago,
                founder,
                pool,
                options.time_limit,
                start=store.snapshot,
                initial_migrants=store.settlers,
                on_snapshot=store.keep if keeper.folder else None,
            ):
                store.history += (rows := _history_rows(epoch))
                if progress:
                    progress(rows)
        yield Findings(
            statuses=[report.status for report in epoch.reports],
            earlier=() if epoch.finished else store.earlier,
            history=store.history,
            stopped_because=_why_stopped(founder, epoch),
            settings=settings | {"workers": len({(row.host, row.pid) for row in rows})},
            origin=time.perf_counter() - epoch.seconds,
        )


def _archipelago(job: Job, options: LearnOptions) -> Archipelago:
    algorithms = [entrant.algorithm for entrant in job.entrants]
    islands = options.islands or max(len(algorithms), *(each.islands for each in algorithms))
    if islands < len(algorithms):
        raise InputError(f"{len(algorithms)} algorithms need at least as many --islands.")
    migrate_every = options.migrate_every or min(each.migrate_every for each in algorithms)
    return Archipelago(islands, options.topology, migrate_every, options.migrants, options.seed)


def _history_rows(epoch: Epoch) -> list[HistoryRow]:
    return [
        HistoryRow(
            epoch=epoch.number,
            island=report.island,
            algorithm=report.status.algorithm,
            best=report.status.score,
            evaluations=report.status.evaluations,
            immigrants=report.immigrants,
            host=report.host,
            pid=report.pid,
            sources=list(epoch.sources[report.island]) if report.immigrants else [],
            generation=report.status.generation,
            seconds=epoch.seconds,
            best_generation=report.status.best_generation,
        )
        for report in epoch.reports
    ]


def _why_stopped(founder: Founder, last: Epoch) -> str:
    if not last.finished:
        return "interrupted" if interruption.requested() else "time limit"
    if founder.budget and any(each.status.evaluations >= founder.budget for each in last.reports):
        return "evaluations"
    budgeted = all(entrant.settings.generations for entrant in founder.entrants)
    return "generations" if budgeted else "converged"
