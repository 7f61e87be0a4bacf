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
from islands.population import Migrant, Population, PopulationFactory
from islands.snapshot import pack, unpack
from islands.timer import halt_after


class Segment(NamedTuple):
    """Part of an epoch: the migrants that an island admits, and the generations that follow."""

    immigrants: Sequence[Migrant]
    generations: int


class Replay(NamedTuple):
    """What it takes to rebuild an island: its last saved state, and the segments since."""

    state: bytes | None
    segments: Sequence[Segment]


class Assignment(NamedTuple):
    island: int
    segment: Segment
    replay: Replay | None  # None if the host has the island already


@dataclass(frozen=True)
class AdvanceRequest:
    assignments: Sequence[Assignment]
    emigrants: int
    pause_after: float  # seconds until the host reports back, between two generations
    time_left: float  # seconds until it stops wherever it is


@dataclass(frozen=True)
class Report:
    """One island at the end of a segment, or of an epoch."""

    island: int
    status: Any
    generations: int
    finished: bool
    cut_short: bool  # in mid-generation, so that it can neither continue nor be saved
    emigrants: Sequence[Migrant]
    immigrants: int
    host: str
    pid: int


class Host:
    def __init__(self, factory: PopulationFactory) -> None:
        factory.prepare()
        self._factory = factory
        self._populations: dict[int, Population] = {}

    def advance(self, request: AdvanceRequest) -> list[Report]:
        """Once time is up, the remaining islands give no report, unless restored from a state."""
        held = {each.island for each in request.assignments if each.replay is None}
        self._populations = {island: self._populations[island] for island in held}
        self._pause_at, self._progressed = time.perf_counter() + request.pause_after, False
        reports: list[Report] = []
        with halt_after(request.time_left) as halt:
            for island, segment, replay in request.assignments:
                if halt[0] and reports and not (replay and replay.state):
                    continue
                if replay is None or self._rebuild(island, replay, halt):
                    reports.append(self._run(island, segment, request.emigrants, halt))
        return reports

    def save(self, islands: Sequence[int]) -> tuple[dict[int, bytes], float]:
        """The islands' states, and the seconds that saving them took."""
        start = time.perf_counter()
        states = {island: pack(self._populations[island].save()) for island in islands}
        return states, time.perf_counter() - start

    def _rebuild(self, island: int, replay: Replay, halt: NDArray[np.bool_]) -> bool:
        """Restore the island and replay its segments, and say whether there was time to finish."""
        population = self._populations[island] = self._factory.create(island)
        if replay.state is not None:
            population.restore(unpack(replay.state))
        for segment in replay.segments:
            population.admit(segment.immigrants)
            for _ in range(segment.generations):
                population.step(halt)
                if halt[0]:
                    return False
        return True

    def _run(self, island: int, segment: Segment, migrants: int, halt: NDArray[np.bool_]) -> Report:
        population = self._populations[island]
        population.admit(segment.immigrants)
        generations, cut_short = 0, False
        while generations < segment.generations and not (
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
            emigrants=population.emigrants(migrants) if migrants else [],
            immigrants=len(segment.immigrants),
            host=socket.gethostname(),
            pid=os.getpid(),
        )

    def _should_pause(self) -> bool:
        overdue = self._progressed and time.perf_counter() >= self._pause_at
        return overdue or interruption.requested()
