import numpy as np
import pandas as pd
import pytest

from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.inference import large, rows
from distbn.model.load import load
from distbn.model.model import Model
from distbn.model.network import Network


@pytest.fixture(scope="module")
def asia():
    return load("asia")


def copying(states):
    """The variable `8` nearly always has the state of the variable `7`."""
    variables = {name: Variable(name, states) for name in "78"}
    tables = {"7": np.array([0.5, 0.5]), "8": np.array([[0.9, 0.1], [0.1, 0.9]])}
    return Network(Model(variables, Dag("78", [("7", "8")]), tables))


def test_each_change_is_what_a_query_without_that_value_gives(asia):
    frame = asia.sample(12, seed=3)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.4)
    found = asia.predict(frame, "bronc", explain=True)
    assert found.iloc[:, :3].equals(asia.predict(frame, "bronc"))
    for (_, row), (_, answer) in zip(frame.iterrows(), found.iterrows(), strict=True):
        given = row.drop("bronc").dropna().to_dict()
        for name in given:
            without = asia.query("bronc", {n: v for n, v in given.items() if n != name})
            expected = answer[f"P({answer.prediction})"] - without[answer.prediction]
            assert answer.get(f"change({name})", 0) == pytest.approx(expected, abs=1e-9)


def test_an_explanation_names_the_largest_changes_first(asia):
    given = [{"smoke": "yes", "xray": "yes", "asia": "no", "tub": "no"}, {"asia": "yes"}]
    found = asia.predict(given, "lung", explain=True)
    assert list(found.explanation) == [
        "xray=yes (+0.585); smoke=yes (+0.152); tub=no (+0.038)",
        "",
    ]
    assert "change(asia)" not in found
    assert np.isnan(found["change(xray)"][1])


@pytest.mark.parametrize(
    ("states", "values"),
    [
        (("0", "1"), [0, 1]),
        (("0.5", "2"), [0.5, 2.0]),
        (("False", "True"), [False, True]),
        (("007", "1"), ["007", "1"]),
        (("no", "yes"), ["no", "yes"]),
    ],
)
def test_typed_predictions_equal_the_frames_own_values(states, values):
    network, frame = copying(states), pd.DataFrame({7: values, 8: values})
    assert list(network.predict(frame, 8).prediction) == list(states)
    for data in (frame, frame[[7]], frame.to_dict("records"), frame.to_dict("list")):
        found = network.predict(data, 8, typed=True).prediction
        assert found.dtype == frame[8].dtype
        assert (found == frame[8]).all()
    categories = frame.astype("category")
    assert network.predict(categories, 8, typed=True).prediction.equals(categories[8])


def test_numbers_that_a_frame_holds_as_text_stay_text():
    frame = pd.DataFrame({"7": ["0", "1"], "8": ["0", "0"]})
    assert list(copying(("0", "1")).predict(frame, "8", typed=True).prediction) == ["0", "1"]


def test_strict_refuses_only_evidence_that_would_be_ignored(asia):
    fine = [{"smoke": "yes", "id": 1}, {"smoke": None, "id": 2}]
    assert len(asia.predict(fine, "lung", strict=True)) == 2
    with pytest.raises(InputError, match=r"'yse'.*yes, no"):
        asia.predict({"smoke": "yse"}, "lung", strict=True)
    with pytest.raises(InputError, match=r"'Smokes' is not used.*'smoke'"):
        asia.predict({"Smokes": "yes", "xray": "no"}, "lung", strict=True)


def test_a_misspelt_column_is_named(asia, caplog):
    found = asia.predict({"Smoke": "yes", "asia": "no", "id": 1}, "lung")
    assert found["P(yes)"][0] == pytest.approx(0.055)
    (hint,) = [each for each in caplog.messages if "is not used" in each]
    assert "'Smoke' is not used, while the variable 'smoke'" in hint


def test_a_frames_rows_may_come_in_a_list(asia):
    frame = asia.sample(4, seed=1)
    for each in ([row for _, row in frame.iterrows()], list(frame.itertuples())):
        assert asia.predict(each, "dysp").equals(asia.predict(frame, "dysp"))


@pytest.mark.parametrize(
    ("data", "seed", "message"),
    [([["yes"]], 0, "must be a dict"), ({"smoke": "yes"}, -1, "seed"), ([], 0, "column")],
)
def test_bad_arguments_are_refused(asia, data, seed, message):
    with pytest.raises(InputError, match=message):
        asia.predict(data, "lung", seed=seed)


def test_only_sampled_rows_have_an_error(asia, monkeypatch, caplog):
    given = [{"smoke": "yes", "tub": "no", "either": "yes"}, {"dysp": "yes"}]
    exact = asia.predict(given, "lung")
    monkeypatch.setattr(rows, "ROW_CELLS", 0)
    monkeypatch.setattr(large, "EXACT_WORK", 0)
    found = asia.predict(given, "lung")
    assert "error" not in exact
    assert found.error[0] == 0 < abs(found["P(yes)"] - exact["P(yes)"])[1] < 3 * found.error[1]
    assert "sampled: rows 2." in caplog.text
