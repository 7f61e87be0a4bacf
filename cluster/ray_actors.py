"""A group of Ray actors. Work goes on with the ready ones while others wait for a CPU."""

import time
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import ray

from cluster import interruption
from cluster.errors import ClusterError
from cluster.pool import Failure
from cluster.workers import POLL_SECONDS, CpuWait, free_cpus, result_of, total_cpus

BUSY_CPU_SECONDS = 5
SHUTDOWN_SECONDS = 10
"""How long an interrupted run waits for its actors' last results."""
START_RETRIES = 3


class WorkerActor:
    """Holds one object of an `ActorGroup`, and runs calls on it."""

    def ping(self) -> None:
        """Returns as soon as the actor has a CPU."""

    def build(self, check_release: Callable[[], None], build: Callable, shared: Any) -> None:
        check_release()
        self._instance = build(shared)

    def call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        return method(self._instance, *arguments)

    def interrupt(self) -> None:
        interruption.request()


class PendingActor(NamedTuple):
    actor: Any
    scheduled: Any  # the ObjectRef of its `ping`
    built: Any  # the ObjectRef of its `build`


class RayActorGroup:
    """Actors that wait for a CPU make the autoscaler add nodes.

    Unlike with `request_resources`, that demand ends with this process, however it ends.
    """

    can_fail = True

    def __init__(self, check_release: Callable[[], None], build: Callable, shared: object) -> None:
        # No restarts: Ray would bring an actor back silently, with its state gone.
        # The second thread is for `interrupt`.
        self._actor_class: Any = ray.remote(WorkerActor).options(
            num_cpus=1, max_restarts=0, max_concurrency=2
        )
        self._build_arguments = check_release, build, ray.put(shared)
        self._ids = count()
        self._pending: list[PendingActor] = []
        self._ready: dict[int, Any] = {}
        self._calls: dict[Any, int] = {}
        self._wait = CpuWait()
        self._failed_starts = 0
        self._shutdown_deadline: float | None = None

    def start(self, size: int) -> None:
        """Ask for `size` actors, and wait for as many as there are CPUs for."""
        free, total = min(size, free_cpus()), min(size, total_cpus())
        for _ in range(size):
            self._add_actor()
        while not self.ready():
            pass
        # Ray's count of free CPUs lags, so wait briefly for the ones it reports as busy too.
        self._wait_for_scheduled(free, self._wait.seconds)
        self._wait_for_scheduled(total, BUSY_CPU_SECONDS)
        for pending in self._scheduled():
            ray.wait([pending.built])

    def ready(self) -> list[int]:
        if self._ready or self._scheduled():
            self._wait.restart()
        self._wait.check()
        if self._pending:
            self._collect_built(0 if self._ready else POLL_SECONDS)
        return list(self._ready)

    def broadcast(self, value: Any) -> Any:
        return ray.put(value)

    def send(self, actor_id: int, method: Callable[..., Any], *arguments: Any) -> None:
        self._calls[self._ready[actor_id].call.remote(method, *arguments)] = actor_id

    def receive(self) -> dict[int, Any]:
        while not ray.wait(list(self._calls), timeout=POLL_SECONDS)[0]:
            if self._shutdown_timed_out():
                calls, self._calls = self._calls, {}
                return dict.fromkeys(calls.values(), Failure("no answer"))
        ended = _ended(list(self._calls))
        results = {self._calls.pop(call): result_of(call) for call in ended}
        for actor_id, result in results.items():
            if isinstance(result, Failure):
                self._replace(self._ready.pop(actor_id))
        return results

    def shutdown(self) -> None:
        for actor in [*self._ready.values(), *(pending.actor for pending in self._pending)]:
            ray.kill(actor)

    def _add_actor(self) -> None:
        actor = self._actor_class.remote()
        scheduled, built = actor.ping.remote(), actor.build.remote(*self._build_arguments)
        self._pending.append(PendingActor(actor, scheduled, built))

    def _replace(self, actor: Any) -> None:
        if not interruption.requested():
            ray.kill(actor)  # one that was only unreachable would keep its CPU
            self._add_actor()
        self._wait.restart()

    def _collect_built(self, seconds: float) -> None:
        ended = set(_ended([pending.built for pending in self._pending], seconds))
        allowed = START_RETRIES * (len(self._pending) + len(self._ready))
        for pending in [each for each in self._pending if each.built in ended]:
            failure = result_of(pending.built)
            self._pending.remove(pending)
            if failure is None:
                self._ready[next(self._ids)] = pending.actor
                self._failed_starts = 0
            elif self._failed_starts < allowed:
                self._failed_starts += 1
                self._replace(pending.actor)
            elif not self._ready:
                raise ClusterError(f"Ray's workers keep dying as they start. {failure.reason}")

    def _scheduled(self) -> list[PendingActor]:
        ended = set(_ended([pending.scheduled for pending in self._pending]))
        return [pending for pending in self._pending if pending.scheduled in ended]

    def _wait_for_scheduled(self, size: int, seconds: float) -> None:
        pings = [pending.scheduled for pending in self._pending]
        if (missing := min(size - len(self._ready), len(pings))) > 0:
            ray.wait(pings, num_returns=missing, timeout=seconds)

    def _shutdown_timed_out(self) -> bool:
        """Pass a request to stop on to the actors, and say whether their time to reply is up."""
        if not interruption.requested():
            return False
        if self._shutdown_deadline is None:
            self._shutdown_deadline = time.monotonic() + SHUTDOWN_SECONDS
            for actor in self._ready.values():
                actor.interrupt.remote()
        return time.monotonic() > self._shutdown_deadline


def _ended(calls: list[Any], seconds: float = 0) -> list[Any]:
    return ray.wait(calls, num_returns=len(calls), timeout=seconds)[0] if calls else []
