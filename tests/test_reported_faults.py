"""Faults of the kinds that users of bnlearn, pgmpy and pyAgrum report, tried from the front door.

Other kinds are tested beside their code: hash seeds, column order and workers in
run/test_determinism.py, time limits and progress in run/test_learn.py and cli/test_learn.py,
the three distances in graph/test_metrics.py, and the Python peers' files in model/test_export.py.
"""

import os
import re
import shutil
import subprocess
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn import InputError
from distbn.registry import ALGORITHMS
from tests.model.networks import assert_same_network
from tests.support import as_frame, random_table

ROWS = 400


def noisy(values, seed):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(len(values)) < 0.85, values, rng.permutation(values))


def coin(seed, sides=("no", "yes")):
    return np.random.default_rng(seed).choice(sides, ROWS)


def pairs(network):
    return {"".join(sorted(arc)) for arc in network.arcs}


@pytest.fixture(scope="module")
def collider():
    """a -> c <- b, and c -> d: the data has a firm opinion on every direction."""
    a, b = coin(1, (0, 1)), coin(2, (0, 1))
    c = noisy(a + b, 3)
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": noisy(c, 4)})


def test_an_ordinary_large_table_converges():
    frame = as_frame(random_table(0, variables=30, rows=25_000, states=(15, 15), parents=2))
    result = distbn.learn(frame, workers=1)
    assert result.stopped_because == "converged"
    assert len(result.network.arcs) >= 15


def test_a_table_too_large_to_hold_is_refused_by_its_node():
    frame = pd.DataFrame({name: coin(n, range(20)) for n, name in enumerate("abcdez")})
    with pytest.raises(InputError, match=r"'z'.*64,000,000 probabilities"):
        distbn.learn(frame, knowledge={"required": [[name, "z"] for name in "abcde"]})


def test_a_blank_leaves_integer_labels_alone_and_is_counted(caplog):
    codes = coin(0, (1, 2, 10))
    frame = pd.DataFrame({"a": [None, *codes[1:]], "b": noisy(codes, 1)})
    assert frame["a"].dtype == float
    with caplog.at_level("INFO", "distbn"):
        kept, dropped = (distbn.learn(frame, missing=way).network for way in ("state", "drop"))
    assert kept.states("a") == ["1", "2", "10", "missing"]
    assert dropped.states("a") == dropped.states("b") == ["1", "2", "10"]
    assert "in 1 row: a (1)" in caplog.text
    assert "Dropped 1 row" in caplog.text


def test_ids_and_dates_are_named_and_can_be_kept(collider, caplog):
    frame = collider[:60].assign(key=range(60), day=pd.date_range("2020-01-01", periods=60))
    assert distbn.learn(frame).network.variables == list("abcd")
    assert "key (identifier), day (date or time)" in caplog.text
    assert len(distbn.learn(frame, categorical="day").network.states("day")) == 60


def test_raw_measurements_are_binned_openly(caplog):
    walk = np.random.default_rng(0).normal(size=(ROWS, 8)).cumsum(axis=1)
    with caplog.at_level("INFO", "distbn"):
        network = distbn.learn(pd.DataFrame(walk, columns=list("abcdefgh"))).network
    assert "Binned (quantile): a, b, c" in caplog.text
    assert pairs(network) == {"ab", "bc", "cd", "de", "ef", "fg", "gh"}


def test_a_disconnected_network_with_lone_nodes_is_saved_and_answers(tmp_path, caplog):
    a, c = coin(1), coin(2)
    columns = {"a": a, "b": noisy(a, 3), "c": c, "d": noisy(c, 4), "lone": coin(5), "same": "k"}
    distbn.learn(pd.DataFrame(columns)).save(tmp_path)
    network = distbn.load(tmp_path)
    assert pairs(network) == {"ab", "cd"}
    assert network.variables == sorted(network.to_pgmpy().nodes) == list(columns)
    assert network.query("b", {"c": "yes"}).to_dict() == pytest.approx(network.query("b").to_dict())
    answer = network.predict(pd.DataFrame({"a": ["yes", "maybe"]}), "b")
    assert answer["P(yes)"][0] > 0.8
    assert answer["P(yes)"][1] == pytest.approx(network.query("b")["yes"])
    assert "a ('maybe' never seen" in caplog.text


