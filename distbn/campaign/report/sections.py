"""The sections of a campaign's page, each with the words that explain it."""

import json
from collections.abc import Sequence

from markupsafe import Markup

from distbn.campaign.budget import Budget
from distbn.campaign.report import curves, outcomes, plots, summaries
from distbn.campaign.report.comparison import Comparison
from distbn.campaign.report.disagreements import disagreements
from distbn.campaign.report.files import Files
from distbn.campaign.report.metrics import Metric
from distbn.campaign.report.panels import MOST_PANELS
from distbn.campaign.report.runs import MOST_TRACES, Runs
from distbn.campaign.report.statistics import LEVEL
from distbn.campaign.report.summaries import Summaries
from distbn.errors import listing
from distbn.report.page import bullets, explained, folded, subheading, table, terms
from distbn.report.privacy import anonymous

Parts = list[str]


def verdict(main: Comparison, others: Sequence[Comparison], files: Files) -> Parts:
    metrics = [each.metric for each in (main, *others)]
    standings = {each.metric.title: each.overall for each in (main, *others)}
    parts: Parts = [
        "The algorithms ran on the same tables: samples of known networks, or data files. A seed "
        "fixes a run's random numbers. Each measure is tested on its own, so among many, one may "
        "show a leader by chance.",
        files.table("verdict", outcomes.verdicts("Measure", standings)),
        terms(outcomes.VERDICT_TERMS | _meanings(metrics)),
    ]
    by_table = files.table("verdict-by-table", outcomes.verdicts("Table", main.by_table))
    if len(main.by_table) > 1:
        parts += [subheading(f"{main.metric.title}, table by table"), by_table]
    if remarks := disagreements(main, others):
        parts += [subheading("Where results seem to disagree"), bullets(remarks)]
    return parts


def grids(comparisons: Sequence[Comparison], summary: Summaries, files: Files) -> Parts:
    parts: Parts = []
    for each in comparisons:
        means, medians = (
            files.table(f"{each.metric.name}-{kind}", summary.grid(each, kind))
            for kind in summaries.GRIDS
        )
        title = each.metric.title
        parts += [subheading(title), each.metric.explanation, means, folded("Medians", medians)]
    return parts


def faults(runs: Runs, files: Files) -> Parts:
    parts: Parts = []
    if over := files.table("over-budget", summaries.over_budget(runs)):
        rule = "These spent over 1% more evaluations than allowed, or over 10% and 0.1 s more time."
        parts += [subheading("Over budget"), rule, over]
    if failed := files.table("failures", summaries.failures(runs)):
        parts += [subheading("Failures"), failed]
    return parts


def tests(main: Comparison, files: Files) -> Parts:
    several = len(main.by_table) > 1
    block = (
        "one sample of a network, or one data file. Runs that share it are averaged"
        if several
        else "one seed, with any folds averaged"
    )
    parts: Parts = [
        f"These tests are of {main.metric.title}, at the {LEVEL:.0%} level. Algorithms are "
        f"compared block by block, on the same rows. A block is {block}.",
        subheading("Each pair: Wilcoxon's signed-rank test"),
        files.table("signed-rank", outcomes.paired(main)) or "No two algorithms share a block.",
        terms(outcomes.PAIR_TERMS),
    ]
    by_table = files.table("signed-rank-by-table", outcomes.paired_by_table(main))
    if several and by_table:
        parts.append(folded("Table by table, where a block is one seed", by_table))
    files.save("mann-whitney", outcomes.unpaired(main))
    parts.append(subheading("All together: Friedman's test"))
    if not (test := main.friedman):
        return [*parts, "It needs two blocks or more, and two algorithms that ran on all tables."]
    description = f"Mean ranks, the best first: {', '.join(test.ranks.index)}"
    signs = outcomes.signs_of(main.overall)
    return [
        *parts,
        files.figure("critical-difference", plots.critical_difference(test, signs), description),
        explained(
            files.table("friedman", outcomes.ranks(test, main.metric, signs)),
            outcomes.FRIEDMAN_TERMS,
        ),
    ]


