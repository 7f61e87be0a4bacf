"""Stopping and resuming, and folders that cannot be written."""

import errno
import json
import os
import shutil
import signal
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

import distbn
from cluster.storage import open_folder
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.registry import ALGORITHMS, find_score
from distbn.run.checkpoint import Damaged, parse_checkpoint
from distbn.scoring.graphs import score_dag
from tests.cluster import jobs
from tests.cluster.jobs import COMMANDS, FRAME, baseline, comparable
from tests.cluster.support import started, wait_until
from tests.support import slow

STORED = Path(__file__).parent / "fixtures" / "checkpoint-v1"
SMALL = FRAME.iloc[:200, :8]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def checkpoints_in(folder):
    return sorted(folder.glob("checkpoints/*.zip"))


def crash():
    raise ZeroDivisionError


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """The folder of a `learn` that crashed in the middle."""
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        jobs.checkpoint_often(patch.setattr)
        jobs.run("learn", crash, out=tmp_path)
    return tmp_path


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "esl-ga+refine"])
def test_every_algorithm_goes_on_exactly(algorithm, tmp_path):
    def interrupt(rows):
        if rows[0].epoch == 1:
            signal.raise_signal(signal.SIGINT)

    options = {"algorithm": algorithm, "islands": 2, "generations": 8, "migrate_every": 2}
    with pytest.raises(KeyboardInterrupt):
        distbn.learn(SMALL, out=tmp_path, progress=interrupt, **options)
    resumed = distbn.learn(SMALL, out=tmp_path, resume=True, **options)
    assert comparable(resumed) == comparable(distbn.learn(SMALL, **options))


