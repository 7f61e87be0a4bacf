"""A population whose state is a checksum of its whole history, so that any deviation shows."""

import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

import numpy as np

from cluster.pool import Failure
from islands import migration
from islands.population import Exchange


@dataclass(frozen=True)
class CounterFactory:
    generations: int
    seconds: float = 0.0  # that a generation takes

    def prepare(self):
        pass

    def create_shared(self):
        return Tally()

    def create(self, island, shared):
        return Counter(self, island, shared)

    def combine(self, statuses):
        return sum(place * checksum for place, (_, checksum) in enumerate(statuses, 1)) % 1009

    def save_exchange(self, exchange):
        return {"emigrants": np.array(exchange.emigrants), "findings": np.array(exchange.findings)}

    def restore_exchange(self, saved):
        return Exchange(saved["emigrants"].tolist(), int(saved["findings"]))


class Tally:
    """Shared state, which shows findings that were absorbed twice, out of turn or never."""

    value = 0

    def absorb(self, findings):
        self.value = (self.value * 31 + (1 if findings is None else findings + 2)) % 1_000_003

    def save(self):
        return {"value": np.array(self.value)}

    def restore(self, saved):
        self.value = int(saved["value"])


class Counter:
    def __init__(self, factory, island, shared):
        self.factory, self.island, self.shared = factory, island, shared
        self.generation, self.checksum = 0, island

    @property
    def finished(self):
        return self.generation >= self.factory.generations

    def step(self, halt):
        end = time.perf_counter() + self.factory.seconds
        while time.perf_counter() < end and not halt[0]:
            time.sleep(0.001)
        self.generation += 1
        self._mix(-1 if halt[0] else 1 + self.shared.value)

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


def reference_statuses(archipelago, factory):
    """The island model in its plainest form. Returns the islands' statuses after each epoch."""
    shared = factory.create_shared()
    islands = [factory.create(island, shared) for island in range(archipelago.islands)]
    statuses, sent = [], {}
    for epoch in count():
        leaving, findings = sent.get(epoch, ([[]] * len(islands), None))
        if epoch:
            shared.absorb(findings)
        for island, route in zip(islands, archipelago.routes(epoch), strict=True):
            island.admit([migrant for source in route for migrant in leaving[source]])
            for _ in range(archipelago.migrate_every):
                if not island.finished:
                    island.step([False])
        statuses.append([island.status() for island in islands])
        if all(island.finished for island in islands):
            return statuses
        leaving = [island.emigrants(archipelago.migrants) for island in islands]
        lag = archipelago.lag if epoch >= migration.EPOCHS_WITHOUT_LAG else 0
        sent[epoch + 1 + lag] = leaving, factory.combine(statuses[-1])


def statuses_of(epochs):
    return [[report.status for report in epoch.reports] for epoch in epochs]


class FlakyPool:
    """Hosts in this process that reply in a random order, and die at the given calls.

    It reaches orders of events that a real cluster would take hours to show.
    """

    can_fail = True

    def __init__(self, hosts, fatal_calls=(), seed=0):
        self._size, self._fatal, self._rng = hosts, fatal_calls, np.random.default_rng(seed)
        self._actors, self._results = {}, {}
        self._ids, self._calls = count(), count()
        self.losses = 0

    @contextmanager
    def actors(self, build, shared, max_actors):
        self._size, self._build = min(self._size, max_actors), lambda: build(shared)
        self._actors = {next(self._ids): self._build() for _ in range(self._size)}
        yield self

    def ready(self):
        if len(self._actors) < self._size and self._rng.random() < 0.5:
            self._actors[next(self._ids)] = self._build()
        return list(self._actors)

    def broadcast(self, value):
        return value

    def send(self, actor_id, method, *arguments):
        assert actor_id not in self._results
        fatal = next(self._calls) in self._fatal
        self._results[actor_id] = (
            Failure("crash") if fatal else method(self._actors[actor_id], *arguments)
        )

    def receive(self):
        actor_id = int(self._rng.choice(list(self._results)))
        if isinstance(result := self._results.pop(actor_id), Failure):
            del self._actors[actor_id]
            self.losses += 1
        return {actor_id: result}
