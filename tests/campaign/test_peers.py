import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from distbn import InputError
from distbn.campaign.peers import PEERS
from distbn.campaign.peers.classes import dag_of_class
from distbn.campaign.peers.common import DISCRETE, GAUSSIAN
from distbn.graph.dag import Dag
from distbn.graph.equivalence import reversible_arcs
from tests.campaign.support import ASIA, measure, plan


def installed(name):
    try:
        PEERS[name].require()
    except InputError as error:
        pytest.skip(str(error))
    return PEERS[name]


def collider(rows=600):
    """Two causes of one effect, under names and labels that each library would refuse."""
    rng = np.random.default_rng(0)
    first, second = rng.integers(2, size=(2, rows))
    effect = np.where(rng.random(rows) < 0.9, first + second, rng.integers(3, size=rows))
    return pd.DataFrame(
        {
            "constant": "same",
            "my effect": np.array(["<5", "(1.5, 2]", None])[effect],
            "größe": pd.Categorical.from_codes(first, ["NA", "None", "never seen"]),
            "2nd, cause": second,
            "noise": rng.integers(2, size=rows),
        }
    )


def skeleton(arcs):
    return {frozenset(arc) for arc in arcs}


@pytest.mark.parametrize("name", [name for name in PEERS if DISCRETE in PEERS[name].scores])
def test_a_peer_finds_the_strong_arcs_and_times_its_search(name):
    found = installed(name)(collider(), score="bdeu" if name == "causal-learn-ges" else "bic")
    strong = skeleton([("größe", "my effect"), ("2nd, cause", "my effect")])
    assert strong <= skeleton(found.arcs) <= strong | skeleton([("größe", "2nd, cause")])
    assert found.seconds > 0


@pytest.mark.parametrize("name", ["pgmpy-hc", "pyagrum-tabu", "bnlearn-hc"])
def test_a_peer_obeys_the_parent_limit_under_another_score(name):
    arcs = installed(name)(collider(), score="bdeu", ess=10, max_parents=1).arcs
    children = [child for _, child in arcs]
    assert len(children) == len(set(children)) >= 2


def test_an_absent_r_says_what_to_install(monkeypatch):
    monkeypatch.setenv("RSCRIPT", "no-such-rscript")
    with pytest.raises(InputError, match="r-bnlearn"):
        PEERS["bnlearn-hc"](collider())


def test_a_score_that_the_library_lacks_is_refused():
    with pytest.raises(InputError, match="pgmpy-hc has no qnml"):
        PEERS["pgmpy-hc"](collider(), score="qnml")


def linear(rows=400):
    """a -> c <- b and c -> d, which the data direct, and e - f, which they cannot."""
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(rows, 6)), columns=list("dcabef"))
    frame["c"] += frame.a + frame.b
    frame["d"] += frame.c
    frame["f"] += frame.e
    return frame


@pytest.mark.parametrize("name", [name for name in PEERS if PEERS[name].gives_class])
def test_a_class_of_measurements_comes_back_as_one_of_its_dags(name):
    assert GAUSSIAN in PEERS[name].scores
    options = {"penalty": 2} if PEERS[name].takes_penalty else {"set": {"alpha": 0.001}}
    arcs = set(installed(name)(linear(), numbers=list("abcdef"), **options).arcs)
    assert arcs - {("a", "c"), ("b", "c"), ("c", "d")} in ({("e", "f")}, {("f", "e")})
    assert len(arcs) == 4


def weak_pair(rows=200):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 2)), columns=["a", "b"])
    return frame.assign(b=frame.b + frame.a / 4)


@pytest.mark.parametrize("name", ["causal-learn-ges", "flop"])
def test_a_peers_penalty_is_the_same_multiple_of_bics_as_ours(name):
    frame, peer = weak_pair(), installed(name)
    tie = -len(frame) * np.log(1 - frame.a.corr(frame.b) ** 2) / np.log(len(frame))
    found = [peer(frame, numbers=["a", "b"], penalty=tie * factor).arcs for factor in (0.95, 1.05)]
    assert list(map(len, found)) == [1, 0]


def test_a_campaign_gives_pc_its_level_and_no_score(tmp_path):
    installed("causal-learn-pc")
    entry = '{ algorithm = "causal-learn-pc", set = { alpha = [1e-9, 0.3] } }'
    strict, lax = measure(tmp_path, f'{ASIA}score = "qnml"\nalgorithms = {entry}')
    assert 0 < strict["arc_count"] < lax["arc_count"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('"flop"', "flop takes only measurements"),
        ('"causal-learn-ges"', "causal-learn-ges has no bic score for discrete .* only bdeu"),
        ('"causal-learn-ges", score = "bdeu", ess = 10', "causal-learn-ges has a fixed prior"),
        ('"causal-learn-ges", max_parents = 2', "causal-learn-ges takes no `max_parents`"),
        ('"bnlearn-pc", score = "bic"', "bnlearn-pc takes no `score`"),
        ('"bnlearn-pc", set = { alpha = 2 }', "alpha of bnlearn-pc should be less than 1"),
        ('"flop", set = { restart = 2 }', "Unknown setting of flop: 'restart'.*restarts"),
    ],
)
def test_what_a_peer_cannot_take_is_refused_by_name(tmp_path, entry, message):
    with pytest.raises(InputError, match=message):
        plan(tmp_path, f"{ASIA}algorithms = {{ algorithm = {entry} }}")


@pytest.mark.parametrize("name", ["causal-learn-pc", "causal-learn-ges", "flop"])
def test_a_mixed_table_is_refused(name):
    with pytest.raises(InputError, match=f"{name} takes (no mixture|only measurements)"):
        PEERS[name](linear().assign(group=[0, 1] * 200), numbers=list("abcdef"))


def test_an_absent_package_is_named_before_any_cell_runs(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "causallearn", None)
    with pytest.raises(InputError, match="pip install causal-learn"):
        plan(tmp_path, f'{ASIA}algorithms = "causal-learn-pc"')


def both_ways(*edges):
    return [*edges, *(edge[::-1] for edge in edges)]


def class_of(arcs, nodes=8):
    dag = Dag(map(str, range(nodes)), [(str(u), str(v)) for u, v in arcs])  # refuses a cycle
    return {*arcs, *((int(v), int(u)) for u, v in reversible_arcs(dag))}


class TestDagOfClass:
    def test_it_is_a_member_of_the_class(self):
        for seed in range(40):
            rng = np.random.default_rng(seed)
            pairs = combinations(rng.permutation(8).tolist(), 2)
            given = class_of([pair for pair in pairs if rng.random() < seed / 50])
            assert class_of(dag_of_class(given, seed)) == given

    def test_the_seed_and_no_columns_place_directs_an_edge(self):
        forwards = [dag_of_class(both_ways((0, 1)), seed) == [(0, 1)] for seed in range(100)]
        assert 35 < sum(forwards) < 65

    def test_contradictions_cost_no_edge_and_turn_no_other_arc(self):
        cycle, square = [(0, 1), (1, 2), (2, 0)], both_ways((4, 5), (5, 6), (6, 7), (7, 4))
        for seed in range(10):
            arcs = dag_of_class(given := [*cycle, (3, 0), (2, 4), *square], seed)
            assert class_of(arcs) and skeleton(arcs) == skeleton(given)
            assert {(3, 0), (2, 4)} <= set(arcs)

    def test_a_graph_that_is_no_class_gets_few_new_v_structures(self):
        ring = both_ways(*((node, (node + 1) % 6) for node in range(6)))
        for seed in range(10):
            children = [child for _, child in dag_of_class(ring, seed)]
            assert len(children) - len(set(children)) == 1
