"""A host runs several islands in turn, in a Ray actor or in the driver's own process."""

import os
import socket
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.population import Founder, Migrant, Population


@dataclass(frozen=True)
class Orders:
    """One epoch's work for one host."""

    arrivals: Mapping[int, Sequence[Migrant]]  # has a key for each of the host's islands
    generations: int
    emigrants: int
    seconds: float | None


@dataclass(frozen=True)
class Report:
    """One island at a barrier."""

    island: int
    status: Any
    finished: bool
    emigrants: Sequence[Migrant]
    immigrants: int
    host: str
    pid: int


class Host:
    def __init__(self, founder: Founder) -> None:
        founder.prepare()
        self._founder = founder
        self._populations: dict[int, Population] = {}

    def run_epoch(self, orders: Orders) -> list[Report]:
        """Islands that the time limit catches before they were founded give no report."""
        reports: list[Report] = []
        with _alarm(orders.seconds) as halt:
            for island in orders.arrivals:
                if island in self._populations or not (halt[0] and reports):
                    reports.append(self._run_island(island, orders, halt))
        return reports

    def _run_island(self, island: int, orders: Orders, halt: NDArray[np.bool_]) -> Report:
        if island not in self._populations:
            self._populations[island] = self._founder.found(island)
        population = self._populations[island]
        population.admit(orders.arrivals[island])
        for _ in range(orders.generations):
            if population.finished or halt[0]:
                break
            population.step(halt)
        return Report(
            island=island,
            status=population.status(),
            finished=population.finished and not halt[0],
            emigrants=population.emigrants(orders.emigrants) if orders.emigrants else [],
            immigrants=len(orders.arrivals[island]),
            host=socket.gethostname(),
            pid=os.getpid(),
        )


@contextmanager
def _alarm(seconds: float | None) -> Iterator[NDArray[np.bool_]]:
    """A flag that is set after `seconds`. Compiled code can read that, though not a clock."""
    halt = np.zeros(1, np.bool_)
    if seconds is None:
        yield halt
        return
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), halt.fill, [True])
    timer.start()
    try:
        yield halt
    finally:
        timer.cancel()
