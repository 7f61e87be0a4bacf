"""Writing a codebook, editing it, and using it."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import distbn
from distbn.cli import app
from distbn.data.codebook_writer import write_codebook
from distbn.data.options import ReadOptions
from distbn.data.read import read_table, read_with_uncoded
from distbn.errors import InputError
from tests.campaign.support import plan
from tests.data.tables import notices, survey, variable, written

VERSION_1 = Path(__file__).with_name("codebook-1.toml")


def awkward():
    return survey().assign(
        id=range(120),
        n=np.arange(120) % 3 + 1,
        level=pd.Categorical(np.resize(["low", "high"], 120), ["low", "high"], ordered=True),
        version=np.resize(["1.1", "1.10", "2"], 120),
        region=np.resize(["NA", "EU", "-9"], 120),
        by=np.resize(["bus;car", "car", "bus"], 120),
        crp=["<0.5", ".a", "haemolysed", *np.arange(117) / 8 + 1][::-1],
        **{'a "b".c\n\x1b[0m = #': np.resize(['"', "\\", "é\n'''"], 120)},
    )


def book_for(folder, frame, **options):
    write_codebook(frame, ReadOptions.check(options), path := folder / "book.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"na": "", "categorical": "version,id", "drop": "age", "bins": 3},
        {"na": ["-9", "score=10"], "split": "by", "counts": "n", "cuts": "age=40.5"},
        {"target": "smoker", "rank_normal": "income"},
        {"binning": "hartemink", "missing": "drop", "keep_missing": "region"},
        {"split": "by", "drop": "bus"},
    ],
    ids=str,
)
def test_an_unedited_codebook_gives_the_same_table(options, tmp_path):
    book, expected = (
        book_for(tmp_path, awkward(), **options),
        read_table(awkward(), **options).table,
    )
    table = read_table(awkward(), codebook=book, missing=options.get("missing")).table
    assert list(map(vars, table.variables)) == list(map(vars, expected.variables))
    assert table.fingerprint() == expected.fingerprint()


def test_a_file_of_version_1():
    reading = read_table(survey().assign(id=1), codebook=VERSION_1, missing="em")
    age, city, income, rating, score = reading.table.variables
    assert (age.states, age.label, age.na) == (
        ("young", "(30, 50]", ">50"),
        "Age in years",
        ("999",),
    )
    assert (city.states, city.code("New York")) == (("Zürich", "US"), 1)
    assert (income.cuts, rating.transform is not None) == ((1000, 5000), True)
    assert (score.states, score.ordered) == (("1", "2", "10", "missing"), True)


def test_a_flag_that_names_a_column_comes_first_and_codes_add_up():
    flags = {"cuts": "income=7", "categorical": "rating", "na": "age=20"}
    reading = read_table(survey(), codebook=VERSION_1, columns="age,income,rating,smoker", **flags)
    age, income, rating, _ = reading.table.variables
    assert (age.na, income.cuts, rating.states) == (("999", "20"), (7,), ("0.5", "1", "1.5"))
    overruled = read_table(survey(), codebook=VERSION_1, bins=6)
    assert "The codebook's edges hold for income," in notices(overruled)


@pytest.mark.parametrize(
    ("column", "edit", "states"),
    [
        ("age", {"kind": "gaussian"}, 0),
        ("age", {"kind": "categorical"}, survey().age.nunique()),
        ("age", {"bins": 6}, 6),
        ("age", {"cuts": [40]}, 2),
        ("rating", {"kind": "binned", "bins": 2}, 2),
        ("rating", {"na": [0.5]}, 3),
        ("rating", {"rename": {"0.5": "1"}}, 2),
        ("rating", {"rename": {"0.5": "1", "1": "1.5", "1.5": "2"}}, 3),
    ],
)
def test_one_edit_is_enough(column, edit, states, tmp_path):
    book = book_for(tmp_path, survey())
    book["columns"][column] |= edit
    assert len(variable(read_table(survey(), codebook=book), column).states) == states


def test_a_fold_cuts_again_only_what_was_computed(tmp_path):
    book, training = book_for(tmp_path, survey(), bins=3), (np.arange(120) < 50).astype(np.int64)
    book["columns"]["age"]["cuts"] = [40]
    whole, uncoded = read_with_uncoded(survey(), ReadOptions.check({"codebook": book}))
    age, _, income, *_ = uncoded.binned_on(training).variables
    assert age.cuts == (40,)
    assert (
        variable(whole, "income") != income == variable(read_table(survey()[:50], bins=3), "income")
    )


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"kidn": "binned"}, "`kidn`.*Did you mean 'kind'"),
        ({"kind": "gausian"}, "`kind`.*Did you mean 'gaussian'"),
        ({"kind": ["binned"]}, "`kind`"),
        ({"cuts": [2, 1]}, "`cuts`.*rise"),
        ({"kind": "categorical", "cuts": [1]}, '`cuts`.*kind = "binned"'),
        ({"cuts": [1], "bins": 3}, "`bins`"),
        ({"bins": 1}, "`bins`"),
        ({"keep_missing": "yes"}, "`keep_missing`"),
        ({"na": [[1]]}, "`na`"),
        ({"states": "a, b"}, "`states`.*list"),
        ({"states": ["a", "a"]}, "`states`.*twice"),
        ({"states": ["Zurich", "New York", "Paris, TX"]}, "`states`.*'Zürich'"),
        ({"rename": {"New Yrok": "US"}}, "`rename`.*Did you mean 'New York'"),
        ({"rename": {"New Yrok": "US", "Paris, TX": "US"}}, "`rename`.*'New Yrok'"),
        ({"rename": {"Zürich": ""}}, "`rename`.*`na`"),
    ],
)
def test_a_mistake_is_refused_by_column_and_key(entry, message):
    with pytest.raises(InputError, match=f"column 'city', key {message}"):
        read_table(survey(), codebook={"columns": {"city": entry}})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[columns.agee]\nbins = 3", "Did you mean 'age'"),
        ("[age]\nbins = 3", "under `columns`"),
        ("columns.age = 3", "'age' must be a table"),
        ("", "is empty"),
        ("version = 2", "Upgrade"),
        ("cuts = [1,", "not TOML"),
        ("a = " + "[" * 5000, "nested"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_refused(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_table(survey(), codebook=written(tmp_path, text, "book.toml"))


def test_a_new_name_for_nothing_is_pointed_out():
    book = {"columns": {"city": {"rename": {"1": "US"}}}}
    assert "no cell holds: city ('1')" in notices(read_table(survey(), codebook=book))
    with pytest.raises(InputError, match="'age', key `rename`: There is no bin '<=30'"):
        read_table(survey(), codebook={"columns": {"age": {"cuts": [9], "rename": {"<=30": "a"}}}})


def test_inspect_writes_a_book_once_and_then_applies_it(tmp_path):
    data, book = written(tmp_path, survey().to_csv(index=False)), tmp_path / "book.toml"
    command = ["inspect", str(data), "--codebook", str(book), "--json"]
    first = CliRunner().invoke(app, command)
    edited = book.read_bytes().replace(b'= "binned"', b'= "gaussian"', 1)
    book.write_bytes(edited)
    second = CliRunner().invoke(app, command)
    assert ("Wrote" in first.stderr, "Applied" in second.stderr) == (True, True)
    assert json.loads(second.stdout)["variables"]["age"]["gaussian"]
    assert book.read_bytes() == edited


def test_a_run_records_the_content_and_its_network_reads_the_original(tmp_path):
    text = """
        columns.city.rename = { "New York" = "US" }
        columns.age = { cuts = [40], rename = { "<=40" = "young" } }
    """
    book, out = written(tmp_path, text, "book.toml"), tmp_path / "run"
    result = distbn.learn(survey(), codebook=book, out=out, algorithm="hc", workers=1)
    book.unlink()
    assert distbn.score(out, survey()) == pytest.approx(result.score)
    resumed = distbn.learn(survey(), out=out, resume=True, workers=1)
    assert resumed.network.states("age") == ["young", ">40"]
    with pytest.raises(InputError, match="--codebook differs in 'city', 'age'"):
        distbn.learn(survey(), out=out, resume=True, codebook={})


def test_estimators_take_it():
    book = {"columns": {"age": {"cuts": [40]}, "income": {"kind": "left out"}}}
    frame, options = survey(), {"codebook": book, "na": {"score": [10]}, "workers": 1}
    X, y = frame.drop(columns="smoker"), frame.smoker
    for estimator in (
        distbn.StructureLearner(algorithm="hc", **options),
        distbn.ParetoClassifier("tan", **options),
    ):
        network = estimator.fit(X, y).network_
        assert (network.states("age"), network.states("score")) == (
            ["<=40", ">40"],
            ["1", "2", "missing"],
        )
        assert "income" not in network.variables
        assert np.isfinite(estimator.score(X, y))


def test_a_campaign_finds_it_beside_the_spec_and_its_content_is_in_the_key(tmp_path):
    written(tmp_path, survey().to_csv(index=False))
    spec = 'algorithms = "hc"\n[[data]]\nfile = "data.csv"\ncodebook = "book.toml"\nna.score = [10]'
    keys = []
    for text in ("cuts = [40]", "cuts = [40.0] # the same", "cuts = [50]"):
        written(tmp_path, f"[columns.age]\n{text}", "book.toml")
        campaign = plan(tmp_path, spec)
        keys.append(campaign.grid.datasets[0].key)
    assert keys[0] == keys[1] != keys[2]
    variables = campaign.sources[0].split(0, 0).train.variables
    assert (variables[0].cuts, variables[4].states) == ((50,), ("1", "2", "missing"))
