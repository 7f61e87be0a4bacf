"""What a validation measures, against the same steps taken by hand."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import distbn
from distbn.analysis.validation.metrics import calibration_curve, class_figures
from distbn.analysis.validation.result import record_of
from distbn.data.uncoded import Uncoded

QUICK = {"algorithm": "hc", "folds": 3, "workers": 1}


def patients(rows=150, seed=0):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.4
    return pd.DataFrame(
        {
            "ill": np.where(ill, "yes", "no"),
            "glucose": rng.normal(2 * ill).round(3),
            "mass": rng.normal(ill).round(3),
            "cough": np.where(rng.random(rows) < 0.15 + 0.6 * ill, "dry", "none"),
        }
    )


def splits(frame, result):
    for fold, found in result.predictions.groupby("fold"):
        test = frame.iloc[found.row - 1]
        yield fold, found, frame.drop(test.index), test


def figures(result, fold, method):
    return result.folds.set_index(["fold", "method"]).loc[fold, method]


@pytest.mark.parametrize(
    ("options", "by_hand"),
    [
        ({}, lambda rows: distbn.learn(rows, algorithm="hc")),
        ({"binning": "caim"}, lambda rows: distbn.learn(rows, algorithm="hc", target="ill")),
        ({"learner": "pareto"}, lambda rows: distbn.learn_pareto(rows, "ill", algorithm="hc")),
        (
            {"learner": "ensemble", "resamples": 3},
            lambda rows: distbn.learn_ensemble(rows, algorithm="hc", resamples=3),
        ),
        (
            {"learner": "posterior", "algorithm": None, "sweeps": 20, "ladders": 2},
            lambda rows: distbn.learn_posterior(rows, sweeps=20, ladders=2, workers=1),
        ),
        (
            {"graph": [("ill", "glucose"), ("cough", "ill")], "algorithm": None, "ess": 9},
            lambda rows: distbn.fit([("ill", "glucose"), ("cough", "ill")], rows, ess=9),
        ),
    ],
)
def test_a_fold_predicts_as_the_command_does_on_the_other_rows(options, by_hand):
    frame = patients()
    frame.loc[::7, "glucose"] = None
    result = distbn.validate(frame, target="ill", **QUICK | options)
    assert sorted(result.predictions.row) == list(range(1, 151))
    for _, found, train, test in splits(frame, result):
        expected = by_hand(train).network.predict(test, "ill", average=False)
        assert found["P(yes)"].tolist() == pytest.approx(expected["P(yes)"].tolist())
        assert found.actual.tolist() == test.ill.tolist()


def test_the_log_likelihood_is_that_of_the_held_out_rows():
    frame = patients()[["ill", "cough"]]
    result = distbn.validate(frame, target="ill", graph=[("ill", "cough")], folds=3)
    for fold, _, train, test in splits(frame, result):
        joint = (train.value_counts() + 1 / 4) / (len(train) + 1)
        expected = np.log(joint[pd.MultiIndex.from_frame(test)]).mean()
        assert figures(result, fold, "network").log_likelihood == pytest.approx(expected)
        alone = {name: (train[name].value_counts() + 1 / 2) / (len(train) + 1) for name in frame}
        expected = sum(np.log(alone[name][test[name]]).mean() for name in frame)
        assert figures(result, fold, "no_arcs").log_likelihood == pytest.approx(expected)


def test_the_baselines_are_those_that_one_would_run():
    frame = patients().assign(cough=np.arange(150) % 5)
    result = distbn.validate(frame, target="ill", **QUICK)
    for fold, _, train, test in splits(frame, result):
        logistic = make_pipeline(StandardScaler(), LogisticRegression())
        logistic.fit(train.drop(columns="ill"), train.ill)
        naive = distbn.learn_pareto(train, "ill", algorithm="naive-bayes", binning="quantile")
        for method, chances in {
            "logistic_regression": logistic.predict_proba(test.drop(columns="ill"))[:, 1],
            "naive_bayes": naive.network.predict(test, "ill")["P(yes)"],
        }.items():
            expected = metrics.log_loss(test.ill, chances)
            assert figures(result, fold, method).log_loss == pytest.approx(expected)
    majority = result.summary.loc["majority_class"]
    assert (majority.error, majority.auc) == pytest.approx(((frame.ill == "yes").mean(), 0.5))


@pytest.mark.parametrize("classes", [2, 4])
def test_the_measures_equal_scikit_learns(classes):
    rng = np.random.default_rng(classes)
    chances, weights = rng.dirichlet(np.ones(classes), 80), rng.random(80)
    actual, by = rng.integers(classes, size=80), {"sample_weight": weights}
    scores = chances[:, 1] if classes == 2 else chances
    squares = ((chances - np.eye(classes)[actual]) ** 2).T
    assert class_figures(chances, actual, weights) == pytest.approx(
        {
            "error": 1 - metrics.accuracy_score(actual, chances.argmax(axis=1), **by),
            "auc": metrics.roc_auc_score(actual, scores, multi_class="ovr", **by),
            "brier": np.average(squares[1] if classes == 2 else sum(squares), weights=weights),
            "log_loss": metrics.log_loss(actual, chances, **by),
        }
    )


def test_calibration_keeps_equal_probabilities_together():
    predicted = np.repeat([0.9, 0.1, 0.5], [2, 6, 2])
    happened = np.array([1, 0, 1, 0, 0, 0, 0, 0, 1, 1], bool)
    points = [list(each.values()) for each in calibration_curve(predicted, happened, np.ones(10))]
    assert np.allclose(points, [[0.1, 1 / 6, 6], [0.5, 1, 2], [0.9, 0.5, 2]])


def test_shuffled_labels_cannot_be_predicted_unless_bins_are_cut_on_all_rows(monkeypatch):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(400, 120))).add_prefix("x")
    noise["y"] = rng.permutation(["a", "b"] * 200)

    def areas():
        graph = [("y", name) for name in noise.columns[:-1]]
        return distbn.validate(noise, target="y", graph=graph, binning="caim", folds=3).summary.auc

    assert areas().dropna().between(0.4, 0.6).all()
    monkeypatch.setattr(Uncoded, "binned_on", lambda self, training: self.code())
    assert areas()["network"] > 0.75


def test_counts_give_what_the_repeated_rows_give():
    counted = patients(60).assign(n=np.arange(60) % 4 + 1)
    repeated = counted.loc[counted.index.repeat(counted.n)].drop(columns="n")
    found = distbn.validate(counted, target="ill", counts="n", **QUICK)
    expected = distbn.validate(repeated, target="ill", **QUICK)
    pd.testing.assert_frame_equal(found.folds, expected.folds)
    assert found.predictions.groupby("row").weight.sum().tolist() == counted.n.tolist()


def test_survey_weights_weigh_the_learning_and_the_figures():
    frame = patients().assign(w=np.arange(150) % 5 * 100 + 100)
    result = distbn.validate(frame, target="ill", survey_weights="w", **QUICK)
    wrong = result.predictions.actual != result.predictions.prediction
    assert result.summary.error["network"] == pytest.approx(np.average(wrong, weights=frame.w))
    _, found, train, test = next(splits(frame, result))
    expected = distbn.learn(train, algorithm="hc", survey_weights="w").network.predict(test, "ill")
    assert found["P(yes)"].tolist() == pytest.approx(expected["P(yes)"].tolist())


def test_what_an_experiment_set_is_neither_predicted_nor_evidence():
    frame = patients()[["ill", "cough"]].assign(set=["ill"] * 20 + ["cough"] * 30 + [None] * 100)
    result = distbn.validate(
        frame, target="ill", interventions="set", graph=[("ill", "cough")], folds=3
    )
    found = result.predictions.assign(chance=result.predictions["P(yes)"].round(9))
    assert found.row.min() == 21
    assert found[found.row <= 50].groupby("fold").chance.nunique().eq(1).all()
    assert found[found.row > 50].groupby("fold").chance.nunique().eq(2).all()


@pytest.mark.parametrize(
    "options", [{}, {"missing": "em"}, {"missing": "drop"}, {"learner": "pareto"}]
)
def test_rows_without_a_class_are_not_predicted_and_the_others_keep_their_numbers(options):
    frame = patients(90)
    frame.loc[:9, "ill"] = frame.loc[20] = frame.loc[30:39, "mass"] = None
    result = distbn.validate(frame, target="ill", **QUICK | options)
    kept = frame.dropna(subset=None if options.get("missing") == "drop" else "ill")
    assert result.predictions.row.tolist() == (kept.index + 1).tolist()
    assert result.predictions.actual.tolist() == kept.ill.tolist()
    assert np.allclose(result.predictions[["P(no)", "P(yes)"]].sum(axis=1), 1)
    assert result.summary.auc["network"] > 0.7
    assert result.summary.log_likelihood["network"] > result.summary.log_likelihood["no_arcs"]


def test_a_blank_is_evidence_only_on_request():
    frame = patients()[["ill", "cough", "mass"]]
    frame["cough"] = frame.cough.where(frame.ill == "no")
    hidden, shown = (
        distbn.validate(frame, target="ill", missing_as_state=each, **QUICK)
        for each in (False, True)
    )
    assert shown.summary.error["network"] == 0 < hidden.summary.error["network"]
    assert "Try --missing-as-state" in hidden.caveats[0]
    assert "Try --missing-as-state" not in " ".join(shown.caveats)


def test_a_class_or_label_of_one_row_keeps_every_figure_finite():
    frame = patients()[["ill", "cough"]]
    frame.loc[0, "ill"], frame.loc[1, "cough"] = "unsure", "wet"
    result = distbn.validate(frame, target="ill", **QUICK)
    assert result.summary.log_loss.dropna().between(0.3, 0.8).sum() == 4
    assert np.isfinite(result.summary.log_likelihood["network"])
    assert "In 1 held-out row, a label" in result.caveats[0]
    fold = result.predictions.fold[1]
    train = frame[result.predictions.fold != fold]
    assert result.predictions["P(yes)"][1] == pytest.approx((train.ill == "yes").mean(), abs=0.01)


def test_without_a_prior_an_impossible_row_leaves_no_log_likelihood():
    frame = patients()[["ill", "cough"]]
    frame.loc[1, "cough"] = "wet"
    result = distbn.validate(frame, target="ill", graph=[("ill", "cough")], prior="mle", folds=3)
    assert np.isnan(result.summary.log_likelihood["network"])
    assert "impossible" in result.caveats[-1]
    assert result.summary.auc["network"] > 0.7


def test_a_binned_target_has_the_same_classes_in_every_fold():
    frame = patients()
    result = distbn.validate(frame, target="glucose", bins=3, **QUICK)
    ranges = frame.glucose.groupby(result.predictions.actual).agg(["min", "max"]).sort_values("min")
    assert (ranges["min"].to_numpy()[1:] > ranges["max"].to_numpy()[:-1]).all()
    wrong = result.predictions.actual != result.predictions.prediction
    assert result.summary.error["network"] == pytest.approx(wrong.mean())
    assert record_of(result)["calibration"]["state"] is None


def test_leaving_one_out_has_no_auc_and_says_so():
    result = distbn.validate(patients(12), target="ill", graph=[("ill", "cough")], folds=12)
    assert result.summary.auc.isna().all()
    assert 0 <= result.summary.error["network"] <= 1
    assert any("No AUC in 12 folds" in each for each in result.caveats)
