"""Run islands in epochs, and carry migrants between them at each barrier."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from cluster import interruption
from cluster.pool import WorkerPool
from islands.coordinator import Coordinator
from islands.host import Host, Report
from islands.migration_log import MigrationLog
from islands.population import Migrant, PopulationFactory
from islands.schedule import Schedule
from islands.snapshot import SavedIsland, Snapshot
from islands.topology import sources

SnapshotCallback = Callable[[Snapshot | None, Sequence[Report]], None]
"""Called with each snapshot and the latest reports. Gets None if the run stops and cannot save."""


@dataclass(frozen=True)
class Archipelago:
    islands: int
    topology: str
    migrate_every: int
    migrants: int
    seed: int

    def routes(self, epoch: int) -> list[list[int]]:
        """Whose migrants each island takes in at the start of `epoch`."""
        topology = self.topology if epoch else "none"
        return sources(topology, self.islands, self.seed, max(epoch - 1, 0))


@dataclass(frozen=True)
class Epoch:
    number: int
    seconds: float  # since the hosts were ready, plus the time before a resume
    reports: Sequence[Report]  # in the order of the islands
    sources: Sequence[Sequence[int]]  # whose migrants each island took in at the start
    finished: bool


def evolve(
    archipelago: Archipelago,
    factory: PopulationFactory,
    pool: WorkerPool,
    time_limit: float | None = None,
    *,
    start: Snapshot | None = None,
    initial_migrants: Sequence[Migrant] = (),
    on_snapshot: SnapshotCallback | None = None,
) -> Iterator[Epoch]:
    """Yield each epoch, until every island has finished, the time is up, or it is interrupted.

    A run resumes from the snapshot `start`, or begins with `initial_migrants` on every island.
    """
    start = start or Snapshot(0, 0.0, [SavedIsland()] * archipelago.islands)
    emigrants = 0 if archipelago.topology == "none" else archipelago.migrants

    def notify(snapshot: Snapshot | None) -> None:
        if on_snapshot:
            on_snapshot(snapshot, coordinator.reports)

    with pool.actors(Host, factory, max_actors=archipelago.islands) as actors:
        logs = [
            MigrationLog(island, saved, archipelago.migrate_every, replayable=actors.can_fail)
            for island, saved in enumerate(start.islands)
        ]
        for log in logs if initial_migrants else ():
            log.begin_epoch(initial_migrants)
        schedule = Schedule(start.seconds, time_limit, actors.can_fail or on_snapshot is not None)
        coordinator = Coordinator(actors, logs, emigrants, schedule, notify)
        interruption.defer_signals()
        routes = archipelago.routes(start.epoch)
        for number in count(start.epoch):
            coordinator.run_epoch(number)
            finished, reports = all(log.finished for log in logs), coordinator.reports
            yield Epoch(number, schedule.seconds, reports, routes, finished)
            if finished or schedule.stopping:
                break
            routes = archipelago.routes(number + 1)
            for log, route in zip(logs, routes, strict=True):
                log.begin_epoch([each for source in route for each in reports[source].emigrants])
        if on_snapshot:
            notify(coordinator.last_snapshot())
