"""`distbn.learn_ensemble`, in this process."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.registry import find_score
from distbn.run.ensemble import CORRECTION
from distbn.scoring.fixed_point import in_nats
from distbn.search.problem import Problem
from tests.run.ensemble.support import FRAME, learn, outcome
from tests.scoring.measured import random_columns
from tests.support import as_frame, random_table


def test_the_default_finds_asia_and_is_sure_of_its_strong_arcs():
    result = distbn.learn_ensemble(distbn.load("asia").sample(2000), resamples=20, workers=1)
    assert result.settings["algorithm"] == "esl-ga+refine"
    assert distbn.compare(result.network, "asia").shd_skeleton <= 2
    strengths = result.strengths.set_index(["from", "to"])
    assert strengths.loc["lung", "either"].strength == 1
    assert strengths.loc["lung", "either"].direction > 0.8


def test_the_network_is_the_strong_pairs_fitted_and_scored_on_all_rows():
    result = learn(resamples=11)
    strengths, network = result.strengths, result.network
    assert list(strengths)[:4] == ["from", "to", "strength", "direction"]
    assert strengths.strength.is_monotonic_decreasing
    strong = strengths[strengths.strength > 0.5]
    assert 0 < len(strong) < len(strengths)
    assert sorted(zip(strong["from"], strong["to"], strict=True)) == network.arcs
    assert result.score == distbn.score(network, FRAME, score=result.settings["score"])
    fitted = fit(read_table(FRAME).table, Dag(network.variables, network.arcs))
    assert all(network.probabilities(name).equals(fitted.probabilities(name)) for name in FRAME)
    assert (result.members, result.stopped_because, result.failures) == (11, "resamples", [])
    assert result.history.island.tolist() == list(range(11))


def test_a_single_resample_gives_its_member_scored_on_all_rows():
    result = learn(resamples=1, score="bic", weights="score")
    assert set(result.strengths.strength) == {1}
    assert result.score == pytest.approx(result.history.best[0])


def test_only_the_seed_changes_the_result_not_the_order_of_the_columns():
    assert outcome(learn()) == outcome(learn(FRAME.iloc[:, ::-1])) != outcome(learn(seed=1))


def test_the_papers_variant_has_the_papers_defaults():
    frame = distbn.load("asia").sample(500)
    result = learn(frame, algorithm="esl-ga", fusion="paper", resamples=None, generations=5)
    expected = {"resamples": 20, "threshold": 0.35, "score": "bdeu", "weights": "score"}
    assert result.settings.items() >= (expected | {"resampling": "bootstrap"}).items()
    assert result.settings["set"]["esl-ga"]["population"] == 100
    shares = result.strengths.set_index(["from", "to"])[["strength", "direction"]].prod(axis=1)
    assert all(shares[arc] > 0.35 for arc in result.network.arcs)


def test_the_papers_fusion_keeps_the_cap_of_its_members():
    options = {"algorithm": "esl-ga", "fusion": "paper", "threshold": 0, "generations": 2}
    network = learn(set={"parent_cap": 1}, **options).network
    assert max(len(network.parents(name)) for name in FRAME) == 1


@pytest.mark.parametrize(
    ("options", "pair"),
    [
        ({}, ("perks", "corrected")),
        ({"score": "k2"}, ("k2", "corrected")),
        ({"resampling": "bootstrap"}, ("bdeu", "bootstrap")),
        ({"score": "qnml"}, ("qnml", "subsample")),
        ({"algorithm": "tabu"}, ("bic", "bootstrap")),
    ],
)
def test_the_score_and_the_resampling_are_chosen_to_suit_each_other(options, pair):
    settings = learn(resamples=1, **options).settings
    assert (settings["score"], settings["resampling"]) == pair


def test_members_have_a_sparsity_with_perks_unless_the_knowledge_has_a_prior():
    def members(score, **knowledge):
        return outcome(learn(score=score, knowledge=knowledge, resamples=2))

    sparsity = 7 / 9  # an arc has odds of 1 to the 7 other variables
    assert members("perks") == members("perks", sparsity=sparsity) != members("perks", sparsity=0.4)
    assert members("k2") != members("k2", sparsity=sparsity)
    beliefs = [["v000", "v001", 0.2]]
    assert members("perks", beliefs=beliefs) != members("perks", beliefs=beliefs, sparsity=sparsity)


def test_the_default_joins_no_independent_columns():
    noise = pd.DataFrame(np.random.default_rng(0).integers(2, size=(500, 20))).add_prefix("v")
    assert learn(noise, resamples=30).network.arcs == []


def test_repeats_vote_with_their_networks():
    result = learn(resamples=3, repeats=3)
    assert result.history.groupby("epoch").size().tolist() == [3, 3, 3]
    assert set(result.strengths.strength) <= {1 / 3, 2 / 3, 1}


@pytest.mark.parametrize("fusion", ["presence", "paper"])
@pytest.mark.parametrize("algorithm", ["order-ga", "tabu", "esl-ga+refine", "op-pso-de", "mwst"])
def test_knowledge_and_the_parent_limit_hold_when_every_arc_passes(algorithm, fusion):
    against = [arc[::-1] for arc in learn().network.arcs]
    early, late = against[0]
    knowledge = {
        "required": [against[1]],
        "forbidden": [against[2][::-1]],
        "tiers": [[early], [late]],
    }
    options = {"threshold": 0, "max_parents": 2, "resamples": 3, "repeats": 1, "generations": 1}
    network = learn(algorithm=algorithm, fusion=fusion, knowledge=knowledge, **options).network
    assert against[1] in network.arcs
    assert not {(late, early), against[2][::-1]} & set(network.arcs)
    assert max(len(network.parents(name)) for name in FRAME) <= 2


@pytest.mark.parametrize("fusion", ["presence", "paper"])
def test_a_strict_mixed_model_holds_when_every_arc_passes_and_some_must_give_way(fusion):
    frame = pd.DataFrame(random_columns(2, [0, 2, 0, 2], density=1)[0])
    options = {"numeric": "gaussian", "mixed": "strict", "threshold": 0, "max_parents": 1}
    arcs = learn(frame, fusion=fusion, **options).network.arcs
    assert len(arcs) > 1
    assert not set(arcs) & set(product(["v00", "v02"], ["v01", "v03"]))


@pytest.mark.parametrize("resampling", ["bootstrap", "corrected", "subsample"])
def test_a_resample_may_lose_a_rare_state(resampling):
    frame = FRAME.assign(rare=["seen once"] + ["usual"] * (len(FRAME) - 1), same="always")
    result = learn(frame, algorithm="esl-ga+refine", resamples=12, resampling=resampling)
    assert (result.members, result.failures) == (12, [])
    assert result.network.states("rare") == ["seen once", "usual"]
    assert result.network.query("rare")["seen once"] > 0
    assert "same" in result.network.variables


def test_independent_columns_get_no_arcs_and_a_notice(caplog, tmp_path):
    frame = pd.DataFrame({"a": [*"xxyy"] * 500, "b": [*"xyxy"] * 500})
    result = learn(frame, score="bic", resampling="subsample", threshold="auto", out=tmp_path)
    assert (result.network.arcs, len(result.strengths)) == ([], 0)
    assert "no arcs" in caplog.text
    assert (tmp_path / "strengths.csv").read_text() == ",".join(result.strengths) + "\n"
    assert (tmp_path / "report.html").exists()


@pytest.mark.parametrize("score", ["bic", "aic", "bdeu", "k2", "bds", "fnml", "ebic"])
def test_the_correction_costs_a_half_for_each_parameter(score):
    table = random_table(seed=0, variables=3, states=(3, 3))
    dag = Dag(table.names, [("v000", "v002"), ("v001", "v002")])
    plain, corrected = (
        in_nats(problem.candidate(problem.graph_of(dag)).total)
        for problem in (
            Problem(table, find_score(score), 0),
            Problem(table, replace(find_score(score), extra_penalty=CORRECTION), 0),
        )
    )
    assert plain - corrected == (2 + 2 + 9 * 2) / 2


def test_the_correction_lowers_the_strength_of_arcs_between_independent_columns():
    noise = as_frame(random_table(seed=1, variables=12, rows=150, parents=0))
    plain, corrected = (
        np.sum(learn(noise, score="k2", resampling=name).strengths.strength)
        for name in ("bootstrap", "corrected")
    )
    assert corrected < plain / 2


@pytest.mark.parametrize(
    ("options", "generations"),
    [({}, 3), ({"generations": 5}, 5), ({"set": {"order-ga.generations": 2}}, 2)],
)
def test_a_member_has_a_small_budget_unless_it_is_given_another(options, generations):
    assert set(learn(resamples=2, **options).history.generation) == {generations}


def test_patience_takes_the_place_of_the_small_budget():
    assert learn(resamples=1, set={"patience": 6}).history.generation[0] >= 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"resamples": 0}, "--resamples should be greater than 0"),
        ({"resamples": 50_001, "repeats": 2}, "the limit is 100,000"),
        ({"threshold": 35}, "from 0 to 1, or auto, not 35"),
        ({"threshold": "nan"}, "from 0 to 1, or auto"),
        ({"threshold": "automatic"}, "from 0 to 1, or auto"),
        ({"fusion": "presense"}, "Did you mean 'presence'"),
        ({"weights": "bdeu"}, "equal, score"),
        ({"resampling": "jackknife"}, "bootstrap, corrected, subsample"),
        ({"resampling": "corrected", "score": "qnml"}, "not available for qnml"),
        ({"algorithm": "hc,tabu"}, "one base algorithm"),
        ({"set": ["population"]}, "must be a dict"),
        ({"resume": True}, "give its folder"),
        ({"resample": 5}, "Unknown option 'resample'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(distbn.InputError, match=message):
        learn(**options)
