"""Specs written on the spot, and ways to run them."""

import logging

import pandas as pd

from distbn.campaign.cells import CellRunner
from distbn.campaign.planning import plan_campaign
from distbn.campaign.running import run_campaign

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


def measure(folder, text):
    """Each cell's figures, from this process, which saves starting a sandbox."""
    campaign = plan(folder, text)
    runner = CellRunner(campaign.sources, campaign.learners, campaign.score)
    log, figures = logging.getLogger("distbn"), []
    level = log.level
    try:
        for cell in campaign.grid.cells():
            runner.prepare(cell)
            figures.append(runner.run(cell))
    finally:
        log.setLevel(level)
    return figures
