"""Run islands in epochs, and carry migrants between them at each barrier."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from cluster.pool import Pool
from islands.host import Host, Orders, Report
from islands.population import Founder, Migrant
from islands.topology import sources


@dataclass(frozen=True)
class Archipelago:
    islands: int
    topology: str
    migrate_every: int
    migrants: int
    seed: int


@dataclass(frozen=True)
class Epoch:
    number: int
    seconds: float  # since the hosts were ready
    reports: Sequence[Report]  # in the order of the islands
    sources: Sequence[Sequence[int]]  # whose migrants each island took in at the start

    @property
    def finished(self) -> bool:
        return all(report.finished for report in self.reports)


def evolve(
    archipelago: Archipelago, founder: Founder, pool: Pool, time_limit: float | None = None
) -> Iterator[Epoch]:
    """Yield each epoch, until every island has finished or the time is up."""
    islands = range(archipelago.islands)
    emigrants = 0 if archipelago.topology == "none" else archipelago.migrants
    routes: list[list[int]] = [[] for _ in islands]
    arrivals: list[list[Migrant]] = [[] for _ in islands]
    with pool.crew(Host, founder, most=len(islands)) as hosts:
        start = time.perf_counter()
        for number in count():
            left = None if time_limit is None else time_limit - (time.perf_counter() - start)
            shares = [{i: arrivals[i] for i in islands[h :: hosts.size]} for h in range(hosts.size)]
            orders = [Orders(share, archipelago.migrate_every, emigrants, left) for share in shares]
            reports = [report for some in hosts.call(Host.run_epoch, orders) for report in some]
            reports.sort(key=lambda report: report.island)
            epoch = Epoch(number, time.perf_counter() - start, reports, routes)
            yield epoch
            if epoch.finished or (time_limit is not None and epoch.seconds >= time_limit):
                return
            routes = sources(archipelago.topology, len(islands), archipelago.seed, number)
            arrivals = [[m for i in route for m in reports[i].emigrants] for route in routes]
