"""Identifiers, codes, multi-select answers, thousands points, and rows that are no data."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import distbn
from distbn.data.evidence import read_held_out, read_rows
from distbn.data.options import ReadOptions
from distbn.data.read import read_quietly, read_table
from distbn.data.table import Variable
from distbn.errors import InputError
from tests.data.tables import notices, read_column, read_text, variable, written

RNG = np.random.default_rng(0)
KEYS = RNG.choice(np.arange(100_000, 1_000_000), 200, replace=False)
CODES = RNG.choice(KEYS[:30] // 10, 200)
PRICES = RNG.lognormal(12.5, 0.3, 200).round()
TRIPS = pd.DataFrame(
    {
        "by": ["bus;car", "car", "walk; bus", "bus", None, "car;walk;bus"] * 20,
        "licence": ["y", "y", "n", "n", "n", "y"] * 20,
    }
)


@pytest.mark.parametrize("name", ["respondent", "Participant No.", "SEQN", "caseid"])
def test_numbers_that_name_the_cases_are_set_aside(name):
    assert read_column(KEYS, name).table.names == ("p", "q")


def test_numbers_that_may_be_keys_or_codes_get_a_notice():
    assert "never repeat: x" in notices(read_column(KEYS))
    assert "--categorical" in notices(read_column(CODES))
    assert "--categorical" in notices(read_column(PRICES, "zip"))


@pytest.mark.parametrize("values", [PRICES, PRICES.round(-4), np.arange(200) % 40 * 7 + 20])
def test_amounts_get_none(values):
    assert not notices(read_column(values))


@pytest.mark.parametrize("separator", ";|,")
def test_each_answer_becomes_a_variable(separator):
    frame = TRIPS.assign(by=TRIPS.by.str.replace(";", separator))
    assert "--split by" in notices(read_table(frame))
    table = read_table(frame, split="by").table
    assert table.names == ("bus", "car", "licence", "walk")
    assert table.variables[1].states == ("no", "yes", "missing")
    assert table.codes[1, :6].tolist() == [1, 1, 0, 0, 2, 1]


@pytest.mark.parametrize(
    "labels", [["Paris, TX", "Austin, TX", "Paris, FR"], ["a", "b", "Yes, often"]]
)
def test_labels_with_commas_are_no_lists(labels):
    assert "--split" not in notices(read_column(labels * 9))


def test_an_answer_that_would_be_unclear_is_named_with_its_column():
    assert "by_bus" in read_table(TRIPS.assign(car=TRIPS.licence), split="by").table.names
    assert read_column(["1;2", "2"] * 9, split="x").table.names == ("p", "q", "x_1", "x_2")


def test_options_may_name_answers():
    assert read_table(TRIPS, split="by", drop="bus").table.names == ("car", "licence", "walk")
    assert read_table(TRIPS, split="by", columns="car,licence").table.names == ("car", "licence")
    assert len(read_table(TRIPS, split="by", columns="by", target="car").table.names) == 3
    with pytest.raises(InputError, match="Did you mean 'car'"):
        read_table(TRIPS, split="by", drop="cars")
    with pytest.raises(InputError, match="No cell of 'licence'"):
        read_table(TRIPS, split="licence")


def test_a_stored_network_reads_the_original_column_and_its_own_sample(tmp_path):
    result = distbn.learn(TRIPS, split="by", out=tmp_path, algorithm="hc", workers=1)
    network = distbn.load(tmp_path)
    assert distbn.score(network, TRIPS) == pytest.approx(result.score)
    later = pd.DataFrame({"by": ["car;tram", "bus"]})
    assert list(network.predict(later, "licence").prediction) == ["y", "n"]
    sample = network.sample(30).dropna()
    assert list(network.predict(sample, "licence").index) == list(sample.index)


def test_an_estimator_has_the_answers_as_variables():
    fitted = distbn.StructureLearner(algorithm="hc", split="by", workers=1).fit(TRIPS)
    assert fitted.variables_ == ["bus", "car", "walk", "licence"]
    assert fitted.adjacency_matrix_.to_numpy().sum() == len(fitted.network_.arcs) > 0
    assert fitted.score(TRIPS) < 0


def test_thousands_points_are_never_decimals_in_silence():
    incomes = [f"{income:,}".replace(",", ".") for income in range(500, 3000, 25)]
    with pytest.raises(InputError, match=r"'x'.*--decimal"):
        read_column(incomes)
    assert variable(read_column(incomes, decimal=","), "x").cuts == (1100, 1740, 2360)
    assert "If it marks thousands" in notices(read_column(incomes[20:]))
    assert not notices(read_column(incomes, decimal="."))
    assert not notices(read_column(np.arange(1000, 3000, 25) / 1000))


def test_a_later_table_loses_the_rows_that_learning_did(tmp_path):
    rows = [f"p{n},{n + 20},{'ab'[n < 20]},{'xy'[n % 2]}" for n in range(40)]
    path = written(tmp_path, "\n".join(["name,age,g,h", ",years,,", *rows, "Total,1580,,"]))
    result = distbn.learn(path, algorithm="hc", workers=1)
    table = read_table(path).table
    for variables in (table.variables, table.variables[1:]):
        assert read_rows(path, variables).kept.tolist() == [False, *[True] * 40, False]
    assert read_held_out(path, table.variables, ReadOptions.check({"missing": "em"})).rows == 40
    assert distbn.score(result, path) == pytest.approx(result.score)


def test_a_word_that_the_network_knows_is_no_unit():
    age = Variable("age", ("<=30", ">30", "refused"), (30,))
    frame = pd.DataFrame({"age": ["refused", 20, 25, 40, 50]})
    assert read_rows(frame, [age]).codes.tolist() == [[2, 0, 0, 1, 1]]
    with pytest.raises(InputError, match="'age' holds 'old'"):
        read_rows(frame.replace(40, "old"), [age], strict=True)


def test_a_row_like_an_arrays_names_is_data():
    frame = pd.DataFrame(np.arange(60).reshape(30, 2))
    assert read_rows(frame, read_table(frame, columns="0,1").table.variables).kept.all()


def test_labelled_codes_are_matched_by_code_and_binned_as_numbers(tmp_path):
    frame = pd.DataFrame({"pain": [1.0, 2, 3, 4, 5, 99] * 5, "p": ["a", "b"] * 15})
    labels = {"pain": {1: "none", 5: "worst", 99: "refused"}}
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_value_labels=labels)
    book = {"columns": {"pain": {"rename": {1: "no pain"}}}}
    renamed = variable(read_table(path, na="pain=99", codebook=book), "pain")
    assert renamed.states == ("no pain", "2", "3", "4", "worst", "missing")
    assert variable(read_table(path, cuts="pain=2"), "pain").states == ("<=2", ">2", "refused")
    later = read_rows(path, [Variable("pain", ("<=2", ">2"), (2,))])
    assert later.codes[0, :6].tolist() == [0, 0, 1, 1, 1, -1]


def test_a_table_can_follow_a_networks_variables():
    known = [Variable("g", ("yes", "no", "maybe")), Variable("n", ("few", "many"), (5,))]
    frame = pd.DataFrame({"g": ["no", "yes", "other"] * 4, "n": range(12), "id": range(12)})
    table = read_quietly(frame, ReadOptions.check({}), known, keep=["id"]).table
    assert table.names == ("g", "id", "n")
    assert (table.variables[0].states, table.variables[2]) == (
        (*known[0].states, "other"),
        known[1],
    )
    assert read_quietly(frame, ReadOptions.check({"cuts": "n=3"}), known).table.variables[
        1
    ].cuts == (3,)


@pytest.mark.parametrize(("other", "doubtful"), [("yes", True), ("2.5", False), ("0.125", False)])
def test_points_that_may_all_mark_thousands_get_a_notice_in_a_text_file(other, doubtful, tmp_path):
    rows = "".join(f"{amount}.{amount * 10},{other}\n" for amount in range(10, 90))
    assert ("pass --decimal ," in notices(read_text(tmp_path, f"income,x\n{rows}"))) == doubtful


def test_counts_that_become_many_states_get_a_notice():
    births = np.arange(200) % 17
    assert "x (17 states). If they are amounts" in notices(read_column(births))
    for options in ({"categorical": "x"}, {"continuous": "x"}, {"cuts": "x=0,3"}):
        assert not notices(read_column(births, **options))
    assert not notices(read_column(births % 11))
    assert "amounts" not in notices(read_column([*births % 11, 88, 88]))


def test_a_zero_far_below_the_rest_starts_no_codes():
    assert not notices(read_column([0, *range(60, 140)] * 2))
    assert "--categorical" in notices(read_column([*range(80)] * 2))
    assert "--categorical" in notices(read_column([*range(60, 140)] * 2, "Region"))


def test_the_times_of_google_forms_are_set_aside():
    times = [f"2024/03/{day:02} 5:28:11 PM GMT+1" for day in range(1, 29)]
    assert read_column(times * 3).table.names == ("p", "q")


@pytest.mark.parametrize(
    ("footer", "rows"),
    [
        (["Mean,39.5,", "SD,11.7,", "Min,20,", "Max,59,", "Notes:,,", "* at entry,,"], 40),
        (["Max,31,", "Total,1611,"], 41),
        (["Min,30,", "Max,31,"], 42),
    ],
)
def test_statistics_below_a_total_are_skipped(footer, rows, tmp_path):
    people = [f"p{n},{n % 30 + 20},{'ab'[n % 2]}" for n in range(40)]
    assert read_text(tmp_path, "\n".join(["name,age,g", *people, *footer])).table.rows == rows


def test_the_empty_row_above_a_total_is_not_predicted(tmp_path):
    rows = [f"p{n},{n % 7},{'ab'[n % 2]}" for n in range(20)]
    path = written(tmp_path, "\n".join(["name,x,g", *rows, ",,", rows[0], ",,", "Total,57,"]))
    kept = read_rows(path, read_table(path).table.variables).kept
    assert kept.tolist() == [*[True] * 22, False, False]
