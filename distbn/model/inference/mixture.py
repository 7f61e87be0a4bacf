"""A measurement's distribution as a mixture of normal ones, and the figures that describe it."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from distbn.data.transform import NormalScores
from distbn.model.inference.question import Span
from distbn.scoring.regressions import Reals

KEPT_COMPONENTS = 512
"""Of one graph's answer, for the quantiles of an average."""
_CELLS_AT_ONCE = 1 << 20
_BISECTION_WORK = 4_000_000


class Mixtures(NamedTuple):
    """Many at once, on the model's scale. For discrete targets, `means` are cells of their joint
    distribution."""

    number: int
    owners: NDArray[np.intp]
    """The mixture of each component, ascending."""
    weights: Reals
    """Those of a mixture sum to one. It has none if its evidence is impossible."""
    means: Reals
    deviations: Reals

    @classmethod
    def average(cls, singles: Sequence["Mixtures"], shares: Reals) -> Self:
        parts = [
            (each.weights * share, *each[3:]) for each, share in zip(singles, shares, strict=True)
        ]
        weights, means, deviations = map(np.concatenate, zip(*parts, strict=True))
        return cls(1, np.zeros(len(means), np.intp), weights / weights.sum(), means, deviations)

    def expected(self, values: Reals) -> Reals:
        return np.bincount(self.owners, self.weights * values, self.number).astype(float)

    def below(self, points: Reals) -> Reals:
        from scipy.special import ndtr

        return self.expected(ndtr(self._standard(points[self.owners])))

    def within(self, span: Span) -> Reals:
        """From the nearer tail, so that a small probability keeps its digits."""
        from scipy.special import ndtr

        low, high = self._standard(span.low), self._standard(span.high)
        return self.expected(np.where(low > 0, ndtr(-low) - ndtr(-high), ndtr(high) - ndtr(low)))

    def moments(self, transform: NormalScores | None) -> tuple[Reals, Reals]:
        """Each mixture's mean and deviation, on the original scale."""
        means, deviations = self.means, self.deviations
        if transform:
            means, deviations = _transformed(means, deviations, transform)
        mean = self.expected(means)
        return mean, np.sqrt(self.expected(deviations**2 + (means - mean[self.owners]) ** 2))

    def quantile(self, level: float) -> Reals:
        """By bisection between those of its components, and then along a line."""
        from scipy.special import ndtri

        own, (low, high) = self.means + self.deviations * ndtri(level), np.zeros((2, self.number))
        present, starts = np.unique(self.owners, return_index=True)
        low[present], high[present] = (f.reduceat(own, starts) for f in (np.minimum, np.maximum))
        if (low == high).all():
            return low
        if (self.deviations <= 1e-9 * (high - low)[self.owners]).all():
            return self._quantile_of_points(level)
        for _ in range(min(max(_BISECTION_WORK // len(own), 12), 50)):
            middle = (low + high) / 2
            is_low = self.below(middle) < level
            low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
        first, last = self.below(low), self.below(high)
        return low + (high - low) * ((level - first) / (last - first).clip(1e-300)).clip(0, 1)

    def _quantile_of_points(self, level: float) -> Reals:
        """Each point stands at the middle of its weight."""
        order = np.lexsort((self.means, self.owners))
        weights, points = self.weights[order], self.means[order]
        shares = weights.cumsum() - weights / 2
        present, starts = np.unique(self.owners, return_index=True)
        lasts = np.append(starts[1:], len(shares)) - 1
        wanted = (np.arange(len(present)) + level).clip(shares[starts], shares[lasts])
        found = np.zeros(self.number)
        found[present] = np.interp(wanted, shares, points)
        return found

    def compacted(self) -> "Mixtures":
        """A single mixture with fewer components: neighbours become one with the same moments."""
        if len(self.weights) <= KEPT_COMPONENTS:
            return self
        weights, means, deviations = (each[self.means.argsort()] for each in self[2:])
        _, bins = np.unique((weights.cumsum() * KEPT_COMPONENTS).astype(int), return_inverse=True)
        totals = np.bincount(bins, weights).astype(float)
        parts = Mixtures(len(totals), bins, weights / totals[bins], means, deviations)
        return Mixtures(1, np.zeros(len(totals), np.intp), totals, *parts.moments(None))

    def _standard(self, points: Reals | float) -> Reals:
        with np.errstate(over="ignore"):
            return (points - self.means) / self.deviations.clip(1e-300)


class Summary(NamedTuple):
    """The figures wanted of a measurement: mean, deviation, quantiles, probabilities of ranges."""

    transform: NormalScores | None = None
    levels: Sequence[float] = ()
    spans: Sequence[Span] = ()

    @property
    def size(self) -> int:
        return 2 + len(self.levels) + len(self.spans)

    def figures(self, mixtures: Mixtures) -> Reals:
        """At [mixture, figure]."""
        quantiles = [mixtures.quantile(level) for level in self.levels]
        if self.transform:
            quantiles = list(map(self.transform.to_values, quantiles))
        ranges = map(mixtures.within, self.spans)
        return np.column_stack([*mixtures.moments(self.transform), *quantiles, *ranges])

    def scales(self, figures: Reals) -> Reals:
        """What an error in each figure is small or large beside."""
        return np.where(np.arange(self.size) < 2 + len(self.levels), figures[..., 1:2], 0.5)

    def average(self, figures: Reals, singles: Sequence[Mixtures], shares: Reals) -> Reals:
        """From the figures and the mixture of each graph."""
        found = np.average(figures, 0, shares)
        found[1] = math.sqrt(
            np.average(figures[:, 1] ** 2 + (figures[:, 0] - found[0]) ** 2, 0, shares)
        )
        if self.levels:
            quantiles = slice(2, 2 + len(self.levels))
            found[quantiles] = self.figures(Mixtures.average(singles, shares))[0, quantiles]
        return found


def _transformed(means: Reals, deviations: Reals, transform: NormalScores) -> Reals:
    """The mean and deviation of the values whose scores have each normal distribution."""
    found = np.array([transform.to_values(means), np.zeros(len(means))])
    spread, size = np.flatnonzero(deviations > 1e-9), _CELLS_AT_ONCE // len(transform.scores)
    for chosen in (spread[start : start + size] for start in range(0, len(spread), size)):
        found[:, chosen] = _by_pieces(means[chosen, None], deviations[chosen, None], transform)
    return found


def _by_pieces(means: Reals, deviations: Reals, transform: NormalScores) -> tuple[Reals, Reals]:
    """The transform is a line between two knots, where a normal's moments have a closed form."""
    from scipy.special import ndtr

    knots = np.array([transform.scores[0] - 1, *transform.scores, transform.scores[-1] + 1])
    values, centres = transform.to_values(knots), transform.to_values(means)
    slopes = np.diff(values) / np.diff(knots)
    offsets, steps = values[:-1] + slopes * (means - knots[:-1]) - centres, slopes * deviations
    ends = ((np.array([-np.inf, *transform.scores, np.inf]) - means) / deviations).clip(-40, 40)
    densities = np.exp(-(ends**2) / 2) / math.sqrt(2 * math.pi)
    mass, first = np.diff(ndtr(ends)), -np.diff(densities)
    second = mass - np.diff(ends * densities)
    shift = (offsets * mass + steps * first).sum(axis=1)
    squares = (offsets**2 * mass + 2 * offsets * steps * first + steps**2 * second).sum(axis=1)
    return centres[:, 0] + shift, np.sqrt((squares - shift**2).clip(0))
