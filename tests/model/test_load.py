import gzip

import pytest

from distbn.errors import InputError
from distbn.model.load import load, standard_networks
from distbn.model.native import write_network
from distbn.model.network import model_of
from tests.model.networks import assert_same_network, random_network


@pytest.mark.parametrize(
    ("name", "variables", "arcs"),
    [("Alarm", 37, 46), ("child", 20, 25), ("link", 724, 1125), ("munin", 1041, 1397)],
)
def test_standard_networks_load_by_name(name, variables, arcs):
    network = load(name)
    assert (len(network.variables), len(network.arcs)) == (variables, arcs)


def test_a_runs_folder_and_its_file_load(tmp_path):
    network = random_network(0)
    write_network(model_of(network), tmp_path / "network.json")
    assert_same_network(load(tmp_path), network)
    assert_same_network(load(str(tmp_path / "network.json")), network)


def test_a_plain_file_loads_like_a_gzipped_one(tmp_path):
    (tmp_path / "ASIA.BIF").write_bytes(gzip.decompress(standard_networks()["asia"].read_bytes()))
    assert_same_network(load(tmp_path / "ASIA.BIF"), load("asia"))


def test_a_run_named_like_a_standard_network_wins_with_a_warning(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "asia").mkdir()
    assert len(load("asia").variables) == 8
    write_network(model_of(random_network(0, size=3)), tmp_path / "asia" / "network.json")
    assert len(load("./asia").variables) == 3
    assert not caplog.text
    assert len(load("asia").variables) == 3
    assert "not the standard network asia" in caplog.text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("alarn", "Did you mean 'alarm'"),
        ("alarm.bif", "alarm.bif does not exist"),
        ("runs/alarm", "does not exist"),
        (".", "holds no network.json"),
        ("data.csv", r"ends in one of \.json, \.bif"),
        ("text.bif.gz", "not gzip"),
    ],
)
def test_a_bad_source_is_refused(source, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["data.csv", "text.bif.gz"]:
        (tmp_path / name).write_text("a,b\n")
    with pytest.raises(InputError, match=message):
        load(source)
