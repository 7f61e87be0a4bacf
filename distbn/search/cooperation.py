"""A search whose islands divide the work, instead of each doing all of it.

They read a shared state, which stands still during an epoch. Between epochs it absorbs what each
has found, in the order of the islands, so that where an island runs plays no part.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from distbn.search.base import S, Search
from distbn.search.problem import Problem


class Team(NamedTuple):
    """One island's place among those that share a state."""

    shared: Any
    rank: int
    size: int


class CooperativeSearch(Search[S]):
    """Its constructor takes a `Team` too. Without one it works alone, like any other search."""

    findings_type: ClassVar[Any]
    """Its `arrays` and `from_arrays` save and restore findings."""

    @staticmethod
    @abstractmethod
    def make_shared(problem: Problem, settings: S) -> Any:
        """An object with `absorb`, `save` and `restore`."""

    @staticmethod
    @abstractmethod
    def combine(findings: Sequence[Any]) -> Any:
        """The findings of several islands as one, whose `best` is their best network together."""

    @abstractmethod
    def findings(self) -> Any:
        """What this island has found since the shared state last changed."""

    @abstractmethod
    def catch_up(self) -> None:
        """Take in the shared state, if it has changed."""
