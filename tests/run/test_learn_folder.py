"""The files of a run, and a stored run of format version 1, which every release must open."""

import json
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import distbn

STORED = Path(__file__).parent / "fixtures" / "learn-v1"
FRAME = pd.read_csv(STORED / "data.csv")


@pytest.fixture(scope="module")
def result():
    return distbn.learn(STORED / "data.csv", islands=2, generations=2, seed=7)


@pytest.fixture
def folder(result, tmp_path):
    result.save(tmp_path / "new" / "run")
    return tmp_path / "new" / "run"


def record_in(folder):
    return json.loads((folder / "run.json").read_text(encoding="utf-8"))


def test_the_folder_holds_the_promised_files_and_no_drafts(folder):
    promised = {"network.json", "arcs.csv", "run.json", "history.parquet", "report.html"}
    assert {path.name for path in folder.iterdir()} == promised


def test_the_network_and_its_arcs(result, folder):
    network = distbn.load(folder)
    assert network.arcs == result.network.arcs != []
    for name in FRAME:
        assert network.probabilities(name).equals(result.network.probabilities(name))
    lines = (folder / "arcs.csv").read_text().splitlines()
    assert lines == ["from,to", *map(",".join, network.arcs)]


def test_the_record(result, folder):
    record = record_in(folder)
    for key in ("score", "seconds", "evaluations", "stopped_because", "settings"):
        assert record[key] == getattr(result, key)
    given = {"islands": 2, "generations": 2, "seed": 7}
    defaults = {"algorithm": "order-ga", "score": "bic", "topology": "ring", "workers": 1}
    assert record["settings"].items() >= (given | defaults).items()
    assert record["versions"]["distbn"] == distbn.__version__


def test_the_hash_tells_tables_apart(folder, tmp_path):
    distbn.learn(FRAME[1:], generations=1).save(tmp_path / "other")
    assert record_in(folder)["data"]["sha256"] != record_in(tmp_path / "other")["data"]["sha256"]


def test_the_history(result, folder):
    history = pd.read_parquet(folder / "history.parquet")
    pd.testing.assert_frame_equal(history, result.history)
    assert (
        ",".join(history.columns[:8])
        == "epoch,island,algorithm,best,evaluations,immigrants,host,pid"
    )
    assert history[["epoch", "island"]].to_numpy().tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_saving_over_a_run_is_refused(folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(distbn.InputError, match="already holds a run"):
        distbn.learn(FRAME, algorithm="hc").save(folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_stored_run_still_opens():
    record, history = record_in(STORED), pd.read_parquet(STORED / "history.parquet")
    assert (record["format"], record["version"]) == ("distbn run", 1)
    assert distbn.score(STORED, STORED / "data.csv") == pytest.approx(record["score"])
    assert history.best.max() == record["score"]


def test_todays_files_keep_every_field_of_the_stored_run(folder):
    def fields(value, path=()):
        yield path, type(value)
        for key in value if isinstance(value, dict) and path != ("settings", "set") else ():
            yield from fields(value[key], (*path, key))

    assert set(fields(record_in(STORED))) <= set(fields(record_in(folder)))
    stored, today = (pq.read_schema(each / "history.parquet") for each in (STORED, folder))
    assert all(today.field(field.name).type == field.type for field in stored)
