import json

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.classify.exhaustive import allowed_dags
from distbn.classify.front import measured
from distbn.data.read import read_table
from distbn.search.matrices.graphs import as_parent_sets
from tests.classify.support import classification, iris

SMALL = {"loss": "log-loss", "columns": [*iris().columns[1:]]}


@pytest.fixture(scope="module")
def exhaustive():
    return distbn.learn_pareto(iris(), "target", exhaustive=True, **SMALL)


def test_the_exhaustive_front_is_that_of_all_networks_by_log_loss(exhaustive):
    table = read_table(iris(), columns=SMALL["columns"]).table
    problem = classification(table, "target", log_loss=True)
    rows = pd.DataFrame(measured(problem, as_parent_sets(dag)).row for dag in allowed_dags(problem))
    rows = rows.sort_values(["mdl", "log_loss"])
    front = rows[rows.log_loss < rows.log_loss.cummin().shift(fill_value=np.inf)]
    assert len(front) > 1
    assert exhaustive.front.log_loss.tolist() == front.log_loss.tolist()


@pytest.mark.parametrize("algorithm", ["mopso-bn+refine", "mopso-bn"])
def test_a_search_comes_near_the_least_log_loss(exhaustive, algorithm):
    found = distbn.learn_pareto(iris(), "target", algorithm=algorithm, generations=8, **SMALL)
    assert (found.front.log_loss.diff().dropna() < 0).all()
    assert found.front.log_loss.min() == pytest.approx(exhaustive.front.log_loss.min(), rel=0.05)


def test_the_folder_has_the_log_loss_and_a_resumed_run_keeps_it(tmp_path):
    first = distbn.learn_pareto(iris(), "target", generations=3, out=tmp_path, **SMALL)
    again = distbn.learn_pareto(iris(), "target", out=tmp_path, resume=True, pick="log-loss")
    front = pd.read_csv(tmp_path / "front.csv")
    assert list(front) == list(first.baselines) == ["mdl", "error", "arcs", "log_loss"]
    assert again.picked == front.log_loss.argmin() == len(front) - 1
    assert json.loads((tmp_path / "run.json").read_text())["settings"]["loss"] == "log-loss"
    assert "Cross-validated log-loss" in (tmp_path / "report.html").read_text()
    with pytest.raises(distbn.InputError, match="--loss was log-loss, and is now error"):
        distbn.learn_pareto(iris(), "target", out=tmp_path, resume=True, loss="error", pick="mdl")


def test_the_log_loss_has_quantile_bins_unless_others_are_asked_for():
    def binning(**options):
        result = distbn.learn_pareto(iris(), "target", algorithm="tan", **options)
        return result.settings["reading"]["binning"]

    assert binning(loss="log-loss") == "quantile"
    assert binning() == binning(loss="log-loss", binning="caim") == "caim"


def test_the_estimator_takes_the_log_loss():
    fitted = distbn.ParetoClassifier("tan", loss="log-loss").fit(iris().iloc[:, :4], iris().target)
    assert 0 < fitted.result_.front.log_loss[0] < np.log(3)


def test_a_front_by_error_has_no_log_loss_to_pick_by():
    with pytest.raises(distbn.InputError, match="--loss log-loss"):
        distbn.learn_pareto(iris(), "target", pick="log-loss")
    with pytest.raises(distbn.InputError, match="--loss log-loss"):
        distbn.learn_pareto(iris(), "target", algorithm="tan").member("log-loss")
