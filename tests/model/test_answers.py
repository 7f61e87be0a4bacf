from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from distbn.errors import InputError
from distbn.model.load import load
from tests.model.networks import awkward_network, joint


@pytest.fixture
def asia():
    return load("asia")


@pytest.fixture
def survey():
    """Cough given a binned age and a smoker variable that has a missing state."""
    return load(Path(__file__).parent / "fixtures" / "network-v1.json")


def test_one_variable_is_indexed_by_its_states(asia):
    assert asia.query("lung").to_dict() == pytest.approx({"yes": 0.055, "no": 0.945})
    assert asia.query("smoke", {"lung": "yes"})["yes"] == pytest.approx(0.05 / 0.055)


def test_several_variables_come_apart_or_jointly(asia):
    apart = asia.query(["lung", "bronc"], {"smoke": "yes"})
    assert (apart["lung"]["yes"], apart["bronc"]["yes"]) == pytest.approx((0.1, 0.6))
    together = asia.query(["lung", "bronc"], {"smoke": "yes"}, joint=True)
    assert together.index.names == ["lung", "bronc"]
    assert together["yes", "no"] == pytest.approx(0.1 * 0.4)


def test_a_disconnected_network_answers_across_its_parts():
    network = awkward_network()
    found = network.query(network.variables, joint=True)
    np.testing.assert_allclose(found, joint(network).ravel())


@pytest.mark.parametrize(("age", "cough"), [(30, 0.3), ("30", 0.3), (40.5, 0.6), (">=40", 0.6)])
def test_a_number_finds_its_bin(survey, age, cough):
    assert survey.query("cough", {"age": age, "smoker": "yes"})["yes"] == pytest.approx(cough)


@pytest.mark.parametrize("value", ["sometimes", "", "?", None, float("nan"), pd.NA])
def test_a_missing_or_unknown_value_is_unobserved_with_a_notice(survey, value, caplog):
    with pytest.warns(UserWarning, match="smoker"):
        assert survey.query("cough", {"smoker": value}).equals(survey.query("cough"))
    assert "Counted as unobserved: smoker" in caplog.text


@pytest.mark.parametrize(
    ("variables", "given", "message"),
    [
        ("lungs", {}, "Did you mean 'lung'"),
        ("lung", {"smoker": "yes"}, "Did you mean 'smoke'"),
        ([], {}, "Name a variable"),
        ("lung", {"lung": "yes"}, "both asked about and given"),
        ("lung", {"either": "no", "tub": "yes"}, "impossible.*either=no, tub=yes"),
        ("xray", {"either": "no", "tub": "yes"}, "impossible.*either=no, tub=yes"),
    ],
)
def test_a_bad_question_is_refused(asia, variables, given, message):
    with pytest.raises(InputError, match=message):
        asia.query(variables, given)


def test_predictions_keep_the_rows_order_and_index(survey):
    rows = pd.DataFrame({"smoker": ["yes", "no", "yes"], "age": [71, 71, 18]}, index=[9, 2, 2])
    found = survey.predict(rows, "cough")
    assert list(found) == ["prediction", "P(no)", "P(yes)"]
    assert list(found.index) == [9, 2, 2]
    assert list(found.prediction) == ["yes", "no", "no"]
    assert list(found["P(yes)"]) == pytest.approx([0.6, 0.25, 0.3])
    assert survey.predict(pa.table(rows.to_dict("list")), "cough").equals(
        found.reset_index(drop=True)
    )


def test_the_targets_own_column_and_other_columns_are_ignored(asia):
    rows = asia.sample(50)
    expected = asia.predict(rows.drop(columns="lung"), "lung")
    assert asia.predict(rows.assign(id=range(50)), "lung").equals(expected)


def test_blanks_and_new_labels_are_unobserved_with_a_notice(survey, caplog):
    rows = pd.DataFrame({"age": [20, 20, None], "smoker": [None, "pipe", None]})
    young, anyone = (survey.query("cough", given)["yes"] for given in ({"age": 20}, {}))
    assert list(survey.predict(rows, "cough")["P(yes)"]) == pytest.approx([young, young, anyone])
    assert "'pipe' never seen" in caplog.text
    assert "Unobserved in every row: größe" in caplog.text


def test_an_impossible_row_gets_no_prediction(asia, caplog):
    rows = pd.DataFrame({"tub": ["no", "yes", "no"], "either": ["yes", "no", "no"]})
    found = asia.predict(rows, "lung")
    assert list(found.prediction[[0, 2]]) == ["yes", "no"]
    assert found.loc[1].isna().all()
    assert "impossible together: 2." in caplog.text


def test_an_unknown_target_is_refused(asia):
    with pytest.raises(InputError, match="Did you mean 'lung'"):
        asia.predict(asia.sample(5), "Lung")
