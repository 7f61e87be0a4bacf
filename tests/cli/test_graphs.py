"""`distbn fit`, `graph` and `check`, and graphs in other commands, in this process."""

import json

import pytest
from typer.testing import CliRunner

import distbn
from distbn.cli import app
from distbn.errors import InputError

GRAPH = 'dag { "age, years" -> {x y}  x -> m -> y }'


def printed(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


@pytest.fixture
def data(tmp_path):
    distbn.load("asia").sample(2000).to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"


def test_an_edited_graph_is_fitted_checked_and_compared(data, tmp_path):
    edits = ["--remove", "smoke,bronc", "--remove", "asia,tub", "--add", "asia,xray"]
    summary = printed("fit", "asia", data, "--out", tmp_path / "fit", *edits, "--prior", "mle")
    assert "8 variables, 7 arcs" in summary
    assert "maximum likelihood" in summary
    arcs = tmp_path / "fit" / "arcs.csv"
    assert json.loads(printed("compare", arcs, "asia", "--json"))["added"] == [["asia", "xray"]]
    found = json.loads(printed("check", arcs, data, "--json", "--most", 1))
    assert found["score"] == pytest.approx(float(printed("score", tmp_path / "fit", data)))
    assert [{test["first"], test["second"]} for test in found["tests"]] == [{"smoke", "bronc"}]
    assert f"{found['rejected']} of {found['tested']} rejected" in printed("check", arcs, data)
    printed("export", arcs, tmp_path / "graph.txt")
    assert "[xray|asia:either]" in (tmp_path / "graph.txt").read_text()


def test_two_names_are_not_taken_for_one_edit(data, tmp_path):
    with pytest.raises(InputError, match="--add takes two variables"):
        printed("fit", "asia", data, "--out", tmp_path / "fit", "--add", "asia", "--add", "xray")


def test_questions_are_answered_together():
    questions = ["--blanket", "m", "--separated", "x,y", "--given", "age, years", "--given", "m"]
    assert json.loads(
        printed("graph", GRAPH, *questions, "--adjust", "x,y", "--class", "--json")
    ) == {
        "blanket": ["age, years", "x", "y"],
        "parents": ["x"],
        "children": ["y"],
        "separated": True,
        "adjustment_sets": [["age, years"]],
        "more_sets": False,
        "optimal_set": ["age, years"],
        "directed": [["age, years", "y"], ["m", "y"]],
        "undirected": [["age, years", "x"], ["x", "m"]],
    }


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ([], "4 variables, 4 arcs\n  age, years\n  m <- x\n"),
        (["--separated", "age, years,m"], "are not d-separated given nothing."),
        (["--adjust", "x,m"], "no adjustment is needed"),
        (["--adjust", "y,x"], "implies no effect: it has no path y -> ... -> x."),
        (["--adjust", "m,y", "--most", 1], "There are more"),
        (["--adjust", "x,y", "--unobserved", "age, years"], "No set of observed variables"),
    ],
)
def test_answers_are_worded(question, answer):
    assert answer in printed("graph", GRAPH, *question)
