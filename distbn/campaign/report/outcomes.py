"""The tables of the tests and of their verdicts, and what their columns mean."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from distbn.campaign.report.comparison import Comparison, Standing
from distbn.campaign.report.metrics import Metric
from distbn.campaign.report.statistics import LEVEL, POWER, Friedman, PairTest
from distbn.campaign.report.summaries import VOID
from distbn.campaign.report.tables import ReportTable
from distbn.campaign.report.verdict import LEADS, Verdict

VERDICT_TERMS = {
    "Verdict": "An algorithm leads if the signed-rank test puts it above each of the others. With "
    "too few seeds or tables, no result could pass that test. “No clear leader” does not mean that "
    "the algorithms are equally good.",
    "Ahead": "The algorithm with the best mean rank, possibly by chance.",
    "May be as good": "The algorithms that the test cannot tell apart from the one ahead.",
    "Would need": f"About how many seeds or tables in all would give the lead an {POWER:.0%} "
    "chance of passing the test, if it is as large as it looks. A lead that was seen in few runs "
    "often shrinks.",
}
PAIR_TERMS = {
    "Wins, ties, losses": "The blocks in which the first was better, equal and worse.",
    "p": "The chance of so one-sided a result, if the two were equally good.",
    "p (Holm)": f"Corrected for testing many pairs. Below {LEVEL}, one of the two is better.",
    "Mean difference": "The first minus the second, where neither failed or passed its budget.",
    "Effect size": "The rank-biserial correlation: 1 if the first won every block that was not "
    "a tie, −1 if it lost them all, and 0 if wins and losses balance.",
}
FRIEDMAN_TERMS = {
    "Mean rank": "In each block, the best algorithm has rank 1.",
    "χ², p": f"Friedman's test of whether any algorithms differ. Below p = {LEVEL}, some do.",
    "Kendall's W": "How far the blocks agree on the ranking, from 0 to 1.",
    "Critical difference": "By Nemenyi's test, mean ranks differ if they are further apart than "
    "this. In the diagram, a bar joins the algorithms that the test cannot tell apart.",
}
_VOID_NOTE = [f"{VOID} Its runs that failed or passed their budget count as losses."]
_PAIR_TEST = ["First", "Second", "Wins", "Ties", "Losses", "p", "p (Holm)", "Better"]
_FORMATS = {"p": ".3g", "p (Holm)": ".3g", "Effect size": ".2f"}


def verdicts(heading: str, standings: Mapping[str, Standing]) -> ReportTable:
    """A row for each metric, or for each table."""
    rows, bold = [], set()
    for number, (title, standing) in enumerate(standings.items()):
        verdict = Verdict(standing)
        needed = verdict.needed and f"{verdict.needed:,} {verdict.unit}"
        ahead, rivals = (", ".join(each) or None for each in (standing.ahead, standing.rivals))
        rows.append((title, verdict.label, ahead, rivals, needed))
        bold |= {(number, 1)} if verdict.kind == LEADS else set()
    return ReportTable(
        [heading, "Verdict", "Ahead", "May be as good", "Would need"], rows, bold=bold
    )


def signs_of(standing: Standing) -> dict[str, str]:
    """For each algorithm, the sign that says that it lost some blocks by default, or none."""
    return {name: VOID * np.isinf(own).any().item() for name, own in standing.losses.items()}


def ranks(test: Friedman, metric: Metric, signs: Mapping[str, str]) -> ReportTable:
    figures = {
        "Chi-square": test.statistic,
        "Degrees of freedom": test.degrees,
        "p": test.p,
        "Blocks": test.blocks,
        "Kendall's W": test.concordance,
        "Critical difference": test.critical_difference,
    }
    header, rows = ["Algorithm", "Mean rank"], list(test.ranks.items())
    marked = {(row, 0): VOID for row, (name, _) in enumerate(rows) if signs[name]}
    notes = [
        f"Friedman's χ²({test.degrees}) = {test.statistic:.2f}, p = {test.p:.3g}.",
        f"{test.blocks:,} blocks, Kendall's W = {test.concordance:.2f}.",
        f"By {metric.title}. Critical difference {test.critical_difference:.2f}.",
        *_VOID_NOTE * bool(marked),
    ]
    csv = ReportTable([*header, *figures], [(*row, *figures.values()) for row in rows])
    return ReportTable(header, rows, {"Mean rank": ".2f"}, signs=marked, notes=notes, csv=csv)


def paired(comparison: Comparison) -> ReportTable:
    return _paired(comparison.metric, [], {(): comparison.overall})


def paired_by_table(comparison: Comparison) -> ReportTable:
    standings = {(table,): standing for table, standing in comparison.by_table.items()}
    return _paired(comparison.metric, ["Table"], standings)


def unpaired(comparison: Comparison) -> ReportTable:
    """A12 is Vargha and Delaney's: the chance that a run of the first beats one of the second."""
    rows = [
        (table, *_test_row(test), (test.effect + 1) / 2)
        for table, tests in comparison.unpaired().items()
        for test in tests
    ]
    return ReportTable(["Table", *_PAIR_TEST, "A12"], rows, _FORMATS | {"A12": ".2f"})


def _paired(metric: Metric, before: list[str], standings: Mapping[Any, Standing]) -> ReportTable:
    """Each standing's key has its values for the columns that come `before` the test's."""
    header = [*before, *_PAIR_TEST, "Mean difference", "Effect size"]
    rows: list[tuple[object, ...]] = []
    bold, signs = set(), {}
    for key, standing in standings.items():
        marks = signs_of(standing)
        for test in standing.tests:
            for column, name in enumerate(test[:2], len(before)):
                signs[len(rows), column] = marks[name]
            if test.winner:
                bold.add((len(rows), header.index("Better")))
            rows.append((*key, *_test_row(test), metric.sign * test.difference + 0.0, test.effect))
    formats = _FORMATS | {"Mean difference": metric.format}
    notes = [f"Signed-rank tests of {metric.title}.", *_VOID_NOTE * any(signs.values())]
    return ReportTable(header, rows, formats, bold, signs, notes)


def _test_row(test: PairTest) -> tuple[object, ...]:
    counts = test.wins, test.ties, test.losses
    return test.first, test.second, *counts, test.p, test.adjusted, test.winner
