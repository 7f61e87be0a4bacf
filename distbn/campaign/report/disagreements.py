"""Where two results of the report seem to contradict each other, and why both are right."""

from collections.abc import Iterator, Sequence

import numpy as np

from distbn.campaign.report.comparison import Comparison
from distbn.campaign.report.statistics import LEVEL, PairTest
from distbn.campaign.report.verdict import TOO_FEW, Verdict, names
from distbn.errors import listing

MOST_PAIRS = 3


def disagreements(main: Comparison, others: Sequence[Comparison]) -> list[str]:
    return [
        *_friedman_and_pairs(main),
        *_overall_and_tables(main),
        *_ranks_and_means(main),
        *_metrics(main, others),
    ]


def _friedman_and_pairs(comparison: Comparison) -> Iterator[str]:
    if not (friedman := comparison.friedman):
        return
    tests = comparison.overall.tests_of_names
    won = [test for test in tests if test.winner]
    parted = [test for test in tests if not test.winner and friedman.separates(*test[:2])]
    verdict = Verdict(comparison.overall)
    if verdict.kind == TOO_FEW and not won and (friedman.p < LEVEL or parted):
        yield (
            f"Friedman's test or its diagram finds a difference, yet the {verdict.unit} are too "
            "few for a verdict. That test is an approximation, which is rough for so few runs. The "
            "verdict follows the exact signed-rank test, which no result could pass yet."
        )
        return
    if friedman.p < LEVEL and not won:
        yield (
            "Friedman's test finds a difference, but no pair differs by the signed-rank test. "
            "Friedman's test asks only whether any algorithms differ. Naming a pair takes more "
            "evidence, since many pairs are tested. The verdict follows the signed-rank test."
        )
    elif joined := [test for test in won if not friedman.separates(*test[:2])]:
        yield (
            "The diagram of mean ranks joins pairs that the signed-rank test tells apart: "
            f"{_pairs(joined)}. The diagram uses only the ranks among all algorithms. The "
            "signed-rank test looks at the two alone, and at the size of each difference, so the "
            "verdict follows it."
        )
    if parted:
        yield (
            "The diagram of mean ranks separates pairs that the signed-rank test does not: "
            f"{_pairs(parted)}. Two mean ranks move apart with every other algorithm that falls "
            "between them, however small the wins are. The verdict follows the signed-rank test."
        )


def _overall_and_tables(comparison: Comparison) -> Iterator[str]:
    if len(comparison.by_table) < 2:
        return
    overall = {test[:2]: test for test in comparison.overall.tests_of_names}
    won = [
        (title, test)
        for title, standing in comparison.by_table.items()
        for test in standing.tests
        if test.winner
    ]
    shown = {(test[:2], test.winner) for _, test in won}
    pooled = [
        test for pair, test in overall.items() if test.winner and (pair, test.winner) not in shown
    ]
    if pooled:
        yield (
            f"Some pairs differ over all tables, but on no single one: {_pairs(pooled)}. One "
            "table has fewer runs, so its test can miss a difference that is there."
        )
    local = [
        (title, test)
        for title, test in won
        if test[:2] in overall and overall[test[:2]].winner != test.winner
    ]
    if local:
        cases = listing((f"{_win(test)} on {title}" for title, test in local), MOST_PAIRS)
        reason = (
            "A lead on one table can be missing or reversed on others."
            if comparison.overall.per_seed
            else "A table's test counts its seeds, and holds for its rows alone. The test over "
            "all tables counts each table once."
        )
        yield f"Some wins hold on a table but not over all: {cases}. {reason}"


def _ranks_and_means(comparison: Comparison) -> Iterator[str]:
    def has_worse_mean(test: PairTest) -> bool:
        return test.winner is not None and np.sign(test.difference) == np.sign(test.effect)

    if odd := list(filter(has_worse_mean, comparison.overall.tests)):
        yield (
            f"{listing(map(_win, odd), MOST_PAIRS)}, though with the worse mean. A few large "
            "differences move a mean but not the ranks, and a run that failed or passed its budget "
            "is a loss in the tests."
        )


def _metrics(main: Comparison, others: Sequence[Comparison]) -> Iterator[str]:
    leaders = set(main.overall.leaders)
    if main.metric.name != "score" or not leaders:
        return
    for each in others:
        theirs = each.overall.leaders
        if (
            theirs
            and leaders.isdisjoint(theirs)
            and each.metric.name != "seconds"
            and not each.metric.own
        ):
            yield (
                f"On {each.metric.title}, the lead goes to {names(theirs)}, and not to the leader "
                "on the score. The score is measured on the training rows, and the network that "
                "fits a sample best need not be nearest to the true one."
            )
            return


def _pairs(tests: Sequence[PairTest]) -> str:
    return listing((f"{test.first} against {test.second}" for test in tests), MOST_PAIRS)


def _win(test: PairTest) -> str:
    return f"{test.winner} beats {test.first if test.winner == test.second else test.second}"
