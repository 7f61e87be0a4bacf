"""A list of tables in place of resamples."""

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.options import ReadOptions
from distbn.data.read import read_table
from distbn.data.stacking import read_tables
from tests.run.ensemble.support import FRAME, learn

A_IS_B = pd.DataFrame({"a": [*"xxyy"] * 20, "b": [*"xxyy"] * 20, "c": [*"xyxy"] * 20})
A_IS_C = A_IS_B.rename(columns={"b": "c", "c": "b"})


def pairs(result):
    return {"".join(sorted(row[:2])): row[2] for row in result.strengths.values}


def test_each_member_learns_from_its_own_table(tmp_path):
    A_IS_C.to_csv(tmp_path / "last.csv", index=False)
    result = learn([A_IS_B, A_IS_B[:40], A_IS_B, tmp_path / "last.csv"])
    assert pairs(result) == {"ab": 0.75, "ac": 0.25}
    assert (result.settings["resampling"], result.settings["tables"]) == (
        "tables",
        [80, 40, 80, 80],
    )


def test_repeats_take_the_tables_in_order():
    assert pairs(learn([A_IS_B, A_IS_B, A_IS_C, A_IS_C], repeats=2)) == {"ab": 0.5, "ac": 0.5}


@pytest.mark.parametrize("missing", ["state", "drop"])
def test_tables_share_the_states_and_bins_of_all_their_rows(missing):
    whole = FRAME.assign(size=np.arange(200) * 1.5, rare=[None, "p"] + ["q"] * 197 + ["r"])
    reading = read_tables([whole[:50], whole[50:].iloc[:, ::-1]], ReadOptions(missing=missing))
    assert reading.table.fingerprint() == read_table(whole, missing=missing).table.fingerprint()
    assert reading.parts == [50 - (missing == "drop"), 150]


def test_equal_tables_tie_and_weigh_equally():
    assert pairs(learn([A_IS_B] * 3, weights="score", score="bic")) == {"ab": 1}


def test_a_resume_may_not_deal_the_tables_anew(tmp_path):
    learn([A_IS_B, A_IS_C], out=tmp_path)
    assert len(learn([A_IS_B, A_IS_C], out=tmp_path, resume=True, threshold=0.2).network.arcs) == 2
    with pytest.raises(distbn.InputError, match="--repeats was 1"):
        learn([A_IS_B, A_IS_C], out=tmp_path, resume=True, resamples=1, repeats=2)


@pytest.mark.parametrize(
    ("tables", "options", "message"),
    [
        ([], {}, "is empty"),
        ([A_IS_B, A_IS_B.rename(columns={"c": "d"})], {}, "0 and 1 differ in 'c', 'd'"),
        ([A_IS_B] * 3, {"resamples": 2}, "3 tables for 2 resamples"),
        ([A_IS_B] * 3, {"repeats": 2}, "3 tables for 1 resamples and 2 repeats"),
        ([A_IS_B], {"resampling": "bootstrap"}, "not resampled"),
        ([A_IS_B, A_IS_B.assign(c=None)], {"missing": "drop"}, "no row of the table at index 1"),
        ([["x", "y"], ["y", "x"]], {}, "index 0: Each row in a list must be a dict"),
    ],
)
def test_tables_that_do_not_fit_are_refused(tables, options, message):
    with pytest.raises(distbn.InputError, match=message):
        learn(tables, **options)
