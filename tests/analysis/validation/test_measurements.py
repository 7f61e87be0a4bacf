"""`validate --numeric gaussian`."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import distbn
from tests.analysis.validation.test_figures import patients
from tests.measured import ARCS, study, with_blanks

OPTIONS = {"numeric": "gaussian", "folds": 3, "workers": 1}


def test_a_measured_target_gets_the_figures_of_least_squares(tmp_path):
    frame = study(300)[["age", "marker"]]
    result = distbn.validate(
        frame, graph=[("age", "marker")], target="marker", out=tmp_path, **OPTIONS
    )
    rows, folds = (
        pd.read_csv(tmp_path / "predictions.csv"),
        result.folds.set_index(["fold", "method"]),
    )
    assert list(rows["actual"]) == pytest.approx(list(frame["marker"]))
    for fold in 1, 2, 3:
        train, test = frame[rows["fold"] != fold], frame[rows["fold"] == fold]
        line = np.poly1d(np.polyfit(train["age"], train["marker"], 1))
        errors, deviation = (
            line(test["age"]) - test["marker"],
            (line(train["age"]) - train["marker"]).std(ddof=2),
        )
        squares, of_mean = (
            (errors**2).mean(),
            ((test["marker"] - train["marker"].mean()) ** 2).mean(),
        )
        expected = squares**0.5, 1 - squares / of_mean, (abs(errors) < 1.96 * deviation).mean()
        for method in "network", "linear_regression":
            assert tuple(folds.loc[fold, method][["rmse", "r2", "coverage"]]) == pytest.approx(
                expected
            )
        of_age = norm(train["age"].mean(), train["age"].std()).logpdf(test["age"])
        logs = of_age + norm(0, deviation).logpdf(errors)
        assert folds.loc[fold, "network"]["log_likelihood"] == pytest.approx(logs.mean())
    assert len(json.loads((tmp_path / "validation.json").read_text())["scatter"]) == 300
    assert "Actual value" in (tmp_path / "report.html").read_text()


def test_a_class_is_predicted_from_measurements_with_blanks():
    frame = with_blanks(study(400), 0.1)
    summary = distbn.validate(frame, graph=ARCS, target="ill", missing="em", **OPTIONS).summary
    assert summary["auc"]["network"] > 0.88
    assert summary["log_loss"]["network"] < summary["log_loss"]["logistic_regression"] + 0.02


def test_a_transform_never_sees_a_held_out_row():
    frame = study(300)[["age", "dose", "sex"]].assign(dose=lambda each: np.exp(each["dose"]))
    options = OPTIONS | {"target": "dose", "rank_normal": "dose"}
    result = distbn.validate(frame, **options)
    assert result.summary["coverage"]["network"] == pytest.approx(0.95, abs=0.04)
    first = result.predictions["fold"] == 1
    frame.loc[first, "dose"] *= 1000
    changed = distbn.validate(frame, **options).predictions
    assert changed["prediction"][first].equals(result.predictions["prediction"][first])


def test_a_measurement_that_was_set_is_no_evidence_of_the_target():
    frame = study(300)[["age", "dose"]].assign(set=["dose", "", ""] * 100)
    frame.loc[::3, "dose"] = 40.0
    options = OPTIONS | {"graph": [("age", "dose")], "target": "age", "interventions": "set"}
    predicted = distbn.validate(frame, **options).predictions["prediction"]
    assert list(predicted[::3]) == pytest.approx([frame["age"].mean()] * 100, abs=1.5)
    assert predicted[1::3].corr(frame["dose"][1::3]) > 0.95


def test_a_graph_of_measurements_is_not_binned_in_silence(caplog):
    frame = patients(40)[["ill", "mass"]]
    run = distbn.fit([("ill", "mass")], frame, numeric="gaussian")
    assert distbn.check(run, frame).settings["score"] == run.settings["score"] == "bic-pooled"
    distbn.validate(frame, graph=run, numeric="gaussian", folds=2, workers=1)
    assert "learned with" not in caplog.text
    distbn.validate(frame, graph=run, folds=2, workers=1)
    assert "learned with --numeric gaussian, but only its arcs" in caplog.text
