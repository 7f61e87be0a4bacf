import numpy as np
import pandas as pd
import pytest

from distbn import InputError
from distbn.data.evidence import read_evidence, read_held_out
from distbn.data.options import ReadOptions
from distbn.data.read import read_like, read_table
from distbn.data.summary import describe
from distbn.data.table import BLANK
from distbn.limits import MAX_STATES
from tests.data.tables import notices, read_column, survey, variable

HOLED = survey().mask(np.arange(120 * 6).reshape(120, 6) % 17 == 0)
EM = ReadOptions.check({"missing": "em"})


def codes_of(table, name):
    return table.codes[table.names.index(name)]


def test_em_codes_a_blank_as_no_state_and_all_else_as_before():
    em, state = read_table(HOLED, missing="em").table, read_table(HOLED).table
    for ours, theirs in zip(em.variables, state.variables, strict=True):
        assert (ours.states, ours.cuts, ours.missing) == (theirs.states[:-1], theirs.cuts, None)
        expected = np.where(HOLED[ours.name].isna(), BLANK, codes_of(state, ours.name))
        assert (codes_of(em, ours.name) == expected).all()


def test_em_changes_nothing_in_a_complete_table():
    plain, em = read_table(survey().dropna()), read_table(survey().dropna(), missing="em")
    assert em.table.fingerprint() == plain.table.fingerprint()
    assert describe(em.summary) == describe(plain.summary)


def test_caim_ignores_rows_without_a_class():
    frame = pd.DataFrame({"x": np.arange(90) / 4, "y": np.repeat(["a", "b", None], 30)})
    assert variable(read_table(frame, missing="em", target="y"), "x").cuts == (7.375,)


def test_a_column_with_one_value_has_no_blank_to_estimate():
    reading = read_column(["ticked", None] * 10, missing="em")
    assert variable(reading, "x").states == ("ticked",)
    assert not reading.table.has_blanks
    assert "Constant apart from blanks: x" in notices(reading)
    assert "--keep-missing" in notices(reading)


def test_a_blank_is_no_merged_spelling_and_takes_no_state():
    labels = [*(f"s{number}" for number in range(MAX_STATES)), None] * 4
    reading = read_column(labels, missing="em")
    assert len(variable(reading, "x").states) == MAX_STATES
    assert notices(reading) == ""
    with pytest.raises(InputError, match="256 states"):
        read_column(labels)


def test_chosen_columns_keep_their_state_under_em():
    table = read_table(HOLED, missing="em", keep_missing="score,age").table
    assert [each.name for each in table.variables if each.missing] == ["age", "score"]
    blank = [name for name in table.names if BLANK in codes_of(table, name)]
    assert blank == ["city", "income", "rating", "smoker"]


def test_their_blanks_drop_no_row():
    table = read_table(HOLED, missing="drop", keep_missing="score").table
    expected = read_table(HOLED.dropna(subset=HOLED.columns.drop("score"))).table
    assert table.fingerprint() == expected.fingerprint()
    with pytest.raises(InputError, match="Did you mean 'score'"):
        read_table(HOLED, missing="drop", keep_missing="scor")


def test_the_summary_says_what_became_of_the_blanks():
    frame = pd.DataFrame({"a": ["x", "y", None, "x"], "b": [None, None, "u", "v"]})

    def lines(**options):
        return describe(read_table(frame, **options).summary)[1:]

    kept = "Missing stays a state of its own in b (2)."
    assert "in 3 rows: b (2), a (1). --missing em" in lines()[0]
    assert lines(missing="em") == ["EM estimates 3 missing values: b (2), a (1)."]
    assert lines(missing="em", keep_missing="b") == ["EM estimates 1 missing value: a (1).", kept]
    dropped = "Dropped 1 row with missing values: a (1)."
    assert lines(missing="drop", keep_missing="b") == [dropped, kept]


def test_a_networks_state_for_missing_is_kept_when_it_is_scored():
    learned = read_table(HOLED, missing="em", keep_missing="city").table
    assert read_like(HOLED, learned.variables, EM).fingerprint() == learned.fingerprint()
    assert read_held_out(HOLED, learned.variables, EM).fingerprint() == learned.fingerprint()


def test_under_em_only_a_new_label_is_worth_a_warning(caplog):
    variables = read_table(HOLED, missing="em").table.variables
    caplog.clear()
    later = HOLED.assign(city=["Oslo", *HOLED.city[1:]])
    read_evidence(later, variables, missing="em")
    assert caplog.messages == ["Counted as unobserved: city ('Oslo' never seen, in 1 row)."]
    assert read_held_out(later, variables, EM).rows == len(HOLED) - 1


def test_rows_of_nothing_but_blanks_are_not_counted_as_estimated():
    rows = [{"a": a, "b": b} for a in ("x", "y", None) for b in ("u", "v", None)] * 2
    reading = read_table([{"id": f"P{n}", **row} for n, row in enumerate(rows)], missing="em")
    assert describe(reading.summary)[-2:] == [
        "EM leaves out 2 rows with nothing but blanks.",
        "EM estimates 8 missing values: a (4), b (4).",
    ]
