"""`max_evaluations` in whole runs. tests/search/test_contract.py tries each algorithm alone."""

import signal
from contextlib import nullcontext
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

import distbn
from cluster.threads import ThreadPool
from distbn.data.read import read_table
from distbn.extend import Algorithm, Score
from distbn.graph.dag import Dag
from distbn.registry import find_score
from distbn.run.learn import LearnJob
from distbn.scoring.graphs import score_dag
from distbn.search.curve import recording
from tests.campaign.support import measure
from tests.cluster.jobs import comparable
from tests.scoring.measured import random_columns
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(seed=11, variables=12, rows=300))
TABLE = read_table(FRAME).table
NUMBERS = pd.DataFrame(random_columns(1, [0] * 12)[0])
RUNS = {
    "a team": (FRAME, {"islands": 5, "max_evaluations": 9000}),
    "a team that divides its first climb": (FRAME, {"islands": 5, "max_evaluations": 2500}),
    "several algorithms": (
        FRAME,
        {
            "algorithm": "order-ga,tabu,esl-ga,pc-pso+refine",
            "islands": 6,
            "generations": 50,
            "set": {"population": 5},
            "max_evaluations": 20_000,
        },
    ),
    "measurements": (NUMBERS, {"numeric": "gaussian", "islands": 3, "max_evaluations": 30_000}),
}


class Greedy(Algorithm):
    """It asks for many families before it evaluates its one network."""

    generations = 1

    def step(self):
        graph = self.required.copy()
        for child in range(1, len(self.names)):
            scores = [self.local_score(child, [parent]) for parent in range(child)]
            graph[np.argmax(scores), child] = True
        self.evaluate(graph)


class Endless(Algorithm):
    """It checks that it is never called with the state of a step that was ended."""

    def start(self):
        self.whole = True

    def step(self):
        assert self.whole
        self.whole = False
        for _ in range(5):
            self.evaluate(self.repair(self.rng.random(self.allowed.shape) < 0.3))
        self.whole = True

    def receive(self, graph, score):
        assert self.whole
        self.evaluate(graph)


class Counted(Score):
    families: ClassVar[set] = set()

    def local_score(self, child, parents):
        self.families.add((self.names[child], frozenset(self.names[each] for each in parents)))
        return -float((child + sum(parents)) % 5)


@pytest.mark.parametrize("run", RUNS)
def test_neither_workers_nor_a_resume_change_the_result(run, tmp_path, monkeypatch):
    frame, options = RUNS[run]
    alone = distbn.learn(frame, workers=1, **options)
    assert 0.95 < alone.evaluations / options["max_evaluations"] <= 1
    assert alone.stopped_because == "evaluations"

    with pytest.raises(KeyboardInterrupt):
        distbn.learn(
            frame, out=tmp_path, progress=lambda _: signal.raise_signal(signal.SIGINT), **options
        )
    monkeypatch.setattr(LearnJob, "open_pool", lambda _: nullcontext(ThreadPool(3)))
    assert comparable(distbn.learn(frame, **options)) == comparable(alone)
    for _ in range(2):  # the second time, every island has been refused
        resumed = distbn.learn(frame, out=tmp_path, resume=True, **options)
        assert (resumed.network.arcs, resumed.evaluations) == (
            alone.network.arcs,
            alone.evaluations,
        )


@pytest.mark.parametrize("algorithm", ["order-ga", "tabu", "k2", "bvd-mpso+refine"])
def test_no_more_families_are_computed_than_are_counted(algorithm):
    Counted.families.clear()
    result = distbn.learn(FRAME, algorithm=algorithm, score=Counted, max_evaluations=60, workers=1)
    reported = len(result.network.arcs)  # the loss without each arc
    assert 30 < len(Counted.families) <= result.evaluations + reported


@pytest.mark.parametrize(("budget", "islands"), [(1000, 1), (50_000, 3), (10**30, 16)])
def test_a_small_budget_has_fewer_islands_by_default(budget, islands):
    result = distbn.learn(FRAME, max_evaluations=budget, generations=1, workers=1)
    assert result.settings["islands"] == islands


def test_a_budget_too_small_for_one_network_is_named(caplog):
    knowledge = {"required": [["v000", "v001"]]}
    result = distbn.learn(FRAME, max_evaluations=20, knowledge=knowledge)
    assert "20 is too small to score one network. With its start, that takes 24" in caplog.text
    assert (result.network.arcs, result.stopped_because) == ([("v000", "v001")], "evaluations")


