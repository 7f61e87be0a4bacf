"""Places to run work. The in-process pool and the Ray pool run the same code."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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
    """Objects that keep their state between calls, one to a CPU."""

    @property
    def size(self) -> int: ...

    def call(
        self, method: Callable[[Any, Argument], Answer], arguments: Sequence[Argument]
    ) -> list[Answer]:
        """Call `method` on every member at once, each with its own argument, and wait for all."""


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
    size = 1

    def __init__(self, member: object) -> None:
        self._member = member

    def call(
        self, method: Callable[[Any, Argument], Answer], arguments: Sequence[Argument]
    ) -> list[Answer]:
        (argument,) = arguments
        return [method(self._member, argument)]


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