def convergence(runs: Runs, files: Files) -> Parts:
    parts: Parts = [
        "The plots show how far a run's best score so far was below the best that any run found on "
        "the same rows, within its budget. An evaluation is one request for the score of a "
        "variable with given parents. A line is the median run, and its band holds the middle half "
        "of the runs. The marker is where the median run ended, and a dotted vertical line is a "
        "budget.",
        *_limits_of_curves(runs),
    ]
    for axis in curves.AXES:
        if panels := plots.convergence(runs, axis):
            figure = files.panels(f"convergence-{axis}", panels, f"Convergence by {axis}")
            parts += [subheading(f"By {axis}"), figure]
    return parts


def time_to_target(runs: Runs, within: float, files: Files) -> Parts:
    parts: Parts = [
        f"The share of runs that had come within {within:g} of the best score found on the "
        "same rows. Higher and further left is better. A run that failed or passed its budget "
        "never reaches this target. There is a median time only if more than half of the runs do."
    ]
    for axis in curves.AXES:
        if panels := plots.time_to_target(runs, axis, within):
            figure = files.panels(f"time-to-target-{axis}", panels, f"Time to target by {axis}")
            parts += [subheading(f"By {axis}"), figure]
    times = files.table("time-to-target", summaries.time_to_target(runs, within))
    return [*parts, folded("As a table", times)]


def time_against_quality(runs: Runs, metric: Metric, files: Files) -> Parts:
    if not (panels := plots.time_against_quality(runs, metric)):
        return []
    return [
        "Each algorithm's mean time and mean result, with the range of its runs.",
        files.panels("time-quality", panels, "Time against quality"),
    ]


def measures(runs: Runs, summary: Summaries, files: Files) -> Parts:
    overview = summary.overview()
    parts: Parts = [
        "Means over the runs that gave a result, with each table's best in bold. The campaign's "
        "folder has every table as LaTeX, CSV and Markdown, and every plot as PDF and SVG.",
        files.table("overview", overview),
        terms(_meanings([each for each in runs.metrics if each.title in overview.header])),
    ]
    for each in runs.metrics:
        figures = files.table(each.name, summary.summary(each))
        parts.append(folded(each.title, Markup("<p>{}</p>").format(each.explanation) + figures))
    return parts


def settings(runs: Runs) -> Parts:
    rows = [
        (name, _budget(budget), anonymous(json.dumps(each.settings, ensure_ascii=False)))
        for (name, budget), each in zip(runs.budgets.items(), runs.grid.variants, strict=True)
    ]
    text = Markup('<pre class="spec">{}</pre>').format(anonymous(runs.grid.spec))
    return [table(["Algorithm", "Budget", "Settings"], rows), folded("The spec", text)]


def _meanings(metrics: Sequence[Metric]) -> dict[str, str]:
    return {each.title: each.explanation for each in metrics}


def _limits_of_curves(runs: Runs) -> Parts:
    frame = runs.frame[~runs.frame["failed"]]
    by_name = frame.groupby("algorithm", observed=True)
    other_score = by_name["other_score"].any()
    cases = {
        "Reported no progress, so the line starts where the runs end": (
            (by_name["trace"].count() == 0) & ~other_score
        ),
        "Reported a trace that seems to be of another score, and is left out": other_score,
        "Counted no evaluations like distbn's, so drawn by seconds only": (
            by_name["work"].count() == 0
        ),
    }
    lines = [f"{text}: {listing(its.index[its])}." for text, its in cases.items() if its.any()]
    if frame["table"].nunique() > MOST_PANELS:
        lines.append(f"Only the first {MOST_PANELS} tables are drawn.")
    if not frame["plotted"].all():
        lines.append(f"Only an algorithm's first {MOST_TRACES} runs on each table are drawn.")
    return [bullets(lines)] if lines else []


def _budget(budget: Budget) -> str | None:
    limits = {"evaluations": budget.max_evaluations, "s": budget.time_limit}
    return ", ".join(f"{limit:,.10g} {unit}" for unit, limit in limits.items() if limit) or None
