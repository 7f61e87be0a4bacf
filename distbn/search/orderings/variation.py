"""Crossover and mutation of orderings."""

import numpy as np

from distbn.jit import Ints
from distbn.search.rng import Rng, below, permutation, uniform

LEAST_MOVED, MOST_MOVED = 0.02, 0.5


def log_uniform(rng: Rng, least: float, most: float) -> float:
    return least * (most / least) ** uniform(rng)


def cross(order: Ints, mate: Ints, rng: Rng) -> Ints:
    """Put some nodes in the order that they have in `mate`: a tail, or a random half."""
    size = len(order)
    tail = uniform(rng) < 0.5
    taken = np.zeros(size, bool)
    taken[order[below(rng, size) :] if tail else permutation(rng, size)[: size // 2]] = True
    child = order.copy()
    child[taken[order]] = mate[taken[mate]]
    return child


def mutate(order: Ints, rng: Rng) -> Ints:
    """Move some nodes, to random places or to the two ends.

    The share that moves is log-uniform: what a table needs is not known beforehand.
    """
    size = len(order)
    share = log_uniform(rng, LEAST_MOVED, MOST_MOVED)
    moved = permutation(rng, size)[: max(2, int(share * size))]
    targets = permutation(rng, size)[: len(moved)]
    if uniform(rng) < 0.5:
        targets += np.where(targets < size // 2, -size, size)
    places = np.arange(size)
    places[moved] = targets
    return order[np.argsort(places, kind="stable")]
