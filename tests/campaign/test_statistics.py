import numpy as np
import pandas as pd
import pytest
from scipy import stats

from distbn.campaign.report import statistics
from distbn.campaign.report.metrics import METRICS

SCORE, ERROR = METRICS["score"], METRICS["error"]


def runs(column="score", table="t", fresh=True, **values):
    """A run for each value of each algorithm. None is a failure."""
    rows = [
        {"table": table, "draw": seed if fresh else -1, "algorithm": name, "failed": value is None}
        | {column: np.nan if value is None else float(value), "gap": np.nan}
        for name, listed in values.items()
        for seed, value in enumerate(listed)
    ]
    return pd.DataFrame(rows)


def blocks(metric=SCORE, **values):
    return statistics.block_losses(runs(metric.column, **values), metric)


def test_all_three_tests_agree_with_scipy():
    a, b, c = np.random.default_rng(0).normal([[1.5], [0.5], [0]], 1, (3, 14))
    test = statistics.friedman(blocks(a=a, b=b, c=c))
    assert (test.statistic, test.p) == pytest.approx(stats.friedmanchisquare(a, b, c))
    assert list(test.ranks.index) == ["a", "b", "c"]
    assert test.critical_difference == pytest.approx(2.343 * np.sqrt(12 / (6 * 14)), abs=1e-3)
    for tests, reference in [
        (statistics.signed_rank(blocks(a=a, b=b, c=c)), stats.wilcoxon),
        (statistics.mann_whitney(runs(a=a, b=b, c=c), SCORE), stats.mannwhitneyu),
    ]:
        raw = np.array([reference(*pair).pvalue for pair in [(a, b), (a, c), (b, c)]])
        assert [test.p for test in tests] == pytest.approx(raw)
        holm = np.minimum(np.maximum.accumulate(np.sort(raw) * [3, 2, 1]), 1)
        assert sorted(test.adjusted for test in tests) == pytest.approx(holm)
        assert tests[1].winner == "a"


def test_a_lower_error_wins():
    values = {"a": np.arange(8) + 10, "b": np.arange(8)}
    (paired,) = statistics.signed_rank(blocks(ERROR, **values))
    (unpaired,) = statistics.mann_whitney(runs("error", **values), ERROR)
    assert (paired.winner, paired.wins, paired.losses) == ("b", 0, 8)
    assert (unpaired.winner, unpaired.losses) == ("b", 64)


def test_rounding_is_a_tie_and_ties_alone_prove_nothing():
    same = -1000.0 - np.arange(9)
    tied = blocks(a=same + 1e-7, b=same, c=same - 1e-7)
    test = statistics.friedman(tied)
    assert (list(test.ranks), test.p, test.groups()) == ([2, 2, 2], 1, [(0, 2)])
    assert {(test.ties, test.adjusted) for test in statistics.signed_rank(tied)} == {(9, 1)}
    (test,) = statistics.mann_whitney(runs(a=[1, 1], b=[1, 1]), SCORE)
    assert (test.ties, test.p) == (4, 1)


def test_failing_is_no_way_to_win():
    values = {"a": [9, *[None] * 11], "b": [1] * 12, "c": [None] * 12}
    assert list(statistics.friedman(blocks(**values)).ranks.index) == ["b", "a", "c"]
    for tests in (
        statistics.signed_rank(blocks(**values)),
        statistics.mann_whitney(runs(**values), SCORE),
    ):
        assert [test.winner for test in tests] == ["b", None, "b"]


def test_runs_on_the_same_rows_are_one_block():
    repeated = blocks(fresh=False, a=range(20), b=range(1, 21), c=[5] * 19 + [None])
    assert repeated.values.tolist() == [[-9.5, -10.5, np.inf]]
    assert statistics.friedman(repeated) is None
    assert statistics.signed_rank(repeated) == []


def test_few_algorithms_and_few_runs():
    assert statistics.friedman(blocks(a=[1, 2])) is None
    assert statistics.friedman(blocks(a=[1, 2], b=[2, 3])).p is None
    assert statistics.mann_whitney(runs(a=[1], b=[2]), SCORE) == []


def test_friedman_takes_only_whole_blocks_of_algorithms_that_are_everywhere():
    parts = [runs(a=[1, 2, 3], b=[0, 0], c=[5, 5, 5]), runs(table="u", a=[1], b=[0])]
    test = statistics.friedman(statistics.block_losses(pd.concat(parts, ignore_index=True), SCORE))
    assert (test.ranks.to_dict(), test.blocks) == ({"a": 1, "b": 2}, 3)


def test_bars_join_the_longest_runs_within_the_critical_difference():
    test = statistics.Friedman(pd.Series([1.0, 1.5, 2.4, 2.5, 5.0]), 9, 30.0, 0.001, 1.0)
    assert test.groups() == [(0, 1), (1, 3)]
