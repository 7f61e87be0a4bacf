"""Threads and Ray workers give what one process does. These tests share one start of Ray."""

import os
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import distbn
from cluster.opening import open_pool
from cluster.pool import Failure
from distbn.em import filling
from distbn.model.native import format_network
from distbn.model.network import model_of
from distbn.run import members
from ensemble.graphs import Graph
from ensemble.members import Ensemble, MemberResult, Task
from ensemble.resampling import Blocks
from tests.cluster.jobs import comparable
from tests.run.ensemble.support import learn as quick_ensemble
from tests.run.ensemble.support import outcome
from tests.run.support import FRAME, OPTIONS, coins, story, with_blanks
from tests.scoring.measured import random_columns
from tests.support import as_frame, random_table

DIVIDED = {"children": FRAME, "regions": as_frame(random_table(seed=1, variables=260, rows=200))}
"""A table for each way in which islands divide their work."""


@cache
def story_alone(divided):
    return story(distbn.learn(DIVIDED[divided], workers=1, generations=2))


@pytest.mark.parametrize("divided", DIVIDED)
def test_the_number_of_threads(divided, monkeypatch, caplog):
    monkeypatch.setattr("distbn.run.workers._usable_cpus", lambda: 3)
    with caplog.at_level("INFO", "distbn"):
        threaded = distbn.learn(DIVIDED[divided], generations=2)
    assert "on 3 threads" in caplog.text
    assert story(threaded) == story_alone(divided)


def test_the_number_of_workers_that_divide_a_large_graph(ray_instance):
    there = distbn.learn(DIVIDED["regions"], workers=2, generations=2)
    assert story(there) == story_alone("regions")
    assert (there.history.cpu_seconds > 0).all()


@pytest.mark.parametrize(
    "options",
    [{}, {"islands": 7, "topology": "random", "migrants": 2, "score": "bdeu", **OPTIONS}],
    ids=["defaults", "more islands than CPUs"],
)
def test_the_number_of_workers(ray_instance, options):
    here, there = (distbn.learn(FRAME, workers=workers, **options) for workers in (1, 2))
    assert story(here) == story(there)

    assert set(here.history.pid) == {os.getpid()}
    assert len(set(there.history.pid) - {os.getpid()}) == there.settings["workers"] == 2
    process_of = there.history.groupby("island").pid.first()
    arrivals = there.history.query("immigrants > 0").explode("sources")
    assert set(arrivals.island) == set(range(there.settings["islands"]))
    assert (arrivals.pid != arrivals.sources.map(process_of)).any()


def test_the_number_of_workers_for_measurements(ray_instance):
    frame = pd.DataFrame(random_columns(0, [0, 2, 0, 3, 0, 0])[0])
    options = {"numeric": "gaussian", "islands": 2, "generations": 2}
    here, there = (distbn.learn(frame, workers=workers, **options) for workers in (1, 2))
    assert format_network(model_of(there.network)) == format_network(model_of(here.network))


def test_neither_workers_nor_the_order_of_rows_and_columns_change_em(ray_instance, monkeypatch):
    monkeypatch.setattr(filling, "BLOCK_COMPLETIONS", 512)
    frame = with_blanks(distbn.load("asia").sample(1500, seed=1).astype(str), 0.2).iloc[:300, :4]
    options = {"missing": "em", "islands": 2}
    alone = comparable(distbn.learn(frame, workers=1, **options))
    assert comparable(distbn.learn(frame.iloc[::-1, ::-1], workers=2, **options)) == alone


def test_a_pareto_front(ray_instance):
    frame = as_frame(random_table(7, variables=9, rows=200, parents=4))
    options = {"generations": 6, "migrate_every": 2, "islands": 3}
    here, there = (distbn.learn_pareto(frame, "v001", workers=n, **options) for n in (1, 2))
    assert there.history.pid.nunique() == 2
    assert there.history.immigrants.sum() > 0
    assert story(there) == story(here)
    assert there.front.equals(here.front)
    assert all(there.member(row).arcs == here.member(row).arcs for row in here.front.index)


def test_an_ensemble_trusts_true_arcs_and_not_shared_blanks(ray_instance):
    frame = coins(600, "abcde")
    frame["e"] = frame.d.where(np.arange(600) % 5 > 0, frame.e)
    frame.loc[:199, ["a", "b", "d"]] = None
    options = {"missing": "em", "resamples": 6}
    result = distbn.learn_ensemble(frame, workers=1, **options)
    assert list(map(sorted, result.network.arcs)) == [["d", "e"]]
    assert distbn.learn_ensemble(frame, workers=2, **options).strengths.equals(result.strengths)


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "esl-ga+refine", "knowledge": {"required": [("v001", "v000")]}},
        {"algorithm": "esl-ga", "fusion": "paper", "repeats": 2, "generations": 3},
    ],
)
def test_an_ensemble(ray_instance, options):
    alone, shared = quick_ensemble(**options), quick_ensemble(workers=2, **options)
    assert outcome(shared) == outcome(alone)
    assert os.getpid() not in set(shared.history.pid)


def test_an_interval(ray_instance):
    network = quick_ensemble().network
    alone, shared = (network.effect("v000", "v001", interval=0.95, workers=n) for n in (1, 2))
    assert shared.equals(alone)


def test_the_first_member_tells_whether_the_rest_are_worth_ray(ray_instance, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    here = quick_ensemble(workers=None)
    monkeypatch.setattr(members, "RAY_SECONDS", 0)
    moved = quick_ensemble(workers=None)
    assert set(here.history.pid) == {os.getpid()}
    assert (moved.history.pid == os.getpid()).tolist() == [True] + [False] * 7
    assert outcome(moved) == outcome(here)


def test_a_member_outlives_a_lost_worker_and_one_that_raises_is_a_failure(ray_instance, tmp_path):
    def learn_or_die(sample, seed, time_limit):
        if sample.rows[0] == 1 and not (died := Path(tmp_path, "died")).exists():
            died.touch()
            os._exit(1)
        return MemberResult(Graph([], []), 1 / int(sample.rows[0]), 1, 1)

    learner = SimpleNamespace(prepare=dict, learn=learn_or_die)
    ensemble = Ensemble(learner, Blocks([1, 1, 1]), resamples=3, repeats=1, seed=0)
    with open_pool(2) as pool:
        ended = {task.id: each for task, each in ensemble.run(map(Task, ensemble.ids()), pool)}
    assert (tmp_path / "died").exists()
    assert ended[0, 0] == Failure("ZeroDivisionError: division by zero")
    assert [ended[0, number].result.score for number in (1, 2)] == [1, 0.5]
