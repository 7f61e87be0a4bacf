"""Actors on threads of this process. They start at once, and run together inside kernels."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from copy import deepcopy
from itertools import islice
from typing import Any

from cluster.pool import ActorGroup, Argument, Failure, InProcessActorGroup, Result, Shared, attempt


class ThreadActorGroup(InProcessActorGroup):
    def __init__(self, instances: list[object], executor: ThreadPoolExecutor) -> None:
        super().__init__(instances)
        self._executor = executor
        self._calls: dict[Future[Any], int] = {}

    def send(self, actor_id: int, method: Callable[..., Any], *arguments: Any) -> None:
        self._calls[self._executor.submit(method, self._instances[actor_id], *arguments)] = actor_id

    def receive(self) -> dict[int, Any]:
        ended, _ = wait(self._calls, return_when=FIRST_COMPLETED)
        return {self._calls.pop(call): call.result() for call in ended}


class ThreadPool:
    def __init__(self, threads: int) -> None:
        self._threads = threads

    @contextmanager
    def actors(
        self, build: Callable[[Argument], object], shared: Argument, max_actors: int
    ) -> Iterator[ActorGroup]:
        """As on Ray, each actor has its own copy of `shared`."""
        instances = [build(deepcopy(shared)) for _ in range(min(self._threads, max_actors))]
        with ThreadPoolExecutor(len(instances)) as executor:
            yield ThreadActorGroup(instances, executor)

    def map(
        self,
        function: Callable[[Shared, Argument], Result],
        shared: Shared,
        items: Iterable[Argument],
    ) -> Iterator[tuple[Argument, Result | Failure]]:
        """The tasks read one `shared`, and must not change it."""
        waiting, running = iter(items), dict[Future[Any], Argument]()
        with ThreadPoolExecutor(self._threads) as executor:
            while True:
                for item in islice(waiting, self._threads - len(running)):
                    running[executor.submit(attempt, function, shared, item)] = item
                if not running:
                    return
                for call in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(call), call.result()
