"""Members as Ray tasks."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from cluster.opening import open_pool
from cluster.pool import Failure
from distbn.run import members
from ensemble.graphs import Graph
from ensemble.members import Ensemble, MemberResult, Task
from ensemble.resampling import Blocks
from tests.run.ensemble.support import learn, outcome

pytestmark = pytest.mark.usefixtures("ray_instance")


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "esl-ga+refine", "knowledge": {"required": [("v001", "v000")]}},
        {"algorithm": "esl-ga", "fusion": "paper", "repeats": 2, "generations": 3},
    ],
)
def test_two_workers_give_what_one_does(options):
    alone, shared = learn(**options), learn(workers=2, **options)
    assert outcome(shared) == outcome(alone)
    assert os.getpid() not in set(shared.history.pid)


def test_two_workers_give_the_interval_that_one_does():
    network = learn().network
    alone, shared = (network.effect("v000", "v001", interval=0.95, workers=n) for n in (1, 2))
    assert shared.equals(alone)


def test_the_first_member_tells_whether_the_rest_are_worth_ray(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    here = learn(workers=None)
    monkeypatch.setattr(members, "RAY_SECONDS", 0)
    moved = learn(workers=None)
    assert set(here.history.pid) == {os.getpid()}
    assert (moved.history.pid == os.getpid()).tolist() == [True] + [False] * 7
    assert outcome(moved) == outcome(here)


def test_a_member_outlives_a_lost_worker_and_one_that_raises_is_a_failure(tmp_path):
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
