"""Reading measurements as numbers."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from distbn.data.evidence import read_held_out, read_rows
from distbn.data.options import ReadOptions
from distbn.data.read import read_like, read_table, read_with_uncoded
from distbn.data.stacking import read_tables
from distbn.data.stored import StoredVariable, variable_record
from distbn.data.summary import describe
from distbn.data.table import BLANK
from distbn.data.transform import NormalScores
from distbn.errors import InputError
from tests.data.tables import notices, read_column, survey, variable

NUMBERS = [number / 4 for number in range(40)]


def test_measurements_stay_numbers_and_their_blanks_are_estimated():
    frame = survey()
    frame.loc[:4, "income"] = None
    reading = read_table(frame, numeric="gaussian")
    table = reading.table
    assert [each.name for each in table.variables if each.gaussian] == ["age", "income"]
    np.testing.assert_array_equal(table.numbers["income"], frame.income)
    assert table.codes[2].tolist() == [BLANK] * 5 + [0] * 115
    assert variable(reading, "score").missing is not None
    lines = describe(reading.summary)
    assert {"Kept as numbers: age, income.", "EM estimates 5 missing values: income (5)."} < {
        *lines
    }
    assert read_table(frame, numeric="gaussian", missing="drop").table.rows == len(frame.dropna())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"numeric": "gaussian", "cuts": "age=40"}, {"income"}),
        ({"numeric": "gaussian", "continuous": "rating"}, {"age", "income", "rating"}),
        ({"numeric": "gaussian", "target": "age"}, {"income"}),
        ({"codebook": {"columns": {"age": {"kind": "gaussian"}}}}, {"age"}),
        ({"rank_normal": "income"}, {"income"}),
        ({"rank_normal": "all"}, {"age", "income"}),
    ],
)
def test_which_columns_do(options, expected):
    assert read_table(survey(), **options).table.numbers.keys() == expected


def test_bad_numbers_are_refused_by_column():
    cells = {"a": "refused", "b": ">90", "c": np.inf}
    frame = pd.DataFrame({name: [*NUMBERS[:9], cell, *NUMBERS] for name, cell in cells.items()})
    message = r"Words: 'a' \('refused'\).*'b' \('>90'\).*Infinities: 'c'.*one value: 'd' \('3'\)"
    with pytest.raises(InputError, match=message):
        read_table(frame.assign(d=3), numeric="gaussian", continuous="d")
    with pytest.raises(InputError, match="'x' stays a number"):
        read_column(NUMBERS, numeric="gaussian", keep_missing="x")


def test_notices_name_the_alternatives():
    assert "far from normal: income." in notices(read_table(survey(), numeric="gaussian"))
    assert not notices(read_table(survey(), rank_normal="all"))
    frame = pd.DataFrame(dict.fromkeys("abc", NUMBERS))
    assert "--numeric gaussian" in notices(read_table(frame))
    assert not notices(read_table(frame, bins=3))


def test_normal_scores_are_those_of_mean_ranks():
    ages = survey().age
    scores = read_table(survey(), rank_normal="age").table.numbers["age"]
    np.testing.assert_allclose(scores, stats.norm.ppf((stats.rankdata(ages) - 0.5) / 120))


def test_a_long_column_has_a_short_transform_that_works_both_ways():
    values = np.random.default_rng(0).lognormal(0, 2, 20_000)
    transform = NormalScores.of(values)
    exact = stats.norm.ppf((stats.rankdata(values) - 0.5) / len(values))
    assert len(transform.values) <= 256
    np.testing.assert_allclose(transform.to_scores(values), exact, atol=0.03)
    beyond = [-5, *values[:50], 1e9]
    np.testing.assert_allclose(transform.to_values(transform.to_scores(beyond)), beyond)


def test_later_tables_get_the_stored_transform():
    frame, settings = survey(), ReadOptions.check({})
    table = read_table(frame, numeric="gaussian", rank_normal="income").table
    records = [json.dumps(variable_record(each)) for each in table.variables]
    variables = [StoredVariable.model_validate_json(each).as_variable() for each in records]
    later = frame[:30].assign(age=[None, *frame.age[1:30]])
    for read in (
        read_like(later, variables, settings),
        read_held_out(later, variables, settings),
        read_rows(later, variables),
    ):
        np.testing.assert_array_equal(read.numbers["income"], table.numbers["income"][:30])
        np.testing.assert_array_equal(read.numbers["age"], later.age.astype(float))


def test_stacked_tables_and_folds_carry_the_numbers():
    frame, settings = survey(), ReadOptions.check({"rank_normal": "all"})
    reading, uncoded = read_with_uncoded(frame, settings)
    assert (
        read_tables([frame[:50], frame[50:]], settings).table.fingerprint()
        == reading.table.fingerprint()
    )
    fold = uncoded.binned_on((np.arange(120) < 60).astype(np.int64))
    alone = read_table(frame[:60], rank_normal="all").table
    np.testing.assert_array_equal(fold.numbers["income"][:60], alone.numbers["income"])
