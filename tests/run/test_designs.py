"""Counts, survey weights and interventions, from the table to the result."""

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.model.native import format_network
from distbn.model.network import model_of
from tests.support import as_frame, random_table, reference_file


def whole(result):
    return format_network(model_of(result.network)), result.score


def counted_and_expanded(seed):
    rng = np.random.default_rng(seed)
    frame = as_frame(random_table(seed=seed, variables=5, rows=120))
    frame["size"] = (frame.iloc[:, 0].factorize()[0] + rng.normal(size=120)).round(2)
    counts = rng.integers(0, 12, 120)
    return frame.assign(n=counts), frame.loc[frame.index.repeat(counts)]


@pytest.mark.parametrize("seed", range(12))
def test_counts_give_the_network_score_and_tables_of_the_expanded_table(seed):
    counted, expanded = counted_and_expanded(seed)
    options = {"score": ["bic", "bdeu", "k2", "fnml"][seed % 4], "seed": seed}
    assert whole(distbn.learn(counted, counts="n", **options)) == whole(
        distbn.learn(expanded, **options)
    )


@pytest.mark.parametrize("resampling", ["bootstrap", "subsample"])
def test_counts_give_the_ensemble_of_the_expanded_table(resampling):
    counted, expanded = counted_and_expanded(0)
    options = {"resamples": 5, "resampling": resampling, "workers": 1}
    ours = distbn.learn_ensemble(counted, counts="n", **options)
    theirs = distbn.learn_ensemble(expanded, **options)
    assert (whole(ours), ours.strengths.to_csv()) == (whole(theirs), theirs.strengths.to_csv())


@pytest.mark.parametrize("missing", ["state", "em"])
def test_survey_weights_give_the_prevalence_in_the_population(missing):
    rng = np.random.default_rng(0)
    old = np.arange(3000) < 1500  # half of the sample, and a tenth of the population
    ill = rng.random(3000) < np.where(old, 0.4, 0.1)
    frame = pd.DataFrame({"old": old, "ill": ill, "w": np.where(old, 100, 900)})
    if missing == "em":
        frame["ill"] = frame.ill.mask(old & (np.arange(3000) % 2 == 0))
    network = distbn.learn(frame, survey_weights="w", missing=missing).network
    assert network.query("ill")["True"] == pytest.approx(
        np.average(ill, weights=frame.w), abs=0.003
    )


def experiment():
    rng = np.random.default_rng(0)
    cause = rng.integers(2, size=1000)
    effect = np.where(rng.random(1000) < 0.8, cause, 1 - cause)
    forced = np.arange(1000) < 400
    columns = {"z": cause, "a": np.where(forced, 1, effect), "set": np.where(forced, "a", "")}
    return pd.DataFrame(columns)


@pytest.mark.parametrize("blanks", [0, 200])
def test_an_experiment_settles_a_direction_and_stays_out_of_its_variables_table(blanks, tmp_path):
    frame = experiment().astype(str)
    frame.loc[frame.sample(blanks, random_state=0).index, "z"] = None
    network = distbn.learn(frame, interventions="set", missing="em", out=tmp_path).network
    assert list(network.arcs) == [("z", "a")]
    assert network.query("a", given={"z": "0"})["1"] == pytest.approx(0.2, abs=0.05)
    assert "from the experiments" in (tmp_path / "report.html").read_text()


def test_the_estimators_class_has_the_direction_that_an_experiment_settles():
    learner = distbn.StructureLearner(interventions="set", return_type="pdag").fit(experiment())
    assert list(learner.causal_graph_.edges) == [("z", "a")]


def test_an_ensemble_finds_the_arcs_of_sachs_from_its_experiments():
    table = reference_file("messy/sachs.interventional.txt")
    result = distbn.learn_ensemble(table, interventions="INT", resamples=20, workers=1)
    assert len(set(result.network.arcs) & set(distbn.load("sachs").arcs)) >= 16
