import csv

import pandas as pd
import pytest

from distbn.data.read import read_table
from distbn.model.load import load
from distbn.model.network import model_of
from tests.model.networks import awkward_network
from tests.support import ROOT, call_distbn


def sample(network, out, *options):
    return call_distbn("sample", network, "--rows", 2000, "--out", out, *options)


@pytest.mark.parametrize("name", ["rows.csv", "rows.csv.gz", "rows.parquet"])
def test_a_sample_reads_back_with_its_labels(name, tmp_path):
    awkward_network().export(tmp_path / "network.json")
    assert sample(tmp_path, tmp_path / name).returncode == 0
    table = read_table(tmp_path / name).table
    expected = awkward_network().sample(2000)
    assert set(table.names) == set(expected)
    for variable, codes in zip(table.variables, table.codes, strict=True):
        assert [variable.states[code] for code in codes] == list(expected[variable.name])


def test_bins_and_missing_values_read_back(tmp_path):
    network = ROOT / "tests" / "model" / "fixtures" / "network-v1.json"
    sample(network, tmp_path / "rows.csv")
    for variable in read_table(tmp_path / "rows.csv").table.variables:
        original = model_of(load(network)).variables[variable.name]
        assert variable.missing == original.missing
        assert set(variable.states[: variable.missing]) == set(original.states[: original.missing])


def test_a_label_that_reads_as_missing_gets_a_notice(tmp_path):
    out = tmp_path / "rows.csv"
    assert "--na ''" in sample("pathfinder", out).stderr
    (variable,) = read_table(out, na="").table.select(["F100"]).variables
    assert "NA" in variable.states


def test_no_cell_is_a_formula(tmp_path):
    awkward_network().export(tmp_path / "network.json")
    assert "'=1+1'" in sample(tmp_path, tmp_path / "rows.csv").stderr
    with (tmp_path / "rows.csv").open(encoding="utf-8", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {cell for cell in cells if cell[0] in "=+-@"} == {"-1", "+"}


def test_a_file_is_replaced_only_when_asked(tmp_path):
    out = tmp_path / "rows.csv"
    sample("asia", out)
    refused = sample("asia", out, "--seed", 1)
    assert (refused.returncode, "--overwrite" in refused.stderr) == (2, True)
    assert pd.read_csv(out).to_dict() == load("asia").sample(2000, seed=0).to_dict()
    sample("asia", out, "--seed", 1, "--overwrite")
    assert pd.read_csv(out).to_dict() == load("asia").sample(2000, seed=1).to_dict()


def test_an_unknown_extension_is_refused(tmp_path):
    done = sample("asia", tmp_path / "rows.xlsx")
    assert (done.returncode, ".csv.gz" in done.stderr) == (2, True)
    assert not list(tmp_path.iterdir())
