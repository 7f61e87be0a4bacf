"""`distbn effect`, `distbn table`, and the options of `distbn query`, in this process."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import distbn
from distbn.cli import app
from distbn.errors import InputError
from distbn.model.fit import fit
from distbn.model.network import Network, model_of
from distbn.model.sampling import sample_table
from tests.model.queries.test_evidence import MIXED


def printed(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    asia, path = model_of(distbn.load("asia")), tmp_path_factory.mktemp("run") / "learned.json"
    Network(replace(model_of(fit(sample_table(asia, 2000, 0), asia.dag)), causal=False)).export(
        path
    )
    return path


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("kids=1, 10", {"kids": [1, 10]}),
        ("kids!=0,1", {"kids": [2, 10]}),
        ("kids>=2", {"kids": [2, 10]}),
        ("kids < 2", {"kids": [0, 1]}),
        ("kids=0:0.2,1:8e-1", {"kids": {0: 0.2, 1: 0.8}}),
        ("age=(20, 40],>60", {"age": [30, 70]}),
        ("age=25..60", {"age": slice(25, 60)}),
        ("age=30,5", {"age": 30.5}),
        ("age!=<=20", {"age": ">20"}),
    ],
)
def test_evidence_as_text(text, given, tmp_path):
    MIXED.export(path := tmp_path / "mixed.json")
    found = json.loads(printed("query", path, 3, "--given", text, "--json", "--strict"))
    assert found["3"] == MIXED.query(3, given).to_dict()


@pytest.mark.parametrize(
    ("bounds", "states"), [(["kids>0", "kids<=2"], [1, 2]), (["kids<2", "kids>=0"], [0, 1])]
)
def test_two_bounds_make_a_range(bounds, states, tmp_path):
    MIXED.export(path := tmp_path / "mixed.json")
    found = json.loads(printed("query", path, 3, *(f"--given={each}" for each in bounds), "--json"))
    assert found["3"] == MIXED.query(3, {"kids": states}).to_dict()


def test_a_bin_keeps_its_own_sign(tmp_path):
    MIXED.export(path := tmp_path / "mixed.json")
    text = printed("effect", path, "age", 3, "--to", 70)
    assert "against age<=20\n" in text
    assert "  age>60 " in text


@pytest.mark.parametrize("text", ["smoke=yse", "smoke=yes,xray=yes"])
def test_ignored_evidence_stands_with_the_answer(text):
    words = "query", "asia", "lung", "--given", text
    assert printed(*words).startswith("lung\n  yes  0.0550\n  no   0.9450\n\nIgnored the evidence")
    assert "Did you mean 'yes'?" in printed(*words)
    found = json.loads(printed(*words, "--json"))
    assert (found["lung"]["yes"], list(found["ignored"])) == (pytest.approx(0.055), ["smoke"])
    with pytest.raises(InputError, match="Its states are: yes, no"):
        printed(*words, "--strict")


def test_an_effect_with_its_assumptions():
    lines = printed("effect", "asia", "smoke", "lung").splitlines()
    assert lines[:7] == [
        "Effect of smoke on lung, against smoke=no",
        "",
        "lung=yes                 estimate",
        "  smoke=no   risk        0.0100",
        "  smoke=yes  risk        0.1000",
        "             difference  +0.0900",
        "             ratio       10.00",
    ]
    assert lines[-1].startswith("Assumes that every arc is causal")


def test_a_ratio_to_no_risk_is_valid_json():
    text = printed("effect", "asia", "lung", "either", "--given", "tub=no", "--json")
    treated = json.loads(text, parse_constant=pytest.fail)["effects"][2]
    assert treated == {
        "treatment": "yes",
        "outcome": "yes",
        "risk": 1,
        "difference": 1,
        "ratio": None,
    }


def test_ranges_and_intervals_are_those_of_python(learned):
    words = "query", learned, "lung", "--do", "smoke=yes", "--interval", 0.9
    expected = distbn.load(learned).query("lung", do={"smoke": "yes"}, interval=0.9)
    found = json.loads(printed(*words, "--json"))
    for column in ("min", "max", "lower", "upper"):
        assert found[column] == {"lung": expected[column].to_dict()}
    assert "{lower:.4f} to {upper:.4f}".format(**expected.loc["yes"]) in printed(*words)
    assert "leave open the direction of smoke -> lung" in printed(*words)
    assert "range" not in printed(*words, "--as-drawn")


def test_the_most_probable_explanation():
    found = json.loads(printed("query", "cancer", "--most-probable", "--do=Cancer=True", "--json"))
    assert found["states"] == {
        "Dyspnoea": "True",
        "Pollution": "low",
        "Smoker": "False",
        "Xray": "positive",
    }
    assert found["probability"] == pytest.approx(0.65 * 0.9 * 0.7 * 0.9)


def test_a_table_shows_its_rows_if_they_are_known(learned):
    header, *lines = map(str.split, printed("table", learned, "dysp").splitlines())
    assert header == ["bronc", "either", "dysp=yes", "dysp=no", "rows"]
    assert sum(int(line[-1].replace(",", "")) for line in lines) == 2000
    (line,) = json.loads(printed("table", "asia", "smoke", "--json"))["lines"]
    assert line == {"parents": {}, "probabilities": {"yes": 0.5, "no": 0.5}, "rows": None}


def test_a_sampled_answer_states_its_error(learned, monkeypatch):
    question = "effect", learned, "smoke", "dysp", "--as-drawn", "--interval", 0.5
    monkeypatch.setattr("distbn.model.queries.estimates.DRAWS", 20)
    exact = json.loads(printed(*question, "--json"))["effects"]
    monkeypatch.setattr("distbn.model.inference.single.SMALL_CELLS", 0)
    monkeypatch.setattr("distbn.model.inference.large.EXACT_WORK", 0)
    sampled = json.loads(printed(*question, "--json"))
    for found, expected in zip(sampled["effects"], exact, strict=True):
        assert abs(found["risk"] - expected["risk"]) < 4 * found["risk_error"] < 0.02
    assert ["interval is rough" in each for each in sampled["warnings"]] == [True, False]
    assert "standard error" in printed("query", learned, "dysp")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--given", "age!=40..60"], "not a range"),
        (["--do", "kids!=0"], "sets one value"),
        (["--do", "kids=0,1"], "no state '0,1'"),
        (["--do", "kids=0", "--do", "kids=1"], "both '0' and '1'"),
        (["--given", "kids>0", "--given", "kids>1"], "both '>0' and '>1'"),
        (["--average"], "an ensemble or a posterior"),
    ],
)
def test_what_would_answer_another_question_is_refused(words, advice, tmp_path):
    MIXED.export(path := tmp_path / "mixed.json")
    with pytest.raises(InputError, match=advice):
        printed("query", path, 3, *words)


def test_what_is_easily_misread_is_spelt_out():
    assert "no directed path leads from dysp to smoke" in printed("effect", "asia", "dysp", "smoke")
    assert "The set is taken as" in MIXED.query(3, {"age": (40, 70)}).attrs["notes"][0]
    with pytest.raises(InputError, match="as given="):
        MIXED.most_probable({"kids": 0})