@pytest.mark.parametrize("command", COMMANDS)
def test_sigterm_saves_a_result_from_which_the_run_goes_on(command, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        jobs.run(command, lambda: signal.raise_signal(signal.SIGTERM), out=tmp_path, workers=1)
    assert json.loads((tmp_path / "run.json").read_text())["stopped_because"] == "interrupted"
    assert distbn.load(tmp_path).arcs
    assert comparable(jobs.run(command, out=tmp_path, resume=True, workers=1)) == baseline(command)
    assert json.loads((tmp_path / "run.json").read_text())["stopped_because"] != "interrupted"


@pytest.mark.parametrize(
    ("workers", "number"), [(1, signal.SIGTERM), (2, signal.SIGINT), slow(2, signal.SIGTERM)]
)
def test_the_command_saves_and_exits_130_when_its_whole_group_is_signalled(
    workers, number, tmp_path
):
    """As a terminal does on Ctrl-C, and a scheduler before it takes a machine away."""
    FRAME.to_csv(table := tmp_path / "table.csv", index=False)
    out = tmp_path / "run"
    with started("learn", table, "--out", out, "--generations=999999", "--workers", workers) as run:
        assert any("  best " in line for line in run.stderr)
        with pytest.raises(distbn.InputError, match="Another process is writing"):
            distbn.learn(FRAME, out=out, resume=True)
        os.killpg(run.pid, number)
        stdout, stderr = run.communicate(timeout=200)
    assert (run.returncode, stdout) == (130, "")
    assert "--resume continues" in stderr
    assert "Traceback" not in stderr

    generations = int(pd.read_parquet(out / "history.parquet").generation.max()) + 4
    resumed = distbn.learn(FRAME, out=out, resume=True, generations=generations)
    assert comparable(resumed) == comparable(distbn.learn(FRAME, generations=generations))


@pytest.mark.parametrize(
    "budgets", [{"generations": (4, 10)}, {"max_evaluations": (9000, 250_000)}]
)
def test_a_larger_budget_continues_a_finished_run(budgets, tmp_path):
    ((name, (small, large)),) = budgets.items()
    first, epochs = distbn.learn(FRAME, out=tmp_path, **{name: small}), []
    resumed = distbn.learn(
        FRAME, out=tmp_path, resume=True, progress=epochs.append, **{name: large}
    )
    assert resumed.evaluations > first.evaluations
    assert epochs[0][0].epoch == first.history.epoch.max()
    assert distbn.load(tmp_path).arcs == resumed.network.arcs
    if name == "generations":
        assert comparable(resumed) == comparable(distbn.learn(FRAME, generations=large))
    else:
        assert resumed.stopped_because == "evaluations"


def test_a_resume_that_is_stopped_early_never_loses_the_better_network(tmp_path, monkeypatch):
    def interrupt(_rows):
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        # As after a cut.
        patch.setattr("islands.coordinator.Coordinator.current_snapshot", lambda _: None)
        distbn.learn(FRAME, out=tmp_path, progress=interrupt)
    arcs = distbn.load(tmp_path).arcs
    for _ in range(2):
        result = distbn.learn(FRAME, out=tmp_path, resume=True, time_limit=1e-9)
        assert (result.stopped_because, result.network.arcs) == ("time limit", arcs)


def test_resume_starts_afresh_in_an_empty_folder_but_spares_a_saved_result(tmp_path):
    result = distbn.learn(SMALL, out=tmp_path / "new", resume=True, generations=1)
    result.save(tmp_path / "saved")
    with pytest.raises(distbn.InputError, match="no checkpoint"):
        distbn.learn(SMALL, out=tmp_path / "saved", resume=True)
    with pytest.raises(distbn.InputError, match="give its folder"):
        distbn.learn(SMALL, resume=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"resume": False}, "already holds a run.*--resume"),
        ({"seed": 1}, "--seed was 0, and is now 1"),
        ({"islands": 2, "score": "aic"}, "--score was bic, and is now aic; --islands was 16"),
        ({"algorithm": "tabu"}, "--algorithm was order-ga, and is now tabu"),
        ({"set": {"population": 5}}, "--set order-ga.population was 8, and is now 5"),
        ({"knowledge": {"forbidden": [["v000", "v001"]]}}, "--knowledge differs in forbidden"),
        ({"data": SMALL[1:]}, "the data had 200 rows, and now has 199"),
        ({"data": SMALL.assign(v002=SMALL.v001)}, "other values in 'v002'"),
        ({"data": SMALL.assign(extra=SMALL.v001)}, "did not have 'extra'"),
        ({"drop": "v001"}, r"the data lacks 'v001'; --drop was unset, and is now \['v001'\]"),
    ],
)
def test_another_run_is_refused_by_its_difference(change, message, tmp_path):
    options = {"data": SMALL, "out": tmp_path, "generations": 1, "resume": True}
    distbn.learn(**options)
    before = files_in(tmp_path)
    with pytest.raises(distbn.InputError, match=message):
        distbn.learn(**options | change)
    assert files_in(tmp_path) == before


def test_another_command_is_refused(broken):
    with pytest.raises(distbn.InputError, match="made by `distbn learn`"):
        jobs.run("ensemble", out=broken, resume=True)


def test_the_same_table_in_another_form_is_accepted(tmp_path):
    first = distbn.learn(SMALL, out=tmp_path / "run", generations=2)
    SMALL.iloc[:, ::-1].to_csv(table := tmp_path / "table.txt", sep=";", index=False)
    again = distbn.learn(table, separator=";", out=tmp_path / "run", generations=2, resume=True)
    assert comparable(again) == comparable(first)


def test_a_damaged_checkpoint_gives_way_to_the_one_before(broken, caplog):
    _, last = checkpoints_in(broken)
    last.write_bytes(last.read_bytes()[:-100])
    assert comparable(jobs.run("learn", out=broken, resume=True)) == baseline("learn")
    assert f"{last.name} is damaged" in caplog.text
    assert len([parse_checkpoint(path.read_bytes()) for path in checkpoints_in(broken)]) == 2


def test_with_every_checkpoint_damaged_nothing_is_touched(broken):
    for path in checkpoints_in(broken):
        path.write_bytes(b"")
    before = files_in(broken)
    with pytest.raises(distbn.InputError, match="Every checkpoint"):
        jobs.run("learn", out=broken, resume=True)
    assert files_in(broken) == before


