import numpy as np
import pandas as pd
import pytest

from distbn import InputError
from distbn.campaign.peers import PEERS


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


@pytest.mark.parametrize("name", PEERS)
def test_a_peer_finds_the_strong_arcs_and_times_its_search(name):
    found = installed(name)(collider())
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
