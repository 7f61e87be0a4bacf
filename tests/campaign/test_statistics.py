from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from distbn.campaign.report import curves, statistics
from distbn.campaign.report.comparison import Comparison
from distbn.campaign.report.disagreements import disagreements
from distbn.campaign.report.metrics import METRICS
from distbn.campaign.report.verdict import Verdict, findings


def runs(column="score", table="t", fresh=True, **values):
    """A run for each value of each algorithm, by seeds in a list or a dict. None is a failure."""
    rows = [
        {"table": table, "seed": seed, "fold": np.nan, "algorithm": name, "void": value is None}
        | dict.fromkeys(("draw", "sample"), seed if fresh else -1)
        | {column: np.nan if value is None else float(value), "gap": np.nan}
        for name, given in values.items()
        for seed, value in (given.items() if isinstance(given, dict) else enumerate(given))
    ]
    return pd.DataFrame(rows)


def compared(*tables, metric="score", **values):
    frame = pd.concat(tables, ignore_index=True) if tables else runs(metric, **values)
    return Comparison(frame, METRICS[metric])


def pair(own, other):
    (test,) = statistics.signed_rank(pd.DataFrame({"a": own, "b": other}, dtype=float), 1e-5)
    return test


def test_all_three_tests_agree_with_scipy():
    a, b, c = np.random.default_rng(0).normal([[1.5], [0.5], [0]], 1, (3, 14))
    comparison = compared(a=a, b=b, c=c)
    test = comparison.friedman
    assert (test.statistic, test.p) == pytest.approx(stats.friedmanchisquare(a, b, c))
    assert list(test.ranks.index) == ["a", "b", "c"]
    assert test.critical_difference == pytest.approx(2.343 * np.sqrt(12 / (6 * 14)), abs=1e-3)
    for tests, reference in [
        (comparison.overall.tests, stats.wilcoxon),
        (comparison.unpaired()["t"], stats.mannwhitneyu),
    ]:
        raw = [reference(*each).pvalue for each in [(a, b), (a, c), (b, c)]]
        assert [test.p for test in tests] == pytest.approx(raw)
        holm = multipletests(raw, method="holm")[1]
        assert [test.adjusted for test in tests] == pytest.approx(holm)
        assert tests[1].winner == "a"


def test_with_ties_they_agree_too():
    rng = np.random.default_rng(1)
    for size, method in [(8, stats.PermutationMethod()), (120, "approx")]:
        a, b, c = rng.integers(4, size=(3, size))
        expected = stats.wilcoxon(a, b, method=method, correction=True).pvalue
        assert pair(a, b).p == pytest.approx(expected)
        test = statistics.friedman(pd.DataFrame({"a": a, "b": b, "c": c}))
        assert (test.statistic, test.p) == pytest.approx(stats.friedmanchisquare(a, b, c))


def test_effect_sizes():
    test = pair([0, 0, 0, 5, 7], [1, 2, 4, 2, 7])  # the wins have ranks 1, 2 and 4, the loss 3
    assert (test.effect, test.difference) == pytest.approx(((7 - 3) / 10, -4 / 5))
    assert test.seen_from("b")[:7] == ("b", "a", 1, 1, 3, test.p, -test.effect)
    assert compared(a=[3, 4], b=[2, 2], c=[1, 1]).friedman.concordance == 1


def test_identical_algorithms_only_tie_however_the_samples_differ():
    same = -1000.0 - 50 * np.arange(9)
    tied = compared(a=same + 1e-7, b=same, c=same - 1e-7)
    test = tied.friedman
    assert (list(test.ranks), test.p, test.groups()) == ([2, 2, 2], 1, [(0, 2)])
    for tests in (tied.overall.tests, tied.by_table["t"].tests, tied.unpaired()["t"]):
        assert {(*test[2:5], test.adjusted, test.effect) for test in tests} == {(0, 9, 0, 1, 0)}
    assert findings(tied, []) == ["Score: a, b and c are equal in every comparison."]


def test_a_small_steady_lead_shows_through_large_differences_between_samples():
    samples = np.random.default_rng(0).normal(0, 500, 8)
    comparison = compared(a=samples, b=samples + 1)
    assert comparison.overall.leaders == ["b"]
    assert comparison.unpaired()["t"][0].winner is None


def test_random_numbers_alone_are_rarely_told_apart():
    # Then each difference is as likely to have either sign.
    sizes = np.array([1, 1, 2, 3, 3, 5, 8, 9])
    tests = [pair(sizes * signs, 0 * sizes) for signs in product((-1, 1), repeat=len(sizes))]
    assert 0.02 < np.mean([test.winner is not None for test in tests]) <= 0.05


def test_the_seeds_that_would_do_would_do():
    rng = np.random.default_rng(0)
    needed = statistics.blocks_needed(pair(rng.normal(-0.6, 1, 2000), np.zeros(2000)), 1)
    won = [pair(rng.normal(-0.6, 1, needed), np.zeros(needed)).winner == "a" for _ in range(200)]
    assert 0.72 < np.mean(won) < 0.92


