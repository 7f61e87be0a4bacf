"""Scores are integers, in units of 1/UNIT nats.

A sum of such terms does not depend on their order or on the kernel that computed them, so ties are
exact.
"""

import numpy as np
from numpy.typing import NDArray

UNIT = 1 << 26
IMPOSSIBLE = -(1 << 61)
"""The score of a family that is not allowed."""
SAME_SCORE = UNIT // 10_000
"""Equivalent networks differ by rounding, and by no more than this."""


def fixed(nats: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.rint(nats * UNIT).astype(np.int64)


def in_nats(score: int) -> float:
    return score / UNIT
