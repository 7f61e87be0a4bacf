"""What the report's tables hold."""

from collections.abc import Mapping, Sequence

import pandas as pd

from distbn.campaign.report.metrics import Metric
from distbn.campaign.report.runs import Runs
from distbn.campaign.report.sheets import Sheet
from distbn.campaign.report.statistics import TIE, Duel, Friedman

OVERVIEW = ("score", "gap", "held_out_log_likelihood", "error", "f1", "shd_cpdag", "seconds")
_PAIR = ["table", "algorithm"]
_DUEL = ["First", "Second", "Wins", "Ties", "Losses", "p", "p (Holm)", "Better"]
_P = {"p": ".3g", "p (Holm)": ".3g"}


def overview(runs: Runs) -> Sheet:
    """The means of the main metrics, side by side."""
    metrics = [each for each in runs.metrics if each.column in OVERVIEW]
    groups = runs.frame.groupby(_PAIR, observed=True)
    means = {each.title: groups[each.column].mean() for each in metrics}
    frame = _counts(runs).assign(**means)
    bold = {cell for each in metrics for cell in _best_cells(frame, each.title, each)}
    return _sheet(frame, {each.title: each.format for each in metrics}, bold)


def summary(runs: Runs, metric: Metric) -> Sheet:
    """Over the runs that succeeded. The deviation is the sample's, so one run has none."""
    values = runs.frame.groupby(_PAIR, observed=True)[metric.column]
    best, worst = ("max", "min") if metric.higher_is_better else ("min", "max")
    figures = values.agg(Best=best, Worst=worst, Mean="mean", Deviation="std")
    frame = _counts(runs).join(figures)
    frame = frame[frame["Mean"].notna() | (frame["Runs"] == frame["Failed"])]
    return _sheet(frame, dict.fromkeys(figures, metric.format), _best_cells(frame, "Mean", metric))


def ranks(test: Friedman) -> Sheet:
    return Sheet(["Algorithm", "Mean rank"], list(test.ranks.items()), {"Mean rank": ".2f"})


def paired(duels: Sequence[Duel]) -> Sheet:
    return Sheet(_DUEL, list(map(_duel_row, duels)), _P)


def unpaired(duels: Mapping[str, Sequence[Duel]]) -> Sheet:
    rows = [(table, *_duel_row(duel)) for table, some in duels.items() for duel in some]
    return Sheet(["Table", *_DUEL], rows, _P)


def failures(runs: Runs) -> Sheet:
    failed = runs.frame[runs.frame["failed"]]
    counts = failed.groupby([*_PAIR, "status", "reason"], observed=True).size()
    rows = [(*group, count) for group, count in counts.items()]
    return Sheet(["Table", "Algorithm", "Status", "Reason", "Cells"], rows)


def _counts(runs: Runs) -> pd.DataFrame:
    return runs.frame.groupby(_PAIR, observed=True)["failed"].agg(Runs="size", Failed="sum")


def _best_cells(frame: pd.DataFrame, column: str, metric: Metric) -> set[tuple[int, str]]:
    """A mean that leaves out failed runs cannot be the best."""
    merit = frame[column].where(frame["Failed"] == 0) * (1 if metric.higher_is_better else -1)
    leads = merit >= merit.groupby(level="table", observed=True).transform("max") - TIE
    return {(row, column) for row, lead in enumerate(leads) if lead}


def _sheet(frame: pd.DataFrame, formats: Mapping[str, str], bold: set[tuple[int, str]]) -> Sheet:
    rows = list(frame.reset_index().itertuples(index=False, name=None))
    return Sheet(["Table", "Algorithm", *frame.columns], rows, formats, bold)


def _duel_row(duel: Duel) -> tuple[object, ...]:
    counts = duel.wins, duel.ties, duel.losses
    return duel.first, duel.second, *counts, duel.p, duel.adjusted, duel.winner
