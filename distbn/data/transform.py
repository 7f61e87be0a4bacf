"""The rank-based normal transform of a measurement."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from distbn.data.numbers import Numbers

MOST_KNOTS = 256


@dataclass(frozen=True)
class NormalScores:
    """A rising broken line from a column's values to the normal quantiles of their ranks.

    Beyond the values that it was made from, it goes on with its mean slope.
    """

    values: tuple[float, ...]
    scores: tuple[float, ...]

    @classmethod
    def of(cls, numbers: Numbers, weights: Numbers | None = None) -> Self:
        """Equal numbers share their mean rank. NaN is ignored."""
        from scipy.special import ndtri

        known = ~np.isnan(numbers)
        values, codes = np.unique(numbers[known], return_inverse=True)
        if len(values) < 2:  # as a fold of a cross-validation may have
            only = float(values.sum())
            return cls((only, only + max(1.0, abs(only))), (0.0, 1.0))
        counts = np.bincount(codes, None if weights is None else weights[known])
        shares = (counts.cumsum() - counts / 2) / counts.sum()
        scores, knots = np.unique(ndtri(shares.clip(1e-15, 1 - 1e-15)), return_index=True)
        if len(knots) > MOST_KNOTS:
            even = np.unique(
                np.searchsorted(scores, np.linspace(scores[0], scores[-1], MOST_KNOTS))
            )
            scores, knots = scores[even], knots[even]
        return cls(tuple(values[knots].tolist()), tuple(scores.tolist()))

    def to_scores(self, values: ArrayLike) -> Numbers:
        return _along(values, self.values, self.scores)

    def to_values(self, scores: ArrayLike) -> Numbers:
        return _along(scores, self.scores, self.values)


def _along(points: ArrayLike, xs: tuple[float, ...], ys: tuple[float, ...]) -> Numbers:
    numbers = np.asarray(points, np.float64)
    beyond = numbers - numbers.clip(xs[0], xs[-1])
    return np.interp(numbers, xs, ys) + beyond * ((ys[-1] - ys[0]) / (xs[-1] - xs[0]))
