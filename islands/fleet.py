"""Bring every island to the next barrier, on whichever hosts there are.

Hosts report back every few seconds, so that snapshots need not wait for the end of a long epoch.
The islands of a lost host are rebuilt on the others from their logbooks.
"""

import logging
import time
from collections.abc import Callable, Sequence

from cluster import interruption
from cluster.errors import ClusterError
from cluster.pool import Crew, Failure
from islands.host import Host, Orders, Report
from islands.logbook import Logbook
from islands.schedule import Schedule
from islands.snapshot import Snapshot

RETRIES = 5
"""Losses in one epoch. A generation that always kills its worker ends the run after these."""

_log = logging.getLogger("distbn")


class Fleet:
    def __init__(
        self,
        crew: Crew,
        books: Sequence[Logbook],
        emigrants: int,
        schedule: Schedule,
        keep: Callable[[Snapshot], None],
    ) -> None:
        self._crew, self._books, self._emigrants = crew, books, emigrants
        self._schedule, self._keep = schedule, keep
        self._shares: dict[int, Sequence[Logbook]] = {}
        self._epoch = 0
        self._saved: set[int] = set()  # the islands that the coming snapshot has
        self._saving_seconds = 0.0
        self._advanced = False  # since the last snapshot

    @property
    def reports(self) -> list[Report]:
        return [book.report for book in self._books if book.report]

    def run_epoch(self, number: int) -> None:
        """Returns early if the schedule says to stop."""
        self._epoch = number
        self._saved.clear()
        for _ in range(1 + RETRIES):
            self._deal()
            failure = self._work(self._next_call)
            if failure is None or self._must_stop():
                return
            _log.warning("Lost a worker. Its islands go on from their last snapshot.")
        raise ClusterError(
            f"Ray lost workers {1 + RETRIES} times in one epoch, perhaps for want of memory. "
            f"The last: {failure and failure.reason}"
        )

    def last_snapshot(self) -> Snapshot | None:
        """The run as it stands, or None if an island was stopped where it cannot be saved."""
        if not all(book.saved_in_epoch or book.can_be_saved for book in self._books):
            return None
        self._saved = {book.island for book in self._books if not book.can_be_saved}
        self._work(self._ask_for_states)
        return self._snapshot() if all(book.saved_in_epoch for book in self._books) else None

    def _must_stop(self) -> bool:
        """However short its time limit, a run waits for a first report to make its result of."""
        if not self._schedule.stopping:
            return False
        if not self.reports and interruption.requested():
            raise KeyboardInterrupt
        return bool(self.reports)

    def _deal(self) -> None:
        while not (hosts := self._crew.muster()) and not self._must_stop():
            pass
        if hosts != list(self._shares) or any(book.host is None for book in self._books):
            self._shares = {host: self._books[i :: len(hosts)] for i, host in enumerate(hosts)}
            for host, share in self._shares.items():
                for book in share:
                    book.host = host if book.host == host else None

    def _work(self, call: Callable[[int], bool]) -> Failure | None:
        """Call idle hosts until none has more to do, or one is lost and the rest have answered."""
        busy: set[int] = set()
        failure = None
        while True:
            if failure is None:
                busy.update([host for host in self._shares if host not in busy and call(host)])
            if not busy:
                return failure
            for host, answer in self._crew.receive().items():
                busy.remove(host)
                if isinstance(answer, Failure):
                    failure = answer
                    for book in self._shares.pop(host):
                        book.host = None
                elif isinstance(answer, list):
                    self._advanced = True
                    for report in answer:
                        self._books[report.island].note_report(report, host)
                else:
                    self._note_states(*answer)

    def _next_call(self, host: int) -> bool:
        """Send the host whatever comes next for it, and say whether there was anything."""
        share, schedule = self._shares[host], self._schedule
        if len(self._saved) == len(self._books):
            self._take_snapshot()
        if self._must_stop():
            return False
        if self._advanced and schedule.snapshot_due and self._ask_for_states(host):
            return True
        if all(book.at_barrier and book.host == host for book in share):
            return False
        pause_after = schedule.pause_after(all(book.island in self._saved for book in share))
        assignments = [book.assignment() for book in share]
        orders = Orders(assignments, self._emigrants, pause_after, schedule.left)
        self._crew.send(host, Host.advance, orders)
        return True

    def _ask_for_states(self, host: int) -> bool:
        share = self._shares[host]
        owed = [book.island for book in share if book.can_be_saved]
        if owed := [island for island in owed if island not in self._saved]:
            self._crew.send(host, Host.save, owed)
        return bool(owed)

    def _note_states(self, states: dict[int, bytes], seconds: float) -> None:
        for island, state in states.items():
            self._books[island].note_state(state)
        self._saved.update(states)
        self._saving_seconds = max(self._saving_seconds, seconds)

    def _take_snapshot(self) -> None:
        start = time.perf_counter()
        self._keep(self._snapshot())
        self._schedule.note_snapshot(self._saving_seconds + time.perf_counter() - start)
        self._saved.clear()
        self._saving_seconds, self._advanced = 0.0, False

    def _snapshot(self) -> Snapshot:
        return Snapshot(self._epoch, self._schedule.seconds, [book.saved for book in self._books])
