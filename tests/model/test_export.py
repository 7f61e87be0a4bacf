import json
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pyagrum
import pytest
from pgmpy.readwrite import (
    BIFReader,
    BIFWriter,
    NETReader,
    NETWriter,
    XDSLReader,
    XDSLWriter,
    XMLBIFReader,
    XMLBIFWriter,
)

from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.assemble import Node, assemble
from distbn.model.load import load
from distbn.model.network import Network, model_of
from tests.model.networks import assert_same_network, awkward_network, network_of
from tests.support import reference_file

PGMPY_READERS = {".bif": BIFReader, ".bifxml": XMLBIFReader, ".xdsl": XDSLReader, ".net": NETReader}
PGMPY_WRITERS = {".bif": BIFWriter, ".bifxml": XMLBIFWriter, ".xdsl": XDSLWriter, ".net": NETWriter}


def pgmpy_nodes(peer):
    for name in peer.nodes:
        cpd = peer.get_cpds(name)
        variable = Variable(name, tuple(cpd.state_names[name]))
        yield Node(variable, cpd.variables[1:], np.moveaxis(cpd.values, 0, -1))


def read_by_pgmpy(path):
    return pgmpy_nodes(PGMPY_READERS[path.suffix](str(path)).get_model())


def read_by_pyagrum(path):
    peer = pyagrum.loadBN(str(path))
    for name in peer.names():
        *parents, _ = reversed(peer.cpt(name).names)
        variable = Variable(name, tuple(peer.variable(name).labels()))
        # In XDSL it takes the first parent to vary fastest, where GeNIe means the last.
        parents = parents[::-1] if path.suffix == ".xdsl" else parents
        yield Node(variable, parents, peer.cpt(name).toarray().copy())


def read_by_distbn(path):
    model = model_of(load(path))
    for name, parents in model.dag.parents.items():
        yield Node(model.variables[name], parents, model.tables[name])


def with_original_names(nodes, path):
    """The network that a user gets by applying the mapping beside the file."""
    mapping = path.with_name(f"{path.name}.names.json")
    changed = json.loads(mapping.read_bytes())["variables"] if mapping.exists() else {}

    def name(safe):
        return changed[safe]["name"] if safe in changed else safe

    def restored(variable, parents, table):
        labels = changed[variable.name]["states"] if variable.name in changed else {}
        states = tuple(labels.get(state, state) for state in variable.states)
        return Node(Variable(name(variable.name), states), list(map(name, parents)), table)

    return Network(assemble([restored(*node) for node in nodes]))


def chain_of_keywords():
    words = [
        "defaulted",
        "default",
        "table1",
        "type",
        "A",
        "a",
        "node",
        "anode",
        "data",
        "1",
        "tab\tand  spaces",
    ]
    variables = [Variable(word, (word, "2", "01")) for word in words]
    return network_of(variables, Dag(words, pairwise(words)), np.random.default_rng(0))


NETWORKS = {"awkward": awkward_network, "chain": chain_of_keywords, "child": lambda: load("child")}


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("suffix", PGMPY_READERS)
@pytest.mark.parametrize("read", [read_by_distbn, read_by_pgmpy, read_by_pyagrum])
def test_an_export_loads_back_whole(read, suffix, name, tmp_path):
    network, path = NETWORKS[name](), tmp_path / f"network{suffix}"
    network.export(path)
    # pyAgrum reads BIF in single precision.
    tolerance = 1e-6 if read is read_by_pyagrum else 1e-15
    assert_same_network(with_original_names(read(path), path), network, tolerance)


def test_pyagrum_transposes_genies_own_xdsl_as_it_does_ours(tmp_path, caplog):
    genie = reference_file("networks/credit.xdsl")
    peer, network = pyagrum.loadBN(str(genie)), load(genie)
    found, stated = peer.cpt("Future Income"), network.probabilities("FutureIncome")
    assert found.names[1:] == ("Worth", "Profession")  # the file's order; the first is fastest
    rows = [found[dict(zip(stated.index.names, row, strict=True))] for row in stated.index]
    assert not np.allclose(rows, stated)
    assert np.allclose(found.toarray().ravel(), table_in_file(genie, "FutureIncome"))
    with caplog.at_level("INFO", "distbn"):
        network.export(tmp_path / "credit.xdsl")
    assert "For pyAgrum, export BIF" in caplog.text


