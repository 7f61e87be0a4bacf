from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.graph.orientations import orientations
from distbn.model.fit import fit
from distbn.model.network import Network, model_of
from distbn.model.queries.graphs import reorient
from distbn.model.sampling import sample_table
from tests.graph.test_orientations import equivalent_dags
from tests.model.networks import joint, random_network

ASIA = distbn.load("asia")


@pytest.mark.parametrize("seed", range(12))
def test_an_intervention_is_pgmpys(seed):
    from pgmpy.inference import VariableElimination

    network, rng = random_network(seed, density=0.6), np.random.default_rng(seed)
    target, *others = map(str, rng.permutation(network.variables))
    values = [(name, str(rng.choice(network.states(name)))) for name in others]
    do, given = dict(values[: 1 + seed % 2]), dict(values[2 : 2 + seed % 3])
    cut = VariableElimination(network.to_pgmpy().do(list(do)))
    expected = cut.query([target], do | given, show_progress=False).values
    np.testing.assert_allclose(network.query(target, given, do=do), expected)


def test_a_state_that_never_occurs_can_be_set():
    found = ASIA.query("xray", {"tub": "yes"}, do={"either": "no"})
    assert found["yes"] == pytest.approx(0.05)


def test_risks_are_compared_with_the_baseline():
    effect = ASIA.effect("smoke", "lung")
    assert effect.loc["yes", "yes"].to_dict() == pytest.approx(
        {"risk": 0.1, "difference": 0.09, "ratio": 10}
    )
    turned = ASIA.effect("smoke", "lung", baseline="yes").loc["no", "yes"]
    assert turned.tolist() == pytest.approx([0.01, -0.09, 0.1])
    assert ASIA.effect("lung", "smoke")["difference"].tolist() == [0] * 4


def test_a_given_consequence_of_the_treatment_is_pointed_out():
    assert "warnings" not in ASIA.effect("smoke", "dysp", {"asia": "yes"}).attrs
    (warning,) = ASIA.effect("smoke", "dysp", {"xray": "yes"}).attrs["warnings"]
    assert "smoke affects xray" in warning


@pytest.mark.parametrize("seed", range(8))
def test_the_range_is_that_of_every_equivalent_graph_fitted_afresh(seed):
    truth = model_of(random_network(seed, size=4, density=0.8))
    table, fixed = sample_table(truth, 300, seed), frozenset(truth.dag.arcs[: seed % 2])
    learned = Network(replace(model_of(fit(table, truth.dag)), causal=False, fixed=fixed))
    given = {"v2": "a"} if seed % 3 == 0 else {}
    found = learned.effect("v0", "v1", given)
    each = [fit(table, dag).effect("v0", "v1", given) for dag in equivalent_dags(truth.dag, fixed)]
    for name in ("risk", "difference", "ratio"):
        figures = np.array([effect[name] for effect in each])
        for suffix, end in (("_min", figures.min(0)), ("_max", figures.max(0))):
            np.testing.assert_allclose(found.get(name + suffix, found[name]), end, atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_another_orientation_keeps_the_distribution_and_the_rows(seed):
    truth = model_of(random_network(seed, size=4, density=1))
    table = sample_table(truth, 50, seed)
    fitted = fit(table, truth.dag)
    for dag in orientations(truth.dag, ["v0"]):
        turned, afresh = reorient(model_of(fitted), dag), model_of(fit(table, dag))
        np.testing.assert_allclose(joint(Network(turned)), joint(fitted))
        for name in dag.nodes:
            np.testing.assert_allclose(turned.counts(name), afresh.counts(name), atol=1e-9)


def test_a_given_graph_is_causal_unless_the_range_is_asked_for():
    assert "difference_min" not in ASIA.effect("smoke", "lung")
    ranged = ASIA.effect("smoke", "lung", equivalent=True)
    ends = ranged.loc[("yes", "yes"), ["difference_min", "difference_max"]]
    assert ends.tolist() == pytest.approx([0, 0.09])


def test_knowledge_settles_a_learned_direction_in_the_file_too(tmp_path, caplog):
    frame = ASIA.sample(500)[["smoke", "bronc"]]
    for name, knowledge in {"open": {}, "known": {"tiers": [["smoke"], ["bronc"]]}}.items():
        result = distbn.learn(frame, algorithm="hc", knowledge=knowledge, workers=1)
        result.network.export(tmp_path / f"{name}.json")
        for network in (result.network, distbn.load(tmp_path / f"{name}.json")):
            caplog.clear()
            answer = network.query("bronc", do={"smoke": "yes"})
            assert ("min" in answer.attrs) == ("cannot tell" in caplog.text) == (name == "open")


def test_a_treatment_that_one_group_never_got_rests_on_few_rows():
    rows = [("old", "yes")] * 200 + [("young", "yes"), ("young", "no")] * 100
    frame = pd.DataFrame(rows, columns=["age", "drug"]).assign(well=["a", "a", "b", "b"] * 100)
    dag = Dag(frame, [("age", "drug"), ("age", "well"), ("drug", "well")])
    network = fit(read_table(frame).table, dag)
    assert "warnings" not in network.query("well", do={"drug": "yes"}).attrs
    assert "very few rows" in network.query("well", do={"drug": "no"}).attrs["warnings"][0]


def test_the_treatment_that_makes_the_evidence_impossible_is_named():
    with pytest.raises(distbn.InputError, match="either=no, lung=yes a probability of 0"):
        ASIA.effect("lung", "dysp", {"either": "no"})


def test_what_makes_an_effect_misleading_is_said():
    frame = ASIA.sample(200)[["smoke", "bronc", "dysp"]]
    frame.loc[:19, "dysp"] = None
    given = distbn.fit([("smoke", "bronc"), ("bronc", "dysp")], frame).network
    assert "Missing is a state of dysp" in given.effect("smoke", "dysp").attrs["notes"][0]
    assert "Missing" not in str(given.effect("smoke", "bronc").attrs)
    classifier = distbn.learn_pareto(frame, "bronc", algorithm="naive-bayes", workers=1).network
    assert "chosen to predict" in classifier.effect("smoke", "bronc").attrs["warnings"][-1]
    assert "chosen to predict" not in str(classifier.query("bronc", {"smoke": "yes"}).attrs)
