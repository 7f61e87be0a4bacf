from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import distbn
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.model.network import Network, model_of
from distbn.model.sampling import sample_table
from tests.model.networks import random_network

PAIR = pd.DataFrame({"x": ["a"] * 40 + ["b"] * 60, "y": ["p"] * 10 + ["q"] * 45 + ["p"] * 45})
ARC = Dag("xy", [("x", "y")])


def test_one_line_gets_a_beta_interval_and_a_seed_repeats_it():
    network = fit(read_table(PAIR).table, ARC)
    found = network.query("y", {"x": "a"}, interval=0.9)
    assert list(found) == ["probability", "lower", "upper"]
    assert found.loc["p"].tolist()[1:] == pytest.approx(beta(10.5, 30.5).interval(0.9), abs=0.01)
    assert found.equals(network.query("y", {"x": "a"}, interval=0.9))
    assert not found.equals(network.query("y", {"x": "a"}, interval=0.9, seed=1))


def test_intervals_cover_the_truth_as_often_as_they_say(monkeypatch):
    monkeypatch.setattr("distbn.model.queries.estimates.DRAWS", 400)
    covered = []
    for seed in range(150):
        truth = random_network(seed, size=3, density=1)
        model = model_of(truth)
        first, cause, outcome = model.dag.topological_order
        fitted = fit(sample_table(model, 400, seed), model.dag)
        true = truth.effect(cause, outcome).iloc[-1]
        found = fitted.effect(cause, outcome, interval=0.95).iloc[-1]
        covered += [found[f"{k}_lower"] <= true[k] <= found[f"{k}_upper"] for k in true.index]
        found = fitted.query(first, {outcome: "a"}, interval=0.95).iloc[0]
        covered.append(found.lower <= truth.query(first, {outcome: "a"}).iloc[0] <= found.upper)
    assert 0.93 <= np.mean(covered) <= 0.97


def test_what_three_rows_never_showed_may_be_anything_from_rare_to_common():
    frame = pd.concat([PAIR, pd.DataFrame({"x": ["c"] * 3, "y": "q"})])
    found = fit(read_table(frame).table, ARC).query("y", {"x": "c"}, interval=0.95).loc["p"]
    assert found.lower < 1e-6 < 0.35 < found.upper


def test_an_open_direction_widens_the_interval():
    given = fit(read_table(PAIR).table, ARC)
    learned = Network(replace(model_of(given), causal=False))
    drawn, either = (
        each.effect("x", "y", interval=0.95).loc["b", "p"] for each in (given, learned)
    )
    assert drawn.difference_lower > 0.2
    assert (either.difference_lower, either.difference_upper) == (0, drawn.difference_upper)


def test_cells_that_em_filled_are_not_counted_as_rows():
    blanks = pd.concat([PAIR, *[PAIR.assign(x=None)] * 9], ignore_index=True)
    knowledge = {"required": [["x", "y"]]}
    network = distbn.learn(blanks, missing="em", knowledge=knowledge, algorithm="hc").network
    assert network.probabilities("y", rows=True)["rows"].tolist() == [40, 60]


def test_rows_that_an_experiment_set_are_not_behind_that_variable():
    frame = PAIR.assign(set=["y"] * 5 + [None] * 95)
    network = fit(read_table(frame, interventions="set").table, ARC)
    assert network.probabilities("x", rows=True)["rows"].tolist() == [100]
    assert network.probabilities("y", rows=True)["rows"].tolist() == [35, 60]