def test_a_tree_on_few_tests_keeps_only_the_arcs_that_gain():
    result = distbn.learn(FRAME, algorithm="mwst", max_evaluations=25)
    assert 0 < len(result.network.arcs) < 11
    for arc in result.network.arcs:
        others = [each for each in result.network.arcs if each != arc]
        assert score_dag(TABLE, Dag(TABLE.names, others), find_score("bic")) < result.score


def test_a_plugin_that_is_ended_before_its_first_network_gets_one_from_its_families():
    result = distbn.learn(FRAME, algorithm=Greedy, max_evaluations=60)
    assert (result.evaluations, result.stopped_because) == (60, "evaluations")
    assert result.network.arcs
    assert result.score == distbn.score(result.network, FRAME)


@pytest.mark.parametrize("budget", [250, 280])  # which end in `step`, and in `receive`
def test_a_plugin_starts_again_when_a_larger_budget_resumes_it(budget, tmp_path):
    options = {"algorithm": Endless, "islands": 2, "workers": 1, "out": tmp_path}
    first = distbn.learn(FRAME, max_evaluations=budget, **options)
    second = distbn.learn(FRAME, max_evaluations=900, resume=True, **options)
    assert first.evaluations <= budget < second.evaluations <= 900
    assert second.score >= first.score


def test_the_rounds_of_em_share_a_budget():
    frame = FRAME.iloc[:, :6].mask(np.random.default_rng(0).random((300, 6)) < 0.1)
    result = distbn.learn(frame, algorithm="hc", missing="em", max_evaluations=150)
    assert (result.stopped_because, len(result._record["em_rounds"]) > 1) == ("evaluations", True)
    assert 120 < result.evaluations <= 150


@pytest.mark.parametrize(("budget", "members"), [(100, 1), (500, 3), (2000, 4)])
def test_the_members_of_an_ensemble_share_a_budget(budget, members):
    result = distbn.learn_ensemble(FRAME, resamples=4, max_evaluations=budget, workers=1)
    assert (result.members, result.stopped_because) == (members, "resamples")
    assert budget - 12 * members <= result.evaluations <= budget


def test_an_ensemble_pays_for_the_network_that_fills_its_blanks():
    frame = FRAME.iloc[:, :4].mask(np.random.default_rng(0).random((300, 4)) < 0.1)
    result = distbn.learn_ensemble(frame, missing="em", resamples=2, max_evaluations=200, workers=1)
    assert result.history["evaluations"].sum() < result.evaluations <= 200


@pytest.mark.parametrize("algorithm", ["mopso-bn", "mopso-bn+refine"])
@pytest.mark.parametrize("budget", [3, 340])
def test_classifiers_keep_a_budget_of_networks(algorithm, budget):
    options = {"algorithm": algorithm, "max_evaluations": budget, "workers": 1}
    result = distbn.learn_pareto(FRAME.iloc[:, :6], target="v000", **options)
    assert (result.evaluations, result.stopped_because) == (budget, "evaluations")


@pytest.mark.parametrize("run", ["a team", "measurements"])
def test_recording_a_curve_changes_no_result(run):
    frame, options = RUNS[run]
    with recording() as curve:
        recorded = distbn.learn(frame, workers=1, **options)
    assert comparable(recorded) == comparable(distbn.learn(frame, workers=1, **options))
    assert sum(gain.generation == 1 for gain in curve.gains) > 5


def test_a_cell_has_a_curve_from_within_its_first_generation(tmp_path):
    spec = 'networks = "child"\nrows = 300\nseeds = 1\nmax_evaluations = 1000\n'
    for cell in measure(
        tmp_path, spec + 'algorithms = ["order-ga", "hc", "k2", "bnc-pso", "aco-b"]'
    ):
        counts, seconds, scores = (
            [point[axis] for point in cell["trace"]] for axis in ("evaluations", "seconds", "score")
        )
        assert len(set(counts)) >= 3
        assert (counts, seconds, scores) == (sorted(counts), sorted(seconds), sorted(scores))
        assert counts[0] == 20
        assert counts[-1] <= cell["evaluations"] <= 1000
        assert scores[-1] == pytest.approx(cell["score"], abs=1e-3)
