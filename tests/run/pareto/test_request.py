import numpy as np
import pandas as pd
import pytest

import distbn
from distbn import InputError
from distbn.classify import target
from distbn.run.result import record_of
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(7, variables=6, rows=120)).assign(kind=["a", "b", "c"] * 40)


def learned(frame=FRAME, target="kind", **options):
    return distbn.learn_pareto(frame, target, **{"generations": 2, "islands": 1} | options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "kinds"}, "Unknown column 'kinds'. Did you mean 'kind'"),
        ({"drop": "kind"}, "left out by --columns or --drop"),
        ({"frame": FRAME.assign(kind="a")}, "'kind' needs at least two"),
        ({"frame": FRAME.assign(kind=["a", None] * 60)}, "'kind' needs at least two"),
        ({"algorithm": "order-ga"}, "Unknown algorithm 'order-ga'.*naive-bayes"),
        ({"pick": "best"}, "--pick takes knee"),
        ({"folds": 1}, "--folds should be greater than or equal to 2"),
        ({"fold": 5}, "Did you mean 'folds'"),
        ({"exhaustive": True}, "up to 5 variables.* has 7.*--columns"),
        ({"exhaustive": True, "algorithm": "tan"}, "leave out --algorithm tan"),
        ({"set": {"objective": "speed"}}, "objective of mopso-bn\\+refine should be 'both'"),
        ({"set": {"population": 10**6}}, "past the limit of 25,000,000 bits"),
        ({"knowledge": {"required": [["kind", "v9"]]}}, "'v9'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        learned(**options)


def test_a_target_that_dropping_rows_leaves_constant_is_refused():
    holed = FRAME.assign(v000=FRAME.v000.where(FRAME.kind == "a"))
    with pytest.raises(InputError, match="only one class in the 40 rows"):
        learned(holed, missing="drop")


def test_too_many_rows_times_classes_are_refused(monkeypatch):
    monkeypatch.setattr(target, "MAX_ROWS_TIMES_CLASSES", 359)
    with pytest.raises(InputError, match="120 rows times the 3 classes"):
        learned()


def test_rows_with_a_blank_target_are_dropped(caplog):
    blanks = FRAME[:7].assign(kind=[None, "", "?", "NA", None, None, None])
    result = learned(pd.concat([blanks, FRAME]))
    assert "Dropped 7 rows in which the target kind is missing" in caplog.text
    assert result.network.states("kind") == ["a", "b", "c"]
    assert result.front.equals(learned().front)
    data = record_of(result)["data"]
    assert (data["rows"], data["dropped_rows"]["no class"]) == (120, 7)


def test_a_rare_class_is_kept_and_named(caplog):
    result = learned(FRAME.assign(kind=["a", "b"] * 58 + ["rare"] * 3 + ["once"]))
    assert "fewer rows than the 10 folds: once (1), rare (3)" in caplog.text
    assert result.network.states("kind") == ["a", "b", "once", "rare"]


def test_fewer_rows_than_folds_leave_one_out(caplog):
    result = learned(FRAME[:6], algorithm="naive-bayes")
    assert "each row is a fold of its own" in caplog.text
    assert result.error == learned(FRAME[:6], algorithm="naive-bayes", folds=6).error


def test_a_target_of_measurements_is_binned_with_a_notice(caplog):
    result = learned(FRAME.assign(kind=np.linspace(0, 1, 120)), bins=3)
    assert "its classes are 3 bins" in caplog.text
    assert len(result.network.states("kind")) == 3


def test_with_only_constant_columns_the_commonest_class_is_predicted():
    result = learned(pd.DataFrame({"x": "same", "y": 1, "kind": ["a", "b", "b", "b"] * 10}))
    assert (result.network.arcs, result.error) == ([], 0.25)
