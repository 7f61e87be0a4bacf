import json
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from distbn import InputError
from distbn.cli import app
from tests.campaign.processes import eventually, has_ended
from tests.campaign.support import ASIA, without_sandbox, write_spec
from tests.support import run_distbn

STALLING = """
import os, pathlib, time
def learn(table, seed):
    gate = pathlib.Path(__file__).with_name(f"stall-{seed}")
    if gate.exists():
        gate.write_text(f"{os.getpid()} ")
        time.sleep(600)
    print("chatter")
    return [("smoke", "lung")]
"""


def campaign(*arguments):
    return CliRunner().invoke(app, ["campaign", *map(str, arguments)], catch_exceptions=False)


def test_a_dry_run_counts_and_writes_nothing(tmp_path):
    spec = write_spec(tmp_path, ASIA + 'seeds = 3\nalgorithms = ["hc", "tabu"]')
    printed = campaign("run", spec, "--out", tmp_path / "out", "--dry-run", "--json").stdout
    counts = {"tables": 1, "algorithms": 2, "cells": 6, "stored": 0, "to_run": 6, "failed": 0}
    assert json.loads(printed) == counts
    assert list(tmp_path.iterdir()) == [spec]


def test_a_bad_spec_is_status_2_and_starts_nothing(tmp_path):
    spec = write_spec(tmp_path, ASIA + 'algorithms = "hc"\nseed = 3')
    done = run_distbn("campaign", "run", spec, "--out", tmp_path / "out")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Unknown key 'seed'. Did you mean 'seeds'?" in done.stderr
    assert list(tmp_path.iterdir()) == [spec]


def test_places_that_cannot_hold_a_campaign(tmp_path, monkeypatch):
    spec = write_spec(tmp_path, ASIA + 'algorithms = "hc"')
    for arguments, message in [
        (["run", spec], "--out"),
        (["run", spec, "--out", spec], "is a file"),
        (["run", spec, "--out", spec / "below"], "lies in one"),
        (["run", spec, "--out", "nonesuch://campaign"], "Cannot read"),
        (["report", tmp_path], "holds no campaign"),
    ]:
        with pytest.raises(InputError, match=message):
            campaign(*arguments)
    monkeypatch.setenv("RAY_JOB_CONFIG_JSON_ENV_VAR", "{}")
    with pytest.raises(InputError, match="would vanish"):
        campaign("run", spec, "--out", "relative", "--dry-run")


def test_a_campaign_survives_kill_9_and_sigterm_with_no_cell_lost_or_doubled(tmp_path):
    (tmp_path / "cluster.py").write_text(
        "raise SystemExit('a user file that must not be imported')"
    )
    (tmp_path / "mine.py").write_text(STALLING)
    write_spec(tmp_path, ASIA + 'seeds = 9\nalgorithms = ["hc", { function = "mine.py:learn" }]')
    arguments = ["campaign", "run", "spec.toml", "--out", "out", "--workers", "1", "--json"]
    journal = tmp_path / "out" / "cells.jsonl"

    def stop_at(seed, number):
        (gate := tmp_path / f"stall-{seed}").touch()
        program = Path(sys.executable).with_name("distbn")
        with subprocess.Popen([program, *arguments], cwd=tmp_path) as driver:
            eventually(lambda: gate.read_text() or driver.poll() is not None)
            driver.send_signal(number)
        eventually(lambda: has_ended(int(gate.read_text())))
        gate.unlink()
        return driver.returncode, len(journal.read_bytes().splitlines())

    assert stop_at(2, signal.SIGKILL) == (-9, 5)
    journal.write_bytes(journal.read_bytes() + b'{"version":1,"key":"cut sh')
    assert stop_at(6, signal.SIGTERM) == (130, 13)
    assert len(pd.read_parquet(tmp_path / "out" / "results.parquet")) == 13

    counts = json.loads(run_distbn(*arguments, "--no-report", cwd=tmp_path).stdout)
    assert (counts["stored"], counts["ran"], counts["failed"]) == (13, 5, 0)
    keys = [json.loads(line)["key"] for line in journal.read_bytes().splitlines()]
    assert keys == list(pd.read_parquet(tmp_path / "out" / "results.parquet")["key"])
    assert len(set(keys)) == 18


@without_sandbox()
def test_a_run_ends_with_its_report_which_can_be_written_again(tmp_path, no_figures):
    spec = write_spec(tmp_path, ASIA + 'seeds = 2\nalgorithms = ["hc", "mwst"]')
    campaign("run", spec, "--out", out := tmp_path / "out", "--workers", 1)
    assert "These tests are of Score" in (out / "report.html").read_text(encoding="utf-8")
    report = Path(campaign("report", out, "--metric", "f1").stdout.strip())
    assert "These tests are of F1" in report.read_text(encoding="utf-8")
