"""The members of an ensemble, and running them in parallel."""

import os
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cluster.pool import Failure, Pool
from ensemble.graphs import Graph
from ensemble.resampling import Resampler, Rows


class Seat(NamedTuple):
    """Which member. Its seed depends on this alone, so a larger run holds every smaller one."""

    repeat: int
    number: int

    def __str__(self) -> str:
        return f"{self.number} of repeat {self.repeat}" if self.repeat else str(self.number)


class Finding(NamedTuple):
    graph: Graph
    score: float  # on all rows: scores on different resamples cannot be compared
    generations: int
    evaluations: int


class Member(NamedTuple):
    seat: Seat
    finding: Finding
    seconds: float
    host: str
    pid: int


Learner = Callable[[Rows, int], Finding]
"""From rows and a seed. It must survive pickling."""


@dataclass(frozen=True)
class Ensemble:
    """All that a task needs beside its seat."""

    learner: Learner
    resampler: Resampler
    resamples: int
    repeats: int
    seed: int

    @property
    def size(self) -> int:
        return self.resamples * self.repeats

    def seats(self) -> Iterator[Seat]:
        return (Seat(*divmod(position, self.resamples)) for position in range(self.size))

    def has(self, seat: Seat) -> bool:
        return seat.repeat < self.repeats and seat.number < self.resamples

    def learn(self, seat: Seat) -> Member:
        start = time.perf_counter()
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=seat))
        seed = int(rng.integers(1 << 63))
        rows = self.resampler.draw(seat.repeat * self.resamples + seat.number, rng)
        finding = self.learner(rows, seed)
        return Member(seat, finding, time.perf_counter() - start, socket.gethostname(), os.getpid())

    def run(self, seats: Iterable[Seat], pool: Pool) -> Iterator[tuple[Seat, Member | Failure]]:
        """Yield each member as it finishes."""
        return pool.map(Ensemble.learn, self, seats)
