"""Choose a node's place in an ordering, from what it would gain at each."""

import math

from distbn.jit import Ints, subkernel
from distbn.search.rng import Rng, below, uniform

WORST_LOSS = 8
"""In multiples of the temperature. A move that loses more is too unlikely to consider."""


@subkernel
def best_place(gains: Ints, first: int, last: int, rng: Rng) -> int:
    """Ties are drawn at random, so the search drifts between equally good orderings."""
    best = ties = 0
    for place in range(first, last + 1):
        best = max(best, gains[place])
    for place in range(first, last + 1):
        ties += gains[place] == best
    place, skip = first, below(rng, ties)
    while gains[place] != best or skip > 0:
        skip -= gains[place] == best
        place += 1
    return place


@subkernel
def drawn_place(gains: Ints, first: int, last: int, temperature: float, rng: Rng) -> int:
    """Draw a run of equal gains with odds exp(gain / temperature), then a place in it."""
    highest, drawn, start = -math.inf, first, first
    for end in range(first + 1, last + 2):
        if end > last or gains[end] != gains[start]:
            if gains[start] >= -WORST_LOSS * temperature:
                noisy = gains[start] - temperature * math.log(-math.log(uniform(rng)))  # Gumbel's
                if noisy > highest:
                    highest, drawn = noisy, start + below(rng, end - start)
            start = end
    return drawn
