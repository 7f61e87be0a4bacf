"""Rank tests of algorithms, with their effect sizes and Holm's correction.

They take losses: a row for each block and a column for each algorithm, with lower better. A loss
is infinite where a run does not count, and NaN where nothing was measured.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

LEVEL, POWER = 0.05, 0.8
MOST_EXACT = 50
"""Differences up to which the signed-rank test is exact, as SciPy's is without ties."""


class Friedman(NamedTuple):
    ranks: pd.Series
    """Each algorithm's mean rank, the best first."""
    blocks: int
    statistic: float
    p: float
    critical_difference: float

    @property
    def degrees(self) -> int:
        return len(self.ranks) - 1

    @property
    def concordance(self) -> float:
        """Kendall's W: 1 if all blocks rank the algorithms alike."""
        return self.statistic / (self.blocks * self.degrees)

    def separates(self, first: str, second: str) -> bool:
        """By Nemenyi's test, which is made only if Friedman's finds a difference."""
        apart = abs(self.ranks[first] - self.ranks[second])
        return self.p < LEVEL and apart > self.critical_difference

    def groups(self) -> list[tuple[int, int]]:
        """The first and last place of each longest run of algorithms that cannot be told apart."""
        ranks = self.ranks.to_numpy()
        if self.p >= LEVEL:
            return [(0, len(ranks) - 1)]
        lasts = np.searchsorted(ranks, ranks + self.critical_difference, side="right") - 1
        firsts = {last: first for first, last in reversed(list(enumerate(lasts.tolist())))}
        return sorted((first, last) for last, first in firsts.items() if first < last)


