"""Specs written on the spot, and ways to run them."""

import json
import logging
import shlex
from contextlib import contextmanager
from unittest.mock import patch

import pandas as pd
from typer.testing import CliRunner

from distbn.campaign.cells import CellRunner
from distbn.campaign.planning import plan_campaign
from distbn.campaign.running import run_campaign
from distbn.cli import app

ASIA = 'networks = "asia"\nrows = 200\ntest_rows = 300\n'


def write_spec(folder, text):
    (path := folder / "spec.toml").write_text(text, encoding="utf-8")
    return path


def plan(folder, text):
    return plan_campaign(write_spec(folder, text))


def run(folder, text, workers=1, **options):
    """The counts and the results of a real run."""
    counts = run_campaign(plan(folder, text), folder / "out", workers=workers, **options)
    return counts, pd.read_parquet(folder / "out" / "results.parquet")


def command(line):
    """What `distbn campaign` prints, in this process: its counts, or a report's location."""
    words = shlex.split(line)
    as_json = words[0] != "report"
    done = CliRunner().invoke(
        app, ["campaign", *words, *["--json"] * as_json], catch_exceptions=False
    )
    return json.loads(done.stdout) if as_json else done.stdout.strip()


@contextmanager
def without_sandbox():
    """Runs take their cells in this process, which saves two seconds each."""
    with patch("distbn.campaign.running.sandboxed_map", _map_here):
        yield


def _map_here(pool, work, items):
    level = (log := logging.getLogger("distbn")).level
    try:
        for item, _ in items:
            work.prepare(item)
            yield item, work.run(item)
    finally:
        log.setLevel(level)


def measure(folder, text):
    """Each cell's figures, from this process, which saves starting a sandbox."""
    campaign = plan(folder, text)
    runner = CellRunner(campaign.sources, campaign.learners, campaign.score)
    cells = ((cell, None) for cell in campaign.grid.cells())
    return [figures for _, figures in _map_here(None, runner, cells)]
