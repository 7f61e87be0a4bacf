"""Who sends migrants to whom. A topology lists the islands that one island receives from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numpy.random import Generator

Topology = Callable[[int, "Generator"], list[list[int]]]


def ring(islands: int, _rng: "Generator") -> list[list[int]]:
    return [[(island - 1) % islands] for island in range(islands)]


def complete(islands: int, _rng: "Generator") -> list[list[int]]:
    return [[other for other in range(islands) if other != island] for island in range(islands)]


def random(islands: int, rng: "Generator") -> list[list[int]]:
    """One other island, drawn anew at each barrier."""
    return [[(island + int(rng.integers(1, islands))) % islands] for island in range(islands)]


def none(islands: int, _rng: "Generator") -> list[list[int]]:
    return [[] for _ in range(islands)]


TOPOLOGIES: dict[str, Topology] = {each.__name__: each for each in (ring, complete, random, none)}


def sources(topology: str, islands: int, seed: int, epoch: int) -> list[list[int]]:
    from numpy.random import default_rng  # here, so that `--help` can read TOPOLOGIES quickly

    connect = TOPOLOGIES[topology] if islands > 1 else none
    return connect(islands, default_rng([seed, epoch]))


@dataclass(frozen=True)
class Archipelago:
    islands: int
    topology: str
    migrate_every: int
    migrants: int
    seed: int
    lag: int = 0  # epochs by which an exchange arrives late: 0 or 1

    @property
    def emigrants(self) -> int:
        """How many migrants an island sends at each barrier."""
        return 0 if self.topology == "none" else self.migrants

    def routes(self, epoch: int) -> list[list[int]]:
        """Whose migrants each island takes in at the start of `epoch`."""
        topology = self.topology if epoch else "none"
        return sources(topology, self.islands, self.seed, max(epoch - 1, 0))
