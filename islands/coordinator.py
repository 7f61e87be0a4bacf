"""Run every island to the end of an epoch, on the hosts that are available.

Hosts report back every few seconds, so that snapshots need not wait for the end of a long epoch.
When a host is lost or joins, all go back to the last snapshot, and do the same work again.
With a lag, a host that ends an epoch begins the next without waiting for the others.
"""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cluster import interruption
from cluster.errors import ClusterError
from cluster.pool import ActorGroup, Failure
from islands.host import AdvanceRequest, Assignment, Host, Report, Restart, States
from islands.migration import Arrivals, Migration
from islands.population import Migrant, PopulationFactory
from islands.progress import Progress
from islands.schedule import Schedule
from islands.snapshot import Snapshot
from islands.topology import Archipelago

RETRIES = 5
"""Lost workers allowed in one epoch, in case a generation always kills its worker."""

_logger = logging.getLogger("distbn")


@dataclass
class _HostState:
    islands: Sequence[Progress]
    restarting: bool = True
    """It has yet to go back to the last snapshot."""
    working: bool = True
    """Some of its islands have yet to end the epoch."""
    arrivals: Arrivals | None = None
    """For the start of the epoch, until they are sent."""
    behind: bool = False
    """Others have begun the epoch, so it must too, even if the run is to stop."""
    ahead: bool = False
    """It has begun the next epoch."""
    early_reports: Sequence[Report] = ()
    """From there. They count once all hosts are in that epoch."""


