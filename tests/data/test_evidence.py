import logging

import numpy as np
import pandas as pd
import pytest

from distbn.data.evidence import read_evidence
from distbn.data.read import read_table
from distbn.data.table import Variable
from distbn.errors import InputError
from tests.data.tables import survey, written

AGE = Variable("age", ("<=30", "(30, 50]", ">50", "refused", "missing"), (30, 50), missing=4)
FLAG = Variable("flag", ("FALSE", "TRUE"))
SCORE = Variable("score", ("1", "2.5", "NA"))


@pytest.mark.parametrize(
    ("variable", "value", "code"),
    [
        (AGE, 30, 0),
        (AGE, "30.5", 1),
        (AGE, np.float32(99), 2),
        (AGE, ">50", 2),
        (AGE, "refused", 3),
        (AGE, "old", None),
        (AGE, "$1,500", 2),
        (AGE, "30,5", 1),
        (AGE, float("nan"), None),
        (FLAG, True, 1),
        (FLAG, " TRUE ", 1),
        (FLAG, 1, None),
        (SCORE, 1.0, 0),
        (SCORE, "2.50", 1),
        (SCORE, 3, None),
        (Variable("x", ("01", "02")), 2, 1),
        (Variable("x", ("01", "001")), 1, None),
        (Variable("x", (str(2**62), "a")), 2**62 + 1, None),
    ],
)
def test_a_value_finds_its_state(variable, value, code):
    assert variable.code(value) == code


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}])
def test_the_training_data_gets_its_own_codes(options, tmp_path):
    table = read_table(survey()).table
    path = written(tmp_path, survey().to_csv(index=False, **options))
    evidence = read_evidence(path, table.variables, missing_as_state=True).codes
    assert evidence.dtype == np.int16
    assert np.array_equal(evidence, table.codes)


def test_missing_unknown_and_absent_values_are_unobserved(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("distbn"), "handlers", [caplog.handler])
    path = written(tmp_path, "extra,score,age\nx,1.0,20\n,,\nx,7,?\nx,NA,>50\n")
    evidence = read_evidence(path, [AGE, FLAG, SCORE]).codes
    assert evidence.tolist() == [[0, -1, -1, 2], [-1] * 4, [0, -1, -1, 2]]
    assert set(caplog.messages) == {
        "Counted as unobserved: age (missing in 2 rows), "
        "score ('7' never seen, in 1 row; missing in 1 row)."
    }


@pytest.mark.parametrize("text", ["age\n20\n\n60\n", 'age\n20\n""\n60\n', "age\n<=30\n?\n>50"])
def test_one_column_keeps_its_blank_rows(text, tmp_path):
    assert read_evidence(written(tmp_path, text), [AGE]).codes.tolist() == [[0, -1, 2]]


def test_a_word_after_a_blank_is_not_a_header(tmp_path):
    path = written(tmp_path, "age\n\nrefused\n20\n60\n")
    assert read_evidence(path, [AGE]).codes.tolist() == [[-1, 3, 0, 2]]


def test_one_column_of_labels_with_spaces(tmp_path):
    level = Variable("blood pressure", ("very high", "very low"))
    path = written(tmp_path, "blood pressure\nvery low\nvery high\n")
    assert read_evidence(path, [level], separator=",").codes.tolist() == [[1, 0]]


def test_rows_keep_their_order_whatever_the_index():
    frame = pd.DataFrame({"flag": [True, False, True]}, index=[9, 1, 5])
    assert read_evidence(frame, [FLAG]).codes.tolist() == [[1, 0, 1]]


def test_a_table_without_any_variable_is_refused():
    with pytest.raises(InputError, match=r"No column .* 'city'.* 'flag'"):
        read_evidence(survey(), [FLAG])


def test_booleans_and_their_numbers_find_each_other():
    variables = [Variable("a", ("False", "True")), Variable("b", ("0", "1"))]
    variables.append(Variable("c", ("0", "1", "2")))
    rows = [{"a": 1.0, "b": False, "c": True}, {"a": 0.0, "b": True, "c": False}]
    assert read_evidence(rows, variables).codes.tolist() == [[1, 0], [0, 1], [-1, -1]]
