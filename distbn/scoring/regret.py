"""The regret ln C(n, k): the normaliser of the maximised likelihood of n draws from k values.

It is exact or approximate in the same ranges as bnlearn's.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

MOST_EXACT_VALUES = 100


def exact_regrets(draws: float) -> NDArray[np.float64]:
    """For each k up to MOST_EXACT_VALUES, by C(k) = C(k−1) + n·C(k−2)/(k−2)."""
    terms = min(draws, 10 * math.sqrt(draws))  # the later ones are below exp(−50)
    binary = 1 + np.cumprod(1 - np.arange(terms) / draws).sum()
    logs = [0.0, 0.0, math.log(binary)]
    for values in range(3, MOST_EXACT_VALUES + 1):
        logs.append(logs[-1] + math.log1p(math.exp(logs[-2] - logs[-1]) * draws / (values - 2)))
    return np.array(logs)


def approximate_regret(draws: ArrayLike, values: ArrayLike) -> NDArray[np.float64]:
    """Szpankowski and Weinberger's approximation, which is best for many values."""
    ratio = np.divide(values, draws)
    root = (1 + np.sqrt(1 + 4 / ratio)) / 2
    per_draw = np.log(ratio) + (ratio + 2) * np.log(root) - 1 / root
    return draws * per_draw - np.log(root + 2 / ratio) / 2
