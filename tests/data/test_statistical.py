"""Stata, SPSS and SAS files."""

import datetime
import gzip
import math
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from distbn.data.evidence import read_rows
from distbn.data.formats.dates import date_speller
from distbn.data.load import load_observations
from distbn.data.options import ReadOptions
from distbn.data.read import read_table
from distbn.data.variables.value_labels import as_numbers
from distbn.errors import InputError
from tests.data.tables import notices, survey, variable

SURVEY = survey()
CLEAN = read_table(SURVEY).table.fingerprint()
WRITERS = {
    "data.sav": pyreadstat.write_sav,
    "packed.SAV": partial(pyreadstat.write_sav, row_compress=True),
    "data.zsav": partial(pyreadstat.write_sav, compress=True),
    "data.dta": pyreadstat.write_dta,
    "pandas.dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "single.dta": lambda frame, path: frame.astype({"income": "f4", "rating": "f4"}).to_stata(
        path, write_index=False, version=118, convert_strl=["city"]
    ),
    "data.xpt": pyreadstat.write_xport,
    "old.xpt": partial(pyreadstat.write_xport, file_format_version=5),
}


def columns_in(path, **options):
    return {each.name: each for each in load_observations(path, ReadOptions.check(options)).columns}


def cells(column):
    return column.labels[column.codes].tolist()


@pytest.fixture(params=["sav", "dta"])
def labelled(request, tmp_path):
    """Saves these values as `x`, beside a plain column."""

    def write(values, labels, **more):
        path = tmp_path / f"data.{request.param}"
        frame = pd.DataFrame({"x": values, "p": np.resize(["a", "b"], len(values))})
        WRITERS[path.name](frame, path, variable_value_labels={"x": labels}, **more)
        return path

    return write


@pytest.mark.parametrize("name", WRITERS)
def test_the_same_table_as_from_csv(name, tmp_path, monkeypatch):
    monkeypatch.setattr("distbn.data.formats.statistical._BATCH_CELLS", 500)
    path, packed = tmp_path / name, tmp_path / f"{name}.gz"
    WRITERS[name](SURVEY, path)
    packed.write_bytes(gzip.compress(path.read_bytes()))
    for data in (path, packed):
        reading = read_table(data)
        assert (reading.table.fingerprint(), notices(reading)) == (CLEAN, "")


def test_a_portable_file(tmp_path):
    frame = SURVEY.drop(columns="city").rename(columns=str.upper)
    pyreadstat.write_por(frame, tmp_path / "data.por")
    expected = read_table(frame).table.fingerprint()
    assert read_table(tmp_path / "data.por").table.fingerprint() == expected


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_is_refused(name, tmp_path):
    path = tmp_path / name
    WRITERS[name](SURVEY, path)
    whole = path.read_bytes()
    for content in (whole[:-250], whole[:300], b"a,b\n" + b"1,2\n" * 99):
        path.write_bytes(content)
        with pytest.raises(InputError, match=f"{name}.*save it again"):
            read_table(path)


@pytest.mark.parametrize(("name", "records"), [("old.xpt", 1), ("data.xpt", 1), ("data.xpt", 3)])
def test_a_transport_file_that_lacks_whole_records(name, records, tmp_path):
    """Three records hold ten of these rows, so only the number that version 8 states can tell."""
    WRITERS[name](SURVEY[["age", "income", "rating"]], path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: -80 * records])
    with pytest.raises(
        InputError, match=f"cut off after {120 - math.ceil(records * 80 / 24)} rows"
    ):
        read_table(path)


def test_labelled_codes_for_no_answer_get_a_notice(labelled):
    path = labelled([1.0, 2, 3, 4, 9] * 6, {1: "bad", 2: "poor", 3: "fair", 4: "good", 9: "DK"})
    assert "x (9 for 'DK' in 6 rows)" in notices(read_table(path))
    assert not notices(read_table(path, na="x=9"))


def test_numbers_that_spss_calls_nominal_get_a_notice(tmp_path):
    pyreadstat.write_sav(SURVEY, path := tmp_path / "a.sav", variable_measure={"age": "nominal"})
    assert "Binned as quantities: age." in notices(read_table(path))


def test_a_transport_file_of_two_tables(tmp_path):
    pyreadstat.write_xport(SURVEY, path := tmp_path / "data.xpt")
    path.write_bytes(path.read_bytes() + path.read_bytes()[240:])
    with pytest.raises(InputError, match="holds 2 tables"):
        read_table(path)


