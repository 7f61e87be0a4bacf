"""`pareto` on tables with counts, survey weights, interventions and blanks in the target."""

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn import InputError
from distbn.classify import target
from distbn.run.result import record_of
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(7, variables=6, rows=120))
COUNTS = np.random.default_rng(0).integers(1, 30, len(FRAME))


def learned(frame, **options):
    return distbn.learn_pareto(frame, "v000", **{"generations": 3, "islands": 2} | options)


@pytest.mark.parametrize("algorithm", ["mopso-bn+refine", "mopso-bn"])
def test_counts_give_the_front_of_the_expanded_table(algorithm):
    frame = FRAME.assign(v000=FRAME.v000.mask(FRAME.index < 3), size=np.linspace(0, 1, 120))
    counted = learned(frame.assign(n=COUNTS), counts="n", algorithm=algorithm)
    expanded = learned(frame.loc[frame.index.repeat(COUNTS)], algorithm=algorithm)
    assert len(counted.front) > 1
    assert counted.front.equals(expanded.front)
    assert counted.baselines.equals(expanded.baselines)
    for name in frame:
        assert counted.network.probabilities(name).equals(expanded.network.probabilities(name))
    for key in ("rows", "dropped_rows", "notices"):
        assert record_of(counted)["data"][key] == record_of(expanded)["data"][key]


def test_a_few_lines_with_huge_counts_give_the_bayes_error(caplog):
    counts = np.array([4, 1, 2, 3]) * 10**7
    result = learned(pd.DataFrame({"v000": [*"abab"], "x": [*"ppqq"], "n": counts}), counts="n")
    assert result.front.error.min() == pytest.approx(0.3)
    assert "folds" not in caplog.text


def test_the_error_is_the_weighted_share():
    """Class `a` has most of the rows, but a quarter of the weight."""
    frame = pd.DataFrame({"v000": [*"aaab"] * 50, "x": "same", "w": [1, 1, 1, 9] * 50})
    result = learned(frame, survey_weights="w")
    assert result.error == pytest.approx(0.25)
    size = 50 * 12**2 / 84
    assert result.network.query("v000")["a"] == pytest.approx((size / 4 + 0.5) / (size + 1))


def test_rows_that_set_the_target_are_learned_from_but_not_predicted(caplog):
    """Only they show that `x` copies the class. Where `x` was set, it is no evidence."""
    blocks = [("a", "a", "v000"), ("b", "b", "v000"), ("a", "b", "x"), ("a", "a", "x")]
    frame = pd.DataFrame([*blocks, ("b", "a", "x")] * 20, columns=["v000", "x", "set"])
    result = learned(frame, interventions="set", algorithm="naive-bayes")
    assert "set the target v000 in 40 rows" in caplog.text
    assert result.error == pytest.approx(1 / 3)
    assert result.network.query("x", {"v000": "a"})["a"] == pytest.approx(20.5 / 21)
    with pytest.raises(InputError, match="'v000' needs at least two classes in the rows where no"):
        learned(frame.assign(set="v000"), interventions="set")


def test_under_em_rows_without_a_class_are_dropped_with_their_weights():
    frame = FRAME.assign(n=COUNTS)
    blanks = frame[:7].assign(v000=None)
    result = learned(pd.concat([blanks, frame]), counts="n", missing="em")
    assert result.front.equals(learned(frame, counts="n").front)
    assert record_of(result)["data"]["dropped_rows"]["no class"] == COUNTS[:7].sum()


def test_a_counted_row_is_held_against_the_limit_once_for_each_fold(monkeypatch):
    monkeypatch.setattr(target, "MAX_ROWS_TIMES_CLASSES", 1000)
    with pytest.raises(InputError, match=r"1,200 rows times .* fewer rows or --folds"):
        learned(FRAME.assign(n=500), counts="n")
