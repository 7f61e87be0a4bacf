"""The interfaces that an algorithm implements to run on islands."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Migrant = Any
"""Opaque to the island model. It must survive pickling."""


class Population(Protocol):
    @property
    def finished(self) -> bool:
        """Whether it has stopped evolving. An immigrant may restart it."""

    def step(self, halt: NDArray[np.bool_]) -> None:
        """Run one generation, cut short if another thread sets `halt[0]`."""

    def emigrants(self, count: int) -> Sequence[Migrant]:
        """Copies of its best individuals. The call must not change the population."""

    def admit(self, immigrants: Sequence[Migrant]) -> None: ...

    def status(self) -> Any:
        """Anything that the caller of `evolve` wants reported after each epoch."""

    def save(self) -> Mapping[str, NDArray[Any]]:
        """All the state needed to continue exactly."""

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None: ...


class PopulationFactory(Protocol):
    """Sent once to each host, to make the populations there."""

    def prepare(self) -> None:
        """Load code. This happens before the run's clock starts."""

    def create(self, island: int) -> Population:
        """Must depend on `island` alone, so that placement cannot change a result."""
