"""Places to run work. The in-process pool and the Ray pool run the same code."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

Argument = TypeVar("Argument")
Answer = TypeVar("Answer")
Shared = TypeVar("Shared")


@dataclass(frozen=True)
class Failure:
    """Stands for the answer of a task that raised, or that kept losing its worker."""

    reason: str


def attempt(
    function: Callable[[Shared, Argument], Answer], shared: Shared, item: Argument
) -> Answer | Failure:
    try:
        return function(shared, item)
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


class Crew(Protocol):
    """Objects that keep their state between calls, one to a CPU. Each is known by a number."""

    mortal: bool
    """Whether a member can be lost. Its replacement starts afresh, under a new number."""

    def muster(self) -> list[int]:
        """The members that are ready for calls. For a while after a loss there may be none."""

    def send(self, member: int, method: Callable[[Any, Any], Any], argument: Any) -> None:
        """Start a call on a member that has no other."""

    def receive(self) -> dict[int, Any]:
        """Wait for some of the calls to end. A member that was lost answers with a `Failure`."""


class Pool(Protocol):
    def crew(
        self, build: Callable[[Argument], object], shared: Argument, most: int
    ) -> AbstractContextManager[Crew]:
        """Up to `most` objects made by `build(shared)`, ready for calls."""

    def map(
        self,
        function: Callable[[Shared, Argument], Answer],
        shared: Shared,
        items: Iterable[Argument],
    ) -> Iterator[tuple[Argument, Answer | Failure]]:
        """Yield each item with `function(shared, item)`, in the order in which they finish.

        `shared` is sent to each node once. `items` is read only as workers come free.
        """


class InProcessCrew:
    mortal = False

    def __init__(self, member: object) -> None:
        self._member = member

    def muster(self) -> list[int]:
        return [0]

    def send(self, member: int, method: Callable[[Any, Any], Any], argument: Any) -> None:
        self._answer = method(self._member, argument)

    def receive(self) -> dict[int, Any]:
        return {0: self._answer}


class InProcessPool:
    @contextmanager
    def crew(
        self, build: Callable[[Argument], object], shared: Argument, most: int
    ) -> Iterator[Crew]:
        yield InProcessCrew(build(shared))

    def map(
        self,
        function: Callable[[Shared, Argument], Answer],
        shared: Shared,
        items: Iterable[Argument],
    ) -> Iterator[tuple[Argument, Answer | Failure]]:
        for item in items:
            yield item, attempt(function, shared, item)
