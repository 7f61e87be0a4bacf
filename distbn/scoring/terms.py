"""A score's term for any count, from a table whose length does not grow with the counts.

Small counts are looked up. The term of a large one is x ln x plus a smooth remainder, which is
interpolated between knots: KNOTS of them, evenly spaced, from each power of two to the next.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from distbn.jit import Floats, Ints, inline_kernel, subkernel
from distbn.scoring.fixed_point import UNIT, fixed

Terms = Callable[[Floats], Ints]
"""From counts, which need not be whole, to their terms in fixed point."""

KNOTS, FIRST_SHIFT = 1 << 12, 4
LOOKED_UP = KNOTS << FIRST_SHIFT


def x_ln_x(values: NDArray[np.number]) -> Ints:
    return fixed(values * np.log(np.where(values > 0, values, 1)))


def tabulate(terms: Terms, most: int, unit: float) -> Ints:
    """For `term_of` up to `most` units, less the term of zero: small counts, then remainders."""
    small = terms(np.arange(min(most + 1, LOOKED_UP), dtype=np.float64) * unit)
    if most < LOOKED_UP:
        return small - small[0]
    shifts = np.arange(FIRST_SHIFT, (most // KNOTS).bit_length())
    knots = np.append(np.arange(KNOTS, 2 * KNOTS) << shifts[:, None], 1 << most.bit_length()) * unit
    return np.concatenate([small, terms(knots) - x_ln_x(knots)]) - small[0]


@subkernel
def _interpolate(table: Ints, count: int, unit: float) -> int:
    shift = FIRST_SHIFT
    while count >> shift >= 2 * KNOTS:
        shift += 1
    knot = LOOKED_UP + (shift - FIRST_SHIFT - 1) * KNOTS + (count >> shift)
    along = (count & ((1 << shift) - 1)) / (1 << shift)
    remainder = table[knot] + round((table[knot + 1] - table[knot]) * along)
    return round(count * unit * math.log(count * unit) * UNIT) + remainder


@inline_kernel
def term_of(table: Ints, count: int, unit: float) -> int:
    return table[count] if count < LOOKED_UP else _interpolate(table, count, unit)
