"""The interfaces that an algorithm implements to run on islands."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Migrant = Any
"""Opaque to the island model. It must survive pickling."""
Findings = Any
"""What the islands found in an epoch, for their shared state. It must survive pickling too."""


class Exchange(NamedTuple):
    """All that the islands send at the end of an epoch."""

    emigrants: Sequence[Sequence[Migrant]]  # of each island
    findings: Findings | None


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


class SharedState(Protocol):
    """What all islands may read. Each host keeps a copy, and all copies absorb the same."""

    def absorb(self, findings: Findings | None) -> None:
        """Called once as each epoch but the first begins."""

    def save(self) -> Mapping[str, NDArray[Any]]: ...

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None: ...


class PopulationFactory(Protocol):
    """Sent once to each host, to make the populations there."""

    def prepare(self) -> None:
        """Load code. This happens before the run's clock starts."""

    def create_shared(self) -> SharedState | None:
        """None if the islands share nothing."""

    def create(self, island: int, shared: Any) -> Population:
        """Must depend on its arguments alone, so that placement cannot change a result."""

    def combine(self, statuses: Sequence[Any]) -> Findings | None:
        """The driver calls this between epochs, with the status of every island."""

    def save_exchange(self, exchange: Exchange) -> Mapping[str, NDArray[Any]]:
        """With a lag, a snapshot holds the exchange that is under way."""

    def restore_exchange(self, saved: Mapping[str, NDArray[Any]]) -> Exchange: ...
