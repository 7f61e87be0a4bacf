"""A host runs several islands in turn, in a Ray actor, a thread or the driver's own process."""

import os
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cluster import interruption
from islands.population import Findings, Migrant, Population, PopulationFactory, SharedState
from islands.snapshot import pack, unpack
from islands.timer import halt_after


class Assignment(NamedTuple):
    """The migrants that an island admits, and the generations that follow."""

    island: int
    immigrants: Sequence[Migrant]
    generations: int
    state: bytes | None  # to restore first


class Restart(NamedTuple):
    """Tells a host to drop its islands, and to restore what they share."""

    shared: bytes | None


@dataclass(frozen=True)
class AdvanceRequest:
    assignments: Sequence[Assignment]
    emigrants: int
    pause_after: float  # seconds until the host reports back, between two generations
    time_left: float  # seconds until it stops wherever it is
    restart: Restart | None
    new_epoch: bool


@dataclass(frozen=True)
class Report:
    """One island at a pause, or at the end of an epoch."""

    island: int
    status: Any
    generations: int
    finished: bool
    cut_short: bool  # in mid-generation, so that it can neither continue nor be saved
    emigrants: Sequence[Migrant]
    immigrants: int
    cpu_seconds: float  # with an equal part of what its host spent on the shared state
    host: str
    pid: int


class States(NamedTuple):
    islands: dict[int, bytes]
    shared: bytes | None
    seconds: float  # that saving them took


class Host:
    def __init__(self, factory: PopulationFactory) -> None:
        factory.prepare()
        self._factory = factory
        self._shared: SharedState | None = None
        self._populations: dict[int, Population] = {}

    def advance(self, request: AdvanceRequest, findings: Findings | None) -> list[Report]:
        """Once time is up, the remaining islands give no report, unless restored from a state."""
        self._pause_at, self._progressed = time.perf_counter() + request.pause_after, False
        reports: list[Report] = []
        with halt_after(request.time_left) as halt:
            overhead = self._update_shared(request, findings) / len(request.assignments)
            for assignment in request.assignments:
                if not (halt[0] and reports) or assignment.state:
                    reports.append(self._run(assignment, request.emigrants, overhead, halt))
        return reports

    def save(self, islands: Sequence[int], with_shared: bool) -> States:
        start = time.perf_counter()
        states = {island: pack(self._populations[island].save()) for island in islands}
        shared = pack(self._shared.save()) if with_shared and self._shared else None
        return States(states, shared, time.perf_counter() - start)

    def _update_shared(self, request: AdvanceRequest, findings: Findings | None) -> float:
        """Returns the CPU seconds that it took."""
        start = time.thread_time()
        if restart := request.restart:
            self._shared, self._populations = self._factory.create_shared(), {}
            if self._shared and restart.shared:
                self._shared.restore(unpack(restart.shared))
        if self._shared and request.new_epoch:
            self._shared.absorb(findings)
        return time.thread_time() - start

    def _population(self, island: int, state: bytes | None) -> Population:
        if island not in self._populations:
            self._populations[island] = self._factory.create(island, self._shared)
            if state is not None:
                self._populations[island].restore(unpack(state))
        return self._populations[island]

    def _run(
        self, assignment: Assignment, migrants: int, overhead: float, halt: NDArray[np.bool_]
    ) -> Report:
        start = time.thread_time()
        population = self._population(assignment.island, assignment.state)
        population.admit(assignment.immigrants)
        generations, cut_short = 0, False
        while generations < assignment.generations and not (
            population.finished or halt[0] or self._should_pause()
        ):
            population.step(halt)
            generations, cut_short, self._progressed = generations + 1, bool(halt[0]), True
        return Report(
            island=assignment.island,
            status=population.status(),
            generations=generations,
            finished=population.finished and not cut_short,
            cut_short=cut_short,
            emigrants=population.emigrants(migrants) if migrants else [],
            immigrants=len(assignment.immigrants),
            cpu_seconds=time.thread_time() - start + overhead,
            host=socket.gethostname(),
            pid=os.getpid(),
        )

    def _should_pause(self) -> bool:
        overdue = self._progressed and time.perf_counter() >= self._pause_at
        return overdue or interruption.requested()
