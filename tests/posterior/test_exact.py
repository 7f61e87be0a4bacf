"""Sampled probabilities beside those from listing every DAG."""

import math

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.read import read_table
from distbn.posterior import growth, tuning
from tests.exact import family_scorer
from tests.posterior.support import (
    all_dags,
    compelled_arcs,
    default_log_weight,
    exact_arcs,
    exact_shares,
    sampled_arcs,
    sampled_shares,
    size_term,
    summed_arcs,
)
from tests.scoring.measured import random_columns
from tests.support import slow


def frame_of(seed, variables, rows):
    columns, _ = random_columns(seed, [2, 3, 2, 2, 3][:variables], rows, density=0.6)
    return pd.DataFrame(columns)


def assert_close(result, log_weight):
    found = sampled_arcs(result)
    expected = exact_arcs(len(found), log_weight)
    assert ((expected > 0.1) & (expected < 0.9)).any()
    assert found == pytest.approx(expected, abs=0.02)


def test_every_dag_is_listed():
    assert [len(all_dags(nodes)) for nodes in (2, 3, 4, 5)] == [3, 25, 543, 29_281]
    assert compelled_arcs(3).sum() == 6  # the three v-structures


def test_the_sum_over_leaves_gives_what_the_list_does():
    logs = np.random.default_rng(0).normal(0, 3, (4, 16))

    def log_weight(child, parents):
        return logs[child, sum(1 << parent for parent in parents)]

    assert summed_arcs(4, log_weight) == pytest.approx(exact_arcs(4, log_weight))


@pytest.mark.parametrize(
    ("variables", "rows", "reading"),
    [
        slow(4, 25, {}),
        slow(5, 150, {}),
        (5, 150, {"counts": "n"}),  # so many that the weights differ by more than floats can hold
        (4, 100, {"interventions": "set"}),
    ],
)
def test_the_defaults_give_the_exact_posterior(variables, rows, reading):
    frame = frame_of(3, variables, rows)
    designs = {"n": 400, "set": ["v01", "", "", "v00;v02", ""] * (rows // 5)}
    frame = frame.assign(**{column: designs[column] for column in reading.values()})
    result = distbn.learn_posterior(frame, **reading)
    assert_close(result, default_log_weight(result, frame, **reading))
    assert result.stopped_because == "converged"


def test_measurements_give_the_exact_posterior():
    frame = pd.DataFrame(random_columns(1, [0] * 5, rows=40)[0])
    result = distbn.learn_posterior(frame, numeric="gaussian", size_prior=1)
    log_weight = default_log_weight(result, frame, numeric="gaussian")
    assert result.settings["score"] == "bge-scaled"
    assert_close(result, log_weight)
    shares = sampled_shares(result.strengths, frame.columns)
    assert shares == pytest.approx(exact_shares(5, log_weight), abs=0.02)


@pytest.mark.slow
def test_more_variables_than_a_block_holds_give_the_exact_posterior():
    frame = distbn.load("sachs").sample(100, seed=0)
    result = distbn.learn_posterior(frame)
    expected = summed_arcs(11, default_log_weight(result, frame))
    assert sampled_arcs(result) == pytest.approx(expected, abs=0.03)


def test_knowledge_and_beliefs_shape_the_prior():
    knowledge = {
        "required": [["v03", "v00"]],
        "forbidden": [["v01", "v02"]],
        "roots": ["v04"],
        "beliefs": [["v04", "v02", 0.8]],
    }
    frame = frame_of(5, 5, 60)
    options = {"score": "k2", "size_prior": 1, "max_parents": 2}
    result = distbn.learn_posterior(frame, knowledge=knowledge, **options)
    score = family_scorer(read_table(frame).table, "k2")

    def log_weight(child, parents):
        arcs = {(parent, child) for parent in parents}
        lacking, barred = (
            child == 0 and 3 not in parents,
            (1, 2) in arcs or (child == 4 and parents),
        )
        if lacking or barred or len(parents) > 2:
            return -math.inf
        belief = math.log(0.8 / 0.1) * ((4, 2) in arcs)
        return score(child, parents) + belief + size_term(5, arcs - {(3, 0), (4, 2)})

    assert_close(result, log_weight)


@pytest.mark.slow
def test_a_sparsity_takes_the_place_of_the_prior_on_sizes():
    frame = frame_of(2, 4, 40)
    result = distbn.learn_posterior(frame, knowledge={"sparsity": 0.6}, score="bdeu", ess=2)
    score = family_scorer(read_table(frame).table, "bdeu", ess=2)
    assert_close(result, lambda v, parents: score(v, parents) + len(parents) * math.log(0.2 / 0.6))


def test_small_blocks_and_short_lists_leave_the_posterior_whole(monkeypatch):
    """As on a wide table, where most nodes are outside a block, and most sets not listed."""
    monkeypatch.setattr(tuning, "BLOCK_SIZES", (2, 3))
    monkeypatch.setattr(growth, "LONGEST_LIST", 5)
    frame = frame_of(3, 5, 40)
    result = distbn.learn_posterior(frame, score="k2", size_prior=0, sweeps=16_000, temperatures=1)
    assert_close(result, family_scorer(read_table(frame).table, "k2"))


def test_independent_columns_get_no_arc():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (500, 20))).add_prefix("c")
    result = distbn.learn_posterior(frame, sweeps=200, ladders=2, temperatures=1)
    assert 0 < result.strengths.strength.max() < 0.5
    assert not result.network.arcs
