"""Campaigns on measurements that stay numbers."""

import pandas as pd
import pytest

import distbn
from tests.campaign.support import measure, plan
from tests.campaign.test_peers import installed
from tests.measured import ARCS, study

TABLE = 'numeric = "gaussian"\ndata = { file = "study.csv", truth = "arcs.csv" }\n'


@pytest.fixture
def folder(tmp_path):
    study(300).to_csv(tmp_path / "study.csv", index=False)
    pd.DataFrame(ARCS, columns=["from", "to"]).to_csv(tmp_path / "arcs.csv", index=False)
    return tmp_path


def test_the_penalty_holds_for_the_search_and_for_the_scores(folder):
    (cell,) = measure(folder, TABLE + 'penalty = 3\nalgorithms = "order-ga"')
    options = {"numeric": "gaussian", "score": "bic", "penalty": 3}
    assert cell["score"] == pytest.approx(distbn.learn(study(300), **options).score)
    assert cell["true_score"] == pytest.approx(distbn.score(ARCS, study(300), **options))
    assert cell["trace"][-1]["score"] == pytest.approx(cell["score"])


def test_a_penalty_makes_other_cells(folder):
    grids = [plan(folder, f'{TABLE}{line}\nalgorithms = "hc"').grid for line in ("", "penalty = 2")]
    assert grids[0].datasets[0].key != grids[1].datasets[0].key


def test_a_stored_network_is_sampled(folder):
    distbn.fit(ARCS, study(2000), numeric="gaussian", out=folder / "true")
    spec = 'networks = "true"\nrows = 600\ntest_rows = 300\nscore = "bic-pooled"\n'
    entries = '["order-ga", { ensemble = "hc", resamples = 2, resampling = "fresh" }]'
    search, ensemble = measure(folder, f"{spec}algorithms = {entries}")
    assert search["shd_skeleton"] == 0
    assert ensemble["held_out_log_likelihood"] == pytest.approx(
        search["held_out_log_likelihood"], abs=0.5
    )


def test_a_target_gets_the_error_of_its_kind(folder):
    tables = (
        '[{ file = "study.csv", target = "ill", folds = 2 }, '
        '{ file = "study.csv", name = "m", target = "marker", binning = "quantile", folds = 2 }]'
    )
    cells = measure(folder, f'numeric = "gaussian"\ndata = {tables}\nalgorithms = "hc"')
    assert [each["error"] < 0.2 for each in cells if "error" in each] == [True, True]
    assert [each["rmse"] for each in cells if "rmse" in each] == pytest.approx([1, 1], abs=0.2)


@pytest.mark.parametrize("peer", ["bnlearn-hc", "pgmpy-hc"])
def test_a_peer_gets_the_numbers(folder, peer):
    installed(peer)
    spec = 'numeric = "gaussian"\ndata = { file = "study.csv", columns = ["age", "dose", "noise"] }'
    (cell,) = measure(folder, f'{spec}\nalgorithms = "{peer}"')
    assert list(map(sorted, cell["arcs"])) == [["age", "dose"]]


def test_bnlearn_gets_a_mixed_table_and_the_penalty(folder):
    installed("bnlearn-hc")
    usual, high = measure(
        folder, TABLE + 'algorithms = { algorithm = "bnlearn-hc", penalty = [1, 100] }'
    )
    assert usual["arc_count"] >= 4 and high["arc_count"] == 0


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('algorithms = "pyagrum-hc"', "pyagrum-hc takes no measurements"),
        ('algorithms = "pgmpy-hc"\npenalty = 2', "pgmpy-hc takes no penalty"),
        ('algorithms = "hc"\nscore = "bdeu"', "bdeu does not apply"),
    ],
)
def test_what_cannot_take_them_is_refused_by_name(folder, lines, message):
    with pytest.raises(distbn.InputError, match=message):
        plan(folder, TABLE + lines)
