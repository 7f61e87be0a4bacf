"""What a release wrote still opens, and its work is never lost or done twice."""

import io
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx
from typer.testing import CliRunner

import distbn
from distbn.cli import app
from tests.released.support import HERE, RELEASES, read_json, run

RUNS = [(release, name) for release in RELEASES for name in read_json(HERE, release, "runs.json")]
SEARCHES = [(release, name) for release, name in RUNS if name != "ensemble"]
ROUNDING = 1e-4


@pytest.fixture(autouse=True)
def in_a_copy(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / release, tmp_path / release))


def invoke(line):
    done = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def history(folder):
    return pd.read_parquet(Path(folder, "history.parquet"))


def checkpoints(folder):
    return sorted(Path(folder, "checkpoints").glob("*.zip"))


def unzipped(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def island_states(folder):
    """The arrays of each island in the last checkpoint, by name."""
    states = {}
    for file, packed in unzipped(checkpoints(folder)[-1]).items():
        if file.endswith(".npy.zst"):
            stream = io.BytesIO(pa.CompressedInputStream(pa.BufferReader(packed), "zstd").read())
            states[file] = {str(name): np.load(stream) for name in np.load(stream)}
    return states


def backdate(folder):
    """Make the checkpoints another release's, even while theirs is the current one."""
    for path in checkpoints(folder):
        files = unzipped(path)
        header = json.loads(files["checkpoint.json"])
        header["run"]["release"] = "0.0.1"
        with ZipFile(path, "w") as archive:
            for name, content in (files | {"checkpoint.json": json.dumps(header)}).items():
                archive.writestr(name, content)


def assert_same_result(folder, other):
    for pattern in ("network.json", "*.csv", "front/*.json"):
        ours, theirs = (
            {path.name: path.read_text() for path in Path(each).glob(pattern)}
            for each in (folder, other)
        )
        assert ours == theirs
    ours, theirs = (read_json(each, "run.json") for each in (folder, other))
    for key in ("score", "evaluations", "stopped_because"):
        assert ours[key] == theirs[key], key
    incidental = ["seconds", "host", "pid"]
    assert_frame_equal(*(history(each).drop(columns=incidental) for each in (folder, other)))


def assert_no_worse(result, record):
    if "front" not in record:
        assert result.score >= record["score"] - ROUNDING
    for member in record.get("front", []):
        as_short = result.front[result.front.mdl <= member["mdl"] + ROUNDING]
        assert as_short.error.min() <= member["error"]


@pytest.mark.parametrize(("release", "name"), RUNS)
def test_a_run_opens_with_its_arcs_tables_and_score(name):
    network, record = distbn.load(name), read_json(name, "run.json")
    arcs = pd.read_csv(Path(name, "arcs.csv"))
    assert network.arcs == list(zip(arcs["from"], arcs["to"], strict=True)) != []
    scoring = {key: record["settings"][key] for key in ("score", "ess")}
    assert distbn.score(name, "data.csv", **scoring) == approx(record["score"], abs=ROUNDING)
    assert "<svg" in network._repr_svg_()
    network.export("again.json")
    again, stored = read_json("again.json"), read_json(name, "network.json")
    assert again["version"] > stored["version"] or again == stored


@pytest.mark.parametrize("release", RELEASES)
def test_each_member_of_a_front_opens_and_predicts():
    front = pd.read_csv("pareto/front.csv")
    assert len(front) > 1
    for member in front.itertuples():
        network = distbn.load(f"pareto/front/{member.Index}.json")
        assert len(network.arcs) == member.arcs
        assert distbn.score(network, "data.csv", score="mdl") == approx(member.mdl, abs=ROUNDING)
        assert set(network.predict("data.csv", "label").prediction) <= set(network.states("label"))


@pytest.mark.parametrize(("release", "name"), SEARCHES)
def test_a_search_resumes(release, name):
    record, stored, epochs = read_json(name, "run.json"), island_states(name), []
    assert (record["stopped_because"] == "interrupted") == name.startswith("interrupted")
    assert len(stored) == record["settings"]["islands"]
    reached = history(name).epoch.max()
    result = run(name, out=name, resume=True, progress=lambda rows: epochs.append(rows[0].epoch))
    assert result.stopped_because != "interrupted"
    assert_no_worse(result, record)
    if release != distbn.__version__:
        return

    # The release that wrote a checkpoint continues it exactly.
    run(name, out="uninterrupted")
    fresh = island_states("uninterrupted")
    assert {file: set(fresh[file]) for file in fresh} == {f: set(stored[f]) for f in stored}
    assert min(epochs, default=reached) >= reached
    assert_same_result(name, "uninterrupted")
    np.testing.assert_equal(island_states(name), fresh)


@pytest.mark.parametrize(("release", "name"), SEARCHES)
def test_another_release_keeps_the_networks_that_a_search_found(name):
    """With a budget that is too small to find them again."""
    record = read_json(name, "run.json")
    backdate(name)
    assert_no_worse(run(name, out=name, resume=True, generations=1), record)


@pytest.mark.parametrize("release", RELEASES)
class TestEnsemble:
    @pytest.mark.parametrize("backdated", [False, True])
    def test_it_resumes_with_no_member_learned_again(self, release, backdated):
        stored, learned = HERE / release / "ensemble", []
        if backdated:
            backdate("ensemble")
        result = run("ensemble", out="ensemble", resume=True, progress=learned.append)
        assert learned == []
        assert_frame_equal(result.history[history(stored).columns], history(stored))
        assert result.network.arcs == distbn.load(stored).arcs
        strengths = pd.read_csv(stored / "strengths.csv")
        assert_frame_equal(result.strengths[strengths.columns], strengths, atol=ROUNDING)

    def test_it_grows_by_the_new_members_alone(self, release):
        members, learned = read_json("ensemble/run.json")["members"], []
        run("ensemble", out="ensemble", resume=True, resamples=members + 2, progress=learned.append)
        assert [headway.finished for headway in learned] == [members + 1, members + 2]
        if release == distbn.__version__:
            run("ensemble", out="uninterrupted", resamples=members + 2)
            assert_same_result("ensemble", "uninterrupted")


@pytest.mark.parametrize("release", RELEASES)
class TestCampaign:
    def test_it_resumes_with_no_cell_run_again(self):
        journal, results = Path("campaign/cells.jsonl"), Path("campaign/results.parquet")
        lines, stored = journal.read_text(), pd.read_parquet(results)
        assert set(stored.status) == {"ok"}
        results.unlink()
        told = invoke("campaign run spec.toml --out campaign --workers 1 --no-report --json")
        resumed = pd.read_parquet(results)
        assert set(resumed.algorithm[~resumed.key.isin(stored.key)]) == set()
        assert (json.loads(told)["stored"], json.loads(told)["ran"]) == (len(stored), 0)
        assert journal.read_text() == lines
        assert_frame_equal(resumed[stored.columns], stored)

    def test_its_report_names_every_algorithm(self, no_figures):
        algorithms = set(pd.read_parquet("campaign/results.parquet").algorithm)
        invoke("campaign report campaign")
        page = Path("campaign/report.html").read_text(encoding="utf-8")
        assert {name for name in algorithms if name not in page} == set()
        assert set(pd.read_csv("campaign/tables/score.csv").Algorithm) == algorithms
