"""Who sends migrants to whom. A topology lists the islands that one island receives from."""

from collections.abc import Callable

import numpy as np

Topology = Callable[[int, np.random.Generator], list[list[int]]]


def ring(islands: int, _rng: np.random.Generator) -> list[list[int]]:
    return [[(island - 1) % islands] for island in range(islands)]


def complete(islands: int, _rng: np.random.Generator) -> list[list[int]]:
    return [[other for other in range(islands) if other != island] for island in range(islands)]


def random(islands: int, rng: np.random.Generator) -> list[list[int]]:
    """One other island, drawn anew at each barrier."""
    return [[(island + int(rng.integers(1, islands))) % islands] for island in range(islands)]


def none(islands: int, _rng: np.random.Generator) -> list[list[int]]:
    return [[] for _ in range(islands)]


TOPOLOGIES: dict[str, Topology] = {
    "ring": ring,
    "complete": complete,
    "random": random,
    "none": none,
}


def sources(topology: str, islands: int, seed: int, epoch: int) -> list[list[int]]:
    connect = TOPOLOGIES[topology] if islands > 1 else none
    return connect(islands, np.random.default_rng([seed, epoch]))
