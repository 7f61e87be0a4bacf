"""The examples run, and docs/extending.md works when it is followed to the letter."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from docs.make_api import reference
from tests.support import ROOT

EXAMPLES = ROOT / "examples"
PAGE = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
SAVED = dict(re.findall(r"Save this as `(.*?)`:\n\n```\w+\n(.*?)^```", PAGE, re.M | re.S))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Outside the checkout, after every command of the page has run there."""
    folder = tmp_path_factory.mktemp("recipes")
    for name, content in SAVED.items():
        (folder / name).write_text(content, encoding="utf-8")
    for block in re.findall(r"^```sh\n(.*?)^```", PAGE, re.M | re.S):
        for program, *arguments in map(shlex.split, block.splitlines()):
            command = [Path(sys.executable).with_name(program), *arguments]
            environment = os.environ | {"PYTHONPATH": ""}
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
            assert done.returncode == 0, (arguments, done.stdout[-2000:], done.stderr[-2000:])
    return folder


def test_the_page_shows_the_examples_as_they_are_and_they_are_short():
    assert set(SAVED) == {"annealing.py", "hannan_quinn.py", "compare.toml", "test_plugins.py"}
    for name, content in SAVED.items():
        assert (EXAMPLES / name).read_text(encoding="utf-8").endswith(content)
        assert content.count("\n") < 40


@pytest.mark.parametrize(
    ("run", "setting", "name"),
    [
        ("islands", "algorithm", "annealing.py:Annealing"),
        ("scored", "score", "hannan_quinn.py:HannanQuinn"),
    ],
)
@pytest.mark.slow
def test_each_plugin_ran_on_two_ray_workers(folder, run, setting, name):
    assert json.loads((folder / run / "run.json").read_text())["settings"][setting] == name
    history = pd.read_parquet(folder / run / "history.parquet")
    assert history.pid.nunique() == 2
    assert history.immigrants.sum() > 0


@pytest.mark.slow
def test_the_campaign_gave_the_plugin_its_budget_and_a_curve(folder):
    cells = pd.read_parquet(folder / "study" / "results.parquet")
    assert cells.status.tolist() == ["ok"] * 12
    assert set(cells.stopped_because) == {"evaluations"}
    plain = cells[cells.algorithm.str.contains("temperature")]
    assert plain.evaluations.between(29_990, 30_000).all()  # to within one network
    assert (plain.trace.map(len) > 1).all()


def test_the_study(capsys):
    runpy.run_path(str(EXAMPLES / "study.py"))
    assert re.search(r"Edits from the true network: [012]$", capsys.readouterr().out)


def test_the_api_reference_is_current():
    assert (ROOT / "docs" / "api.md").read_text(encoding="utf-8") == reference(), "Run `make docs`."
