import json

import pandas as pd
import pytest

from tests.classify.support import iris
from tests.support import call_distbn


@pytest.fixture
def folder(tmp_path):
    iris().to_csv(tmp_path / "iris.csv", index=False)
    return tmp_path


def run_pareto(folder, *options, target="target"):
    return call_distbn(
        "pareto", "iris.csv", "--target", target, "--out", "run", *options, cwd=folder
    )


def test_from_a_table_to_predictions_and_then_another_pick(folder):
    done = run_pareto(folder)
    assert done.returncode == 0, done.stderr
    assert "Binned (caim)" in done.stderr
    for words in ("picked", "naive Bayes", "TAN", "hill climbing", "optimistic"):
        assert words in done.stdout

    arguments = "predict run iris.csv --target target --out answers.csv"
    assert call_distbn(*arguments.split(), cwd=folder).returncode == 0
    assert (pd.read_csv(folder / "answers.csv").prediction == iris().target).mean() > 0.9

    front = pd.read_csv(folder / "run" / "front.csv")
    again = run_pareto(folder, "--resume", "--pick", "error", "--json", "--quiet")
    record = json.loads(again.stdout)
    assert again.stderr == ""
    assert record["picked"] == len(front) - 1
    assert record["error"] == pytest.approx(front.error.min())
    assert "optimistic" in record["caveat"]
    member = folder / "run" / "front" / f"{record['picked']}.json"
    assert (folder / "run" / "network.json").read_bytes() == member.read_bytes()


def test_an_unknown_target_is_bad_input_and_leaves_no_folder(folder):
    done = run_pareto(folder, target="targte")
    assert done.returncode == 2
    assert "Did you mean 'target'?" in done.stderr
    assert not (folder / "run").exists()
