"""A search on islands, with its checkpoints. `learn` and `pareto` share it."""

import logging
import time
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import pyarrow as pa

from cluster import interruption
from cluster.pool import WorkerPool
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.history import HistoryRow, as_parquet, as_table, parse_history
from distbn.record import RunRecord
from distbn.registry import AlgorithmSpec
from distbn.run.checkpoint import Checkpoint, CheckpointStore
from distbn.run.job import Job, JobResult, time_left
from distbn.run.options import IslandOptions
from distbn.run.population import IslandFactory, Status
from distbn.run.workers import choose_workers, open_workers
from distbn.search.problem import Candidate, Problem
from islands.archipelago import Epoch, evolve
from islands.host import Report
from islands.snapshot import SavedIsland, Snapshot
from islands.topology import Archipelago

HISTORY, SHARED, EXCHANGE = "history.parquet", "shared.npy.zst", "exchange.npy.zst"

IslandJobOptions = TypeVar("IslandJobOptions", bound=IslandOptions)

_log = logging.getLogger("distbn")


@dataclass(frozen=True)
class Outcome:
    statuses: Sequence[Any]
    earlier: Sequence[Candidate]
    """If the search was stopped early, the best networks from before a resume, else none."""
    history: Sequence[HistoryRow]
    stopped_because: str
    workers: int
    evaluations: int
    start: float  # on `time.perf_counter`, moved so as to leave out Ray and the last checkpoint

    @property
    def stopped_early(self) -> bool:
        return self.stopped_because in ("time limit", "interrupted")


