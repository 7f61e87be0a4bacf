"""Different algorithms on the islands of one run."""

import pytest

import distbn
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(seed=5, variables=14, rows=600))
MIXED = "esl-ga,bvd-mpso,op-pso-de"


def test_algorithms_are_dealt_in_turn_under_one_score():
    result = distbn.learn(FRAME, algorithm=MIXED, islands=5, generations=4, migrate_every=2)
    last = result.history.query("epoch == 1")
    assert last.algorithm.tolist() == ["esl-ga", "bvd-mpso", "op-pso-de", "esl-ga", "bvd-mpso"]
    assert (last.immigrants > 0).all()
    assert result.settings["score"] == "bic"
    assert result.score == distbn.score(result.network, FRAME)


@pytest.mark.parametrize("host", ["esl-ga", "bvd-mpso", "op-pso-de", "bnc-pso", "k2"])
def test_a_host_gains_from_another_algorithms_migrants(host):
    def best_of_host(topology):
        options = {"islands": 2, "generations": 2, "migrate_every": 1, "topology": topology}
        history = distbn.learn(FRAME, algorithm=[host, "order-ga"], **options).history
        return history.query("island == 0").best.max()

    assert best_of_host("ring") > best_of_host("none")


def test_each_algorithm_keeps_its_own_budget_and_settings():
    settings = {"population": 8, "esl-ga.population": 6, "bvd-mpso.generations": 130, "kicks": 5}
    result = distbn.learn(FRAME, algorithm="esl-ga+refine,bvd-mpso", set=settings)
    used = result.settings["set"]
    assert (used["esl-ga+refine"]["population"], used["bvd-mpso"]["population"]) == (6, 8)
    assert result.history.groupby("island").generation.max().tolist() == [100, 130]


@pytest.mark.slow
def test_ray_gives_the_same_network(ray_instance):
    options = {"algorithm": f"{MIXED},pc-pso+refine", "generations": 6, "migrate_every": 2}
    here, there = (distbn.learn(FRAME, workers=workers, **options) for workers in (1, 2))
    columns = ["island", "best", "evaluations", "immigrants"]
    assert here.history[columns].equals(there.history[columns])
    assert here.network.arcs == there.network.arcs
    assert there.history.pid.nunique() == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": MIXED, "islands": 2}, "3 algorithms need at least as many --islands"),
        ({"algorithm": "order-ga+refine"}, "refines every network already"),
        ({"algorithm": "esl-ga+refin"}, "Unknown algorithm 'esl-ga\\+refin'"),
        ({"algorithm": MIXED, "set": {"esl-ga.inertia": 1}}, "setting of esl-ga: 'inertia'"),
        ({"algorithm": MIXED, "set": {"k2.order": "a"}}, "Unknown algorithm in --set: 'k2'"),
        ({"algorithm": "esl-ga", "set": {"kicks": 3}}, "Unknown setting of esl-ga: 'kicks'"),
        ({"algorithm": "op-pso-de", "set": {"opposition": "x"}}, "opposition .* 'transpose'"),
    ],
)
def test_a_faulty_line_up_is_refused(options, message):
    with pytest.raises(distbn.InputError, match=message):
        distbn.learn(FRAME, **options)
