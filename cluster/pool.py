"""Places to run work. The in-process pool and the Ray pool run the same code."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

Argument = TypeVar("Argument")
Result = TypeVar("Result")
Shared = TypeVar("Shared")


@dataclass(frozen=True)
class Failure:
    """Replaces the result of a task that raised, or that kept losing its worker."""

    reason: str


def attempt(
    function: Callable[[Shared, Argument], Result], shared: Shared, item: Argument
) -> Result | Failure:
    try:
        return function(shared, item)
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


class ActorGroup(Protocol):
    """Objects that keep their state between calls, one to a CPU. Each has a numeric id."""

    can_fail: bool
    """Whether an actor can be lost. Its replacement has fresh state and a new id."""

    def ready(self) -> list[int]:
        """The actors that are ready for calls. For a while after a loss there may be none."""

    def broadcast(self, value: Any) -> Any:
        """Stands for `value` among the arguments of calls, and is sent to each node only once."""

    def send(self, actor_id: int, method: Callable[..., Any], *arguments: Any) -> None:
        """Start a call on an idle actor."""

    def receive(self) -> dict[int, Any]:
        """Wait for some of the calls to end. The result of a lost actor is a `Failure`."""


class WorkerPool(Protocol):
    def actors(
        self, build: Callable[[Argument], object], shared: Argument, max_actors: int
    ) -> AbstractContextManager[ActorGroup]:
        """Up to `max_actors` objects made by `build(shared)`, ready for calls."""

    def map(
        self,
        function: Callable[[Shared, Argument], Result],
        shared: Shared,
        items: Iterable[Argument],
    ) -> Iterator[tuple[Argument, Result | Failure]]:
        """Yield each item with `function(shared, item)`, in the order in which they finish.

        `shared` is sent to each node once. `items` is read only as workers come free.
        """


class InProcessActorGroup:
    can_fail = False

    def __init__(self, instances: list[object]) -> None:
        self._instances = instances

    def ready(self) -> list[int]:
        return list(range(len(self._instances)))

    def broadcast(self, value: Any) -> Any:
        return value

    def send(self, actor_id: int, method: Callable[..., Any], *arguments: Any) -> None:
        self._results = {actor_id: method(self._instances[actor_id], *arguments)}

    def receive(self) -> dict[int, Any]:
        return self._results


class InProcessPool:
    @contextmanager
    def actors(
        self, build: Callable[[Argument], object], shared: Argument, max_actors: int
    ) -> Iterator[ActorGroup]:
        yield InProcessActorGroup([build(shared)])

    def map(
        self,
        function: Callable[[Shared, Argument], Result],
        shared: Shared,
        items: Iterable[Argument],
    ) -> Iterator[tuple[Argument, Result | Failure]]:
        for item in items:
            yield item, attempt(function, shared, item)
