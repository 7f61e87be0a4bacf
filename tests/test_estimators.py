import pickle

import numpy as np
import pandas as pd
import pytest
from pgmpy.base import DAG, PDAG
from pgmpy.causal_discovery import ExpertKnowledge
from pgmpy.metrics import SHD
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

import distbn
from distbn import InputError, ParetoClassifier, StructureLearner


@pytest.fixture(scope="module")
def frame():
    """The chain c - a - b, a variable of its own, and an identifier."""
    rng = np.random.default_rng(0)
    a = rng.random(600) < 0.5
    b, c = (a ^ (rng.random(600) < 0.1) for _ in range(2))
    alone = rng.choice(["x", "y", None], 600)
    return pd.DataFrame({"c": c, "alone": alone, "id": range(600), "b": b, "a": a})


def fitted(frame, **parameters):
    return StructureLearner(generations=3, **parameters).fit(frame)


def arcs(frame, **expert):
    return sorted(fitted(frame, expert_knowledge=ExpertKnowledge(**expert)).causal_graph_.edges)


def test_it_passes_scikit_learns_checks():
    check_estimator(StructureLearner("hc"), on_skip=None)


def test_it_learns_what_learn_does_under_pgmpys_names(frame):
    learner = fitted(frame, scoring_method="aic-d", seed=3)
    result = distbn.learn(frame, score="aic", generations=3, seed=3)
    assert isinstance(learner.causal_graph_, DAG)
    assert sorted(learner.causal_graph_.edges) == result.network.arcs == learner.network_.arcs
    assert learner.result_.score == result.score
    assert learner.variables_ == list(learner.feature_names_in_) == list(frame)
    assert set(learner.causal_graph_.nodes) == set(frame)
    assert SHD().evaluate(learner.causal_graph_, learner.causal_graph_) == 0
    matrix = learner.adjacency_matrix_
    assert list(matrix.index) == list(matrix.columns) == list(frame)
    assert sorted(matrix.stack().loc[lambda cells: cells == 1].index) == result.network.arcs


def test_columns_keep_their_own_names(frame):
    numbered = fitted(frame[["a", "b"]].set_axis([7, 3], axis=1), knowledge={"required": [[7, 3]]})
    assert list(numbered.causal_graph_.edges) == [(7, 3)]
    assert numbered.adjacency_matrix_.loc[7, 3] == 1
    assert fitted(frame[["a", "b"]].to_numpy()).variables_ == ["x0", "x1"]


def test_each_kind_of_expert_knowledge_holds(frame):
    assert ("alone", "b") in arcs(frame, required_edges=[("alone", "b")])
    apart = [("a", "b"), ("b", "a"), ("id", "a")]
    assert not set(apart) & set(arcs(frame, forbidden_edges=apart))
    order = [["id", "b"], ["a", "alone"], ["c"]]
    assert arcs(frame, temporal_order=order) == [("a", "c"), ("b", "a")]
    assert arcs(frame, search_space=[("c", "b"), ("alone", "a")]) == [("c", "b")]
    both = arcs(frame, search_space=[("c", "b")], required_edges=[("a", "c")])
    assert both == [("a", "c"), ("c", "b")]


def test_a_pdag_leaves_open_what_neither_data_nor_knowledge_directs(frame):
    open_ = fitted(frame, return_type="pdag")
    assert isinstance(open_.causal_graph_, PDAG)
    assert open_.adjacency_matrix_.equals(open_.adjacency_matrix_.T)
    assert open_.adjacency_matrix_.sum().sum() == 4
    known = fitted(frame, return_type="pdag", knowledge={"required": [["b", "a"]]})
    assert known.causal_graph_.directed_edges == {("b", "a"), ("a", "c")}


def test_a_clone_and_a_pickle_behave_alike_and_the_knowledge_is_untouched(frame):
    expert = ExpertKnowledge(search_space=[("a", "b"), ("c", "a")])
    learner = fitted(frame, expert_knowledge=expert)
    assert expert.forbidden_edges == set()
    assert clone(learner).fit(frame).adjacency_matrix_.equals(learner.adjacency_matrix_)
    assert pickle.loads(pickle.dumps(learner)).score(frame) == learner.score(frame)


