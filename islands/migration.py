"""What passes between epochs: migrants along their routes, and the findings of all to every host.

With a lag, what the islands send at the end of an epoch arrives one epoch later than it could. A
host then knows what it needs for the next epoch before the others have ended this one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cluster.pool import ActorGroup
from islands.host import Report
from islands.population import Exchange, Migrant, PopulationFactory
from islands.snapshot import pack, unpack
from islands.topology import Archipelago

EPOCHS_WITHOUT_LAG = 4
"""In these a search changes so much that islands with old news would repeat each other's work."""


class Arrivals(NamedTuple):
    """At the start of an epoch."""

    immigrants: Sequence[Sequence[Migrant]]  # for each island
    findings: Any  # as `ActorGroup.broadcast` stands for them


class Migration:
    early: Arrivals | None
    """Those of the next epoch, if they do not depend on this one."""

    def __init__(
        self, archipelago: Archipelago, factory: PopulationFactory, actors: ActorGroup
    ) -> None:
        self._archipelago, self._factory, self._actors = archipelago, factory, actors

    def end_epoch(self, epoch: int, reports: Sequence[Report]) -> Arrivals:
        findings = self._factory.combine([report.status for report in reports])
        latest, early = Exchange([report.emigrants for report in reports], findings), self.early
        self._delay(latest if early else None, epoch + 1)
        return early or self._arrivals(latest, epoch + 1)

    def save(self) -> bytes | None:
        return pack(self._factory.save_exchange(self._delayed)) if self._delayed else None

    def restore(self, saved: bytes | None, epoch: int) -> None:
        self._delay(self._factory.restore_exchange(unpack(saved)) if saved else None, epoch)

    def _delay(self, exchange: Exchange | None, epoch: int) -> None:
        """Hold it back until `epoch` ends."""
        lags = self._archipelago.lag and epoch >= EPOCHS_WITHOUT_LAG
        self._delayed, self.early = exchange, self._arrivals(exchange, epoch + 1) if lags else None

    def _arrivals(self, exchange: Exchange | None, epoch: int) -> Arrivals:
        emigrants, findings = exchange or Exchange([()] * self._archipelago.islands, None)
        routes = self._archipelago.routes(epoch)
        immigrants = [[each for source in route for each in emigrants[source]] for route in routes]
        return Arrivals(immigrants, None if findings is None else self._actors.broadcast(findings))
