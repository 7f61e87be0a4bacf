"""Run islands in epochs, and carry migrants between them at each barrier."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from cluster import interruption
from cluster.pool import Pool
from islands.fleet import Fleet
from islands.host import Host, Report
from islands.logbook import Logbook
from islands.population import Founder, Migrant
from islands.schedule import Schedule
from islands.snapshot import SavedIsland, Snapshot
from islands.topology import sources

Keeper = Callable[[Snapshot | None, Sequence[Report]], None]
"""Is given each snapshot with the latest reports, and None if the run stops where none can be."""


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
    seconds: float  # since the hosts were ready, with those before a resume
    reports: Sequence[Report]  # in the order of the islands
    sources: Sequence[Sequence[int]]  # whose migrants each island took in at the start
    finished: bool


def evolve(
    archipelago: Archipelago,
    founder: Founder,
    pool: Pool,
    time_limit: float | None = None,
    *,
    start: Snapshot | None = None,
    settlers: Sequence[Migrant] = (),
    keep: Keeper | None = None,
) -> Iterator[Epoch]:
    """Yield each epoch, until every island has finished, the time is up, or it is interrupted.

    A run goes on from the snapshot `start`, or begins with `settlers` on every island.
    """
    start = start or Snapshot(0, 0.0, [SavedIsland()] * archipelago.islands)
    emigrants = 0 if archipelago.topology == "none" else archipelago.migrants

    def pass_on(snapshot: Snapshot | None) -> None:
        if keep:
            keep(snapshot, fleet.reports)

    with pool.crew(Host, founder, most=archipelago.islands) as crew:
        books = [
            Logbook(island, saved, archipelago.migrate_every, logging=crew.mortal)
            for island, saved in enumerate(start.islands)
        ]
        for book in books if settlers else ():
            book.begin_epoch(settlers)
        schedule = Schedule(start.seconds, time_limit, snapshots=crew.mortal or keep is not None)
        fleet = Fleet(crew, books, emigrants, schedule, pass_on)
        interruption.be_patient()
        routes = archipelago.routes(start.epoch)
        for number in count(start.epoch):
            fleet.run_epoch(number)
            finished, reports = all(book.finished for book in books), fleet.reports
            yield Epoch(number, schedule.seconds, reports, routes, finished)
            if finished or schedule.stopping:
                break
            routes = archipelago.routes(number + 1)
            for book, route in zip(books, routes, strict=True):
                book.begin_epoch([each for source in route for each in reports[source].emigrants])
        if keep:
            pass_on(fleet.last_snapshot())
