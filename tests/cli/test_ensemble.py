"""`distbn ensemble`."""

import json

import pandas as pd

import distbn
from tests.run.ensemble.support import FRAME
from tests.support import call_distbn

NAMED = FRAME.rename(columns={"v000": "=SUM(A1)", "v001": "<script>alert(1)</script>"})


def test_a_run_writes_its_folder_and_resumes_with_another_threshold(tmp_path):
    NAMED.to_csv(data := tmp_path / "data.csv", index=False)
    command = "ensemble", data, "--out", (out := tmp_path / "run"), "--resamples", 5
    first = call_distbn(*command)
    assert first.returncode == 0, first.stderr
    assert "Members    5\n" in first.stdout
    assert "1 of 5 members" in first.stderr

    expected = distbn.learn_ensemble(NAMED, resamples=5, workers=1)
    strengths, arcs = (pd.read_csv(out / name) for name in ("strengths.csv", "arcs.csv"))
    pd.testing.assert_frame_equal(strengths, expected.strengths.replace("=SUM(A1)", "'=SUM(A1)"))
    assert list(arcs) == list(strengths)
    assert len(arcs.merge(strengths)) == len(expected.network.arcs) == len(arcs)
    assert distbn.load(out).arcs == expected.network.arcs
    page = (out / "report.html").read_text()
    assert "The share of the members that join" in page
    assert "<script>alert" not in page

    second = call_distbn(*command, "--resume", "--threshold", "0", "--json", "--quiet")
    record = json.loads(second.stdout)
    assert (record["command"], record["threshold"], record["members"]) == ("ensemble", 0, 5)
    assert len(record["arcs"]) > len(arcs)
    assert "of 5 members" not in second.stderr


def test_a_bad_option_is_refused_before_anything_is_read_or_written(tmp_path):
    refused = call_distbn("ensemble", "absent.csv", "--out", tmp_path / "run", "--threshold", "50%")
    assert refused.returncode == 2
    assert (
        refused.stderr == "Error: --threshold must be a number from 0 to 1, or auto, not '50%'.\n"
    )
    assert not (tmp_path / "run").exists()
