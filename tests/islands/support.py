"""A population whose state is a checksum of its whole life, so that any slip shows."""

import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

import numpy as np

from cluster.pool import Failure


@dataclass(frozen=True)
class Counters:
    generations: int
    seconds: float = 0.0  # that a generation takes

    def prepare(self):
        pass

    def found(self, island):
        return Counter(self, island)


class Counter:
    def __init__(self, founder, island):
        self.founder, self.island = founder, island
        self.generation, self.checksum = 0, island

    @property
    def finished(self):
        return self.generation >= self.founder.generations

    def step(self, halt):
        end = time.perf_counter() + self.founder.seconds
        while time.perf_counter() < end and not halt[0]:
            time.sleep(0.001)
        self.generation += 1
        self._mix(-1 if halt[0] else 1)

    def emigrants(self, count):
        return [(self.island, self.checksum + rank) for rank in range(count)]

    def admit(self, immigrants):
        for _, value in immigrants:
            self._mix(value)

    def status(self):
        return self.generation, self.checksum

    def save(self):
        return {"numbers": np.array(self.status())}

    def restore(self, saved):
        self.generation, self.checksum = map(int, saved["numbers"])

    def _mix(self, value):
        self.checksum = (self.checksum * 1_000_003 + value) % (2**61 - 1)


def by_hand(archipelago, founder):
    """The island model in its plainest form. Returns the islands' statuses after each epoch."""
    islands = [founder.found(island) for island in range(archipelago.islands)]
    statuses = []
    for epoch in count():
        leaving = [island.emigrants(archipelago.migrants) for island in islands]
        for island, route in zip(islands, archipelago.routes(epoch), strict=True):
            island.admit([migrant for source in route for migrant in leaving[source]])
            for _ in range(archipelago.migrate_every):
                if not island.finished:
                    island.step([False])
        statuses.append([island.status() for island in islands])
        if all(island.finished for island in islands):
            return statuses


def statuses_of(epochs):
    return [[report.status for report in epoch.reports] for epoch in epochs]


class StormyPool:
    """Hosts in this process that answer in a random order, and die at the given calls.

    It reaches orders of events that a real cluster would take hours to show.
    """

    mortal = True

    def __init__(self, hosts, fatal_calls=(), seed=0):
        self._size, self._fatal, self._rng = hosts, fatal_calls, np.random.default_rng(seed)
        self._members, self._answers = {}, {}
        self._numbers, self._calls = count(), count()
        self.losses = 0

    @contextmanager
    def crew(self, build, shared, most):
        self._size, self._build = min(self._size, most), lambda: build(shared)
        self._members = {next(self._numbers): self._build() for _ in range(self._size)}
        yield self

    def muster(self):
        if len(self._members) < self._size and self._rng.random() < 0.5:
            self._members[next(self._numbers)] = self._build()
        return list(self._members)

    def send(self, member, method, argument):
        assert member not in self._answers
        fatal = next(self._calls) in self._fatal
        self._answers[member] = (
            Failure("storm") if fatal else method(self._members[member], argument)
        )

    def receive(self):
        member = int(self._rng.choice(list(self._answers)))
        if isinstance(answer := self._answers.pop(member), Failure):
            del self._members[member]
            self.losses += 1
        return {member: answer}
