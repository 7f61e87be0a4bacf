import json
import re

import numpy as np
import pyagrum
import pytest
from pgmpy.readwrite import UAIReader, UAIWriter

from distbn.errors import InputError
from distbn.model.formats.uai import parse_uai
from distbn.model.load import load
from distbn.model.network import Network
from tests.model.networks import awkward_network, joint, random_network
from tests.model.test_export import read_by_distbn, read_by_pyagrum, with_original_names

UAI = """BAYES
3
2 3 2
3
1 0
1 1  # a comment
3 1 0 2

2 0.4 0.6
3 0.2 0.3 0.5
12 1 0  .9 .1  .8 .2  .7 .3  .6 .4  .5 .5
"""


def test_the_last_variable_of_a_scope_varies_fastest():
    found = Network(parse_uai(UAI.encode())).probabilities("v2")["1"]
    assert (found["1", "0"], found["0", "1"], found["1", "2"]) == (0.1, 0.2, 0.5)


def test_the_mapping_gives_the_names_back(tmp_path):
    awkward_network().export(path := tmp_path / "network.uai")
    found = with_original_names(read_by_distbn(path), path)
    assert found.arcs == awkward_network().arcs
    assert found.probabilities("my var").equals(awkward_network().probabilities("my var"))


def test_pgmpy_reads_the_tables_as_factors(tmp_path):
    """Its reader of Markov networks follows the format, where that of Bayesian ones does not."""
    network = random_network(3, size=4, density=0.8)
    network.export(path := tmp_path / "network.uai")
    peer = UAIReader(string=path.read_text().replace("BAYES", "MARKOV")).get_model()
    product = np.prod(peer.get_factors())
    np.testing.assert_allclose(
        product.values.transpose(np.argsort(product.variables)), joint(network)
    )


def test_pyagrum_reads_a_tree_and_is_warned_of_otherwise(tmp_path, caplog):
    network = random_network(0, size=2, density=1)
    network.export(path := tmp_path / "tree.uai")
    assert "pyAgrum" not in caplog.text
    for node in read_by_pyagrum(path):
        expected = network.probabilities(f"v{node.variable.name}")
        np.testing.assert_allclose(node.probabilities.ravel(), expected.values.ravel(), atol=1e-6)
    load("cancer").export(path := tmp_path / "cancer.uai")
    assert "misreads UAI" in caplog.text
    assert (
        json.loads((tmp_path / "cancer.uai.names.json").read_text())["variables"]["v0"]["name"]
        == "Cancer"
    )
    peer = pyagrum.loadBN(str(path))
    assert peer.cpt("0")[{"2": 0, "3": 1}][0] == pytest.approx(0.05)  # that of the opposite row


def test_the_peers_own_orders_are_recognised(tmp_path):
    network = random_network(3, size=5, density=0.8)
    network.export(tmp_path / "ours.bif")
    pyagrum.saveBN(pyagrum.loadBN(str(tmp_path / "ours.bif")), str(tmp_path / "pyagrum.uai"))
    np.testing.assert_allclose(joint(load(tmp_path / "pyagrum.uai")), joint(network), atol=1e-5)
    UAIWriter(network.to_pgmpy()).write(str(tmp_path / "pgmpy.uai"))
    by_states = np.argsort(joint(network).shape, kind="stable")  # as pgmpy numbers them
    np.testing.assert_allclose(
        joint(load(tmp_path / "pgmpy.uai")), joint(network).transpose(by_states)
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("BAYES", "MARKOV", "a Markov network"),
        ("3 1 0 2", "3 1 0 3", "'3' for a variable, which must be from 0 to 2"),
        ("2 3 2", "2 3 999", "a number of states"),
        ("1 1  #", "1 0  #", "no probabilities for 'v1'"),
        (" .5 .5", "", "'v2' has 10 probabilities"),
        (".5 .5", ".5 .5 7", "goes on after the last table"),
        ("0.4 0.6", "0.4 0.9", "sums to 1.3"),
        (UAI[10:], "", "It ends where"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_uai(UAI.replace(old, new).encode())