class Coordinator:
    def __init__(
        self,
        archipelago: Archipelago,
        factory: PopulationFactory,
        actors: ActorGroup,
        schedule: Schedule,
        on_snapshot: Callable[[Snapshot, Sequence[Report]], None],
    ) -> None:
        self._archipelago, self._actors = archipelago, actors
        self._migration = Migration(archipelago, factory, actors)
        self._schedule, self._on_snapshot = schedule, on_snapshot
        self._hosts: dict[int, _HostState] = {}  # none after a loss, until islands are placed again
        self._busy: set[int] = set()  # the hosts that owe a reply, even after a loss
        self._reports: dict[int, Report] = {}  # the latest, even while earlier work is done again
        self._newly_saved: set[int] = set()  # the islands already saved for the next snapshot

    @property
    def reports(self) -> list[Report]:
        return [self._reports[island] for island in sorted(self._reports)]

    @property
    def finished(self) -> bool:
        return self._epoch == self._target and all(each.finished for each in self._islands)

    @property
    def has_begun_next_epoch(self) -> bool:
        """Then the run cannot be saved before all hosts are in that epoch."""
        return any(state.ahead for state in self._hosts.values())

    def start_from(self, snapshot: Snapshot, immigrants: Sequence[Migrant]) -> None:
        """`immigrants` go to every island."""
        self._snapshot, self._first_immigrants = snapshot, immigrants
        self._restart([])

    def run_epoch(self, number: int) -> None:
        """Returns early if the schedule says to stop."""
        self._target = number
        for island, report in self._reports.items():
            self._reports[island] = replace(report, generations=0, immigrants=0, cpu_seconds=0.0)
        for _ in range(1 + RETRIES):
            self._place_islands()
            failure = self._reach_target()
            if failure is None or self._must_stop():
                return
            _logger.warning("Lost a worker. The islands go on from their last snapshot.")
        raise ClusterError(
            f"Ray lost workers {1 + RETRIES} times in one epoch, perhaps for want of memory. "
            f"The last: {failure and failure.reason}"
        )

    def current_snapshot(self) -> Snapshot | None:
        """The run as it stands, or None if an island was stopped where it cannot be saved."""
        savable = all(each.saved or each.can_be_saved for each in self._islands)
        if self.has_begun_next_epoch or not savable:
            return None
        self._newly_saved = {each.island for each in self._islands if not each.can_be_saved}
        self._dispatch(self._ask_for_states)
        return self._assemble_snapshot()

    def _must_stop(self) -> bool:
        """However short its time limit, a run waits for one report, so that it has a result."""
        if not self._schedule.stopping:
            return False
        if not self._reports and interruption.requested():
            raise KeyboardInterrupt
        return bool(self._reports)

    def _place_islands(self) -> None:
        self._hosts_changed = self._actors.ready() != list(self._hosts)
        if self._hosts and self._hosts_changed and not self.has_begun_next_epoch:
            self._keep(self.current_snapshot())
            self._hosts = {}
        while not self._hosts and not self._must_stop():
            self._restart(self._actors.ready())

    def _restart(self, hosts: Sequence[int]) -> None:
        snapshot, every = self._snapshot, self._archipelago.migrate_every
        self._islands = [Progress(i, saved, every) for i, saved in enumerate(snapshot.islands)]
        self._hosts = {
            host: _HostState(self._islands[place :: len(hosts)]) for place, host in enumerate(hosts)
        }
        self._begin_epoch(snapshot.epoch)
        self._migration.restore(snapshot.exchange, snapshot.epoch)
        self._hosts_changed, self._shared = False, snapshot.shared
        self._advanced = False  # since the last snapshot
        for island in self._islands if self._first_immigrants else ():
            island.begin_epoch(self._first_immigrants)

    def _begin_epoch(self, number: int) -> None:
        self._epoch, self._shared = number, None  # the shared state, once saved in this epoch
        self._newly_saved.clear()
        self._saving_seconds = 0.0

    def _reach_target(self) -> Failure | None:
        while not (failure := self._dispatch(self._next_call)):
            if self._epoch == self._target or (self._must_stop() and not self.has_begun_next_epoch):
                break
            self._exchange()
        return failure

    def _exchange(self) -> None:
        reports = [each.report for each in self._islands if each.report]
        arrivals = self._migration.end_epoch(self._epoch, reports)
        self._begin_epoch(self._epoch + 1)
        for island, immigrants in zip(self._islands, arrivals.immigrants, strict=True):
            island.begin_epoch(immigrants)
        begun = self.has_begun_next_epoch
        for host, old in self._hosts.items():
            new = self._hosts[host] = _HostState(old.islands, old.restarting)
            if not old.ahead:
                new.arrivals, new.behind = arrivals, begun
            elif host not in self._busy:
                self._record_reports(host, old.early_reports)

    def _dispatch(self, call: Callable[[int], bool]) -> Failure | None:
        """Call idle hosts until none has more to do, or one is lost and the rest have replied."""
        busy, failure = self._busy, None
        while True:
            busy.update([host for host in self._hosts if host not in busy and call(host)])
            if all(map(self._is_ahead, busy)):
                return failure
            for host, result in self._actors.receive().items():
                busy.remove(host)
                if isinstance(result, Failure):
                    failure, self._hosts = result, {}
                elif isinstance(result, States):
                    self._record_states(result)
                elif self._is_ahead(host):
                    self._hosts[host].early_reports = result
                elif not (failure and self._archipelago.lag):  # else it may be of the next epoch
                    self._record_reports(host, result)

    def _is_ahead(self, host: int) -> bool:
        return host in self._hosts and self._hosts[host].ahead

    def _next_call(self, host: int) -> bool:
        """Send the host whatever comes next for it, and say whether there was anything."""
        if len(self._newly_saved) == len(self._islands):
            self._take_snapshot()
        state = self._hosts[host]
        if state.ahead or (self._must_stop() and not state.behind):
            return False
        saving = self._advanced and self._schedule.snapshot_due
        if saving and not self.has_begun_next_epoch and self._ask_for_states(host):
            return True
        if state.working:
            self._advance(host, [each.assignment() for each in state.islands], state.arrivals)
            return True
        return not (saving or self._hosts_changed) and self._go_ahead(host)

    def _go_ahead(self, host: int) -> bool:
        """Not if its islands have finished, since this may then be the last epoch."""
        islands, arrivals = self._hosts[host].islands, self._migration.early
        if not arrivals or len(self._hosts) == 1 or all(each.finished for each in islands):
            return False
        every, numbers = self._archipelago.migrate_every, [each.island for each in islands]
        assignments = [Assignment(each, arrivals.immigrants[each], every, None) for each in numbers]
        self._advance(host, assignments, arrivals)
        self._hosts[host].ahead = True
        return True

    def _advance(
        self, host: int, assignments: Sequence[Assignment], arrivals: Arrivals | None
    ) -> None:
        state = self._hosts[host]
        request = AdvanceRequest(
            assignments=assignments,
            emigrants=self._archipelago.emigrants,
            pause_after=self._schedule.pause_after(assignments[0].island in self._newly_saved),
            time_left=self._schedule.left,
            restart=Restart(self._snapshot.shared) if state.restarting else None,
            new_epoch=arrivals is not None,
        )
        state.restarting, state.behind, state.arrivals = False, False, None
        self._actors.send(host, Host.advance, request, arrivals and arrivals.findings)

    def _record_reports(self, host: int, reports: Sequence[Report]) -> None:
        self._advanced = True
        for report in reports:
            summed = self._islands[report.island].record_report(report)
            if self._epoch == self._target:
                self._reports[report.island] = summed
        if state := self._hosts.get(host):
            state.working = not all(each.at_barrier for each in state.islands)

    def _ask_for_states(self, host: int) -> bool:
        """The host of island 0 also saves the shared state, which is the same on every host."""
        unsaved = [each.island for each in self._hosts[host].islands if each.can_be_saved]
        if unsaved := [island for island in unsaved if island not in self._newly_saved]:
            self._actors.send(host, Host.save, unsaved, 0 in unsaved and self._shared is None)
        return bool(unsaved)

    def _record_states(self, states: States) -> None:
        for island, state in states.islands.items():
            self._islands[island].record_state(state)
        self._newly_saved.update(states.islands)
        self._shared = self._shared or states.shared
        self._saving_seconds = max(self._saving_seconds, states.seconds)

    def _take_snapshot(self) -> None:
        start = time.perf_counter()
        self._keep(self._assemble_snapshot())
        self._on_snapshot(self._snapshot, self.reports)
        self._schedule.record_snapshot(self._saving_seconds + time.perf_counter() - start)
        self._newly_saved.clear()
        self._saving_seconds, self._advanced = 0.0, False

    def _keep(self, snapshot: Snapshot | None) -> None:
        if snapshot:
            self._snapshot, self._first_immigrants = snapshot, ()

    def _assemble_snapshot(self) -> Snapshot | None:
        saved = [each.saved for each in self._islands if each.saved]
        if len(saved) < len(self._islands):
            return None
        exchange = self._migration.save()
        return Snapshot(self._epoch, self._schedule.seconds, saved, self._shared, exchange)