def table_in_file(path, name):
    text = ElementTree.parse(path).findtext(f"nodes/cpt[@id='{name}']/probabilities")
    return list(map(float, text.split()))


def write_by_pyagrum(bif, path):
    pyagrum.saveBN(pyagrum.loadBN(str(bif)), str(path))


def write_by_pgmpy(bif, path):
    PGMPY_WRITERS[path.suffix](load(bif).to_pgmpy()).write(str(path))


@pytest.mark.parametrize("suffix", PGMPY_WRITERS)
@pytest.mark.parametrize("write", [write_by_pgmpy, write_by_pyagrum])
def test_what_a_peer_writes_is_read(write, suffix, tmp_path):
    load("child").export(tmp_path / "ours.bif")
    write(tmp_path / "ours.bif", tmp_path / f"theirs{suffix}")
    assert_same_network(load(tmp_path / f"theirs{suffix}"), load(tmp_path / "ours.bif"), 1e-5)


@pytest.mark.parametrize("read", [read_by_pgmpy, read_by_pyagrum])
def test_a_constant_gets_a_second_state_in_bif(read, tmp_path, caplog):
    variables = [Variable("k", ("only",)), Variable("x", ("no", "yes"))]
    network = network_of(variables, Dag("kx", [("k", "x")]), np.random.default_rng(0))
    network.export(tmp_path / "k.bif")
    found = with_original_names(read(tmp_path / "k.bif"), tmp_path / "k.bif")
    assert found.query("k").to_dict() == {"only": 1, "not_only": 0}
    assert list(found.query("x")) == pytest.approx(list(network.query("x")))
    assert "second state, of probability 0, in: k" in caplog.text


def test_to_pgmpy_keeps_names_labels_and_isolated_nodes():
    peer = awkward_network().to_pgmpy()
    assert peer.check_model()
    assert_same_network(Network(assemble(list(pgmpy_nodes(peer)))), awkward_network())


def test_only_what_a_format_cannot_hold_is_renamed(tmp_path):
    network = load("child")
    network.export(tmp_path / "child.bif")
    exported = load(tmp_path / "child.bif")
    assert exported.variables == network.variables
    assert exported.states("CO2Report") == ["lt_7_5", "ge_7_5"]
    assert exported.states("Sick") == network.states("Sick")
    for suffix in [".xmlbif", ".json"]:
        awkward_network().export(tmp_path / f"awkward{suffix}")
        assert_same_network(load(tmp_path / f"awkward{suffix}"), awkward_network())
    assert [path.name for path in tmp_path.glob("*.names.json")] == ["child.bif.names.json"]


def test_the_model_string_has_every_node(tmp_path):
    names = ["a", "b c", "d:e", "alone"]
    dag = Dag(names, [("a", "d:e"), ("b c", "d:e")])
    variables = [Variable(name, ("<5", ">=5")) for name in names]
    network_of(variables, dag, np.random.default_rng(0)).export(tmp_path / "model.txt")
    assert (tmp_path / "model.txt").read_text() == "[a][alone][b c][d_e|a:b c]\n"
    mapping = json.loads((tmp_path / "model.txt.names.json").read_bytes())
    assert {safe: each["name"] for safe, each in mapping["variables"].items()} == {"d_e": "d:e"}


def test_overwriting_is_asked_for_and_removes_a_stale_mapping(tmp_path):
    path = tmp_path / "network.bif"
    load("child").export(path)
    with pytest.raises(InputError, match="already exists"):
        load("asia").export(path)
    assert len(load(path).variables) == 20
    load("asia").export(path, overwrite=True)
    assert len(load(path).variables) == 8
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "message"), [("a.dne", "extension '.dne'"), ("", "is a folder")])
def test_a_bad_destination_is_refused(name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load("asia").export(tmp_path / name)


def test_a_uri_does_not_become_a_local_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="Write a local file"):
        load("asia").export("s3://bucket/asia.bif")
    assert not list(tmp_path.iterdir())
