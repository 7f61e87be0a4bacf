"""Run islands in epochs, and carry migrants between them at each barrier."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from cluster import interruption
from cluster.pool import WorkerPool
from islands.coordinator import Coordinator
from islands.host import Host, Report
from islands.population import Migrant, PopulationFactory
from islands.schedule import Schedule
from islands.snapshot import SavedIsland, Snapshot
from islands.topology import Archipelago

SnapshotCallback = Callable[[Snapshot | None, Sequence[Report]], None]
"""Called with each snapshot and the latest reports. Gets None if the run stops and cannot save."""


@dataclass(frozen=True)
class Epoch:
    number: int
    seconds: float  # since the hosts were ready, plus the time before a resume
    reports: Sequence[Report]  # in the order of the islands
    sources: Sequence[Sequence[int]]  # whose migrants each island took in at the start
    finished: bool
    last: bool  # because it finished, or was stopped


def evolve(
    archipelago: Archipelago,
    factory: PopulationFactory,
    pool: WorkerPool,
    time_limit: float | None = None,
    *,
    start: Snapshot | None = None,
    initial_migrants: Sequence[Migrant] = (),
    on_snapshot: SnapshotCallback | None = None,
    whole_epochs: bool = False,
) -> Iterator[Epoch]:
    """Yield each epoch, until every island has finished, the time is up, or it is interrupted.

    A run resumes from the snapshot `start`, or begins with `initial_migrants` on every island.
    With `whole_epochs`, the time limit waits for the end of an epoch, so that all work is saved.
    """
    start = start or Snapshot(0, 0.0, [SavedIsland()] * archipelago.islands)

    notify = on_snapshot or (lambda *_: None)
    with pool.actors(Host, factory, max_actors=archipelago.islands) as actors:
        snapshots = actors.can_fail or on_snapshot is not None
        schedule = Schedule(start.seconds, None if whole_epochs else time_limit, snapshots)
        coordinator = Coordinator(archipelago, factory, actors, schedule, notify)
        coordinator.start_from(start, initial_migrants)
        interruption.defer_signals()
        for number in count(start.epoch):
            coordinator.run_epoch(number)
            finished, routes = coordinator.finished, archipelago.routes(number)
            overdue = time_limit is not None and schedule.seconds - start.seconds >= time_limit
            stopping = schedule.stopping or overdue
            last = finished or (stopping and not coordinator.has_begun_next_epoch)
            yield Epoch(number, schedule.seconds, coordinator.reports, routes, finished, last)
            if last:
                break
        if on_snapshot:
            on_snapshot(coordinator.current_snapshot(), coordinator.reports)
