"""The pool that runs work in Ray's worker processes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from cluster.errors import ClusterError
from cluster.pool import Answer, Argument, Crew, Failure, Shared, attempt

START_SECONDS = 60
RETRIES = 3


class Resident:
    """The actor that holds one member of a crew."""

    def arrive(self) -> None:
        """Answers as soon as the actor has a CPU."""

    def build(self, build: Callable[[Any], object], shared: Any) -> None:
        self._member = build(shared)

    def call(self, method: Callable[[Any, Any], Any], argument: Any) -> Any:
        return method(self._member, argument)


class RayCrew:
    def __init__(self, actors: Sequence[Any]) -> None:
        self._actors = actors
        self.size = len(actors)

    def call(
        self, method: Callable[[Any, Argument], Answer], arguments: Sequence[Argument]
    ) -> list[Answer]:
        pairs = zip(self._actors, arguments, strict=True)
        return _gather([actor.call.remote(method, argument) for actor, argument in pairs])


class RayPool:
    def __init__(self, workers: int | None) -> None:
        self._workers = workers

    @contextmanager
    def crew(
        self, build: Callable[[Argument], object], shared: Argument, most: int
    ) -> Iterator[Crew]:
        # No restarts: Ray would bring an actor back silently, with its state gone.
        resident: Any = ray.remote(num_cpus=1, max_restarts=0)(Resident)
        actors = [resident.remote() for _ in range(min(most, self._usable_cpus()))]
        try:
            _gather([actor.arrive.remote() for actor in actors], START_SECONDS)
            stored = ray.put(shared)
            _gather([actor.build.remote(build, stored) for actor in actors])
            yield RayCrew(actors)
        finally:
            for actor in actors:
                ray.kill(actor)

    def map(
        self,
        function: Callable[[Shared, Argument], Answer],
        shared: Shared,
        items: Iterable[Argument],
    ) -> Iterator[tuple[Argument, Answer | Failure]]:
        task: Any = ray.remote(num_cpus=1, max_retries=RETRIES)(attempt)
        stored, waiting = ray.put(shared), iter(items)
        running: dict[Any, Argument] = {}
        try:
            while True:
                room = self._workers or 2 * max(int(ray.cluster_resources().get("CPU", 0)), 1)
                for item in islice(waiting, max(room - len(running), 0)):
                    running[task.remote(function, stored, item)] = item
                if not running:
                    return
                (call,), _ = ray.wait(list(running))
                yield running.pop(call), _answer(call)
        finally:
            for call in running:
                ray.cancel(call, force=True)

    def _usable_cpus(self) -> int:
        """An actor that finds no CPU would wait for ever, and the barrier with it."""
        free = max(int(ray.available_resources().get("CPU", 0)), 1)
        return min(self._workers or free, free)


def _answer(call: Any) -> Any:
    try:
        return ray.get(call)
    except RayError as error:
        return Failure(f"{type(error).__name__}: {error}")


def _gather(calls: list[Any], seconds: float | None = None) -> list[Any]:
    try:
        return ray.get(calls, timeout=seconds)
    except GetTimeoutError:
        raise ClusterError(
            f"Ray found no free CPU in {seconds} s. See what holds them with `ray status`."
        ) from None
    except RayTaskError as error:
        if isinstance(error.cause, ImportError):
            raise ClusterError(
                f"Install distbn on every node. A worker said: {error.cause}"
            ) from None
        raise
    except RayError as error:
        raise ClusterError(f"Ray lost a worker: {error}") from error
