import json

import pytest
from pytest import approx

import distbn
from distbn.data.read import read_table
from tests.exact import family_scorer
from tests.support import call_distbn

ASIA = distbn.load("asia")
FRAME = ASIA.sample(2000, seed=0)


def textbook_score(score, ess=1.0):
    table = read_table(FRAME).table
    family_score, column = family_scorer(table, score, ess), table.names.index
    return sum(family_score(column(v), [*map(column, ASIA.parents(v))]) for v in ASIA.variables)


@pytest.fixture
def folder(tmp_path):
    FRAME.assign(unused=range(len(FRAME))).to_csv(tmp_path / "data.csv", index=False)
    FRAME.drop(columns="xray").to_csv(tmp_path / "short.csv", index=False)
    return tmp_path


def test_the_bic_is_all_that_is_printed(folder):
    done = call_distbn("score", "asia", "data.csv", cwd=folder)
    assert float(done.stdout) == approx(textbook_score("bic"), abs=1e-4)


def test_another_score_as_json(folder):
    done = call_distbn(
        "score", "asia", "data.csv", "--score=bdeu", "--ess=10", "--json", cwd=folder
    )
    expected = {
        "score": approx(textbook_score("bdeu", 10)),
        "settings": {"score": "bdeu", "ess": 10},
    }
    assert json.loads(done.stdout) == expected


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("asia data.csv --score bde", "Did you mean 'bdeu'"),
        ("asia short.csv", "xray"),
        ("asia absent.csv", "absent.csv"),
        ("absent.json data.csv", "absent.json"),
    ],
)
def test_bad_input_is_named(folder, arguments, named):
    done = call_distbn("score", *arguments.split(), cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr
    assert "Traceback" not in done.stderr
