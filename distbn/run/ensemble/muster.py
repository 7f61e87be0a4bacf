"""Running the members that are not saved yet."""

import logging
import time
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from cluster.errors import ClusterError
from cluster.opening import open_pool
from cluster.pool import Failure, InProcessPool, Pool
from distbn.errors import listing
from distbn.run.ensemble.store import MemberStore
from distbn.run.options import RunOptions
from distbn.run.workers import choose_workers
from ensemble.members import Ensemble, Member, Seat

RAY_SECONDS = 15
"""Work that outlasts Ray's start-up several times over."""
HOPELESS_FAILURES = 10
"""With this many failures and no success, the rest would fail too."""

_log = logging.getLogger("distbn")


class Headway(NamedTuple):
    """What `progress` is told after each member."""

    finished: int
    failed: int
    members: int

    def __str__(self) -> str:
        failed = f", {self.failed:,} failed" if self.failed else ""
        return f"{self.finished:,} of {self.members:,} members{failed}"


Progress = Callable[[Headway], None]


class Muster:
    """Brings the store up to every member of the ensemble, and notes those that fail."""

    def __init__(self, ensemble: Ensemble, store: MemberStore, progress: Progress | None) -> None:
        self._ensemble, self._store, self._progress = ensemble, store, progress
        self._saved = {member.seat for member in self.members()}
        self.finished = len(self._saved)
        self.failures: dict[Seat, str] = {}
        self.seconds = 0.0
        self.workers: int | None = 1

    def members(self) -> Iterator[Member]:
        """The store may also hold those of a larger run."""
        return (member for member in self._store if self._ensemble.has(member.seat))

    def complete(self, options: RunOptions) -> None:
        if self.finished:
            _log.info(
                "%s of %s members are saved.", f"{self.finished:,}", f"{self._ensemble.size:,}"
            )
        missing = (seat for seat in self._ensemble.seats() if seat not in self._saved)
        if options.workers is None and options.address is None:
            self._run(islice(missing, 1), InProcessPool())  # to learn the size of the job
        if left := self._ensemble.size - self.finished - len(self.failures):
            self.workers = choose_workers(options, left, left * self.seconds >= RAY_SECONDS)
            with open_pool(self.workers, options.address) as pool:
                self._run(missing, pool)
        if self.failures:
            self._report_failures()

    def _run(self, seats: Iterator[Seat], pool: Pool) -> None:
        start = time.perf_counter()
        try:
            for seat, outcome in self._ensemble.run(seats, pool):
                self._note(seat, outcome)
        finally:
            self._store.flush()
        self.seconds += time.perf_counter() - start

    def _note(self, seat: Seat, outcome: Member | Failure) -> None:
        if isinstance(outcome, Failure):
            self.failures[seat] = outcome.reason
        else:
            self._store.add(outcome)
            self.finished += 1
        if not self.finished and len(self.failures) >= min(HOPELESS_FAILURES, self._ensemble.size):
            raise ClusterError(f"Every member failed. The last said: {self.failures[seat]}")
        if self._progress:
            self._progress(Headway(self.finished, len(self.failures), self._ensemble.size))

    def _report_failures(self) -> None:
        failures = [f"{seat} ({reason})" for seat, reason in sorted(self.failures.items())]
        _log.warning(
            "%d of %d members failed, and the network is fused from the rest: %s. "
            "run.json lists them all, and --resume tries them again.",
            len(failures),
            self._ensemble.size,
            listing(failures, most=3),
        )
