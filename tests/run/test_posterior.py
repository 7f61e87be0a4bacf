"""`learn_posterior` and its command: where it runs, how it stops, and how it goes on."""

import json
import os
import shutil
import signal
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import distbn
from cluster.threads import ThreadPool
from distbn.cli import app
from distbn.posterior import plan
from distbn.run import posterior
from distbn.run.posterior import PosteriorJob
from tests.scoring.measured import random_columns
from tests.support import as_frame, random_table

FIXTURES = Path(__file__).with_name("fixtures")
FRAME = as_frame(random_table(seed=1, variables=10, rows=80))
SHORT = {"sweeps": 100, "ladders": 2, "temperatures": 2, "generations": 1}


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch):
    """So that a short run is tuned twice. Workers get the number with the plan."""
    monkeypatch.setattr(plan, "ROUND_SWEEPS", (8, 8))


def learn(data=FRAME, **options):
    return distbn.learn_posterior(data, **SHORT | options)


def outcome(result):
    return result.strengths.to_dict(), result.network.arcs, result.diagnostics, result.evaluations


@cache
def usual_outcome():
    return outcome(learn())


def test_only_the_seed_changes_the_result(monkeypatch):
    expected = usual_outcome()
    assert outcome(learn(seed=1)) != expected
    assert outcome(learn(FRAME.iloc[::-1, ::-1])) == expected
    monkeypatch.setattr(PosteriorJob, "_open_pool", lambda _: nullcontext(ThreadPool(3)))
    assert outcome(learn()) == expected


@pytest.mark.slow
@pytest.mark.usefixtures("ray_instance")
def test_two_workers_give_what_one_does():
    shared = learn(workers=2)
    assert outcome(shared) == outcome(learn())
    assert os.getpid() not in set(shared.history.pid)


def test_a_run_goes_on_exactly_wherever_it_was_interrupted(tmp_path):
    def interrupt(done, progress):
        if progress.sweeps > done:
            signal.raise_signal(signal.SIGINT)

    for done in (-1, 24, 32):  # before the lists are made, before a tuning, and within it
        with pytest.raises(KeyboardInterrupt):
            learn(out=tmp_path, resume=True, progress=partial(interrupt, done))
        record = json.loads((tmp_path / "run.json").read_text())
        assert (record["stopped_because"], record["diagnostics"]["agreed"]) == (
            "interrupted",
            False,
        )
    resumed = distbn.learn_posterior(FRAME, out=tmp_path, resume=True, sweeps=100)
    assert outcome(resumed) == usual_outcome()
    assert not resumed.history.duplicated(["epoch", "island"]).any()


def test_it_runs_until_the_ladders_agree_and_then_on_for_a_smaller_tolerance(tmp_path, caplog):
    data, options = FRAME.iloc[:, :4], {"sweeps": None, "temperatures": 3}
    rough = learn(data, out=tmp_path, tolerance=0.5, **options)
    fine = learn(data, out=tmp_path, resume=True, tolerance=0.04, **options)
    assert rough.stopped_because == fine.stopped_because == "converged"
    assert rough.diagnostics["sweeps"] < fine.diagnostics["sweeps"]
    assert fine.diagnostics["disagreement"] <= 0.04
    assert outcome(fine) == outcome(learn(data, tolerance=0.04, **options))
    assert "trust" not in caplog.text


def test_an_agreement_that_was_lost_again_does_not_end_a_resumed_run(tmp_path):
    def tolerance_met(result):
        return max(result.diagnostics["disagreement"], 3 * result.diagnostics["standard_error"])

    def run(**options):
        return learn(FRAME.iloc[:, :4], temperatures=1, score="bdeu", size_prior=1, **options)

    compared, later = tolerance_met(run(sweeps=512)), tolerance_met(run(sweeps=568, out=tmp_path))
    assert compared < later
    resumed = run(sweeps=None, tolerance=(compared + later) / 2, out=tmp_path, resume=True)
    assert resumed.stopped_because == "converged"
    assert resumed.diagnostics["sweeps"] > 568


def test_a_direction_that_only_the_score_prefers_is_no_directed_path():
    rng = np.random.default_rng(0)
    many = rng.integers(8, size=2000)
    frame = pd.DataFrame({"many": many, "two": rng.random(2000) < 0.2 + many / 12})
    relations = learn(frame, categorical="all").relations
    assert relations.ancestor.max() > 0.9
    assert not relations.directed_path.any()


@pytest.mark.parametrize(("rows", "arcs"), [(500, 2), (10_000, 3)])
def test_a_false_arc_around_a_binned_measurement_gets_a_warning(rows, arcs, caplog):
    chain = np.random.default_rng(0).normal(size=(rows, 3)) * [1, 0.5, 0.5]
    frame = pd.DataFrame(chain.cumsum(axis=1), columns=[*"abc"])
    assert len(learn(frame, sweeps=16).network.arcs) == arcs
    assert ("may have happened around a, b" in caplog.text) == (arcs == 3)


