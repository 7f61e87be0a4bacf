"""Places to run work. The in-process pool and the Ray pool run the same code."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol, TypeVar

Argument = TypeVar("Argument")
Answer = TypeVar("Answer")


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
