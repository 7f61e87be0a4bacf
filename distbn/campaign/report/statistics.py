"""Friedman's test with Nemenyi's critical difference, and pairwise tests under Holm's correction.

Tests across tables work on blocks, which must be independent. So a block is one sample drawn
from a network, or one data file; the seeds and folds that share it are averaged.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from distbn.campaign.report.metrics import METRICS, Metric

LEVEL = 0.05
TIE = 1e-5
"""Values this close are equal: the scores of equivalent networks differ by rounding."""


class Friedman(NamedTuple):
    ranks: pd.Series
    """Each algorithm's mean rank, the best first."""
    blocks: int
    statistic: float | None
    """None with two algorithms, for which there is the signed-rank test."""
    p: float | None
    critical_difference: float

    def groups(self) -> list[tuple[int, int]]:
        """The first and last place of each longest run of algorithms that cannot be told apart."""
        ranks = self.ranks.to_numpy()
        if self.p is not None and self.p >= LEVEL:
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
    lead: float
    """Positive if the test's statistic favours the first."""
    adjusted: float = np.nan

    @property
    def winner(self) -> str | None:
        if self.adjusted < LEVEL:
            return self.first if self.lead > 0 else self.second
        return None


def block_losses(frame: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """A row for each block and a column for each algorithm, with lower better.

    It is infinite where a run failed, and NaN where nothing was measured.
    """
    frame = frame[frame.groupby("table", observed=True)[metric.column].transform("count") > 0]
    losses = _losses(frame, metric).mask(frame["failed"], np.inf)
    grouped = losses.groupby([frame["table"], frame["draw"], frame["algorithm"]], observed=True)
    means = grouped.mean().mask(grouped.max() == np.inf, np.inf).unstack()
    return means.dropna(axis="columns", how="all").apply(_with_ties, axis="columns")


def friedman(blocks: pd.DataFrame) -> Friedman | None:
    """Of the algorithms that are on every table, over the blocks that have them all."""
    everywhere = blocks.notna().groupby(level="table", observed=True).any().all()
    complete = blocks.loc[:, everywhere].dropna()
    count, algorithms = complete.shape
    if algorithms < 2 or count < 2:
        return None
    ranks = stats.rankdata(complete, axis=1)
    statistic = p = None
    if algorithms > 2:
        all_tied = not np.ptp(ranks, axis=1).any()
        statistic, p = (0.0, 1.0) if all_tied else map(float, stats.friedmanchisquare(*ranks.T))
    quantile = stats.studentized_range.ppf(1 - LEVEL, algorithms, np.inf) / np.sqrt(2)
    difference = quantile * np.sqrt(algorithms * (algorithms + 1) / (6 * count))
    means = pd.Series(ranks.mean(axis=0), list(complete.columns)).sort_values(kind="stable")
    return Friedman(means, count, statistic, p, float(difference))


def signed_rank(blocks: pd.DataFrame) -> list[PairTest]:
    """Wilcoxon's test for each pair, over the blocks in which both ran. A failure loses."""
    pairs = (blocks[list(pair)].dropna() for pair in combinations(blocks.columns, 2))
    return _holm([_paired(pair) for pair in pairs if len(pair) > 1])


def mann_whitney(frame: pd.DataFrame, metric: Metric) -> list[PairTest]:
    """For each pair, over their runs on one table. A failure is worse than any result."""
    if metric.column == "score" and frame["gap"].count() == frame["score"].count():
        metric = METRICS["gap"]  # scores differ far more between samples than between algorithms
    losses = _with_ties(_losses(frame, metric).mask(frame["failed"], np.inf)).dropna()
    runs = {
        str(name): each.to_numpy()
        for name, each in losses.groupby(frame["algorithm"], observed=True)
        if len(each) > 1
    }
    return _holm([_unpaired(a, b, runs[a], runs[b]) for a, b in combinations(runs, 2)])


def _paired(pair: pd.DataFrame) -> PairTest:
    (first, second), (own, other) = pair.columns, pair.to_numpy().T
    gains = other[own != other] - own[own != other]
    # Signed ranks stand in for the gains, so that an infinite one is merely the largest.
    ranks = np.sign(gains) * stats.rankdata(_with_ties(pd.Series(np.abs(gains))))
    wins, ties, losses = int((gains > 0).sum()), len(own) - len(gains), int((gains < 0).sum())
    return PairTest(first, second, wins, ties, losses, _wilcoxon(ranks), ranks.sum())


def _wilcoxon(ranks: np.ndarray) -> float:
    if len(ranks) < 2:
        return 1.0
    # With ties SciPy would try all signs of up to 13 ranks, which takes half a second a pair.
    approximate = len(ranks) >= 10 and len(np.unique(np.abs(ranks))) < len(ranks)
    method = "approx" if approximate else "auto"
    return float(stats.wilcoxon(ranks, method=method, correction=True).pvalue)


def _unpaired(first: str, second: str, own: np.ndarray, other: np.ndarray) -> PairTest:
    """Wins, ties and losses count each run of the first against each run of the second."""
    ordered = np.sort(other)
    losses = int(np.searchsorted(ordered, own, side="left").sum())
    ties = int(np.searchsorted(ordered, own, side="right").sum()) - losses
    wins = len(own) * len(other) - ties - losses
    p = float(stats.mannwhitneyu(own, other).pvalue) if wins or losses else 1.0
    return PairTest(first, second, wins, ties, losses, p, wins - losses)


def _holm(tests: Sequence[PairTest]) -> list[PairTest]:
    adjusted = multipletests([test.p for test in tests], method="holm")[1] if tests else []
    return [test._replace(adjusted=float(p)) for test, p in zip(tests, adjusted, strict=True)]


def _losses(frame: pd.DataFrame, metric: Metric) -> pd.Series:
    return -frame[metric.column] if metric.higher_is_better else frame[metric.column]


def _with_ties(values: pd.Series) -> pd.Series:
    """Each value becomes the least that it is tied with."""
    numbers = values.to_numpy(float, copy=True)
    finite = np.isfinite(numbers)
    distinct = np.unique(numbers[finite])
    lowest = distinct[np.diff(distinct, prepend=-np.inf) > TIE]
    numbers[finite] = lowest[np.searchsorted(lowest, numbers[finite], side="right") - 1]
    return pd.Series(numbers, values.index)
