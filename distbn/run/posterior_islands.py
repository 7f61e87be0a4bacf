"""Ladders of chains as the island model sees them, and their checkpoints."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from cluster.pool import WorkerPool
from distbn.graph.dag import Dag
from distbn.history import HistoryRow, as_parquet, as_table, parse_history
from distbn.jit import Flags
from distbn.posterior.chain import Chain, Memory, Status
from distbn.posterior.findings import combine
from distbn.posterior.plan import FIRST_ROUND, FIRST_TUNING, Plan, check_due
from distbn.posterior.target import Target, make_target, score_families
from distbn.posterior.tuning import Arrays, Tuning
from distbn.registry import AlgorithmSpec, find_score
from distbn.run.checkpoint import Checkpoint, CheckpointStore
from distbn.run.population import load_code
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.search.problem import Problem
from distbn.search.rng import make_rng
from islands.archipelago import Epoch, evolve
from islands.host import Report
from islands.snapshot import SavedIsland, Snapshot, unpack
from islands.timer import halt_after
from islands.topology import Archipelago

ALGORITHM = "partition-mcmc"
HISTORY, TUNING = "history.parquet", "tuning.npy.zst"
STARTS = 8
"""Networks of a search's population, whose parent sets the first lists grow from."""

_log = logging.getLogger("distbn")


@dataclass(frozen=True)
class Ladders(Archipelago):
    plan: Plan = field(kw_only=True)

    def routes(self, epoch: int) -> list[list[int]]:
        partners = (self.plan.partner(chain, epoch) for chain in range(self.islands))
        return [[] if partner is None else [partner] for partner in partners]


@dataclass(frozen=True)
class ChainFactory:
    problem: Problem
    plan: Plan
    size_prior: float
    search: AlgorithmSpec
    search_seconds: float | None = None
    earlier: Sequence[Dag] = ()  # a network for each ladder's search to go on from

    def prepare(self) -> None:
        self._search_problem.score.load()
        load_code(self.problem.score, [self.search])

    def create_shared(self) -> Tuning:
        return Tuning(self._target, self.plan.temperatures)

    def create(self, island: int, shared: Tuning) -> Chain:
        find_starts = partial(self._find_starts, self.earlier[island : island + 1])
        return Chain(island, self.plan, shared, self.problem.seed, find_starts)

    def combine(self, statuses: Sequence[Status]) -> Arrays | None:
        return combine(statuses, self.plan) or None

    def save_exchange(self, _: object) -> NoReturn:
        raise TypeError("A swap cannot arrive late.")

    restore_exchange = save_exchange

    @cached_property
    def _target(self) -> Target:
        return make_target(self.problem, self.size_prior)

    @cached_property
    def _search_problem(self) -> Problem:
        """As `learn` has it. A Bayesian score without its prior would give dense graphs, slowly."""
        default = replace(find_score("bic"), strict=self.problem.score.strict, named=False)
        return replace(self.problem, score=default)

    def _find_starts(
        self, earlier: Sequence[Dag], seed: np.random.SeedSequence, halt: Flags
    ) -> NDArray[np.int16]:
        problem, limit = self._search_problem, self.search_seconds
        with halt_after(limit) if limit else nullcontext(halt) as stop:
            search = self.search.start(problem, make_rng(seed))
            for dag in earlier:
                search.admit(problem.candidate(problem.graph_of(dag)))
            while not (search.finished or stop[0]):
                search.step(stop)
        graphs = np.array([each.graph for each in search.emigrants(STARTS)])
        scores = np.zeros(self.plan.nodes, np.int64)
        for graph in graphs:  # one score may refuse a family that the other takes
            score_families(self._target, graph, scores)
            graph[scores == IMPOSSIBLE] = self.problem.rules.required[scores == IMPOSSIBLE]
        return graphs


class Outcome(NamedTuple):
    memories: Sequence[Memory]  # of the cold chains
    statuses: Sequence[Status]
    finished: bool
    seconds: float
    workers: int