def test_no_damaged_byte_goes_unnoticed():
    content = checkpoints_in(STORED)[0].read_bytes()
    whole, noticed = parse_checkpoint(content), 0
    for place in range(len(content)):
        damaged = content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]
        try:
            assert parse_checkpoint(damaged) == whole
        except Damaged:
            noticed += 1
    assert noticed > 0.9 * len(content)


def test_a_checkpoint_of_format_1_from_another_release_gives_its_networks(tmp_path, caplog):
    out = shutil.copytree(STORED, tmp_path / "run")
    stored = parse_checkpoint(checkpoints_in(out)[0].read_bytes())
    options = {"islands": 2, "out": out, "resume": True}
    with pytest.raises(distbn.InputError, match="--seed was 0"):
        distbn.learn(STORED / "data.csv", seed=1, **options)
    result = distbn.learn(STORED / "data.csv", generations=1, set={"population": 2}, **options)
    assert "0.1.0.dev0 wrote this checkpoint" in caplog.text
    assert result.history.immigrants.tolist() == [len(stored.progress["networks"])] * 2
    assert result.score >= stored_score(stored) - 1e-6


def stored_score(checkpoint):
    table = read_table(STORED / "data.csv").table
    return score_dag(
        table, Dag(table.names, map(tuple, checkpoint.progress["networks"][0])), find_score("bic")
    )


def test_a_later_format_asks_for_an_upgrade(broken):
    with ZipFile(checkpoints_in(broken)[-1], "w") as archive:
        archive.writestr("checkpoint.json", '{"format": "distbn checkpoint", "version": 2}')
    with pytest.raises(distbn.InputError, match=r"version 2.*Upgrade"):
        jobs.run("learn", out=broken, resume=True)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_is_a_clear_error_and_leaves_the_checkpoints_good(
    command, tmp_path, monkeypatch
):
    def no_space(_file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def fill_the_disk():
        wait_until(lambda: checkpoints_in(tmp_path))
        patch.setattr(os, "fsync", no_space)

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space left.*--resume"):
        jobs.checkpoint_often(patch.setattr)
        jobs.run(command, fill_the_disk, out=tmp_path, workers=1)
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoints"]
    assert [parse_checkpoint(path.read_bytes()) for path in checkpoints_in(tmp_path)]
    assert comparable(jobs.run(command, out=tmp_path, resume=True, workers=1)) == baseline(command)


def test_a_folder_that_cannot_be_made_is_refused_before_the_data_is_read(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(distbn.InputError, match=r"Cannot save a run in .*Not a directory"):
        distbn.learn("absent.csv", out=tmp_path / "file" / "run")


def test_a_result_is_not_saved_into_a_folder_that_is_being_written(tmp_path):
    result = distbn.learn(SMALL, generations=1)
    with open_folder(tmp_path).locked(), pytest.raises(distbn.InputError, match="Another process"):
        result.save(tmp_path)


def test_a_resume_keeps_the_saved_options_but_not_the_budgets(tmp_path):
    options = {"algorithm": "tabu,order-ga", "seed": 4, "islands": 3, "set": {"population": 2}}
    distbn.learn(SMALL, out=tmp_path, generations=2, max_evaluations=10**6, **options)
    resumed = distbn.learn(SMALL, out=tmp_path, resume=True, generations=6)
    assert comparable(resumed) == comparable(distbn.learn(SMALL, generations=6, **options))
    assert resumed.settings["max_evaluations"] is None


def test_another_file_is_not_read_with_the_saved_options(tmp_path):
    SMALL.to_csv(tmp_path / "a.txt", sep="|", index=False)
    SMALL.to_csv(tmp_path / "b.csv", index=False)
    options = {"out": tmp_path / "run", "resume": True, "generations": 1}
    first = distbn.learn(tmp_path / "a.txt", separator="|", **options)
    assert comparable(distbn.learn(tmp_path / "b.csv", **options)) == comparable(first)
