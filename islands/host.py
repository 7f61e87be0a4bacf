"""A host runs several islands in turn, in a Ray actor or in the driver's own process."""

import os
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cluster import interruption
from islands.alarm import alarm
from islands.population import Founder, Migrant, Population
from islands.snapshot import pack, unpack


class Leg(NamedTuple):
    """A stretch of an island's life: whom it takes in, and how many generations follow."""

    arrivals: Sequence[Migrant]
    generations: int


class Past(NamedTuple):
    """What it takes to rebuild an island: its last saved state, and its life since."""

    state: bytes | None
    legs: Sequence[Leg]


class Assignment(NamedTuple):
    island: int
    leg: Leg
    past: Past | None  # None if the host has the island already


@dataclass(frozen=True)
class Orders:
    assignments: Sequence[Assignment]
    emigrants: int
    pause_after: float  # seconds until the host reports back, between two generations
    halt_after: float  # seconds until it stops wherever it is


@dataclass(frozen=True)
class Report:
    """One island at the end of a leg, or of an epoch."""

    island: int
    status: Any
    generations: int
    finished: bool
    cut_short: bool  # in mid-generation, so that it can neither go on nor be saved
    emigrants: Sequence[Migrant]
    immigrants: int
    host: str
    pid: int


class Host:
    def __init__(self, founder: Founder) -> None:
        founder.prepare()
        self._founder = founder
        self._populations: dict[int, Population] = {}

    def advance(self, orders: Orders) -> list[Report]:
        """Islands that the halt catches before their turn give no report, unless just restored."""
        held = {each.island for each in orders.assignments if each.past is None}
        self._populations = {island: self._populations[island] for island in held}
        self._pause_at, self._progressed = time.perf_counter() + orders.pause_after, False
        reports: list[Report] = []
        with alarm(orders.halt_after) as halt:
            for island, leg, past in orders.assignments:
                if halt[0] and reports and not (past and past.state):
                    continue
                if past is None or self._rebuild(island, past, halt):
                    reports.append(self._run(island, leg, orders.emigrants, halt))
        return reports

    def save(self, islands: Sequence[int]) -> tuple[dict[int, bytes], float]:
        """The islands' states, and the seconds that saving them took."""
        start = time.perf_counter()
        states = {island: pack(self._populations[island].save()) for island in islands}
        return states, time.perf_counter() - start

    def _rebuild(self, island: int, past: Past, halt: NDArray[np.bool_]) -> bool:
        """Replay the island's past, and say whether there was time for all of it."""
        population = self._populations[island] = self._founder.found(island)
        if past.state is not None:
            population.restore(unpack(past.state))
        for leg in past.legs:
            population.admit(leg.arrivals)
            for _ in range(leg.generations):
                population.step(halt)
                if halt[0]:
                    return False
        return True

    def _run(self, island: int, leg: Leg, emigrants: int, halt: NDArray[np.bool_]) -> Report:
        population = self._populations[island]
        population.admit(leg.arrivals)
        generations, cut_short = 0, False
        while generations < leg.generations and not (
            population.finished or halt[0] or self._should_pause()
        ):
            population.step(halt)
            generations, cut_short, self._progressed = generations + 1, bool(halt[0]), True
        return Report(
            island=island,
            status=population.status(),
            generations=generations,
            finished=population.finished and not cut_short,
            cut_short=cut_short,
            emigrants=population.emigrants(emigrants) if emigrants else [],
            immigrants=len(leg.arrivals),
            host=socket.gethostname(),
            pid=os.getpid(),
        )

    def _should_pause(self) -> bool:
        overdue = self._progressed and time.perf_counter() >= self._pause_at
        return overdue or interruption.requested()