@pytest.mark.parametrize("name", ["data.sav", "data.dta", "data.xpt"])
def test_only_what_is_chosen_and_allowed_is_loaded(name, tmp_path, monkeypatch):
    WRITERS[name](SURVEY, path := tmp_path / name)
    function, loaded = {"sav": "read_sav", "dta": "read_dta", "xpt": "read_xport"}[name[-3:]], []
    read = getattr(pyreadstat, function)

    def watched(*arguments, **options):
        values, metadata = read(*arguments, **options)
        loaded.extend(name for name in values if values[name])
        return values, metadata

    monkeypatch.setattr(pyreadstat, function, watched)
    monkeypatch.setattr("distbn.data.checks.MAX_DATA_CELLS", 3 * len(SURVEY))
    with pytest.raises(InputError, match="the limit is 360 cells"):
        read_table(path)
    assert loaded == []
    assert read_table(path, columns="age,score").table.names == ("age", "score")
    assert loaded == ["age", "score"]


def test_value_labels_in_the_order_of_their_codes(labelled):
    labels = {10: "high", -1: "low", 2: "medium", 11: "unused"}
    column = columns_in(labelled([10, 2, -1, 2], labels, column_labels={"x": "How much?"}))["x"]
    assert cells(column) == ["high", "medium", "low", "medium"]
    assert column.declared.order == ("low", "medium", "high", "unused")
    assert column.declared.label == "How much?"
    assert cells(as_numbers(column)) == ["10", "2", "low", "2"]


def test_a_scale_with_only_its_ends_labelled(labelled):
    column = columns_in(labelled([7, 6, 5, 4, 3, 2, 1] * 9, {1: "never", 7: "always"}))["x"]
    assert column.declared.order == ("never", "2", "3", "4", "5", "6", "always")
    assert cells(column)[:7] == list(column.declared.order[::-1])
    assert cells(as_numbers(column))[:7] == list("7654321")


@pytest.mark.parametrize("code", [999, 98, -1])
def test_a_labelled_code_for_no_answer_is_no_measurement(code, labelled):
    path = labelled([*range(96), *[code] * 9] * 2, {code: "refused"})
    reading = read_table(path)
    assert variable(reading, "x").states[4:] == ("refused",)
    assert "refused" in notices(reading)
    assert variable(read_table(path, na="refused"), "x").states[4:] == ("missing",)


def test_labelled_points_of_a_measurement_stay_numbers(labelled):
    values = [*range(0, 101, 2)] * 3
    reading = read_table(labelled(values, {0: "cold", 50: "neutral", 100: "warm", 999: "refused"}))
    assert "0 ('cold'), 50 ('neutral'), 100 ('warm')" in notices(reading)
    plain = read_table(labelled(values, {}))
    assert variable(reading, "x").states == variable(plain, "x").states
    assert np.array_equal(reading.table.codes, plain.table.codes)


def test_two_codes_with_one_label(labelled):
    reading = read_table(labelled([1, 2, 3, 4] * 9, {1: "no", 2: "yes", 3: "no", 4: " "}))
    assert set(variable(reading, "x").states) == {"no", "yes", "4"}
    assert "same label, and became one state: 'no'" in notices(reading)


def test_the_missing_codes_of_spss(tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 9, 97, 99, np.nan], "text": ["m", "f", "x", "m", "f", "f"]})
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "data.sav",
        missing_ranges={"x": [9, {"lo": 97, "hi": 99}], "text": ["x"]},
        variable_value_labels={"x": {1: "no", 9: "refused"}, "text": {"m": "man", "f": "woman"}},
    )
    columns = columns_in(path)
    assert cells(columns["x"]) == ["no", "2", "", "", ""]
    assert cells(columns["text"]) == ["man", "woman", "man", "woman", "woman"]


def test_the_special_missing_values_of_stata(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"x": [1, "a", 2, "z"], "p": list("azaz")}),
        path := tmp_path / "data.dta",
        missing_user_values={"x": ["a", "z"]},
        variable_value_labels={"x": {1: "no", 2: "yes", "a": "refused"}},
    )
    columns = columns_in(path)
    assert cells(columns["x"]) == ["no", "", "yes", ""]
    assert columns["x"].declared.order == ("no", "yes")
    assert cells(columns["p"]) == list("azaz")


