"""The algorithms compared on one metric: which runs are paired, and who leads.

The blocks of a test must be independent. On one table a block is a seed, with its folds averaged.
Across tables it is one sample of a network or one data file, with the seeds that share it averaged.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from distbn.campaign.report import statistics
from distbn.campaign.report.metrics import METRICS, Metric
from distbn.campaign.report.statistics import Friedman, PairTest


@dataclass(frozen=True)
class Standing:
    """The tests over one set of blocks."""

    losses: pd.DataFrame
    tests: list[PairTest]
    names: list[str]
    """The algorithms that may lead: all, or across tables those that ran on every one."""
    per_seed: int = 1
    """The blocks that one more seed would add."""
    fixed: int = 0
    """The blocks that do not depend on the seeds."""

    @cached_property
    def order(self) -> list[str]:
        """Those with a block that counts: the unbeaten first, and by their mean ranks."""
        beaten = {test.seen_from(test.winner).second for test in self.tests_of_names if test.winner}
        ranks = self.losses[self.names].rank(axis="columns")
        leads = ranks.sub(ranks.mean(axis="columns"), axis="index").mean()
        counted = [name for name in self.names if np.isfinite(self.losses[name]).any()]
        return sorted(counted, key=lambda name: (name in beaten, leads[name]))

    @cached_property
    def challenges(self) -> dict[str, PairTest]:
        """The tests of the first in the order against each other one that it met."""
        first, others = self.order[0], set(self.order[1:])
        tests = (test.seen_from(first) for test in self.tests if first in test[:2])
        return {test.second: test for test in tests if test.second in others}

    @property
    def ahead(self) -> list[str]:
        """The first in the order, and those that equal it in every block."""
        if not self.order:
            return []
        equal = [name for name, test in self.challenges.items() if test.ties == test.blocks]
        return [self.order[0], *equal]

    @property
    def beaten(self) -> list[str]:
        tests = self.challenges if self.order else {}
        return [name for name, test in tests.items() if test.winner == test.first]

    @property
    def rivals(self) -> list[str]:
        """Those that the tests cannot tell from the ones ahead."""
        settled = {*self.ahead, *self.beaten}
        return [name for name in self.order if name not in settled]

    @property
    def leaders(self) -> list[str]:
        """The ones ahead, if the tests put them above all others."""
        return self.ahead if self.beaten and not self.rivals else []

    @property
    def tests_of_names(self) -> list[PairTest]:
        return [
            test for test in self.tests if test.first in self.names and test.second in self.names
        ]


class Comparison:
    def __init__(self, frame: pd.DataFrame, metric: Metric) -> None:
        """`frame` is that of `Runs`."""
        self.metric = metric
        measured = frame.groupby("table", observed=True)[metric.column].transform("count") > 0
        self._frame = frame[measured]
        self._tables = {
            str(title): runs for title, runs in self._frame.groupby("table", observed=True)
        }

    @cached_property
    def by_table(self) -> dict[str, Standing]:
        standings = {}
        for title, runs in self._tables.items():
            losses = _seed_losses(runs, self.metric)
            tests = statistics.signed_rank(losses, self.metric.tie)
            standings[title] = Standing(losses, tests, list(losses.columns))
        return standings

    @cached_property
    def overall(self) -> Standing:
        if len(self.by_table) == 1:
            return next(iter(self.by_table.values()))
        losses = _block_losses(self._frame, ["table", "draw"], self.metric)
        everywhere = losses.notna().groupby(level="table", observed=True).any().all()
        fixed = int((losses.index.get_level_values("draw") < 0).sum())
        tests = statistics.signed_rank(losses, self.metric.tie)
        names = list(losses.columns[everywhere])
        return Standing(losses, tests, names, len(self._tables) - fixed, fixed)

    @cached_property
    def friedman(self) -> Friedman | None:
        return statistics.friedman(self.overall.losses[self.overall.names])

    def unpaired(self) -> dict[str, list[PairTest]]:
        """Mann–Whitney's test on each table, which needs no samples in common."""
        tests = {}
        for title, runs in self._tables.items():
            # Scores differ far more between samples than between algorithms.
            by_gap = self.metric.name == "score" and runs["gap"].count() == runs["score"].count()
            metric = METRICS["gap"] if by_gap else self.metric
            losses = _block_losses(runs.fillna({"fold": 0}), ["seed", "fold"], metric)
            tests[title] = statistics.mann_whitney(losses, metric.tie)
        return tests


def _seed_losses(runs: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """A seed that lacks some of its folds waits for them."""
    folds = runs.groupby(["algorithm", "seed"], observed=True)["seed"].transform("size")
    runs = runs[folds == folds.max()]
    if (runs["sample"] >= 0).any():
        return _block_losses(runs, ["seed"], metric)
    # All had the same rows, so any two runs may be paired. Those with equal seeds are.
    runs = runs.assign(rarity=-runs.groupby("seed")["seed"].transform("size"))
    runs = runs.sort_values(["rarity", "seed"])
    place = runs.groupby("algorithm", observed=True).cumcount()
    return _block_losses(runs.assign(place=place), ["place"], metric)


def _block_losses(runs: pd.DataFrame, block: list[str], metric: Metric) -> pd.DataFrame:
    """A block with a run that failed or passed its budget is worse than any other."""
    losses = (metric.sign * runs[metric.column]).mask(runs["void"], np.inf)
    grouped = losses.groupby([runs[name] for name in (*block, "algorithm")], observed=True)
    means = grouped.mean().mask(grouped.max() == np.inf, np.inf).unstack()
    means = means.dropna(axis="columns", how="all").dropna(how="all")
    tied = [statistics.with_ties(row, metric.tie) for row in means.to_numpy()]
    return pd.DataFrame(tied, means.index, list(means.columns))
