"""A crew of Ray actors, which carries on with those it has while others are still to come."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import ray

from cluster import interruption
from cluster.errors import ClusterError
from cluster.pool import Failure
from cluster.workers import (
    POLL_SECONDS,
    CpuWait,
    answer_of,
    free_cpus,
    release,
    require_release,
    total_cpus,
)

STRAGGLER_SECONDS = 5
FAREWELL_SECONDS = 10
"""How long an interrupted run waits for its members' last answers."""
FALSE_STARTS = 3


class Resident:
    """The actor that holds one member of a crew."""

    def arrive(self) -> None:
        """Answers as soon as the actor has a CPU."""

    def build(self, drivers_release: str, build: Callable[[Any], object], shared: Any) -> None:
        require_release(drivers_release)
        self._member = build(shared)

    def call(self, method: Callable[[Any, Any], Any], argument: Any) -> Any:
        return method(self._member, argument)

    def interrupt(self) -> None:
        interruption.request()


@dataclass(frozen=True)
class Recruit:
    actor: Any
    arrival: Any
    readiness: Any


class RayCrew:
    """Recruits that wait for a CPU are the demand that the autoscaler acts on.

    Unlike a standing request for resources, that demand ends with this process, however it ends.
    """

    mortal = True

    def __init__(self, build: Callable[[Any], object], shared: object) -> None:
        # No restarts: Ray would bring an actor back silently, with its state gone.
        # The second thread is for `interrupt`.
        self._resident: Any = ray.remote(Resident).options(
            num_cpus=1, max_restarts=0, max_concurrency=2
        )
        self._build, self._shared = build, ray.put(shared)
        self._numbers = count()
        self._recruits: list[Recruit] = []
        self._members: dict[int, Any] = {}
        self._calls: dict[Any, int] = {}
        self._wait = CpuWait()
        self._false_starts = 0
        self._farewell: float | None = None

    def assemble(self, size: int) -> None:
        """Ask for `size` members, and wait for as many as there are CPUs for."""
        certain, possible = min(size, free_cpus()), min(size, total_cpus())
        for _ in range(size):
            self._recruit()
        while not self.muster():
            pass
        # Ray's count of free CPUs lags, so those that it calls busy get a moment too.
        self._await_arrivals(certain, self._wait.seconds)
        self._await_arrivals(possible, STRAGGLER_SECONDS)
        for recruit in self._arrived():
            ray.wait([recruit.readiness])

    def muster(self) -> list[int]:
        if self._members or self._arrived():
            self._wait.restart()
        self._wait.check()
        if self._recruits:
            self._enlist(0 if self._members else POLL_SECONDS)
        return list(self._members)

    def send(self, member: int, method: Callable[[Any, Any], Any], argument: Any) -> None:
        self._calls[self._members[member].call.remote(method, argument)] = member

    def receive(self) -> dict[int, Any]:
        while not ray.wait(list(self._calls), timeout=POLL_SECONDS)[0]:
            if self._out_of_patience():
                calls, self._calls = self._calls, {}
                return dict.fromkeys(calls.values(), Failure("no answer"))
        ended = _ended(list(self._calls))
        answers = {self._calls.pop(call): answer_of(call) for call in ended}
        for member, answer in answers.items():
            if isinstance(answer, Failure):
                self._replace(self._members.pop(member))
        return answers

    def disband(self) -> None:
        for actor in [*self._members.values(), *(recruit.actor for recruit in self._recruits)]:
            ray.kill(actor)

    def _recruit(self) -> None:
        actor = self._resident.remote()
        arrival = actor.arrive.remote()
        readiness = actor.build.remote(release(), self._build, self._shared)
        self._recruits.append(Recruit(actor, arrival, readiness))

    def _replace(self, actor: Any) -> None:
        if not interruption.requested():
            ray.kill(actor)  # one that was only out of reach would keep its CPU
            self._recruit()
        self._wait.restart()

    def _enlist(self, seconds: float) -> None:
        ended = set(_ended([recruit.readiness for recruit in self._recruits], seconds))
        allowed = FALSE_STARTS * (len(self._recruits) + len(self._members))
        for recruit in [each for each in self._recruits if each.readiness in ended]:
            failure = answer_of(recruit.readiness)
            self._recruits.remove(recruit)
            if failure is None:
                self._members[next(self._numbers)] = recruit.actor
                self._false_starts = 0
            elif self._false_starts < allowed:
                self._false_starts += 1
                self._replace(recruit.actor)
            elif not self._members:
                raise ClusterError(f"Ray's workers keep dying as they start. {failure.reason}")

    def _arrived(self) -> list[Recruit]:
        ended = set(_ended([recruit.arrival for recruit in self._recruits]))
        return [recruit for recruit in self._recruits if recruit.arrival in ended]

    def _await_arrivals(self, size: int, seconds: float) -> None:
        arrivals = [recruit.arrival for recruit in self._recruits]
        if (missing := min(size - len(self._members), len(arrivals))) > 0:
            ray.wait(arrivals, num_returns=missing, timeout=seconds)

    def _out_of_patience(self) -> bool:
        """Pass a request to stop on to the members, and give them a while to answer."""
        if not interruption.requested():
            return False
        if self._farewell is None:
            self._farewell = time.monotonic() + FAREWELL_SECONDS
            for actor in self._members.values():
                actor.interrupt.remote()
        return time.monotonic() > self._farewell


def _ended(calls: list[Any], seconds: float = 0) -> list[Any]:
    return ray.wait(calls, num_returns=len(calls), timeout=seconds)[0] if calls else []