@pytest.fixture(scope="module")
def awkward():
    """Interval labels, accents, and variables named by numbers."""
    size = np.random.default_rng(0).normal(size=ROWS)
    town = noisy(np.where(size > 0, "Zürich, ZH", "東京"), 1)
    frame = pd.DataFrame({1: size, 2: town, "größe": noisy(size > 0.5, 2), "lone": coin(3)})
    knowledge = {"required": [[1, "größe"], [2, "größe"]]}
    return distbn.learn(frame, knowledge=knowledge)


def test_a_saved_network_keeps_commas_and_accents(awkward, tmp_path):
    awkward.save(tmp_path)
    assert "," in awkward.network.states("1")[1]
    assert_same_network(distbn.load(tmp_path), awkward.network)


def test_bnlearn_reads_our_files_and_we_read_its(awkward, tmp_path):
    rscript = shutil.which(os.environ.get("RSCRIPT") or "Rscript") or pytest.skip("no R")
    for name in ("ours.bif", "ours.txt"):
        awkward.network.export(tmp_path / name)
    script = """
        library(bnlearn)
        write.bif("theirs.bif", read.bif("ours.bif"))
        graph <- model2network(readLines("ours.txt", encoding = "UTF-8"))
        cat(nnodes(graph), narcs(graph))
    """
    done = subprocess.run([rscript, "-e", script], cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout.split() == [b"4", b"%d" % len(awkward.network.arcs)]
    ours, theirs = (distbn.load(tmp_path / f"{whose}.bif") for whose in ("ours", "theirs"))
    assert_same_network(theirs, ours, tolerance=1e-6)


AGAINST_THE_DATA = {
    "tiers": [["c", "d"], ["b"], ["a"]],
    "forbidden": list(permutations("cd")),  # no arcs inside the first tier
    "required": [["d", "b"]],
}


def assert_obedient(network):
    tier = {"c": 0, "d": 0, "b": 1, "a": 2}
    assert ("d", "b") in network.arcs
    assert all(tier[parent] < tier[child] for parent, child in network.arcs)


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "esl-ga+refine", ",".join(ALGORITHMS)])
def test_every_algorithm_obeys_tiers_that_oppose_the_data(algorithm, collider):
    options = {"generations": 3, "migrate_every": 1, "workers": 1}
    result = distbn.learn(collider, algorithm=algorithm, knowledge=AGAINST_THE_DATA, **options)
    assert_obedient(result.network)


@pytest.mark.parametrize("fusion", ["presence", "paper"])
def test_an_ensemble_obeys_them_too_and_its_graph_table_and_picture_agree(
    fusion, collider, tmp_path
):
    options = {"resamples": 7, "fusion": fusion, "workers": 1}
    result = distbn.learn_ensemble(collider, knowledge=AGAINST_THE_DATA, **options)
    assert_obedient(result.network)
    table = result.strengths.set_index(["from", "to"]).loc[result.network.arcs]
    assert (table["direction"] >= 0.5).all()
    result.network.export(tmp_path / "a.dot")
    drawn = re.findall(r'"(.)" -> "(.)" \[penwidth=([\d.]+)', (tmp_path / "a.dot").read_text())
    widths = {(parent, child): float(width) for parent, child, width in drawn}
    assert widths == pytest.approx((0.5 + 2.5 * table["strength"]).to_dict(), abs=0.006)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"knowledge": {"required": ["ab", "bc"]}}, "must be a list of .parent, child. pairs"),
        ({"knowledge": {"required": [list(arc) for arc in ("ab", "bc", "ca")]}}, "a -> b -> c"),
        ({"knowledge": {"required": [["a", "b"]], "tiers": [["b"], ["a"]]}}, "against the tiers"),
        ({"knowledge": {"whitelist": [["a", "b"]]}}, "'whitelist'.*required, forbidden"),
        ({"whitelist": [["a", "b"]]}, "Unknown option 'whitelist'"),
    ],
)
def test_contradictory_or_foreign_knowledge_is_refused(options, message, collider):
    with pytest.raises(InputError, match=message):
        distbn.learn(collider, **options)
