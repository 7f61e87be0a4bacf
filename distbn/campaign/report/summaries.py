"""What the report's tables hold."""

from collections.abc import Mapping, Sequence

import pandas as pd

from distbn.campaign.report.metrics import Metric
from distbn.campaign.report.runs import Runs
from distbn.campaign.report.statistics import TIE, Friedman, PairTest
from distbn.campaign.report.tables import ReportTable

OVERVIEW = (
    "score",
    "gap",
    "held_out_log_likelihood",
    "error",
    "rmse",
    "f1",
    "shd_cpdag",
    "seconds",
)
_PAIR = ["table", "algorithm"]
_PAIR_TEST = ["First", "Second", "Wins", "Ties", "Losses", "p", "p (Holm)", "Better"]
_P = {"p": ".3g", "p (Holm)": ".3g"}

Cells = set[tuple[int, str]]


def overview(runs: Runs) -> ReportTable:
    """The means of the main metrics, side by side."""
    metrics = [each for each in runs.metrics if each.column in OVERVIEW]
    groups = runs.frame.groupby(_PAIR, observed=True)
    means = {each.title: groups[each.column].mean() for each in metrics}
    frame = _counts(runs).assign(**means)
    bold = {cell for each in metrics for cell in _best_cells(frame, each.title, each)}
    return _table(frame, {each.title: each.format for each in metrics}, bold)


def summary(runs: Runs, metric: Metric) -> ReportTable:
    """Over the runs that succeeded. The deviation is the sample's, so one run has none."""
    values = runs.frame.groupby(_PAIR, observed=True)[metric.column]
    best, worst = ("max", "min") if metric.higher_is_better else ("min", "max")
    figures = values.agg(Best=best, Worst=worst, Mean="mean", Deviation="std")
    frame = _counts(runs).join(figures)
    frame = frame[frame["Mean"].notna() | (frame["Runs"] == frame["Failed"])]
    bold = _best_cells(frame, "Mean", metric)
    return _table(frame, dict.fromkeys(figures, metric.format), bold)


def ranks(test: Friedman) -> ReportTable:
    return ReportTable(["Algorithm", "Mean rank"], list(test.ranks.items()), {"Mean rank": ".2f"})


def paired(tests: Sequence[PairTest]) -> ReportTable:
    return ReportTable(_PAIR_TEST, list(map(_test_row, tests)), _P)


def unpaired(tests: Mapping[str, Sequence[PairTest]]) -> ReportTable:
    rows = [(table, *_test_row(test)) for table, some in tests.items() for test in some]
    return ReportTable(["Table", *_PAIR_TEST], rows, _P)


def failures(runs: Runs) -> ReportTable:
    failed = runs.frame[runs.frame["failed"]]
    counts = failed.groupby([*_PAIR, "status", "reason"], observed=True).size()
    rows = [(*group, count) for group, count in counts.items()]
    return ReportTable(["Table", "Algorithm", "Status", "Reason", "Cells"], rows)


def _counts(runs: Runs) -> pd.DataFrame:
    return runs.frame.groupby(_PAIR, observed=True)["failed"].agg(Runs="size", Failed="sum")


def _best_cells(frame: pd.DataFrame, column: str, metric: Metric) -> Cells:
    """A mean that leaves out failed runs cannot be the best."""
    merit = frame[column].where(frame["Failed"] == 0) * (1 if metric.higher_is_better else -1)
    leads = merit >= merit.groupby(level="table", observed=True).transform("max") - TIE
    return {(row, column) for row, lead in enumerate(leads) if lead}


def _table(frame: pd.DataFrame, formats: Mapping[str, str], bold: Cells) -> ReportTable:
    rows = list(frame.reset_index().itertuples(index=False, name=None))
    return ReportTable(["Table", "Algorithm", *frame.columns], rows, formats, bold)


def _test_row(test: PairTest) -> tuple[object, ...]:
    counts = test.wins, test.ties, test.losses
    return test.first, test.second, *counts, test.p, test.adjusted, test.winner
