"""Random numbers from one word of state (SplitMix64), the same in kernels and in Python."""

import numpy as np

from distbn.jit import Ints, Words, hot_kernel, kernel

Rng = Words


def make_rng(seed: np.random.SeedSequence) -> Rng:
    return np.array(seed.generate_state(1, np.uint64), np.uint64)


@hot_kernel
def uniform(rng: Rng) -> float:
    """A draw from [0, 1)."""
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = rng[0]
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((mixed ^ mixed >> np.uint64(31)) >> np.uint64(11))) * 2.0**-53


@hot_kernel
def below(rng: Rng, bound: int) -> int:
    return int(uniform(rng) * bound)


@kernel
def shuffle(rng: Rng, items: Ints) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = below(rng, last + 1)
        items[last], items[other] = items[other], items[last]


def permutation(rng: Rng, size: int) -> Ints:
    items = np.arange(size)
    shuffle(rng, items)
    return items
