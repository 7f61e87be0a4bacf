"""The members of an ensemble, and running them in parallel."""

import math
import os
import socket
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from cluster.pool import Failure, WorkerPool
from ensemble.graphs import Graph
from ensemble.resampling import Resampler, Sample


class MemberId(NamedTuple):
    """A member's seed depends on this alone, so a larger run contains every smaller one."""

    repeat: int
    number: int

    def __str__(self) -> str:
        return f"{self.number} of repeat {self.repeat}" if self.repeat else str(self.number)


class MemberResult(NamedTuple):
    graph: Graph
    score: float  # on all rows: scores on different resamples cannot be compared
    generations: int
    evaluations: int
    cut_short: bool = False  # by its time limit


class Member(NamedTuple):
    id: MemberId
    result: MemberResult
    seconds: float
    host: str
    pid: int


class Learner(Protocol):
    """It must survive pickling."""

    def prepare(self) -> None:
        """Load code. This happens before a member's clock starts."""

    def learn(self, sample: Sample, seed: int, time_limit: float) -> MemberResult: ...


class Task(NamedTuple):
    id: MemberId
    time_limit: float = math.inf


@dataclass(frozen=True)
class Ensemble:
    """All that a task needs besides its `Task`."""

    learner: Learner
    resampler: Resampler
    resamples: int
    repeats: int
    seed: int

    @property
    def size(self) -> int:
        return self.resamples * self.repeats

    def ids(self) -> Iterator[MemberId]:
        return (MemberId(*divmod(position, self.resamples)) for position in range(self.size))

    def has(self, member_id: MemberId) -> bool:
        return member_id.repeat < self.repeats and member_id.number < self.resamples

    def learn(self, task: Task) -> Member:
        self.learner.prepare()
        member_id, start = task.id, time.perf_counter()
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=member_id))
        seed = int(rng.integers(1 << 63))
        sample = self.resampler.draw(member_id.repeat * self.resamples + member_id.number, rng)
        result = self.learner.learn(sample, seed, task.time_limit)
        seconds = time.perf_counter() - start
        return Member(member_id, result, seconds, socket.gethostname(), os.getpid())

    def run(
        self, tasks: Iterable[Task], pool: WorkerPool
    ) -> Iterator[tuple[Task, Member | Failure]]:
        """Yield each member as it finishes."""
        return pool.map(Ensemble.learn, self, tasks)
