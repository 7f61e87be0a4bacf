"""All that the island model knows of what lives on an island."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Migrant = Any
"""Routed, never looked into. It must survive pickling."""


class Population(Protocol):
    @property
    def finished(self) -> bool:
        """Whether it rests. An immigrant may wake it again."""

    def step(self, halt: NDArray[np.bool_]) -> None:
        """Run one generation, cut short if another thread sets `halt[0]`."""

    def emigrants(self, count: int) -> Sequence[Migrant]:
        """Copies of its elite. Being asked must not change it."""

    def admit(self, immigrants: Sequence[Migrant]) -> None: ...

    def status(self) -> Any:
        """Whatever its owner wants to hear at each barrier."""

    def save(self) -> Mapping[str, NDArray[Any]]:
        """All that its future depends on."""

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None: ...


class Founder(Protocol):
    """Sent once to each host, to make the populations there."""

    def prepare(self) -> None:
        """Load code. This happens before the run's clock starts."""

    def found(self, island: int) -> Population:
        """Must depend on `island` alone, so that placement cannot change a result."""