def test_workers_beyond_the_chains_are_not_started(monkeypatch, caplog):
    asked = []

    def open_workers(workers, _):
        asked.append(workers.number)
        return nullcontext(ThreadPool(2))

    monkeypatch.setattr(posterior, "open_workers", open_workers)
    history = learn(FRAME.iloc[:, :3], workers=16, sweeps=8).history
    assert asked == [4]
    assert "more --temperatures or --ladders" in caplog.text
    assert history.query("island == 0").generation.tolist() == [0, 8]  # a line for the chart


def test_a_time_limit_gives_a_result_with_a_warning(caplog):
    result = learn(time_limit=1e-9, knowledge={"required": [["v001", "v000"]]})
    assert (result.stopped_because, result.diagnostics["sweeps"]) == ("time limit", 0)
    assert ("v001", "v000") in result.network.arcs
    assert "its strengths mean nothing" in caplog.text


def test_blanks_are_filled_with_a_warning_and_alike_after_a_resume(tmp_path, caplog):
    data = FRAME.iloc[:, :4].mask(np.random.default_rng(0).random((80, 4)) < 0.1)
    learn(data, missing="em", out=tmp_path, sweeps=32)
    assert "the strengths are approximate" in caplog.text
    assert "the strengths are approximate" in (tmp_path / "report.html").read_text()
    resumed = learn(data, out=tmp_path, resume=True)
    assert outcome(resumed) == outcome(learn(data, missing="em"))


def test_a_mixed_table_obeys_its_kind_of_model():
    columns, _ = random_columns(2, [0, 2, 0, 2], density=1)
    result = learn(pd.DataFrame(columns), numeric="gaussian", mixed="strict")
    arcs = result.relations.query("parent > 0")
    assert len(arcs) > 2
    assert not (arcs["from"].isin(["v00", "v02"]) & arcs["to"].isin(["v01", "v03"])).any()


@pytest.mark.parametrize("columns", [{"a": "xyxy", "b": "zzzz"}, {"a": "xyxy", "b": "xyxy"}])
def test_tables_with_next_to_nothing_to_learn(columns):
    result = learn(pd.DataFrame({name: list(cells) * 5 for name, cells in columns.items()}))
    assert len(result.network.arcs) == (columns["a"] == columns["b"])


def test_a_checkpoint_of_format_1_gives_its_settings_and_networks(tmp_path, caplog):
    shutil.copytree(FIXTURES / "posterior-v1", tmp_path / "checkpoints")
    result = distbn.learn_posterior(FRAME.iloc[:, :4], out=tmp_path, resume=True, sweeps=8)
    assert "the sampling starts again from its networks" in caplog.text
    assert (result.settings["size_prior"], result.settings["temperatures"]) == (0.5, 1)


def test_a_stored_result_with_measurements_answers_over_its_graphs():
    """Its graphs have format 2. In 350 of the 500, y is independent of the group."""
    network = distbn.load(FIXTURES / "posterior-result-v1")
    means = [network.query("y", {"group": "m"}, average=each)["mean"] for each in (None, False)]
    by_graph = {-0.005: 350, 0.3303: 141, 0.1444: 8, -0.2286: 1}
    averaged = np.average(list(by_graph), weights=list(by_graph.values()))
    assert means == pytest.approx([averaged, 0.3303], abs=1e-4)


def test_the_command_says_when_a_limit_came_first(tmp_path, caplog):
    FRAME.rename(columns={"v001": "<b>"}).to_csv(data := tmp_path / "data.csv", index=False)
    words = ["posterior", str(data), "--out", str(out := tmp_path / "run"), "--max-sweeps", "40"]
    shown = CliRunner().invoke(app, [*words, "--temperatures", "1"], catch_exceptions=False).stdout
    found = json.loads((out / "run.json").read_text())["diagnostics"]
    assert f"do not agree yet: they differ by up to {found['disagreement']:.3f}" in shown
    worst = found["least_certain"][0]
    assert np.ptp(worst["ladders"]) == pytest.approx(found["disagreement"], abs=1e-3)
    assert "on {parent} -> {child}, so do not trust".format_map(worst) in caplog.text
    page = (out / "report.html").read_text()
    assert "so do not trust" in page
    assert "<td><b>" not in page
    assert distbn.load(out).query("v000").sum() == pytest.approx(1)
    words += ["--resume", "--tolerance", "1"]
    assert "too short to tell" in CliRunner().invoke(app, words, catch_exceptions=False).stdout
