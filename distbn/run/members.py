"""Running an ensemble's members, and saving each as it finishes."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from cluster import interruption
from cluster.errors import ClusterError
from cluster.opening import job_address
from cluster.pool import Failure, InProcessPool, WorkerPool
from distbn.data.table import Table
from distbn.errors import listing
from distbn.registry import AlgorithmSpec
from distbn.run.checkpoint import CheckpointStore
from distbn.run.fusion import FusionRules
from distbn.run.options import RunOptions
from distbn.run.population import Found, load_code, search_alone
from distbn.run.workers import RAY_SECONDS, choose_workers, open_workers
from distbn.scoring.graphs import score_dag
from distbn.search.problem import Problem
from ensemble.members import Ensemble, MemberId, MemberResult, Task
from ensemble.resampling import Sample
from ensemble.store import MemberStore, as_entry, as_member
from islands.schedule import SNAPSHOT_SECONDS

MOST_EARLY_FAILURES = 10
"""With this many failures and no success, the rest would fail too."""

Item = TypeVar("Item")

_log = logging.getLogger("distbn")


@dataclass(frozen=True)
class MemberLearner:
    """A search on some of the rows, from start to end, in one process."""

    whole: Problem
    algorithm: AlgorithmSpec
    extra_penalty: float
    max_evaluations: int

    def prepare(self) -> None:
        load_code(self.whole.score, [self.algorithm])

    @property
    def scored_table(self) -> Table:
        """On which the members' networks are compared."""
        return self.whole.data

    def search(self, problem: Problem, time_limit: float) -> Found:
        return search_alone(problem, self.algorithm, time_limit, None, self.max_evaluations)

    def learn(self, sample: Sample, seed: int, time_limit: float) -> MemberResult:
        whole, score = self.whole, replace(self.whole.score, extra_penalty=self.extra_penalty)
        table = whole.data.take(sample.rows)
        table = table if sample.counts is None else table.with_counts(sample.counts)
        found = self.search(replace(whole, data=table, score=score, seed=seed), time_limit)
        rules = FusionRules(whole, whole.max_parents)
        return MemberResult(
            graph=rules.classify(rules.numbered(found.dag.arcs)),
            score=score_dag(self.scored_table, found.dag, whole.score),
            generations=found.generations,
            evaluations=found.evaluations,
            cut_short=found.cut_short,
        )


class MemberProgress(NamedTuple):
    """What `progress` is told after each member."""

    finished: int
    failed: int
    members: int

    def __str__(self) -> str:
        failed = f", {self.failed:,} failed" if self.failed else ""
        return f"{self.finished:,} of {self.members:,} members{failed}"


