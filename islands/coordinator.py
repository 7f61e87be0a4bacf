"""Run every island to the end of the epoch, on the hosts that are available.

Hosts report back every few seconds, so that snapshots need not wait for the end of a long epoch.
The islands of a lost host are rebuilt on the others from their migration logs.
"""

import logging
import time
from collections.abc import Callable, Sequence

from cluster import interruption
from cluster.errors import ClusterError
from cluster.pool import ActorGroup, Failure
from islands.host import AdvanceRequest, Host, Report
from islands.migration_log import MigrationLog
from islands.schedule import Schedule
from islands.snapshot import Snapshot

RETRIES = 5
"""Lost workers allowed in one epoch, in case a generation always kills its worker."""

_logger = logging.getLogger("distbn")


class Coordinator:
    def __init__(
        self,
        actors: ActorGroup,
        logs: Sequence[MigrationLog],
        emigrants: int,
        schedule: Schedule,
        on_snapshot: Callable[[Snapshot], None],
    ) -> None:
        self._actors, self._logs, self._emigrants = actors, logs, emigrants
        self._schedule, self._on_snapshot = schedule, on_snapshot
        self._placement: dict[int, Sequence[MigrationLog]] = {}
        self._epoch = 0
        self._saved: set[int] = set()  # the islands already saved for the next snapshot
        self._saving_seconds = 0.0
        self._advanced = False  # since the last snapshot

    @property
    def reports(self) -> list[Report]:
        return [log.report for log in self._logs if log.report]

    def run_epoch(self, number: int) -> None:
        """Returns early if the schedule says to stop."""
        self._epoch = number
        self._saved.clear()
        for _ in range(1 + RETRIES):
            self._place_islands()
            failure = self._dispatch(self._next_call)
            if failure is None or self._must_stop():
                return
            _logger.warning("Lost a worker. Its islands go on from their last snapshot.")
        raise ClusterError(
            f"Ray lost workers {1 + RETRIES} times in one epoch, perhaps for want of memory. "
            f"The last: {failure and failure.reason}"
        )

    def last_snapshot(self) -> Snapshot | None:
        """The run as it stands, or None if an island was stopped where it cannot be saved."""
        if not all(log.saved_in_epoch or log.can_be_saved for log in self._logs):
            return None
        self._saved = {log.island for log in self._logs if not log.can_be_saved}
        self._dispatch(self._ask_for_states)
        return self._snapshot() if all(log.saved_in_epoch for log in self._logs) else None

    def _must_stop(self) -> bool:
        """However short its time limit, a run waits for one report, so that it has a result."""
        if not self._schedule.stopping:
            return False
        if not self.reports and interruption.requested():
            raise KeyboardInterrupt
        return bool(self.reports)

    def _place_islands(self) -> None:
        while not (hosts := self._actors.ready()) and not self._must_stop():
            pass
        if hosts != list(self._placement) or any(log.host is None for log in self._logs):
            self._placement = {host: self._logs[i :: len(hosts)] for i, host in enumerate(hosts)}
            for host, logs in self._placement.items():
                for log in logs:
                    log.host = host if log.host == host else None

    def _dispatch(self, call: Callable[[int], bool]) -> Failure | None:
        """Call idle hosts until none has more to do, or one is lost and the rest have replied."""
        busy: set[int] = set()
        failure = None
        while True:
            if failure is None:
                busy.update([host for host in self._placement if host not in busy and call(host)])
            if not busy:
                return failure
            for host, result in self._actors.receive().items():
                busy.remove(host)
                if isinstance(result, Failure):
                    failure = result
                    for log in self._placement.pop(host):
                        log.host = None
                elif isinstance(result, list):
                    self._advanced = True
                    for report in result:
                        self._logs[report.island].record_report(report, host)
                else:
                    self._record_states(*result)

    def _next_call(self, host: int) -> bool:
        """Send the host whatever comes next for it, and say whether there was anything."""
        logs, schedule = self._placement[host], self._schedule
        if len(self._saved) == len(self._logs):
            self._take_snapshot()
        if self._must_stop():
            return False
        if self._advanced and schedule.snapshot_due and self._ask_for_states(host):
            return True
        if all(log.at_barrier and log.host == host for log in logs):
            return False
        pause_after = schedule.pause_after(all(log.island in self._saved for log in logs))
        assignments = [log.assignment() for log in logs]
        request = AdvanceRequest(assignments, self._emigrants, pause_after, schedule.left)
        self._actors.send(host, Host.advance, request)
        return True

    def _ask_for_states(self, host: int) -> bool:
        unsaved = [log.island for log in self._placement[host] if log.can_be_saved]
        if unsaved := [island for island in unsaved if island not in self._saved]:
            self._actors.send(host, Host.save, unsaved)
        return bool(unsaved)

    def _record_states(self, states: dict[int, bytes], seconds: float) -> None:
        for island, state in states.items():
            self._logs[island].record_state(state)
        self._saved.update(states)
        self._saving_seconds = max(self._saving_seconds, seconds)

    def _take_snapshot(self) -> None:
        start = time.perf_counter()
        self._on_snapshot(self._snapshot())
        self._schedule.record_snapshot(self._saving_seconds + time.perf_counter() - start)
        self._saved.clear()
        self._saving_seconds, self._advanced = 0.0, False

    def _snapshot(self) -> Snapshot:
        return Snapshot(self._epoch, self._schedule.seconds, [log.saved for log in self._logs])
