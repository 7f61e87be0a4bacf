from pathlib import Path

import pytest

from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.model.load import load
from distbn.model.native import write_network
from distbn.model.network import model_of
from tests.model.networks import assert_same_network, awkward_network
from tests.support import random_table

VERSION_1 = Path(__file__).parent / "fixtures" / "network-v1.json"


def test_version_1_opens_whole():
    network = load(VERSION_1)
    assert list(model_of(network).variables.values()) == [
        Variable("age", ("<40", ">=40"), cuts=(40.0,)),
        Variable("cough", ("no", "yes")),
        Variable("größe", ("groß",)),
        Variable("smoker", ("no", "yes", "(missing)"), missing=2),
    ]
    assert model_of(network).variables["age"].na == ("-99",)
    assert network.arcs == [("age", "cough"), ("smoker", "cough")]
    assert network.probabilities("cough").loc[(">=40", "yes"), "yes"] == 0.6


def test_equal_networks_give_equal_bytes(tmp_path):
    write_network(model_of(load(VERSION_1)), tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == VERSION_1.read_bytes()


@pytest.mark.parametrize(
    "network", [awkward_network(), fit(random_table(0, variables=2), Dag(["v000", "v001"]))]
)
def test_nothing_is_lost(network, tmp_path):
    write_network(model_of(network), tmp_path / "network.json")
    assert_same_network(load(tmp_path / "network.json"), network)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  ]\n}", "", "damaged, or not JSON"),
        ('"distbn-network"', '"other"', "not a distbn network"),
        ('"version": 1', '"version": 3', "version 3.*Upgrade distbn"),
        ('"version": 1', '"version": "one"', "not a format version"),
        ('["age", "cough"]', '["cough", "smoker"]', "cycle"),
        ('["age", "cough"]', '["height", "cough"]', "height -> cough names an unknown variable"),
        ('"größe"', '"age"', "variable 'age' is given more than once"),
        ('["groß"]', "[]", "'größe' has 0 states"),
        ('["groß"]', "[1]", "damaged at variables.2.states.0"),
        ('["no", "yes"]', '["no", "no"]', "In 'cough', the state 'no'"),
        ('"missing": 2', '"missing": 3', "missing state of 'smoker'"),
        ("[40.0]", "[40.0, 50.0]", "'age' needs rising cuts"),
        ("[0.6, 0.4]", "[0.6, 0.3, 0.1]", "'age' has 3 probabilities.*call for 2"),
        ("[0.6, 0.4]", "[0.6, 0.6]", "'age', a distribution sums to 1.2"),
        ("[0.6, 0.4]", "[1.5, -0.5]", "'age' holds -0.5"),
        ("[0.6, 0.4]", "[NaN, 0.4]", "finite number"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(old, new, message, tmp_path):
    path = tmp_path / "faulty.json"
    path.write_text(VERSION_1.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=rf"Cannot read .*faulty\.json.*{message}"):
        load(path)
