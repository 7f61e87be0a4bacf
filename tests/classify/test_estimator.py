import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

import distbn
from distbn import InputError, ParetoClassifier
from distbn.model.network import model_of
from distbn.registry import BASELINES
from tests.classify.support import iris

QUICK = {"generations": 2, "islands": 1}
X, Y = iris().drop(columns="target"), iris().target


@parametrize_with_checks([ParetoClassifier(**QUICK)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_scikit_learns_check_of_column_names():
    check_dataframe_column_names_consistency("ParetoClassifier", ParetoClassifier("naive-bayes"))


@pytest.mark.parametrize("algorithm", ["mopso-bn+refine", *BASELINES])
def test_it_works_in_a_pipeline_under_cross_validation(algorithm):
    pipeline = make_pipeline(SimpleImputer(), ParetoClassifier(algorithm, **QUICK))
    assert cross_val_score(pipeline, X, Y, cv=3).mean() > 0.85


def test_a_grid_search_can_choose_the_pick():
    grid = GridSearchCV(ParetoClassifier(**QUICK), {"pick": ["mdl", "error"]}, cv=2).fit(X, Y)
    assert grid.best_estimator_.result_.settings["pick"] == grid.best_params_["pick"]


def test_it_learns_what_learn_pareto_learns():
    classifier = ParetoClassifier(seed=3, **QUICK).fit(X, Y)
    result = distbn.learn_pareto(iris(), "target", seed=3, **QUICK)
    assert classifier.network_.arcs == result.network.arcs
    assert classifier.result_.front.equals(result.front)
    expected = result.network.predict(X, "target").prediction.astype(int)
    assert classifier.predict(X).tolist() == expected.tolist()


def test_bins_come_from_the_training_rows_alone():
    classifier = ParetoClassifier("naive-bayes").fit(X[:100], Y[:100])
    classifier.predict(X)
    (cut,) = model_of(classifier.network_).variables["petal length (cm)"].cuts
    assert cut == pytest.approx((1.9 + 3.0) / 2)


def test_missing_is_a_state_and_a_new_label_is_unobserved():
    answers = pd.DataFrame({"smokes": ["yes", "no", None] * 20, "age": [1, 2] * 30})
    classifier = ParetoClassifier("naive-bayes").fit(answers, ["ill", "well", "shy"] * 20)
    new = pd.DataFrame({"smokes": [None, "yes", "cigars"], "age": 1})
    assert classifier.predict(new)[:2].tolist() == ["shy", "ill"]
    assert classifier.predict_proba(new)[2] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    "classes", [("NA", "?"), ("a", " a"), ("", "x"), ("10", "9"), (True, False), range(30)]
)
def test_classes_come_back_as_they_were_given(classes):
    y = np.array(list(classes) * 12)
    features = pd.DataFrame(
        {"class": [f"s{code}" for code in np.unique(y, return_inverse=True)[1]]}
    )
    assert ParetoClassifier("naive-bayes").fit(features, y).predict(features).tolist() == y.tolist()


def test_a_class_lost_with_the_incomplete_rows_gets_no_probability():
    holed = X.mask(np.outer(Y == 0, [True, False, False, False]))
    probabilities = ParetoClassifier("tan", missing="drop").fit(holed, Y).predict_proba(X)
    assert not probabilities[:, 0].any()
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_a_pickle_holds_no_caches():
    classifier = ParetoClassifier(**QUICK).fit(X, Y)
    stored = pickle.dumps(classifier)
    assert len(stored) < 50_000
    assert pickle.loads(stored).result_.member("mdl").arcs == classifier.result_.member(0).arcs


@pytest.mark.parametrize(
    ("y", "message"), [(["a"] * 150, "one class"), (["a", "b", None] * 50, "None in 50 rows")]
)
def test_unusable_classes_are_refused(y, message):
    with pytest.raises(InputError, match=message):
        ParetoClassifier().fit(X, y)
