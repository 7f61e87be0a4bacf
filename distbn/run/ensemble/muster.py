"""Gathering an ensemble's members: those that are saved, and then those that are not."""

import logging
import time
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from cluster import interruption
from cluster.errors import ClusterError
from cluster.opening import job_address, open_pool
from cluster.pool import Failure, InProcessPool, WorkerPool
from distbn.errors import listing
from distbn.run.ensemble.store import MemberStore, as_entry, as_member
from distbn.run.keeping import Keeper
from distbn.run.member_store import saved_members, storing_members, until_interrupted
from distbn.run.options import RunOptions
from distbn.run.workers import RAY_SECONDS, choose_workers
from distbn.version import release
from ensemble.members import Ensemble, MemberId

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
    def __init__(self, ensemble: Ensemble, keeper: Keeper, progress: Progress | None) -> None:
        self._ensemble, self._keeper, self._progress = ensemble, keeper, progress
        self.members = MemberStore()
        self.failures: dict[MemberId, str] = {}
        self.seconds = 0.0
        self.workers: int | None = 1

    @property
    def left(self) -> int:
        """How many members are neither finished nor failed."""
        return self._ensemble.size - len(self.members) - len(self.failures)

    def gather(self, options: RunOptions) -> None:
        saved = self._recall()
        missing = (seat for seat in self._ensemble.ids() if seat not in saved)
        if self.left and not (options.workers or options.address or job_address()):
            self._run(islice(missing, 1), InProcessPool())  # to learn the size of the job
        if self.left and not interruption.requested():
            worth_ray = self.left * self.seconds >= RAY_SECONDS
            self.workers = choose_workers(options, self.left, worth_ray)
            with open_pool(self.workers, options.address, release) as pool:
                self._run(missing, pool)
        if self.failures:
            self._report_failures()

    def _recall(self) -> set[MemberId]:
        """The folder may also hold the members of a larger run, which are left alone."""
        saved, spare = set(), set()
        for entry in saved_members(self._keeper):
            seat = as_member(entry).id
            if not self._ensemble.has(seat):
                spare.add(seat)
            elif seat not in saved:
                saved.add(seat)
                self.members.add(entry)
        if saved:
            _log.info("Resuming with %s.", self._headway())
        if spare:
            _log.warning(
                f"Left out: {len(spare):,} more saved members. To use them, give the earlier "
                "--resamples and --repeats again."
            )
        return saved

    def _run(self, seats: Iterator[MemberId], pool: WorkerPool) -> None:
        start = None
        with storing_members(self._keeper) as save:
            for seat, outcome in until_interrupted(self._ensemble.run(seats, pool)):
                if isinstance(outcome, Failure):
                    self._fail(seat, outcome.reason)
                else:
                    # The clock starts with the first member: its worker has loaded the kernels.
                    start = start or time.perf_counter() - outcome.seconds
                    save(entry := as_entry(outcome))
                    self.members.add(entry)
                if self._progress:
                    self._progress(self._headway())
        self.seconds += time.perf_counter() - start if start else 0

    def _headway(self) -> Headway:
        return Headway(len(self.members), len(self.failures), self._ensemble.size)

    def _fail(self, seat: MemberId, reason: str) -> None:
        self.failures[seat] = reason
        if not self.members and (len(self.failures) >= HOPELESS_FAILURES or not self.left):
            raise ClusterError(f"Every member failed. Member {seat} said: {reason}")

    def _report_failures(self) -> None:
        failures = [f"{seat} ({reason})" for seat, reason in sorted(self.failures.items())]
        _log.warning(
            "%d of %d members failed, and the network is fused from the rest: %s. "
            "run.json lists them all, and --resume tries them again.",
            len(failures),
            self._ensemble.size,
            listing(failures, most=3),
        )
