"""A learned network meets another table, or its own again."""

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.read import read_table

ROWS = 300


@pytest.fixture
def doses():
    dose = np.random.default_rng(0).uniform(1, 9, ROWS).round(2)
    return pd.DataFrame({"dose": dose, "effect": np.where(dose > 5, "strong", "weak")})


def test_a_saved_network_remembers_what_means_missing(doses, tmp_path):
    doses.loc[::4, "dose"] = -99
    result = distbn.learn(doses, na=["-99"], out=tmp_path, workers=1)
    network = distbn.load(tmp_path)
    coded, blank, low = network.predict(pd.DataFrame({"dose": [-99, None, 1]}), "effect").values
    assert list(coded) == list(blank) != list(low)
    with pytest.warns(UserWarning, match="Ignored the evidence on dose"):
        assert network.query("effect", {"dose": -99.0}).equals(network.query("effect"))
    assert distbn.score(network, doses) == pytest.approx(result.score)


def test_score_takes_spellings_of_a_state_as_that_state(doses, caplog):
    grades = np.arange(ROWS) % 3
    doses["grade"] = [f"{grade}.0" if row % 2 else str(grade) for row, grade in enumerate(grades)]
    result = distbn.learn(doses, workers=1)
    assert distbn.score(result, doses) == pytest.approx(result.score)
    doses.loc[0, "grade"] = "7"
    assert distbn.score(result, doses) < result.score
    assert "further states of grade, which the network lacks: '7'" in caplog.text


def test_a_network_with_bins_scores_its_own_sample(doses):
    network = distbn.learn(doses, workers=1).network
    sample = network.sample(ROWS)
    assert distbn.score(network, sample) == pytest.approx(distbn.learn(sample, workers=1).score)


def test_a_comma_that_may_be_decimal_is_pointed_out(doses, caplog):
    doses["dose"] = doses.dose.astype(str).str.replace(".", ",")
    network = distbn.learn(doses, workers=1).network
    assert "Read with a decimal comma: dose" in caplog.text
    later = pd.DataFrame({"dose": ["1,125", "2,375"]})
    assert set(network.predict(later, "effect", decimal=",").prediction) == {"weak"}
    assert "thousands" not in caplog.text
    network.predict(later, "effect")
    assert "The comma of '1,125' in dose was taken to mark thousands" in caplog.text


def test_an_amount_to_date_is_no_date(doses):
    assert "spend_to_date" in read_table(doses.assign(spend_to_date=doses.dose * 7)).table.names


def test_a_row_of_a_frame_is_evidence(doses):
    network = distbn.learn(doses, workers=1).network
    row = doses.iloc[0].drop("effect")
    assert network.query("effect", row).equals(network.query("effect", row.to_dict()))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda frame: distbn.learn(frame, progress=True), "must be a function"),
        (lambda frame: distbn.learn(frame, generations=3, set={"generations": 7}), "only one"),
        (lambda frame: distbn.score(frame, frame), "not a DataFrame"),
        (lambda frame: distbn.load("asia").sample(1e3), "whole numbers"),
        (lambda frame: distbn.load("asia").query(0), "Unknown variable '0'"),
    ],
)
def test_a_natural_slip_is_explained(doses, call, message):
    with pytest.raises(distbn.InputError, match=message):
        call(doses)