class PairTest(NamedTuple):
    """A test of two algorithms. Wins, ties and losses are the first's."""

    first: str
    second: str
    wins: int
    ties: int
    losses: int
    p: float
    effect: float
    """The rank-biserial correlation, from -1 to 1. It is positive if it favours the first."""
    difference: float = math.nan
    """The first's mean loss less the second's, where both count."""
    z: float = 0.0
    adjusted: float = math.nan

    @property
    def blocks(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def winner(self) -> str | None:
        if self.adjusted < LEVEL:
            return self.first if self.effect > 0 else self.second
        return None

    def seen_from(self, name: str) -> "PairTest":
        """The same test, with `name` as the first."""
        if name == self.first:
            return self
        counts, signed = (self.losses, self.ties, self.wins), (self.effect, self.difference, self.z)
        effect, difference, z = (-each for each in signed)
        return PairTest(name, self.first, *counts, self.p, effect, difference, z, self.adjusted)


def friedman(losses: pd.DataFrame) -> Friedman | None:
    """Over the blocks that have every algorithm, with the correction for ties."""
    complete = losses.dropna()
    count, algorithms = complete.shape
    if algorithms < 2 or count < 2:
        return None
    ranks = stats.rankdata(complete, axis=1)
    # SciPy's test refuses two algorithms, and blocks that are all ties.
    centred = ranks - (algorithms + 1) / 2
    between, total = np.square(centred.sum(axis=0)).sum(), np.square(centred).sum()
    statistic = float((algorithms - 1) * between / total) if total else 0.0
    p = float(stats.chi2.sf(statistic, algorithms - 1))
    quantile = stats.studentized_range.ppf(1 - LEVEL, algorithms, np.inf) / np.sqrt(2)
    difference = quantile * np.sqrt(algorithms * (algorithms + 1) / (6 * count))
    means = pd.Series(ranks.mean(axis=0), list(complete.columns)).sort_values(kind="stable")
    return Friedman(means, count, statistic, p, float(difference))


def signed_rank(losses: pd.DataFrame, tie: float) -> list[PairTest]:
    """Wilcoxon's test for each pair, over the blocks in which both ran."""
    columns = dict(zip(losses.columns, losses.to_numpy().T, strict=True))
    tests = (_paired(a, b, columns[a], columns[b], tie) for a, b in combinations(columns, 2))
    return _holm([test for test in tests if test.blocks])


def mann_whitney(losses: pd.DataFrame, tie: float) -> list[PairTest]:
    """For each pair, as if their runs were independent. Only the counts are block by block."""
    values = with_ties(losses.to_numpy(), tie)
    columns = dict(zip(losses.columns, values.T, strict=True))
    names = [name for name, column in columns.items() if (~np.isnan(column)).sum() > 1]
    return _holm([_unpaired(a, b, columns[a], columns[b]) for a, b in combinations(names, 2)])


def fewest_blocks(pairs: int) -> int:
    """With fewer, not even winning every block passes Holm's correction over so many pairs."""
    return math.floor(math.log2(2 * pairs / LEVEL)) + 1


def blocks_needed(test: PairTest, pairs: int) -> float:
    """About how many would show the first's lead with the usual power, if it holds as seen."""
    if test.z <= 0:
        return math.inf
    wanted = NormalDist().inv_cdf(1 - LEVEL / (2 * pairs)) + NormalDist().inv_cdf(POWER)
    return max(math.ceil(test.blocks * (wanted / test.z) ** 2), fewest_blocks(pairs))


def with_ties(values: np.ndarray, tie: float) -> np.ndarray:
    """Each value becomes the least that it is tied with."""
    numbers = np.array(values, float)
    finite = np.isfinite(numbers)
    distinct = np.unique(numbers[finite])
    lowest = distinct[np.diff(distinct, prepend=-np.inf) > tie]
    numbers[finite] = lowest[np.searchsorted(lowest, numbers[finite], side="right") - 1]
    return numbers


def _paired(first: str, second: str, own: np.ndarray, other: np.ndarray, tie: float) -> PairTest:
    wins, ties, losses = _counts(own, other)
    counted = np.isfinite(own) & np.isfinite(other)
    difference = float(np.mean(own[counted] - other[counted])) if counted.any() else math.nan
    if not wins + losses:
        return PairTest(first, second, 0, ties, 0, 1.0, 0.0, difference)
    unequal = (own < other) | (own > other)
    gains = other[unequal] - own[unequal]
    ranks = stats.rankdata(with_ties(np.abs(gains), tie))  # an infinite gain is merely the largest
    lead = float(np.sign(gains) @ ranks)
    z = lead / math.sqrt(ranks @ ranks)
    p, effect = _signed_rank_p(ranks, lead), lead / float(ranks.sum())
    return PairTest(first, second, wins, ties, losses, p, effect, difference, z)


def _signed_rank_p(ranks: np.ndarray, lead: float) -> float:
    """How often random signs give the ranks a sum as far from 0 as `lead`."""
    if len(ranks) > MOST_EXACT:
        return float(2 * stats.norm.sf(max(abs(lead) - 1, 0) / math.sqrt(ranks @ ranks)))
    doubled = tuple(sorted((2 * ranks).astype(int).tolist()))
    return min(2 * float(_sums_at_most(doubled)[round(ranks.sum() - abs(lead))]), 1.0)


@lru_cache(maxsize=256)
def _sums_at_most(ranks: tuple[int, ...]) -> np.ndarray:
    """The distribution function of a random subset's sum. With ties, SciPy tries every subset."""
    shares = np.zeros(sum(ranks) + 1)
    shares[0] = 0.5 ** len(ranks)
    for rank in ranks:
        shares[rank:] = shares[rank:] + shares[:-rank]
    return shares.cumsum()


def _unpaired(first: str, second: str, own: np.ndarray, other: np.ndarray) -> PairTest:
    counts = _counts(own, other)
    own, other = own[~np.isnan(own)], other[~np.isnan(other)]
    if len({*own, *other}) == 1:
        return PairTest(first, second, *counts, 1.0, 0.0)
    statistic, p = stats.mannwhitneyu(other, own)
    effect = 2 * float(statistic) / (len(own) * len(other)) - 1
    return PairTest(first, second, *counts, float(p), effect)


def _counts(own: np.ndarray, other: np.ndarray) -> tuple[int, int, int]:
    return int((own < other).sum()), int((own == other).sum()), int((own > other).sum())


def _holm(tests: Sequence[PairTest]) -> list[PairTest]:
    """statsmodels' version collects garbage on each call, which takes longer than the tests."""
    raw = np.array([test.p for test in tests])
    order, adjusted = np.argsort(raw), np.empty(len(tests))
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(tests), 0, -1)).clip(max=1)
    return [test._replace(adjusted=float(p)) for test, p in zip(tests, adjusted, strict=True)]
