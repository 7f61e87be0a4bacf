"""Put the report together: report.html, and each of its tables and plots as files."""

import base64
import json
import warnings
from pathlib import Path

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure

from distbn.campaign.folder import PLOTS, REPORT, TABLES
from distbn.campaign.report import plots, statistics, summaries
from distbn.campaign.report.metrics import METRICS, Metric
from distbn.campaign.report.runs import Runs, read_runs
from distbn.campaign.report.tables import SUFFIXES, ReportTable
from distbn.errors import listing
from distbn.files import atomic
from distbn.report.page import Section, folded, render_page, subheading, table

MOST_COMPARED = 40
"""Algorithms in the tests, whose pairs grow with the square."""
_TABLES = ("overview", "failures", "friedman", "signed-rank", "mann-whitney", *METRICS)
_PLOTS = ("convergence-evaluations", "convergence-seconds", "time-quality", "critical-difference")


def write_report(folder: Path, metric: str | None = None) -> Path:
    """`metric` is the column that the tests and the plot against time compare."""
    runs = read_runs(folder)
    report = _Report(folder, runs, runs.metric(metric))
    with rc_context(plots.STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        page = report.render()
    with atomic(folder / REPORT) as draft:
        draft.write_text(page, encoding="utf-8")
    return folder / REPORT


class _Report:
    def __init__(self, folder: Path, runs: Runs, metric: Metric) -> None:
        self._folder, self._runs, self._metric = folder, runs, metric
        # An earlier report's files are deleted unless this one rewrites them.
        self._stale = {folder / TABLES / f"{name}{end}" for name in _TABLES for end in SUFFIXES}
        self._stale |= {
            folder / PLOTS / f"{name}{end}" for name in _PLOTS for end in (".svg", ".pdf")
        }

    def render(self) -> str:
        grid, frame = self._runs.grid, self._runs.frame
        headline = {
            "Tables": len(grid.datasets),
            "Algorithms": len(grid.variants),
            "Cells": len(frame) if len(frame) == grid.size else f"{len(frame):,} of {grid.size:,}",
            "Failed": int(frame["failed"].sum()),
            "Score": grid.score,
        }
        sections = {"Overview": self._overview(), "Failures": self._failures()}
        if not frame["failed"].all():
            sections |= {"Tests": self._tests(), "Plots": self._plots(), "Metrics": self._metrics()}
        sections["Spec"] = self._spec()
        for path in self._stale:
            path.unlink(missing_ok=True)
        filled = [Section(title, parts) for title, parts in sections.items() if parts]
        return render_page(f"Campaign {grid.title}", headline, filled)

    def _overview(self) -> list[str]:
        releases = sorted(self._runs.frame["release"].unique())
        mixed = [f"The cells come from several releases of distbn: {listing(releases)}."]
        return [
            "Means over the runs that succeeded. A positive gap is a better score than the true "
            "network's. Every table here is also in the folder tables, as Markdown, CSV and LaTeX.",
            *(mixed if len(releases) > 1 else []),
            self._table("overview", summaries.overview(self._runs)),
        ]

    def _failures(self) -> list[str]:
        content = summaries.failures(self._runs)
        return [self._table("failures", content)] if content.rows else []

    def _tests(self) -> list[str]:
        frame, metric = self._runs.frame, self._metric
        if not 2 <= frame["algorithm"].nunique() <= MOST_COMPARED:
            return [f"Tests compare from 2 to {MOST_COMPARED} algorithms."]
        blocks = statistics.block_losses(frame, metric)
        measured = [
            each for each in frame.groupby("table", observed=True) if each[1][metric.column].count()
        ]
        by_table = {title: statistics.mann_whitney(runs, metric) for title, runs in measured}
        return [
            f"Compared by: {metric.title}, at the {statistics.LEVEL:.0%} level. A failed run is "
            "worse than any result. A block is one sample of a network, or one data file.",
            subheading("Friedman"),
            *self._friedman(statistics.friedman(blocks), list(blocks.columns)),
            subheading("Signed-rank, over all blocks"),
            "Wins, ties and losses are the first algorithm's. Holm's correction is over all pairs.",
            self._table("signed-rank", summaries.paired(statistics.signed_rank(blocks)))
            or "This test needs two blocks or more.",
            subheading("Mann–Whitney, table by table"),
            "Each run of the first meets each run of the second, with a score taken as its gap "
            "where the truth is known. Holm's correction is over the pairs on one table. "
            "Folds of one file overlap, so their p-values are optimistic.",
            self._table("mann-whitney", summaries.unpaired(by_table))
            or "This test needs two runs or more of each algorithm.",
        ]

    def _friedman(self, test: statistics.Friedman | None, algorithms: list[str]) -> list[str]:
        if test is None:
            return [
                "This test needs two blocks or more, and two algorithms that ran on all tables."
            ]
        verdict = f"Two algorithms over {test.blocks:,} blocks: see the signed-rank test."
        if test.p is not None:
            differ = "differ" if test.p < statistics.LEVEL else "cannot be told apart"
            verdict = (
                f"χ² = {test.statistic:.2f} over {test.blocks:,} blocks, p = {test.p:.3g}: "
                f"the algorithms {differ}."
            )
        if absent := [name for name in algorithms if name not in test.ranks]:
            verdict += f" Left out, since they did not run on every table: {listing(absent)}."
        caption = "A bar joins algorithms that Nemenyi's test cannot tell apart."
        return [
            verdict,
            self._figure("critical-difference", plots.critical_difference(test), caption),
            folded("Mean ranks", self._table("friedman", summaries.ranks(test))),
        ]

    def _plots(self) -> list[str]:
        frame, parts = self._runs.frame, []
        if frame["table"].nunique() > plots.MOST_PANELS:
            parts.append(f"Only the first {plots.MOST_PANELS} tables are drawn.")
        if figure := plots.time_against_quality(frame, self._metric):
            caption = "Each algorithm's mean, and the range of its runs."
            picture = self._figure("time-quality", figure, caption)
            parts += [subheading("Time against quality"), picture]
        for axis in ("evaluations", "seconds"):
            if figure := plots.convergence(frame, axis):
                caption = "The median run's distance from the best score found on the same rows."
                picture = self._figure(f"convergence-{axis}", figure, caption)
                parts += [subheading(f"Convergence by {axis}"), picture]
        return parts

    def _metrics(self) -> list[str]:
        return [
            folded(each.title, self._table(each.column, summaries.summary(self._runs, each)))
            for each in self._runs.metrics
        ]

    def _spec(self) -> list[str]:
        grid = self._runs.grid
        rows = [
            (each.name, json.dumps(each.settings, ensure_ascii=False)) for each in grid.variants
        ]
        text = Markup('<pre style="overflow: auto">{}</pre>').format(grid.spec)
        return [table(["Algorithm", "Settings"], rows), folded("The file", text)]

    def _table(self, name: str, content: ReportTable) -> Markup:
        if not content.rows:
            return Markup()
        content.save(stem := self._folder / TABLES / name)
        self._stale -= {stem.with_suffix(suffix) for suffix in SUFFIXES}
        return table(content.header, content.rows, content.formats)

    def _figure(self, name: str, figure: Figure, caption: str) -> Markup:
        svg, pdf = (self._folder / PLOTS / f"{name}{suffix}" for suffix in (".svg", ".pdf"))
        box = figure.get_tightbbox().padded(0.1)
        for path in (svg, pdf):
            with atomic(path) as draft:
                figure.savefig(draft, bbox_inches=box)
        self._stale -= {svg, pdf}
        return Markup(
            '<figure><img alt="{}" src="data:image/svg+xml;base64,{}">'
            "<figcaption>{}</figcaption></figure>"
        ).format(name, base64.b64encode(svg.read_bytes()).decode(), caption)
