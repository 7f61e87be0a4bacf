"""Names and labels that look like markup or formulas stay text in everything that a run writes."""

import csv
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pygraphviz import AGraph
from typer.testing import CliRunner

import distbn
from distbn.cli import app
from tests.report.pages import Page
from tests.support import run_distbn

NAMES = ["<script>", "=1+1", "[bold]x[/red]", "{{ 7 * 7 }}", '"><img src=x>']
LABELS = ["<script>", "=1+1", "[/bold]"]
RUNS = {
    "learn": lambda data: distbn.learn(data, generations=4),
    "ensemble": lambda data: distbn.learn_ensemble(data, resamples=3, workers=1),
    "pareto": lambda data: distbn.learn_pareto(data, "=1+1", generations=2, workers=1),
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Noisy copies of one column, some with blanks, in a file with a hostile name too."""
    rng = np.random.default_rng(0)
    truth = rng.choice(LABELS, 300)
    noise = rng.choice([*LABELS, ""], (len(NAMES), 300))
    columns = np.where(rng.random(noise.shape) < 0.8, truth, noise)
    path = tmp_path_factory.mktemp("data") / "<script>.csv"
    pd.DataFrame(columns.T, columns=NAMES).to_csv(path, index=False)
    return path


def invoke(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0
    return done.stdout


def assert_inert(html):
    page = Page(html)
    assert "<script>" not in html
    assert not page.find("img")
    assert set(NAMES) <= set(page.texts)


@pytest.mark.parametrize("kind", RUNS)
def test_in_files(kind, data, tmp_path):
    result = RUNS[kind](data)
    result.save(tmp_path)
    assert distbn.load(tmp_path).variables == sorted(NAMES)
    assert set(LABELS) <= set(distbn.load(tmp_path).states("=1+1"))
    assert_inert((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert_inert(result._repr_html_())

    for name in ("picture.svg", "picture.dot"):
        invoke("export", tmp_path, tmp_path / name)
    picture = ElementTree.parse(tmp_path / "picture.svg")
    assert set(NAMES) <= {text.text for text in picture.iterfind(".//{*}text")}
    assert sorted(AGraph(tmp_path / "picture.dot").nodes()) == sorted(NAMES)

    invoke("sample", tmp_path, "--rows", 50, "--out", tmp_path / "sample.csv")
    invoke("predict", tmp_path, data, "--target", "=1+1", "--out", tmp_path / "predictions.csv")
    for path in tmp_path.rglob("*.csv"):
        rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
        cells = [cell for row in rows for cell in row]
        assert not [cell for cell in cells if cell.startswith("=")], path.name
        assert path.name == "front.csv" or any("=1+1" in cell for cell in cells), path.name


def test_on_a_terminal(data, tmp_path):
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "1000"}
    done = run_distbn("learn", data, "--algorithm", "hc", "--out", tmp_path, **terminal)
    assert done.returncode == 0
    assert "\x1b[" in done.stderr  # the live display was on
    assert all(name in done.stderr for name in NAMES)
    overview = invoke("inspect", data)
    assert all(text in overview for text in NAMES + LABELS)
    answer = invoke("query", tmp_path, NAMES[2], "--given", "=1+1==1+1")
    assert all(text in answer for text in [NAMES[2], *LABELS])


def test_a_control_character_cannot_command_the_terminal(tmp_path):
    frame = pd.DataFrame({"a\x1b[2J": ["x\x1b[2J", "y"] * 20, "b": ["p", "q"] * 20})
    distbn.learn(frame, algorithm="hc").save(tmp_path / "joined")
    distbn.learn(frame, algorithm="hc", max_parents=0).save(tmp_path / "apart")
    assert invoke("query", tmp_path / "joined", "a\x1b[2J").count(r"\x1b[2J") == 2
    assert r"a\x1b[2J" in invoke("compare", tmp_path / "joined", tmp_path / "apart")
