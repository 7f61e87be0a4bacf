"""What becomes of each kind of column, and what the summary says."""

import json
import logging
import re

import numpy as np
import pandas as pd
import pytest

from distbn.data.read import read_table
from tests.data.tables import notices, read_column, read_text, survey, variable
from tests.support import as_frame, reference_file

RNG = np.random.default_rng(0)
DAYS = pd.Series(pd.date_range("2020-01-01", periods=50).repeat(4))


def drawn(values, rows=400):
    return RNG.permutation(np.resize(list(values), rows))


COLUMNS = {
    "bits": (drawn([0, 1]), "categorical"),
    "scale": (drawn(range(21)), "categorical"),
    "half points": (drawn(np.arange(11) / 2), "categorical"),
    "padded codes": (drawn(f"{n:02}" for n in range(60)), "categorical"),
    "underscores": (drawn(f"{n}_5" for n in range(100)), "categorical"),
    "ranges": (drawn(f"{n}-{n + 4}" for n in range(0, 150, 5)), "categorical"),
    "declared": (pd.Categorical(drawn(range(100))), "categorical"),
    "region_id": (drawn(f"r{n}" for n in range(30)), "categorical"),
    "paid": (drawn(range(3)), "categorical"),
    "long answers": (drawn(["I do not agree at all", "I agree on the whole"]), "categorical"),
    "age": (RNG.integers(18, 90, 400), "binned"),
    "height": (RNG.normal(170, 10, 400), "binned"),
    "few heights": (RNG.normal(170, 10, 8), "binned"),
    "few ages": (np.array([*range(20, 80, 4), 20]), "binned"),
    "price": (RNG.choice(900_000, 400, replace=False), "binned"),
    "dollars": ([f"${n:,}" for n in RNG.integers(500, 9000, 400)], "binned"),
    "percent": ([f"{n}%" for n in RNG.integers(0, 100, 400)], "binned"),
    "one value": (drawn(["x"]), "constant"),
    "blank": ([None] * 9, "no values"),
    "number": (RNG.permutation(400), "identifier"),
    "some numbers": (RNG.choice(2000, 400, replace=False), "identifier"),
    "phone": (RNG.integers(10**9, 9 * 10**9, 400), "identifier"),
    "PatientID": (drawn(range(1000, 1100)), "identifier"),
    "code": ([f"R_{n:x}" for n in range(15)], "identifier"),
    "visits": (drawn((f"P{n}" for n in range(300)), 600), "identifier"),
    "comment": ([f"I liked part {n} best" for n in range(40)] + ["no"] * 300, "free text"),
    "typed": (DAYS, "date or time"),
    "zoned": (DAYS.dt.tz_localize("UTC"), "date or time"),
    "european": (DAYS.dt.strftime("%d.%m.%Y"), "date or time"),
    "american": (DAYS.dt.strftime("%m/%d/%y %I:%M %p"), "date or time"),
    "spelled": (DAYS.dt.strftime("%d %b %Y"), "date or time"),
    "start_date": (drawn(range(45000, 45100)), "date or time"),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_kinds_of_column(name):
    values, expected = COLUMNS[name]
    reading = read_column(values, name)
    column = reading.summary["columns"][0]
    if column["treatment"] == "set aside":
        assert column["detail"] == expected
        assert name not in reading.table.names
        assert f"{name} ({expected})" in notices(reading)
    else:
        assert column["treatment"] == expected
        assert (variable(reading, name).cuts is not None) == (expected == "binned")


@pytest.mark.parametrize(
    "states",
    [
        ("-2", "0.5", "2", "10"),
        ("01", "1", "02"),
        ("s1", "s2", "s10"),
        ("1", "None", "null", "TRUE"),
        ("1,2", "1,10", "x"),
        ("2E1", "1E2"),
        ("(-5,-1]", "(-1,3]", "(3,12]", "(12,20]"),
    ],
)
def test_labels_are_unchanged_and_in_natural_order(states, tmp_path):
    text = "x,y\n" + "".join(f'"{state}",a\n' for state in states[::-1]) * 3
    assert variable(read_text(tmp_path, text), "x").states == states


def test_missing_is_the_last_state():
    reading = read_column(["?", "1", "NA", "2", "", "missing"])
    x = variable(reading, "x")
    assert (x.states, x.missing) == (("1", "2", "missing", "(missing)"), 3)
    assert reading.table.select(["x"]).codes.tolist() == [[3, 0, 3, 1, 3, 2]]
    assert reading.summary["incomplete_rows"] == reading.summary["columns"][0]["missing"] == 3


@pytest.mark.parametrize("na", ["-99,n/a", ["-99", "n/a"], [-99, "n/a"]])
def test_na_replaces_the_default(na):
    reading = read_column(["NA", "?", "-99.0", "-99", "n/a", ""], na=na)
    assert variable(reading, "x").states == ("?", "NA", "missing")


def test_dropping_incomplete_rows_is_like_never_having_them():
    frame = survey().assign(note=[f"only row {n} says this" if n % 2 else None for n in range(120)])
    reading = read_table(frame, missing="drop")
    assert reading.table.fingerprint() == read_table(survey().dropna()).table.fingerprint()
    assert reading.summary["dropped_rows"]["incomplete"] == frame.score.isna().sum()


def test_words_among_measurements_keep_states_of_their_own():
    reading = read_column([*drawn(range(20, 60)).tolist(), "refused", None], bins=2)
    assert variable(reading, "x").states == ("<=39", ">39", "refused", "missing")
    assert reading.table.select(["x"]).codes[0, -2:].tolist() == [2, 3]
    assert "x ('refused')" in notices(reading)


@pytest.mark.parametrize(
    ("values", "notice"),
    [
        (["Yes", "yes", "no"], "only in case .* x \\('Yes', 'yes'\\)"),
        (["yes", "N/A", "no"], "x \\('N/A'\\).*--na"),
        (["1.1", "1.10", "1.2"], "one state in x"),
        (drawn(range(100)), "Binned as quantities: x.*--categorical all"),
    ],
)
def test_doubtful_states_get_a_notice(values, notice):
    assert re.search(notice, notices(read_column(values)))


def test_overrides():
    frame = survey().assign(id=range(120), **{"a,b": 1})
    assert variable(read_table(frame, categorical="age"), "age").cuts is None
    assert len(variable(read_table(frame, categorical=["id"]), "id").states) == 120
    assert all(each.cuts is None for each in read_table(frame, categorical="all").table.variables)
    assert variable(read_table(frame, continuous="score", bins=2), "score").cuts == (6,)
    assert read_table(frame, columns="id, city").table.names == ("city", "id")
    assert read_table(frame, columns=["a,b", "city,age"], drop="age").table.names == ("a,b", "city")
    kept = read_column(["1.1", "1.10"], categorical="x")
    assert variable(kept, "x").states == ("1.1", "1.10")


@pytest.mark.parametrize("options", [{}, {"binning": "uniform", "bins": 7}, {"target": "city"}])
def test_stored_bins_code_each_number_as_it_was_coded(options):
    reading = read_table(survey(), **options)
    income = variable(reading, "income")
    assert (
        list(map(income.code, survey().income))
        == reading.table.select(["income"]).codes[0].tolist()
    )


def test_a_target_bins_by_caim():
    frame = pd.DataFrame({"x": np.arange(100) / 2, "y": ["a"] * 10 + ["b"] * 80 + [None] * 10})
    reading = read_table(frame, target="y")
    assert variable(reading, "x").cuts == (4.75,)
    assert reading.options["binning"] == "caim"


@pytest.mark.parametrize("spelling", ["({:,.2f})", "(${:.2f})", "{:.2f}-"])
def test_negative_numbers_as_accountants_write_them(spelling):
    numbers = np.arange(-3000, 3000, 100.25)
    written = [spelling.format(-each) if each < 0 else each for each in numbers]
    assert read_column(written).table.fingerprint() == read_column(numbers).table.fingerprint()


def test_declared_categories_are_binned_when_asked():
    ages = np.resize(np.arange(18, 90), 400)
    declared = read_column(pd.Categorical(ages), continuous="x")
    assert declared.table.fingerprint() == read_column(ages).table.fingerprint()


def test_the_summary_is_logged(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("distbn"), "handlers", [caplog.handler])
    with caplog.at_level(logging.INFO, "distbn"):
        read_table(survey().assign(id=range(120), same="x"), drop="city")
    levels = {record.getMessage(): record.levelname for record in caplog.records}
    assert levels["Read 120 rows and 6 variables from the table."] == "INFO"
    assert levels["Binned (quantile): age, income."] == "INFO"
    assert levels["Constant, so kept without arcs: same."] == "INFO"
    assert levels["Left out: city."] == "INFO"
    advice = "--categorical keeps a column, and --continuous one of measurements."
    assert levels[f"Set aside: id (identifier). {advice}"] == "WARNING"


def test_stored_options_read_the_same_table():
    first = read_table(survey(), bins=np.int64(3), drop="city", na="", sheet=None)
    stored = json.loads(json.dumps({"options": first.options, "summary": first.summary}))
    again = read_table(survey(), **stored["options"])
    assert (again.summary, again.options) == (stored["summary"], first.options)
    assert as_frame(again.table).equals(as_frame(first.table))


@pytest.mark.parametrize(
    ("name", "rows", "variables"),
    [
        ("messy/glass.data", 214, 10),
        ("messy/horse-colic.data", 300, 28),
        ("messy/iris.arff", 150, 5),
        ("messy/sachs.discretised.txt", 853, 11),
        ("messy/sachs.interventional.txt", 5400, 12),
        ("messy/vote.arff", 435, 17),
        ("messy/weather.nominal.arff", 14, 5),
        ("messy/winequality-red.csv", 1599, 12),
        ("density/plants.test.data.gz", 3482, 69),
    ],
)
def test_real_files(name, rows, variables):
    table = read_table(reference_file(name), no_header=".data" in name).table
    assert (table.rows, len(table.names)) == (rows, variables)


def test_real_tables_lose_nothing():
    for path in reference_file("uci").iterdir():
        frame, table = pd.read_csv(path), read_table(path).table
        assert (table.rows, table.names) == (len(frame), tuple(sorted(frame))), path.name
