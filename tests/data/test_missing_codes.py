"""Codes for "no answer": those that the user gives, and those that get a notice."""

import json

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.options import ReadOptions
from distbn.data.read import read_table
from distbn.errors import InputError
from tests.data.tables import notices, read_column, variable

SCALE = [1, 2, 3, 4, 5] * 20
AGES = list(range(20, 80)) * 2
FRAME = pd.DataFrame(
    {
        "mood": np.resize([1, 2, 8, 9], 40),
        "kids": np.resize([0, 8, 9], 40),
        "a, b=c": ["x", "y=z"] * 20,
    }
)


def missing(reading):
    return [column["missing"] for column in reading.summary["columns"]]


@pytest.mark.parametrize(
    ("na", "expected"),
    [
        ({"mood": [9]}, [10, 0, 0]),
        ({"mood": 9.0}, [10, 0, 0]),
        ("mood=9", [10, 0, 0]),
        ("mood = 8, 9", [20, 0, 0]),
        ("mood=9,kids=8", [10, 13, 0]),
        (["mood=9", "mood=8"], [20, 0, 0]),
        ("8,mood=9", [20, 13, 0]),
        (["8", {"mood": [9]}], [20, 13, 0]),
        ("a, b=c=x", [0, 0, 20]),
        ("y=z", [0, 0, 20]),
        ("9,<=0", [10, 13, 0]),
    ],
)
def test_a_code_counts_only_in_its_column(na, expected):
    reading = read_table(FRAME, na=na)
    assert missing(reading) == expected
    recorded = json.loads(json.dumps(reading.options))
    assert read_table(FRAME, **recorded).options == recorded
    assert missing(read_table(FRAME, **recorded)) == expected


def test_a_code_is_found_however_its_sign_and_thousands_are_written():
    cells = [*AGES, "\N{MINUS SIGN}99", "(99)", "99-", "-99.0", "9,999", "09"]
    assert missing(read_column(cells, na={"x": [-99, 9999, 9]}))[0] == 5


def test_only_labels_for_every_column_replace_the_default():
    assert ReadOptions.check({"na": "mood=9"}).na == ("?", "NA")
    assert ReadOptions.check({"na": ["-", "mood=9"]}).na == ("-",)
    none = ReadOptions.check({"na": ["", "mood=9"]})
    assert none.na == ReadOptions.check(none.as_json()).na == ()


@pytest.mark.parametrize("na", ["modo=9", {"modo": [9]}])
def test_a_misspelt_column_is_refused(na):
    with pytest.raises(InputError, match=r"--na.*Did you mean 'mood'"):
        read_table(FRAME, na=na)


def test_a_network_and_a_resumed_run_remember_the_codes(tmp_path):
    result = distbn.learn(FRAME, na={"mood": [9]}, out=tmp_path, algorithm="hc", workers=1)
    assert distbn.score(tmp_path, FRAME) == pytest.approx(result.score)
    resumed = distbn.learn(FRAME, out=tmp_path, resume=True, workers=1)
    assert resumed.network.states("mood") == ["1", "2", "8", "missing"]
    assert resumed.network.states("kids") == ["0", "8", "9"]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*AGES, 999], "999"),
        (AGES + [99] * 6, "99"),
        ([*AGES, 998, 999, 997, -1], "-1,997,998,999"),
        (AGES + [-99] * 3, "-99"),
        ([age / 4 for age in AGES] + [999.9], "999.9"),
        ([age - 50 for age in AGES] + [-999], "-999"),
        (SCALE + [9] * 5, "9"),
        (SCALE + [8, 9] * 5, "8,9"),
        ([*SCALE, -9, -8], "-9,-8"),
        ([0, 1] * 50 + [9] * 4, "9"),
        ([*SCALE, 77, 99], "77,99"),
    ],
)
def test_a_number_apart_from_the_rest_gets_a_notice(values, codes):
    assert f"pass --na x={codes}." in notices(read_column(values))
    assert not notices(read_column(values, na=f"x={codes}"))


@pytest.mark.parametrize(
    "values",
    [
        list(range(20, 100)) * 2,
        list(range(10)) * 9,
        [-1, 0, 1] * 9,
        [-2, -1, 0, 1, 2] * 9,
        [-2, -1, 1, 2] * 9,
        [1, 3, 5, 7, 9] * 9,
        [0] * 60 + [1] * 30 + [2] * 15 + [3] * 6 + [4, 4, 5, 9],
        [*AGES, 88],
        [9, 19, 49, 99] * 9,
        ["+", "-"] * 9,
    ],
)
def test_ordinary_values_get_none(values):
    assert "--na" not in notices(read_column(values))


@pytest.mark.parametrize("marker", [".", "*", "-", "--", "[Not Available]", "N/A", "#N/A"])
@pytest.mark.parametrize("others", [SCALE, ["yes", "no"] * 9])
def test_a_marker_among_labels_gets_a_notice(marker, others):
    assert f"x ({marker!r}). If they stand for missing" in notices(read_column([*others, marker]))


@pytest.mark.parametrize("markers", [[".a"], [".", ".B", "._"], [f".{c}" for c in "abcdefghijkl"]])
def test_the_markers_of_stata_and_sas_are_missing_among_numbers(markers):
    reading = read_column(AGES + markers * 2)
    assert variable(reading, "x").cuts == variable(read_column(AGES), "x").cuts
    assert missing(reading)[0] == 2 * len(markers)
    assert "Read as missing" in notices(reading)
    assert missing(read_column(SCALE + markers, na=""))[0] == 0


def test_many_words_among_numbers_get_a_notice():
    words = [f"reason {letter}" for letter in "abcdefghijkl"] * 2
    assert "Mostly numbers" in notices(read_column(AGES + words))


@pytest.mark.parametrize("label", ["N=A", "p=1"])
def test_a_label_with_an_equals_sign_replaces_the_default_like_any_other(label):
    reading = read_column([label, "NA", "yes"] * 9, na=label)
    assert variable(reading, "x").states == ("NA", "yes", "missing")
    again = read_column([label, "NA", "yes"] * 9, **reading.options)
    assert again.table.fingerprint() == reading.table.fingerprint()


@pytest.mark.parametrize(
    "values", [["yes", "no", "-99"], ["yes", "no", "999"], ["1", "2", "3", "unknown"]]
)
def test_a_marker_of_another_type_than_the_answers_gets_a_notice(values):
    assert f"Read as labels: x ({values[-1]!r})" in notices(read_column(values * 9))


def test_the_codes_of_redcap_among_ratings_get_a_notice():
    assert "x ('NASK', 'UNK')" in notices(read_column([0, 1, 2, 3, "UNK", "NASK"] * 9))
