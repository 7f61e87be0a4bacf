"""Put the report together: report.html, and each of its tables and plots as files."""

import logging
import math
import warnings

from matplotlib import rc_context

from cluster.folder import Location, inside
from cluster.storage import open_folder
from distbn.campaign.folder import PLOTS, REPORT, TABLES
from distbn.campaign.report import plots, sections, verdict
from distbn.campaign.report.comparison import Comparison
from distbn.campaign.report.files import Files
from distbn.campaign.report.metrics import HEADLINE, Metric
from distbn.campaign.report.runs import Runs, read_runs
from distbn.campaign.report.summaries import Summaries
from distbn.errors import InputError, listing
from distbn.files import atomic
from distbn.report.page import Section, render_page

MOST_COMPARED = 40
"""Algorithms in the tests, whose pairs grow with the square."""
_STYLE = """
.panels { display: flex; flex-wrap: wrap; align-items: flex-start; }
.panels img { break-inside: avoid; }
/* Cells are phrases in English, also those that start with a right-to-left name. */
td { unicode-bidi: isolate; }
.spec { white-space: pre-wrap; overflow-wrap: anywhere; }
"""

_log = logging.getLogger("distbn")


def write_report(folder: Location, metric: str | None = None, within: float = 1.0) -> Location:
    """`metric` is the column that leads the verdict. `within` sets the target of the profiles."""
    if not 0 <= within < math.inf:
        raise InputError(f"--within is a distance from the best score, and cannot be {within:g}.")
    runs = read_runs(folder)
    with open_folder(folder).staging([TABLES, PLOTS]) as local:
        main, files = runs.metric(metric), Files(local, runs)
        with rc_context(plots.STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            page = _render(runs, main, within, files)
        with atomic(local / REPORT) as draft:
            draft.write_text(page, encoding="utf-8")
        files.delete_stale()
    for caution in verdict.budget_cautions(runs):
        _log.warning("%s", caution)
    if boxed := plots.undrawable([*runs.algorithms, *runs.frame["table"].unique()]):
        _log.warning(
            f"The files in {PLOTS}/ show boxes for characters that their font lacks, in: "
            f"{listing(boxed)}. Give each another `name` in the spec. The page keeps them as text."
        )
    return inside(folder, REPORT)


def _render(runs: Runs, metric: Metric, within: float, files: Files) -> str:
    frame, summary = runs.frame, Summaries(runs)
    comparisons = _comparisons(runs, metric)
    main, parts = None, {}
    findings = [f"There is no verdict: it needs results of 2 to {MOST_COMPARED} algorithms."]
    if comparisons and len(runs.algorithms) > 1:
        main, *others = comparisons
        # The gap is the score less a constant for each sample, so its tests are the score's.
        others = [each for each in others if {each.metric.name, metric.name} != {"gap", "score"}]
        findings = verdict.findings(main, others)
        parts["Verdict"] = sections.verdict(main, others, files)
    parts["Failed or over budget"] = sections.faults(runs, files)
    parts["Results"] = sections.grids(comparisons, summary, files)
    if main:
        parts["Tests"] = sections.tests(main, files)
    # Classifiers do not aim at the score.
    if frame["trace"].notna().any() or (frame["score"].notna() & frame["error"].isna()).any():
        parts["Convergence"] = sections.convergence(runs, files)
        parts["Time to target"] = sections.time_to_target(runs, within, files)
    parts["Time against quality"] = sections.time_against_quality(runs, metric, files)
    parts["All measures"] = sections.measures(runs, summary, files)
    parts["Settings"] = sections.settings(runs)
    return render_page(
        f"Campaign {runs.grid.title}",
        _headline(runs),
        [Section(title, content) for title, content in parts.items() if content],
        findings=findings,
        cautions=verdict.cautions(runs, main),
        extra_style=_STYLE,
    )


def _comparisons(runs: Runs, main: Metric) -> list[Comparison]:
    """The main metric first."""
    if len(runs.algorithms) > MOST_COMPARED or main not in runs.metrics:
        return []
    others = (each for each in runs.metrics if each.name in HEADLINE or (each.own and each.better))
    return [Comparison(runs.frame, each) for each in dict.fromkeys([main, *others])]


def _headline(runs: Runs) -> dict[str, object]:
    grid, frame = runs.grid, runs.frame
    over = int(frame["over_budget"].sum())
    return {
        "Tables": len(grid.datasets),
        "Algorithms": len(grid.variants),
        "Seeds": int(frame["seed"].nunique()),
        "Runs": len(frame) if len(frame) == grid.size else f"{len(frame):,} of {grid.size:,}",
        "Failed": int(frame["failed"].sum()),
        **({"Over budget": over} if over else {}),
        "Score": grid.score,
    }
