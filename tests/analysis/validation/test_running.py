"""A validation's folder, its workers, and its refusals."""

import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import distbn
from distbn.cli import app
from distbn.report.validation import render_validation
from distbn.run.learn import LearnJob
from tests.analysis.validation.test_figures import QUICK, patients
from tests.report.pages import Page

STORED = Path(__file__).with_name("fixtures") / "version-1"


def invoke(*arguments):
    done = CliRunner().invoke(app, ["validate", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_the_command_prints_the_figures_and_saves_them(tmp_path):
    frame = patients().replace({"yes": "=1+1", "no": "<img src=x>"})
    frame.to_csv(data := tmp_path / "patients.csv", index=False)
    out = tmp_path / "run"
    printed = invoke(data, "--target", "ill", "--folds", 3, "--set", "population=4", "--out", out)
    record = json.loads(invoke(data, "--out", out, "--resume", "--json"))
    assert record.pop("out") == str(out)
    assert record == json.loads((out / "validation.json").read_text())
    assert record["settings"]["set"]["order-ga"]["population"] == 4
    auc = "{mean:.3f} ± {sd:.3f}".format(**record["summary"]["logistic_regression"]["auc"])
    page = Page((out / "report.html").read_text())
    for words in (auc, "Majority class", "No arcs", "only at equal bins", "bins: quantile"):
        assert words in " ".join(printed.split())
        assert words in " ".join(page.texts)
    assert page.find("path", "marker")
    assert not page.find("img")
    assert set(pd.read_csv(out / "predictions.csv").actual) == {"'=1+1", "<img src=x>"}


def test_without_a_target_there_is_only_the_log_likelihood(tmp_path):
    result = distbn.validate(patients(), **QUICK)
    result.save(tmp_path)
    assert result.predictions is None
    assert list(result.summary) == ["log_likelihood", "log_likelihood_sd"]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "folds.csv"), result.folds)
    assert {each.name for each in tmp_path.iterdir()} >= {"validation.json", "report.html"}


def test_ctrl_c_in_a_search_keeps_the_finished_folds_and_not_that_one(tmp_path, monkeypatch):
    expected, evolve, calls = (
        distbn.validate(patients(), target="ill", **QUICK),
        LearnJob.evolve,
        [],
    )

    def interrupted_in_the_second(*arguments):
        outcome = evolve(*arguments)
        calls.append(outcome)
        if len(calls) == 2:
            os.kill(os.getpid(), signal.SIGINT)
        return outcome

    monkeypatch.setattr(LearnJob, "evolve", interrupted_in_the_second)
    with pytest.raises(KeyboardInterrupt):
        distbn.validate(patients(), target="ill", out=tmp_path, **QUICK)
    assert not (tmp_path / "validation.json").exists()
    seen = []
    resumed = distbn.validate(patients(), out=tmp_path, resume=True, progress=seen.append)
    assert seen == [(2, 3), (3, 3)]
    pd.testing.assert_frame_equal(resumed.predictions, expected.predictions)
    pd.testing.assert_frame_equal(resumed.summary, expected.summary)


@pytest.mark.parametrize(
    "options",
    [
        {"learner": "pareto", "inner_folds": 4, "loss": "log-loss"},
        {"learner": "ensemble", "resamples": 2, "knowledge": {"forbidden": [["ill", "mass"]]}},
        {"graph": [("ill", "mass")], "algorithm": None, "pseudo_count": 2},
        {"start": [("ill", "mass")], "algorithm": "tabu", "set": {"tenure": np.int64(3)}},
    ],
)
def test_every_learner_resumes_with_its_saved_options_and_no_others(tmp_path, options):
    first = distbn.validate(patients(), target="ill", out=tmp_path, **QUICK | options)
    again = distbn.validate(patients(), out=tmp_path, resume=True)
    assert json.dumps(again.settings) == json.dumps(first.settings)
    with pytest.raises(distbn.InputError, match="--folds was 3, and is now 4"):
        distbn.validate(patients(), out=tmp_path, resume=True, folds=4)
    with pytest.raises(distbn.InputError, match="already holds a run"):
        distbn.validate(patients(), out=tmp_path)


def test_a_users_file_is_not_overwritten(tmp_path):
    (tmp_path / "predictions.csv").write_text("mine")
    with pytest.raises(distbn.InputError, match=r"predictions\.csv"):
        distbn.validate(patients(), target="ill", out=tmp_path, **QUICK)


def test_a_folder_of_version_1_is_shown_and_resumed(tmp_path):
    out = shutil.copytree(STORED, tmp_path / "run")
    stored = json.loads((out / "validation.json").read_text())
    assert "Calibration" in Page(render_validation(stored)).texts
    distbn.validate(patients(30), out=out, resume=True)
    again = json.loads((out / "validation.json").read_text())
    assert again["folds"] == stored["folds"]
    for name in ("folds.csv", "predictions.csv"):
        assert (out / name).read_text() == (STORED / name).read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "il"}, "Did you mean 'ill'"),
        ({"folds": 151}, "150 rows cannot make 151 folds"),
        (
            {"resamples": 5},
            "--resamples has no meaning with --learner learn. It is for .* ensemble",
        ),
        ({"graph": [("ill", "mass")], "max_parents": 2}, "no meaning with --graph"),
        ({"graph": [("ill", "mass")], "learner": "learn"}, "Leave out --learner"),
        ({"graph": [("ill", "mas")]}, "variables of the graph: 'mas'"),
        ({"graph": "[ill][mas|ill]"}, "mas"),
        ({"graph": "[ill][mass|ill]", "target": "cough"}, "in --target: 'cough'"),
        ({"graph": [("ill", "mass"), ("mass", "ill")]}, "cycle"),
        ({"prior": "mle"}, "It is for --graph"),
        ({"learner": "pareto"}, "Name its class with --target"),
        ({"algorithm": "tan"}, "Unknown algorithm"),
    ],
)
def test_bad_input_is_refused_before_a_folder_is_made(tmp_path, options, message):
    with pytest.raises(distbn.InputError, match=message):
        distbn.validate(patients(), out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_a_fold_that_the_learner_refuses_is_named():
    frame = patients().assign(ill=["yes"] + ["no"] * 149)
    with pytest.raises(distbn.InputError, match=r"training rows of fold \d.*only one class"):
        distbn.validate(frame, target="ill", learner="pareto", **QUICK)
