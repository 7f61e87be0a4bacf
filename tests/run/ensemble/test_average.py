"""Answers that average over an ensemble's members."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import distbn
from distbn.data.read import read_table
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.model.graph_set import FILE_NAME, format_graphs, parse_graphs
from tests.released.support import HERE
from tests.run.ensemble.support import learn

FRAME = distbn.load("asia").sample(300, seed=1)
VERSION_1 = Path(__file__).parent / "fixtures" / "graphs-v1.json"


@pytest.fixture(scope="module")
def result():
    return learn(FRAME)


def test_the_average_is_that_of_the_members_fitted_on_all_rows(result):
    names, table = result.network.variables, read_table(FRAME).table
    graphs = [member.result.graph for member in result._members]
    dags = [Dag(names, [(names[u], names[v]) for u, v in [*a, *b]]) for a, b in graphs]
    answers = [fit(table, dag).query("dysp", {"xray": "yes"}) for dag in dags]
    assert np.ptp(answers, axis=0).min() > 0.01
    found = result.network.query("dysp", {"xray": "yes"}, average=True)
    np.testing.assert_allclose(found, np.mean(answers, axis=0))


def test_an_interval_covers_the_graphs_too_and_is_the_same_from_the_folder(result, tmp_path):
    def asked(network, **options):
        return network.effect("smoke", "xray", interval=0.95, **options)

    result.save(tmp_path)
    assert_frame_equal(asked(distbn.load(tmp_path)), asked(result.network), check_exact=True)
    assert not asked(result.network).equals(asked(result.network, average=False))
    (tmp_path / FILE_NAME).write_bytes(b"torn")
    with pytest.raises(InputError, match=r"damaged.*--resume"):
        asked(distbn.load(tmp_path))


def test_members_of_em_keep_the_observed_rows_apart():
    blanks = FRAME[["smoke", "bronc"]].copy()
    blanks.loc[100:, "bronc"] = None
    graphs = parse_graphs(learn(blanks, missing="em", resamples=2)._graphs)
    families = [each for each in graphs.families if each.child == "bronc"]
    assert {(round(each.counts.sum()), each.rows.sum()) for each in families} == {(300, 100)}


def test_a_released_ensemble_says_how_to_get_an_interval(tmp_path):
    network = distbn.load(shutil.copytree(HERE / "0.1.0" / "ensemble", tmp_path / "run"))
    with pytest.raises(InputError, match="--resume"):
        network.query("label", interval=0.95)


def test_version_1_of_the_graphs_opens_whole():
    graphs = parse_graphs(gzip.compress(VERSION_1.read_bytes()))
    assert graphs.shares.tolist() == [0.75, 0.25]
    assert graphs.model(0).fixed == {("a", "b")}
    assert graphs.model(0).rows["b"].tolist() == [3, 5]
    assert graphs.model(1).tables["b"].tolist() == [4.5 / 11, 6.5 / 11]
    assert format_graphs(parse_graphs(format_graphs(graphs))) == format_graphs(graphs)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 99', "Upgrade distbn"),
        ("[0, 2]", "[0, 9]", "damaged"),
        ("[0, 2]", "[1, 2]", "damaged"),
        ("[4, 6]", "[4, 6, 1]", "damaged"),
        ("[4, 6]", "[4, -6]", "damaged"),
        ('"weight": 3', '"weight": 0', "damaged"),
    ],
)
def test_faulty_graphs_are_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_graphs(gzip.compress(VERSION_1.read_text().replace(old, new).encode()))