def test_the_special_missing_values_of_sas(tmp_path):
    frame = pd.DataFrame({"x": [1, np.nan, np.nan, 0], "p": list("abab")})
    pyreadstat.write_xport(frame, path := tmp_path / "data.xpt")
    content = path.read_bytes()
    assert content.count(b"." + bytes(7)) == 2
    for tag in (b"A", b"_"):
        content = content.replace(b"." + bytes(7), tag + bytes(7), 1)
    path.write_bytes(content)
    assert cells(columns_in(path)["x"]) == ["1", "", "", "0"]


@pytest.mark.parametrize("name", ["data.sav", "data.dta", "data.xpt"])
def test_dates_are_set_aside(name, tmp_path):
    moments = [datetime.datetime(2024, 2, 1 + n % 29, 9, n % 60) for n in range(len(SURVEY))]
    frame = SURVEY.assign(
        seen=moments, day=[each.date() for each in moments], at=[each.time() for each in moments]
    )
    WRITERS[name](frame, path := tmp_path / name)
    assert read_table(path).table.fingerprint() == CLEAN
    columns = columns_in(path)
    assert (columns["seen"].cell(1), columns["day"].cell(1)) == (
        "2024-02-02 09:01:00",
        "2024-02-02",
    )


@pytest.mark.parametrize(
    ("program", "shown_as", "value", "expected"),
    [
        ("Stata", "%tdDD/NN/CCYY", 366, "1961-01-01"),
        ("Stata", "%td", 3e6, "10173-09-20"),
        ("Stata", "%tw", 53, "1961-01-08"),
        ("Stata", "%tm", -1, "1959-12-01"),
        ("Stata", "%tq", 5, "1961-04-01"),
        ("SPSS", "MOYR8", 86400, "1582-10-15"),
        ("SAS", "MONYY7.", 31, "1960-02-01"),
        ("SAS", "TIME8.", 3661, "01:01:01"),
        ("SAS", "DATE9.", None, ""),
    ],
)
def test_formats_of_dates(program, shown_as, value, expected):
    assert date_speller(program, shown_as)(value) == expected


def test_text_in_an_encoding_that_the_file_does_not_state(tmp_path):
    pyreadstat.write_xport(SURVEY, path := tmp_path / "data.xpt")
    path.write_bytes(path.read_bytes().replace("Zürich".encode(), "Zürich ".encode("cp1252")))
    with pytest.raises(InputError, match="--encoding cp1252"):
        read_table(path)
    for encoding in ("cp1252", "latin-1"):
        assert read_table(path, encoding=encoding).table.fingerprint() == CLEAN


def test_a_sas_data_set_takes_labels_from_the_catalogue_beside_it(tmp_path):
    """Both files were written by ReadStat's C library, since pyreadstat cannot write them."""
    path = shutil.copy(Path(__file__).with_name("visits.sas7bdat.gz"), tmp_path)
    assert cells(columns_in(path)["pain"]) == ["3", "1", "2", ""] * 3
    catalogue = gzip.decompress(Path(__file__).with_name("visits.sas7bcat.gz").read_bytes())
    (tmp_path / "formats.sas7bcat").write_bytes(catalogue)
    pain, sex = columns_in(path).values()
    assert cells(pain) == ["severe", "none", "mild", ""] * 3
    assert (pain.declared.order, pain.declared.label) == (("none", "mild", "severe"), "Pain today")
    assert cells(sex) == ["woman", "man"] * 6
    assert "formats.sas7bcat" in notices(read_table(path))


def test_a_labelled_scale_is_binned_by_its_codes_on_request(labelled):
    path = labelled([*range(1, 9)] * 9, {1: "never", 8: "always"})
    assert variable(read_table(path, continuous="x", bins=2), "x").states == ("<=4", ">4")


def test_declared_missing_codes_hold_for_a_copy_that_does_not_declare_them(tmp_path):
    frame = pd.DataFrame(
        {"age": [*range(20, 49), *range(20, 49), 999.0, 998.0], "mood": [1.0, 2.0, 9.0] * 20}
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "data.sav",
        variable_value_labels={"age": {998: "unsure"}, "mood": {1: "low", 2: "high", 9: "refused"}},
        missing_ranges={"age": [{"lo": 997, "hi": 999}], "mood": [9]},
    )
    age, mood = read_table(tmp_path / "data.sav").table.variables
    assert (age.na, mood.na) == (("997", "998", "unsure", "999"), ("9", "refused"))
    assert read_rows(frame[["age"]], [age]).blank[0].tolist() == [False] * 58 + [True] * 2
