"""The same data, settings and seed give the same network."""

import json

import pyarrow as pa
import pytest

import distbn
from tests.run.support import FRAME, OPTIONS, story
from tests.support import run_distbn


@pytest.fixture(scope="module")
def reference():
    return distbn.learn(FRAME, workers=1, **OPTIONS)


def test_another_seed_gives_another_network(reference):
    assert distbn.learn(FRAME, seed=1, **OPTIONS).network.arcs != reference.network.arcs


@pytest.mark.parametrize("algorithm", ["order-ga", "tabu", "esl-ga"])
def test_the_order_of_columns_and_rows(algorithm, reference):
    shuffled = FRAME.sample(frac=1, axis="columns", random_state=0).sample(frac=1, random_state=0)
    options = {"algorithm": algorithm, **OPTIONS}
    first = reference if algorithm == "order-ga" else distbn.learn(FRAME, **options)
    assert story(distbn.learn(shuffled, **options)) == story(first)


def test_the_kind_of_source(tmp_path):
    frame = FRAME.iloc[:, :12]
    frame.to_csv(tmp_path / "data.csv", index=False)
    frame.to_csv(tmp_path / "data.csv.gz", index=False)
    frame.to_parquet(tmp_path / "data.parquet")
    expected = story(distbn.learn(frame, **OPTIONS))
    for source in [*tmp_path.iterdir(), pa.Table.from_pandas(frame), frame.astype("category")]:
        assert story(distbn.learn(source, **OPTIONS)) == expected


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