class MemberRunner:
    """Loads the members that are saved, and runs those that are not."""

    def __init__(self, ensemble: Ensemble, store: CheckpointStore, options: RunOptions) -> None:
        self._ensemble, self._store, self._options = ensemble, store, options
        self.members, self.cut_short = MemberStore(), MemberStore()
        self.failures: dict[MemberId, str] = {}
        self.seconds = 0.0
        self.workers: int | None = 1

    @property
    def left(self) -> int:
        """How many members are neither finished nor failed."""
        return self._ensemble.size - len(self.members) - len(self.failures)

    def run(self) -> None:
        saved, asked, address = self._load_saved(), self._options.workers, self._options.address
        missing = (each for each in self._ensemble.ids() if each not in saved)
        if self.left and not (asked or address or job_address()):
            self._run(islice(missing, 1), InProcessPool())  # to learn the size of the job
        if self.left and self._seconds_left > 0 and not interruption.requested():
            worth_ray = min(self.left * self.seconds, self._seconds_left) >= RAY_SECONDS
            workers = choose_workers(asked, address, self.left, worth_ray)
            with open_workers(workers, address) as pool:
                self.workers = 1 if isinstance(pool, InProcessPool) else workers.number
                self._run(missing, pool)
        has_result = self.members or self.cut_short
        if has_result and self._store.saved_identity() != self._store.identity:
            self._store.add({"members": []})  # so that the next resume finds these options
        if self.failures:
            self._report_failures()

    @property
    def _seconds_left(self) -> float:
        return (self._options.time_limit or math.inf) - self.seconds

    def _load_saved(self) -> set[MemberId]:
        """The folder may also hold the members of a larger run, which are left alone."""
        saved, spare, releases = set(), set(), set()
        for checkpoint in self._store.checkpoints():
            releases.add(checkpoint.identity.release)
            for entry in checkpoint.progress["members"]:
                if not self._ensemble.has(member_id := as_member(entry).id):
                    spare.add(member_id)
                elif member_id not in saved:
                    saved.add(member_id)
                    self.members.add(entry)
        for other in sorted(releases - {self._store.identity.release}):
            _log.warning(f"Keeping the members that distbn {other} found. A fresh run may differ.")
        if saved:
            _log.info("Resuming with %s.", self._progress())
        if spare:
            _log.warning(
                f"Left out: {len(spare):,} more saved members. To use them, give the earlier "
                "--resamples and --repeats again."
            )
        return saved

    def _run(self, ids: Iterator[MemberId], pool: WorkerPool) -> None:
        tasks, start = (Task(each, self._seconds_left) for each in ids), None
        with _saving_members(self._store) as save:
            for task, member in _until_interrupted(self._ensemble.run(tasks, pool)):
                if isinstance(member, Failure):
                    self._fail(task.id, member.reason)
                elif member.result.cut_short:
                    self.cut_short.add(as_entry(member))
                else:
                    save(entry := as_entry(member))
                    self.members.add(entry)
                if start is None and not isinstance(member, Failure):
                    # The clock starts with the first member: its worker has loaded the kernels.
                    start = time.perf_counter() - member.seconds - self.seconds
                self.seconds = self.seconds if start is None else time.perf_counter() - start
                if self._options.progress:
                    self._options.progress(self._progress())
                if self._seconds_left <= 0:
                    return

    def _progress(self) -> MemberProgress:
        return MemberProgress(len(self.members), len(self.failures), self._ensemble.size)

    def _fail(self, member_id: MemberId, reason: str) -> None:
        self.failures[member_id] = reason
        if not self.members and (len(self.failures) >= MOST_EARLY_FAILURES or not self.left):
            raise ClusterError(f"Every member failed. Member {member_id} said: {reason}")

    def _report_failures(self) -> None:
        failures = [f"{each} ({reason})" for each, reason in sorted(self.failures.items())]
        _log.warning(
            "%d of %d members failed, and the network is fused from the rest: %s. "
            "run.json lists them all, and --resume tries them again.",
            len(failures),
            self._ensemble.size,
            listing(failures, most=3),
        )


@contextmanager
def _saving_members(store: CheckpointStore) -> Iterator[Callable[[Any], None]]:
    """Yield a function that takes a member, as JSON values, to be stored within a few seconds.

    A thread writes them, since the next member may be minutes away.
    """
    if store.folder is None:
        yield lambda _member: None
        return
    waiting: deque[Any] = deque()
    closed = threading.Event()

    def write_batches() -> None:
        while not closed.is_set() or waiting:
            closed.wait(SNAPSHOT_SECONDS)
            if batch := [waiting.popleft() for _ in range(len(waiting))]:
                store.add({"members": batch})

    def save(member: Any) -> None:
        if writer.done():
            writer.result()
        waiting.append(member)

    with ThreadPoolExecutor(1) as thread:
        writer = thread.submit(write_batches)
        try:
            yield save
        finally:
            closed.set()
        writer.result()


def _until_interrupted(items: Iterable[Item]) -> Iterator[Item]:
    """End early on Ctrl-C or SIGTERM, dropping the item being computed but never a finished one."""
    interruption.defer_signals()
    iterator = iter(items)
    with suppress(StopIteration):
        while True:
            try:
                with interruption.interruptible():
                    item = next(iterator)
            except KeyboardInterrupt:
                if not interruption.requested():  # no store handles signals
                    raise
                return
            yield item
