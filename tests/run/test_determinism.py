"""The same data, settings and seed give the same network."""

import json
import os

import pandas as pd
import pyarrow as pa
import pytest

import distbn
from distbn.model.native import format_network
from distbn.model.network import model_of
from tests.scoring.measured import random_columns
from tests.support import as_frame, random_table, run_distbn

# Too large to solve in these generations, so that any stray difference shows in the result.
FRAME = as_frame(random_table(seed=1, variables=60, rows=300))
LARGE = as_frame(random_table(seed=1, variables=260, rows=200))
OPTIONS = {"generations": 5, "migrate_every": 2}


def story(result):
    """All that may not depend on where, or from what kind of file, a run was made."""
    history = result.history.assign(sources=result.history.sources.map(list))
    varying = ["host", "pid", "seconds", "cpu_seconds"]
    return result.network.arcs, history.drop(columns=varying).to_dict("list")


@pytest.fixture(scope="module")
def reference():
    return distbn.learn(FRAME, workers=1, **OPTIONS)


def test_another_seed_gives_another_network(reference):
    assert distbn.learn(FRAME, seed=1, **OPTIONS).network.arcs != reference.network.arcs


@pytest.mark.parametrize("algorithm", ["order-ga", "tabu", "esl-ga"])
def test_the_order_of_columns_and_rows(algorithm):
    shuffled = FRAME.sample(frac=1, axis="columns", random_state=0).sample(frac=1, random_state=0)
    first, second = (distbn.learn(f, algorithm=algorithm, **OPTIONS) for f in (FRAME, shuffled))
    assert story(first) == story(second)


def test_the_kind_of_source(reference, tmp_path):
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    FRAME.to_csv(tmp_path / "data.csv.gz", index=False)
    FRAME.to_parquet(tmp_path / "data.parquet")
    for source in [*tmp_path.iterdir(), pa.Table.from_pandas(FRAME), FRAME.astype("category")]:
        assert story(distbn.learn(source, **OPTIONS)) == story(reference)


def test_the_hash_seed(tmp_path):
    knowledge = tmp_path / "knowledge.toml"
    knowledge.write_text('required = [["v001", "v002"], ["v003", "v002"], ["v002", "v009"]]')
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    here = distbn.learn(FRAME, knowledge=knowledge, generations=2)
    for seed in "12":
        arguments = "data.csv", "--out", seed, "--knowledge", knowledge, "--generations", 2
        done = run_distbn("learn", *arguments, "--json", cwd=tmp_path, PYTHONHASHSEED=seed)
        assert json.loads(done.stdout)["evaluations"] == here.evaluations
        assert distbn.load(tmp_path / seed).arcs == here.network.arcs
    assert len({(tmp_path / seed / "network.json").read_bytes() for seed in "12"}) == 1


@pytest.mark.parametrize("frame", [FRAME, LARGE], ids=["children", "regions"])
def test_the_number_of_threads(frame, monkeypatch, caplog):
    monkeypatch.setattr("distbn.run.workers._usable_cpus", lambda: 3)
    with caplog.at_level("INFO", "distbn"):
        threaded = distbn.learn(frame, generations=2)
    assert "on 3 threads" in caplog.text
    assert story(threaded) == story(distbn.learn(frame, workers=1, generations=2))


def test_the_number_of_workers_that_divide_a_large_graph(ray_instance):
    here, there = (distbn.learn(LARGE, workers=workers, generations=2) for workers in (1, 2))
    assert story(here) == story(there)
    assert (there.history.cpu_seconds > 0).all()


@pytest.mark.parametrize(
    "options",
    [{}, {"islands": 7, "topology": "random", "migrants": 2, "score": "bdeu", **OPTIONS}],
    ids=["defaults", "more islands than CPUs"],
)
def test_the_number_of_workers(ray_instance, options):
    here, there = (distbn.learn(FRAME, workers=workers, **options) for workers in (1, 2))
    assert story(here) == story(there)

    assert set(here.history.pid) == {os.getpid()}
    assert len(set(there.history.pid) - {os.getpid()}) == there.settings["workers"] == 2
    process_of = there.history.groupby("island").pid.first()
    arrivals = there.history.query("immigrants > 0").explode("sources")
    assert set(arrivals.island) == set(range(there.settings["islands"]))
    assert (arrivals.pid != arrivals.sources.map(process_of)).any()


def test_the_number_of_workers_for_measurements(ray_instance):
    frame = pd.DataFrame(random_columns(0, [0, 2, 0, 3, 0, 0])[0])
    options = {"numeric": "gaussian", "islands": 2, "generations": 2}
    here, there = (distbn.learn(frame, workers=workers, **options) for workers in (1, 2))
    assert format_network(model_of(there.network)) == format_network(model_of(here.network))
