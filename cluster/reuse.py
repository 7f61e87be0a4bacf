"""One group of actors for many pieces of work in turn, since starting an actor takes seconds."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from cluster import interruption
from cluster.pool import ActorGroup, Argument, Failure, Result, Shared, WorkerPool, attempt

RETRIES = 3
"""Of a task that loses its worker."""


@contextmanager
def reusing_actors(
    pool: WorkerPool, prepare: Callable[[], None], max_actors: int
) -> Iterator[WorkerPool]:
    """A pool whose actors and tasks all run in the same processes. Each calls `prepare` first."""
    with pool.actors(_Holder, prepare, max_actors) as group:
        yield _ReusingPool(group)


class _Holder:
    def __init__(self, prepare: Callable[[], None]) -> None:
        prepare()
        self.instance: Any = None

    def call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        return method(self.instance, *arguments)

    def build_and_call(self, build: Callable[[Any], object], shared: Any, *call: Any) -> Any:
        self.instance = None  # to free its memory first
        self.instance = build(shared)
        return self.call(*call)


class _RebuiltGroup:
    """An `ActorGroup` in which each actor makes its object at its first call."""

    def __init__(self, group: ActorGroup, build: Callable, shared: Any, max_actors: int) -> None:
        self._group, self._max_actors = group, max_actors
        self._recipe, self._built = (build, group.broadcast(shared)), set[int]()
        self.can_fail, self.busy = group.can_fail, set[int]()

    def ready(self) -> list[int]:
        return self._group.ready()[: self._max_actors]

    def broadcast(self, value: Any) -> Any:
        return self._group.broadcast(value)

    def send(self, actor_id: int, method: Callable[..., Any], *arguments: Any) -> None:
        if actor_id in self._built:
            self._group.send(actor_id, _Holder.call, method, *arguments)
        else:
            self._group.send(actor_id, _Holder.build_and_call, *self._recipe, method, *arguments)
        self._built.add(actor_id)
        self.busy.add(actor_id)

    def receive(self) -> dict[int, Any]:
        results = self._group.receive()
        self.busy -= results.keys()
        return results


class _ReusingPool:
    def __init__(self, group: ActorGroup) -> None:
        self._group = group

    @contextmanager
    def actors(
        self, build: Callable[[Argument], object], shared: Argument, max_actors: int
    ) -> Iterator[_RebuiltGroup]:
        yield (group := _RebuiltGroup(self._group, build, shared, max_actors))
        while group.busy:  # or the next piece of work would get these answers
            group.receive()

    def map(
        self,
        function: Callable[[Shared, Argument], Result],
        shared: Shared,
        items: Iterable[Argument],
    ) -> Iterator[tuple[Argument, Result | Failure]]:
        """After an interruption, actors may be gone for good, so this process does the rest."""
        waiting, losses = deque(enumerate(items)), Counter[int]()
        running: dict[int, tuple[int, Argument]] = {}
        with self.actors(_as_is, shared, len(waiting)) as group:
            while running or (waiting and not interruption.requested()):
                idle = [] if interruption.requested() else set(group.ready()) - group.busy
                for actor in islice(idle, len(waiting)):
                    running[actor] = waiting.popleft()
                    group.send(actor, _run_task, function, running[actor][1])
                for actor, answer in group.receive().items() if running else ():
                    number, item = running.pop(actor)
                    losses[number] += (lost := isinstance(answer, Failure))
                    if lost and losses[number] <= RETRIES:
                        waiting.append((number, item))
                    else:
                        yield item, answer if lost else answer[0]
        for _, item in waiting:
            yield item, attempt(function, shared, item)


def _as_is(shared: Shared) -> Shared:
    return shared


def _run_task(shared: Any, function: Callable, item: Any) -> tuple[Any]:
    """In a tuple, so that the task's own failure is not taken for the loss of its worker."""
    return (attempt(function, shared, item),)