@pytest.mark.parametrize(("algorithms", "fewest"), [(2, 6), (3, 7), (5, 9)])
def test_too_few_seeds_are_those_at_which_no_result_could_pass(algorithms, fewest):
    def verdict(seeds):
        return Verdict(compared(**{f"a{n}": [-n] * seeds for n in range(algorithms)}).overall)

    assert verdict(fewest).label == "a0 leads"
    assert verdict(fewest - 1).label == "too few seeds"
    assert f"fewer than {fewest} seeds" in verdict(fewest - 1).sentences()
    assert verdict(fewest - 1).needed >= fewest


def test_a_lower_error_wins():
    comparison = compared(metric="error", a=np.arange(8) + 10, b=np.arange(8))
    assert comparison.overall.leaders == ["b"]
    assert comparison.unpaired()["t"][0].winner == "b"


def test_a_lead_may_be_shared_or_open():
    steady, noise = np.arange(10), np.array([1, -2, 3, -4, 5, -6, 7, 8, -9, 10]) / 100
    assert Verdict(compared(a=steady, b=steady, c=steady - 5).overall).label == "a and b lead"
    words = Verdict(compared(a=steady, b=steady + noise, c=steady - 5).overall).sentences()
    assert words.startswith("no clear leader. b is ahead of c, but cannot be told apart from a.")


def test_failing_is_no_way_to_win():
    comparison = compared(a=[9, *[None] * 11], b=[1] * 12, c=[None] * 12)
    assert list(comparison.friedman.ranks.index) == ["b", "a", "c"]
    for tests in (comparison.overall.tests, comparison.unpaired()["t"]):
        assert [test.winner for test in tests] == ["b", None, "b"]
    assert "no fair comparison" in findings(compared(a=[1] * 9, b=[None] * 9), [])[0]


def test_across_tables_runs_on_the_same_rows_are_one_block():
    tables = [runs(table=name, fresh=False, a=range(20), b=range(1, 21)) for name in "tu"]
    comparison = compared(*tables)
    assert comparison.overall.losses.to_numpy().tolist() == [[-9.5, -10.5]] * 2
    overall, by_table = findings(comparison, [])
    assert "the tables are too few" in overall
    assert by_table == "Table by table, b leads on t and u."
    assert "counts each table once" in disagreements(comparison, [])[0]


def test_each_further_seed_counts_once_for_each_sampled_table():
    comparison = compared(*(runs(table=name, a=[1], b=[0]) for name in "tuv"))
    assert "fewer than 2 seeds" in findings(comparison, [])[0]


def test_other_seeds_are_paired_only_on_the_same_rows():
    values = {"a": dict.fromkeys(range(7), 1), "b": dict.fromkeys(range(10, 17), 0)}
    assert compared(runs(fresh=False, **values)).overall.leaders == ["a"]
    assert "no sample in common" in findings(compared(**values), [])[0]


def test_the_folds_of_a_seed_are_one_block_once_all_have_run():
    folds = [runs("error", a=[fold, fold], b=[5] * (2 - fold)).assign(fold=fold) for fold in (0, 1)]
    losses = compared(*folds, metric="error").overall.losses
    np.testing.assert_equal(losses.to_numpy(), [[0.5, 5], [0.5, np.nan]])


def test_friedman_takes_only_whole_blocks_of_algorithms_that_are_everywhere():
    parts = [runs(a=[1, 2, 3], b=[0, 0], c=[5, 5, 5]), runs(table="u", a=[1], b=[0])]
    test = compared(*parts).friedman
    assert (test.ranks.to_dict(), test.blocks, test.statistic) == ({"a": 1, "b": 2}, 3, 3)


def test_bars_join_the_longest_runs_within_the_critical_difference():
    test = statistics.Friedman(pd.Series([1.0, 1.5, 2.4, 2.5, 5.0]), 9, 30.0, 0.001, 1.0)
    assert test.groups() == [(0, 1), (1, 3)]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"a": [2] * 4, "b": [1] * 4, "c": [0] * 4}, "the seeds are too few for a verdict"),
        ({"a": [2] * 6 + [-9], "b": [1] * 6 + [-8], "c": [0] * 6 + [0.7]}, "no pair differs"),
        ({"a": [2] * 7, "b": [1] * 7, "c": [0] * 7}, "joins pairs that the signed-rank test tells"),
        ({"a": [1] * 19 + [-99], "b": [0] * 20}, "a beats b, though with the worse mean"),
    ],
)
def test_a_seeming_contradiction_is_explained(values, words):
    assert words in disagreements(compared(**values), [])[0]


def test_results_that_agree_need_no_explanation():
    assert disagreements(compared(a=[1] * 9, b=[0] * 9), []) == []


def test_curves_bands_and_times_to_a_target():
    trace = [{"evaluations": 10, "seconds": None, "score": -9.0}]
    frame = pd.DataFrame(
        {"trace": [trace, trace, None, trace], "work": [40, 20, 30, 25], "seconds": 2.0}
        | {"score": [0.0, -0.5, -3.0, 0.0], "best_score": 0.0, "failed": False}
        | {"void": [False, False, False, True]}
    )
    low, median, high = curves.quartiles(curves.curves(frame, "evaluations"), np.array([5, 10, 40]))
    assert (list(low), list(median)) == ([np.inf, 9, 0], [np.inf, 9, 0.25])
    assert list(high) == [np.inf, np.inf, 3]
    assert list(curves.times_to_target(frame, "evaluations", 1)) == [20, 40, np.inf, np.inf]
    assert list(curves.times_to_target(frame, "seconds", 0)) == [2, np.inf, np.inf, np.inf]