class Sampling:
    """A run of the ladders. A checkpoint is a snapshot of the islands, and the history before it.

    Only a snapshot brings the sampled graphs to the driver, so the result is made from the last.
    """

    def __init__(
        self, factory: ChainFactory, store: CheckpointStore, attachments: dict[str, bytes]
    ):
        self._factory, self._store, self._attachments = factory, store, attachments
        self._snapshot = Snapshot(0, 0.0, [SavedIsland()] * factory.plan.chains)
        self.history: list[HistoryRow] = []
        self._cpu_seconds = np.zeros(factory.plan.chains)  # since the last row of the history

    def resume(self, checkpoint: Checkpoint) -> None:
        progress, files = checkpoint.progress, checkpoint.attachments
        if checkpoint.identity.from_other_release:
            names = self._factory.problem.data.names
            earlier = [Dag(names, map(tuple, arcs)) for arcs in progress["networks"]]
            self._factory = replace(self._factory, earlier=earlier)
            _log.warning(
                "distbn %s wrote this checkpoint, so the sampling starts again from its networks.",
                checkpoint.identity.release,
            )
            return
        islands = [
            SavedIsland(files[_file(chain)], *counts)
            for chain, counts in enumerate(progress["islands"])
        ]
        self._snapshot = Snapshot(progress["epoch"], progress["seconds"], islands, files[TUNING])
        self.history = parse_history(files[HISTORY])
        _log.info("Resuming after %.1f s of sampling.", progress["seconds"])

    def run(self, pool: WorkerPool, time_limit: float | None) -> Iterator[Epoch]:
        """Yield each epoch. Afterwards there is an `outcome`."""
        plan, start = self._factory.plan, self._snapshot
        ladders = Ladders(plan.chains, "ladder", migrate_every=1, migrants=1, seed=0, plan=plan)
        for epoch in evolve(
            ladders,
            self._factory,
            pool,
            time_limit,
            start=start,
            on_snapshot=self._save,
            whole_epochs=True,
        ):
            self._note(epoch)
            yield epoch
        self._last = epoch

    def outcome(self) -> Outcome:
        plan, reports = self._factory.plan, self._last.reports
        memories = [Memory(plan, chain) for chain in range(plan.ladders)]
        for memory, island in zip(memories, self._snapshot.islands, strict=False):
            if island.state:
                memory.restore(unpack(island.state))
        if not all(len(memory.starts) for memory in memories):
            raise KeyboardInterrupt
        workers = len({(report.host, report.pid) for report in reports})
        statuses = [report.status for report in reports]
        return Outcome(memories, statuses, self._last.finished, self._last.seconds, workers)

    def _note(self, epoch: Epoch) -> None:
        """There are too many epochs for a row each. A short run's chart needs the first ones."""
        for report in epoch.reports:
            self._cpu_seconds[report.island] += report.cpu_seconds
        early = 0 < epoch.number < FIRST_ROUND + FIRST_TUNING
        if early or check_due(epoch.number + 1) or epoch.last:
            self.history += [self._row(epoch, report) for report in epoch.reports]
            self._cpu_seconds[:] = 0

    def _row(self, epoch: Epoch, report: Report) -> HistoryRow:
        return HistoryRow(
            epoch=epoch.number,
            island=report.island,
            algorithm=ALGORITHM,
            best=report.status.score,
            evaluations=report.status.evaluations,
            immigrants=report.immigrants,
            host=report.host,
            pid=report.pid,
            sources=list(epoch.sources[report.island]),
            generation=report.status.sweeps,
            seconds=epoch.seconds,
            cpu_seconds=self._cpu_seconds[report.island],
        )

    def _save(self, snapshot: Snapshot | None, reports: Sequence[Report]) -> None:
        self._snapshot = snapshot or self._snapshot
        if not (snapshot and self._store.folder):
            return
        epoch, seconds, islands, tuning, _ = snapshot
        problem, cold = self._factory.problem, reports[: self._factory.plan.ladders]
        progress = {
            "networks": [problem.dag_of(report.emigrants[0].graph).arcs for report in cold],
            "epoch": epoch,
            "seconds": seconds,
            "islands": [island[1:] for island in islands],
        }
        history = as_parquet(as_table([row for row in self.history if row.epoch < epoch]))
        files = {_file(chain): island.state for chain, island in enumerate(islands)}
        files |= {TUNING: tuning, HISTORY: history, **self._attachments}
        self._store.supersede(progress, {name: state for name, state in files.items() if state})


def _file(chain: int) -> str:
    return f"chain-{chain}.npy.zst"