def test_the_score_is_the_mean_log_likelihood_and_guides_a_grid_search(frame):
    pair = frame[["a", "b"]]
    learner = fitted(pair)
    joint = learner.network_.query(["a", "b"], joint=True)
    expected = np.mean([np.log(joint[str(a), str(b)]) for a, b in pair.to_numpy()])
    assert learner.score(pair) == pytest.approx(expected)
    assert learner.score(pd.concat([pair, pair[:1].assign(a="new")])) == pytest.approx(expected)
    search = GridSearchCV(StructureLearner("hc"), {"max_parents": [0, 1]}, cv=2).fit(frame)
    assert search.best_params_ == {"max_parents": 1}


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"scoring_method": "ll-g"}, "Unknown score 'll-g'"),
        ({"scoring_method": len}, "must be a name"),
        ({"return_type": "pag"}, "Unknown return_type"),
        ({"knowledge": {}, "expert_knowledge": ExpertKnowledge()}, "not both"),
        ({"expert_knowledge": ExpertKnowledge(search_space=[("a", "z")])}, "search space: 'z'"),
        ({"expert_knowledge": ExpertKnowledge(temporal_order=[["a"], ["z"]])}, "knowledge: 'z'"),
    ],
)
def test_bad_parameters_are_refused_by_fit(parameters, message, frame):
    with pytest.raises(InputError, match=message):
        fitted(frame, **parameters)


@pytest.mark.parametrize("as_array", [False, True])
def test_counts_are_no_variable_and_weigh_the_score(frame, as_array):
    rows = frame[["a", "b", "c"]]
    counted = rows.value_counts().reset_index()[["a", "count", "b", "c"]]
    data = [each.to_numpy(int) if as_array else each for each in (counted, rows)]
    learner, plain = fitted(data[0], counts="x1" if as_array else "count"), fitted(data[1])
    names = ["x0", "x2", "x3"] if as_array else ["a", "b", "c"]
    assert learner.variables_ == sorted(learner.causal_graph_) == names
    assert list(learner.adjacency_matrix_) == names
    assert learner.result_.score == pytest.approx(plain.result_.score)
    for each in data:
        assert learner.score(each) == pytest.approx(plain.score(data[1]))


def test_the_score_leaves_out_what_experiments_set(frame):
    pair = frame[["a", "b"]].assign(set=np.resize(["a", None], len(frame)), w=2.0)
    roles = {"interventions": "set", "survey_weights": "w"}
    learner = fitted(pair, knowledge={"required": [["a", "b"]]}, **roles)
    a = np.log(learner.network_.query("a")[pair.a.astype(str)]).to_numpy()
    as_observed = learner.score(pair.drop(columns="set"))
    assert learner.score(pair) == pytest.approx(as_observed - a[::2].sum() / len(pair))


def test_under_em_the_score_is_that_of_the_observed_cells(frame):
    holed = frame[["a", "b"]].astype(object)
    holed.loc[::3, "b"] = None
    learner = fitted(holed, missing="em")
    assert learner.network_.states("b") == ["False", "True"]
    joint = learner.network_.query(["a", "b"], joint=True)
    seen = [joint[str(a)].sum() if b is None else joint[str(a), str(b)] for a, b in holed.values]
    assert learner.score(holed) == pytest.approx(np.log(seen).mean(), abs=0.01)


def test_a_classifier_scores_counted_rows_in_which_an_experiment_set_the_class(frame):
    X = frame[["a"]].assign(n=2, set=np.resize(["b", None, None], len(frame)))
    options = {"counts": "n", "interventions": "set", "algorithm": "naive-bayes"}
    classifier = distbn.ParetoClassifier(**options).fit(X, frame.b)
    assert classifier.score(X, frame.b) == pytest.approx((classifier.predict(X) == frame.b).mean())


def test_a_classifier_predicts_without_its_counts(frame):
    rows = frame[["a", "b", "c"]]
    counted = rows.value_counts().reset_index()
    features = counted[["count", "b", "c"]]
    classifier = ParetoClassifier("naive-bayes", counts="count").fit(features, counted.a)
    plain = ParetoClassifier("naive-bayes").fit(rows[["b", "c"]], rows.a)
    for each in (features, features[["b", "c"]]):
        expected = plain.predict_proba(features[["b", "c"]])
        assert classifier.predict_proba(each) == pytest.approx(expected)
    accuracy = plain.score(rows[["b", "c"]], rows.a)
    assert classifier.score(features, counted.a) == pytest.approx(accuracy)


def test_under_em_a_classifier_takes_blanks_as_unobserved(frame, caplog):
    features = frame[["alone", "b", "c"]].astype(object)
    features.loc[::5, "b"] = None
    classifier = ParetoClassifier("naive-bayes", missing="em", keep_missing="alone")
    network = classifier.fit(features, frame.a).network_
    caplog.clear()
    row = pd.DataFrame({"alone": [None], "b": [None], "c": [True]})
    expected = network.query("a", given={"alone": "missing", "c": True})
    assert classifier.predict_proba(row)[0] == pytest.approx(expected.to_numpy())
    assert caplog.messages == []
