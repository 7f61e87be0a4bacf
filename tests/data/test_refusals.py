"""Bad input gets a message that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from distbn.data.read import read_table
from distbn.errors import InputError
from distbn.limits import MAX_DATA_CELLS, MAX_STATES, MAX_VARIABLES
from tests.data.tables import read_column, read_text, survey, variable

ROWS = "x,y,z\nu,v,w\n" * 150


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\ufeff\n \n", "is empty"),
        (",,\n,,\n", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n,\n?,NA\n", "no rows"),
        ("a\nx\ny\n", "only one column, 'a'"),
        ("city\nNew York\nLos Angeles\nSan Diego\n", "only one column, 'city'"),
        ("a,\nx,\ny,\n", "only one column, 'a'"),
        ("a:b\nx:y\n", "--separator"),
        ("id,a\n1,x\n2,y\n3,x\n", r"set aside: 'id' \(identifier\)"),
        (f"a,b,c\n{ROWS}x,y\n", "Line 302 .* 2 of 3 cells"),
        (f"a,b,c\n{ROWS}x\n{ROWS}", "Line 302 .* 1 of 3 cells"),
        (f"a,b,c\nx,y,z,w\n{ROWS}", "Line 2 .* 4 of 3 cells.*quotes"),
        (f"a,b\n{ROWS}", "Line 2 .* 3 of 2 cells"),
        (f"a,b,c,d\n{ROWS}", "Line 2 .* 3 of 4 cells"),
        (f'a,b,c\n{ROWS}x,y,"z\n{ROWS}', "Line 302 .* quote"),
        (f'a,b,c\nx,y,"z\n{ROWS}x,y,"z\n{ROWS}', "Line 2 .* quote"),
        ("a;b\n1,234;x\n950;y\n", "'a' holds '1,234'.*--decimal"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, text)


def test_options_settle_what_is_ambiguous(tmp_path):
    text = "a;b\n1,234;x\n950;y\n"
    assert variable(read_text(tmp_path, text, decimal=","), "a").states == ("1.234", "950")
    assert read_text(tmp_path, "a:b\nx:y\n", separator=":").table.names == ("a", "b")


def test_what_is_not_a_table(tmp_path):
    (tmp_path / "data.rds").write_bytes(b"X")
    for data, message in [
        (tmp_path / "absent.csv", "no file .*absent.csv"),
        (tmp_path, "is a folder"),
        (tmp_path / "data.rds", r"Cannot read \.rds files"),
        (np.zeros((3, 3)), "not ndarray"),
        (survey().age, "not Series"),
        (pd.DataFrame(), "two columns"),
        (survey().head(0), "no rows"),
        (pa.table(survey().head(0)), "no rows"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"no_heder": True}, "Did you mean 'no_header'"),
        ({"no_header": "yes"}, "True or False"),
        ({"missing": "impute"}, "Choose from: state, drop"),
        ({"bins": 1}, "from 2 to"),
        ({"bins": 2.5}, "whole number"),
        ({"binning": "caim"}, "--target"),
        ({"target": "smokr"}, "Did you mean 'smoker'"),
        ({"target": "smoker", "drop": "smoker"}, "left out"),
        ({"encoding": "ansi-1"}, "Unknown encoding"),
        ({"separator": "::"}, "one character"),
        ({"drop": "age,Income"}, "Did you mean 'income'"),
        ({"columns": ["age"]}, "leave 'age'"),
        ({"categorical": "age", "continuous": "age"}, "both"),
        ({"continuous": "city"}, "'city' cannot be --continuous"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        read_table(survey(), **options)


def test_dropping_every_row_names_the_columns():
    frame = pd.DataFrame({"a": ["x", None, None], "b": [None, "y", "z"]})
    with pytest.raises(InputError, match=r"'a' \(2\), 'b' \(1\)"):
        read_table(frame, missing="drop")


def test_too_many_states():
    def labels(count):
        return [f"s{state}" for state in range(count)] * 10

    assert len(variable(read_column(labels(MAX_STATES)), "x").states) == MAX_STATES
    with pytest.raises(InputError, match=f"'x' has 256 states; the limit is {MAX_STATES}"):
        read_column([*labels(MAX_STATES), None])


def test_too_many_columns_are_refused_from_the_header(tmp_path):
    count = MAX_VARIABLES + 1
    text = ",".join(f"c{each}" for each in range(count)) + "\n" + ",".join("x" * count) + "\n"
    with pytest.raises(InputError, match=r"5,001 columns .* limit is 5,000"):
        read_text(tmp_path, text + "a broken,line\n")
    assert read_text(tmp_path, text, columns="c7,c9").table.names == ("c7", "c9")


def test_too_many_cells_are_refused_before_any_is_read(tmp_path):
    names = [f"c{each}" for each in range(1000)]
    rows = MAX_DATA_CELLS // len(names) + 1
    path = tmp_path / "long.csv.gz"
    head = ",".join(names) + "\n" + (",".join("x" * len(names)) + "\n") * 300
    path.write_bytes(gzip.compress((head + "a broken,line\n" * rows).encode()))
    for data in (path, pa.table(dict.fromkeys(names, pa.nulls(rows)))):
        with pytest.raises(InputError, match=f"limit is {MAX_DATA_CELLS:,} cells"):
            read_table(data)