class IslandJob(Job[IslandJobOptions, JobResult]):
    per_invocation = ("generations", "time_limit", "max_evaluations", "pick")
    factory_type: ClassVar[type[IslandFactory]] = IslandFactory

    @abstractmethod
    def worth_ray(self) -> bool:
        """Whether the search is long enough to start Ray for."""

    def worth_threads(self) -> bool:
        """Whether, without Ray, it is long enough to build a copy of the caches for each core."""
        return False

    def choose_lag(self, divided: bool) -> int:
        """`divided` is whether all islands divide the work of one search."""
        return 0

    @cached_property
    def archipelago(self) -> Archipelago:
        options, algorithms = self.options, self.algorithms
        topology = options.topology or algorithms[0].topology
        one_team = len(algorithms) == 1 and topology != "none" and options.migrants > 0
        team_islands = algorithms[0].team_islands if one_team else None
        islands = team_islands or max(each.islands for each in algorithms)
        if budget := options.max_evaluations:
            islands = min(islands, budget // self.factory_type.useful_share(self.problem))
        return Archipelago(
            islands=options.islands or max(islands, len(algorithms)),
            topology=topology,
            migrate_every=options.migrate_every or min(each.migrate_every for each in algorithms),
            migrants=options.migrants,
            seed=options.seed,
            lag=self.choose_lag(divided=team_islands is not None),
        )

    @cached_property
    def factory(self) -> IslandFactory:
        return self.make_factory(self.problem, self.algorithms, self.options.max_evaluations)

    def make_factory(
        self, problem: Problem, algorithms: Sequence[AlgorithmSpec], evaluations: int | None
    ) -> IslandFactory:
        islands = self.archipelago.islands
        connected = self.archipelago.emigrants and islands
        return self.factory_type(problem, algorithms, evaluations, connected, islands=islands)

    def check(self) -> None:
        if self.archipelago.islands < len(self.algorithms):
            raise InputError(f"{len(self.algorithms)} algorithms need at least as many --islands.")

    def settings(self) -> dict[str, Any]:
        return super().settings() | asdict(self.archipelago)

    def search(
        self, store: CheckpointStore, spent: float = 0.0, attachments: Mapping[str, bytes] = {}
    ) -> Outcome:
        """After `spent` seconds of other work, whose `attachments` go into each checkpoint."""
        saved = IslandCheckpoints(store, self.factory, self.archipelago, attachments)
        if checkpoint := next(store.checkpoints(), None):
            saved.resume(checkpoint)
        else:
            saved.begin(spent, None)
        with self.open_pool() as pool:
            return self.evolve(saved, pool, time_left(self.options.time_limit, spent))

    def open_pool(self) -> AbstractContextManager[WorkerPool]:
        options, worth = self.options, (self.worth_ray(), self.worth_threads())
        workers = choose_workers(options.workers, options.address, self.archipelago.islands, *worth)
        return open_workers(workers, options.address)

    def evolve(
        self, saved: "IslandCheckpoints", pool: WorkerPool, time_limit: float | None
    ) -> Outcome:
        _warn_of_small_budget(saved.factory)
        for epoch in evolve(
            self.archipelago,
            saved.factory,
            pool,
            time_limit,
            start=saved.snapshot,
            initial_migrants=saved.initial_migrants,
            on_snapshot=saved.save if saved.store.folder else None,
        ):
            statuses = [report.status for report in epoch.reports]
            if epoch.last:
                statuses = saved.factory.after_exchange(statuses)
            saved.history += (rows := _history_rows(epoch, statuses))
            if self.options.progress:
                self.options.progress(rows)
        return Outcome(
            statuses=statuses,
            earlier=() if epoch.finished else saved.earlier,
            history=saved.history,
            stopped_because=self._why_stopped(epoch),
            workers=len({(row.host, row.pid) for row in rows}),
            evaluations=sum(status.evaluations for status in statuses),
            start=time.perf_counter() - epoch.seconds,
        )

    def search_record(self, outcome: Outcome, dag: Dag, score: float) -> RunRecord:
        """Its `seconds` run until this call."""
        seconds = time.perf_counter() - outcome.start
        stopped, workers = outcome.stopped_because, outcome.workers
        record = self.record(score, seconds, outcome.evaluations, stopped, workers)
        return self.with_remarks(record, dag)

    def _why_stopped(self, last: Epoch) -> str:
        if not last.finished:
            return "interrupted" if interruption.requested() else "time limit"
        if any(each.status.out_of_budget for each in last.reports):
            return "evaluations"
        counted = all(each.settings.generations for each in self.algorithms)
        return "generations" if counted else "converged"


class IslandCheckpoints:
    """A checkpoint is a snapshot, the history before it, and the best networks."""

    def __init__(
        self,
        store: CheckpointStore,
        factory: IslandFactory,
        archipelago: Archipelago,
        attachments: Mapping[str, bytes] = {},
    ) -> None:
        self.store, self.factory, self._attachments = store, factory, attachments
        self.snapshot = Snapshot(0, 0.0, [SavedIsland()] * archipelago.islands)
        self.history: list[HistoryRow] = []
        self.earlier: Sequence[Candidate] = ()  # the best networks of earlier invocations
        self.initial_migrants: Sequence[Candidate] = ()  # the same, if islands are not restored
        self._history_table: pa.Table | None = None
        self._resumed: Mapping[str, Any] = {}  # so that what a proof added to it is saved again

    def begin(self, seconds: float, start: Dag | None) -> None:
        """After so many seconds of other work, and perhaps from a network."""
        problem, self.snapshot = self.factory.problem, self.snapshot._replace(seconds=seconds)
        self.initial_migrants = [problem.candidate(problem.graph_of(start))] if start else []

    def save(self, snapshot: Snapshot | None, reports: Sequence[Report]) -> None:
        """With no new snapshot, the last one is written again, with better networks."""
        if snapshot is not None:
            self.snapshot, self.initial_migrants = snapshot, ()
        elif self.initial_migrants:
            return  # the checkpoint that they came from is still the place to start from
        epoch, seconds, islands, shared, exchange = self.snapshot
        elite = self.factory.elite([report.status for report in reports], self.earlier)
        progress = {
            **self._resumed,
            "networks": [self.factory.problem.dag_of(each.graph).arcs for each in elite],
            "epoch": epoch,
            "seconds": seconds,
            "islands": [island[1:] for island in islands],
        }
        files = {_file(number): island.state for number, island in enumerate(islands)}
        files |= {SHARED: shared, EXCHANGE: exchange, **self._attachments}
        states = {name: state for name, state in files.items() if state}
        self.store.supersede(progress, {HISTORY: self._history_before(epoch), **states})

    def resume(self, checkpoint: Checkpoint) -> None:
        problem = self.factory.problem
        progress, files = checkpoint.progress, checkpoint.attachments
        dags = [Dag(problem.data.names, map(tuple, arcs)) for arcs in progress["networks"]]
        self.earlier = [problem.candidate(problem.graph_of(dag)) for dag in dags]
        if checkpoint.identity.from_other_release:
            self.initial_migrants = self.earlier
            _log.warning(
                "distbn %s wrote this checkpoint, so the search starts again from its networks.",
                checkpoint.identity.release,
            )
            return
        islands = [
            SavedIsland(files.get(_file(island)), *counts)
            for island, counts in enumerate(progress["islands"])
        ]
        common = files.get(SHARED), files.get(EXCHANGE)
        self.snapshot = Snapshot(progress["epoch"], progress["seconds"], islands, *common)
        self.history, self._resumed = parse_history(files[HISTORY]), progress
        _log.info("Resuming in epoch %d, after %.1f s of search.", *self.snapshot[:2])

    def _history_before(self, epoch: int) -> bytes:
        """Rows are converted once, so that a long history does not make checkpoints slow."""
        known = as_table([]) if self._history_table is None else self._history_table
        end = bisect_left(self.history, epoch, key=lambda row: row.epoch)
        self._history_table = pa.concat_tables([known, as_table(self.history[len(known) : end])])
        return as_parquet(self._history_table)


def _warn_of_small_budget(factory: IslandFactory) -> None:
    if factory.budget and factory.budget < factory.least_budget:
        _log.warning(
            f"--max-evaluations {factory.budget} is too small to score one network"
            f"{f' on each of {factory.islands} islands' if factory.islands > 1 else ''}. "
            f"With its start, that takes {factory.least_budget:,} evaluations here."
        )


def _file(island: int) -> str:
    return f"island-{island}.npy.zst"


def _history_rows(epoch: Epoch, statuses: Sequence[Status]) -> list[HistoryRow]:
    return [
        HistoryRow(
            epoch=epoch.number,
            island=report.island,
            algorithm=status.algorithm,
            best=status.score,
            evaluations=status.evaluations,
            immigrants=report.immigrants,
            host=report.host,
            pid=report.pid,
            sources=list(epoch.sources[report.island]) if report.immigrants else [],
            generation=status.generation,
            seconds=epoch.seconds,
            best_generation=status.best_generation,
            cpu_seconds=report.cpu_seconds,
        )
        for report, status in zip(epoch.reports, statuses, strict=True)
    ]
