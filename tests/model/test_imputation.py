import os

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from typer.testing import CliRunner

from distbn.cli import app
from distbn.data.table import Answer, Variable
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.load import load
from distbn.model.model import Model
from distbn.model.network import Network

CLOSE = np.array([[0.9, 0.1], [0.2, 0.8]])


@pytest.fixture(scope="module")
def clinic():
    """The old are ill, retired and in ward 2, mostly."""
    variables = [
        Variable("age", ("<=50", ">50"), cuts=(50.0,), na=("999",)),
        Variable("ill", ("False", "True")),
        Variable("job", ("=work", "retired", "(missing)"), missing=2),
        Variable("ward", ("1", "2")),
    ]
    tables = {"age": np.array([0.6, 0.4]), "ill": CLOSE, "ward": CLOSE}
    tables["job"] = np.array([[0.3, 0.1, 0.6], [0.1, 0.3, 0.6]])
    dag = Dag(tables, [("age", name) for name in ("ill", "job", "ward")])
    return Network(Model({each.name: each for each in variables}, dag, tables))


@pytest.fixture
def patients():
    return pd.DataFrame(
        {
            "note": ["a, b", None, "c", "d", "e"],
            "ward": pd.array([1, None, 2, 2, 2], "Int64"),
            "age": [20.5, 90, 60, 70, np.nan],
            "ill": [None, True, True, None, True],
            "job": pd.Categorical([None, "retired", None, "retired", "retired"]),
        },
        index=[7, 7, 3, 2, 1],
    )


def test_a_frame_comes_back_whole_and_in_its_own_types(clinic, patients, caplog):
    before = patients.copy()
    found = clinic.impute(patients)
    expected = patients.assign(
        ward=pd.array([1, 2, 2, 2, 2], "Int64"),
        age=[20.5, 90, 60, 70, 70],
        ill=np.array([False, True, True, True, True], object),
        job=pd.Categorical(["=work", *["retired"] * 4], ["retired", "=work"]),
    )
    pd.testing.assert_frame_equal(found, expected)
    pd.testing.assert_frame_equal(patients, before)
    assert "no variables of the network: note." in caplog.text
    assert "Missing is a state of job," in caplog.text


def test_blanks_get_their_likeliest_values_together_not_one_by_one():
    variables = {"a": Variable("a", ("x", "y")), "b": Variable("b", ("p", "q", "r"))}
    tables = {"a": np.array([0.4, 0.6]), "b": np.array([[1, 0, 0], [0, 0.5, 0.5]])}
    network = Network(Model(variables, Dag("ab", [("a", "b")]), tables))
    found = network.impute([{"a": None, "b": None}, {"a": "y", "b": "never seen"}])
    assert found.to_numpy().tolist() == [["x", "p"], ["y", "never seen"]]


def test_draws_follow_the_network_and_the_seed(clinic):
    frame = pd.DataFrame({"age": [20, 30, 80, *[None] * 500], "ill": True, "job": None})
    found = clinic.impute(frame, draws=4, seed=1)
    assert list(found) == ["imputation", "age", "ill", "job"]
    assert list(found.imputation) == [copy for copy in (1, 2, 3, 4) for _ in frame.index]
    assert set(found.age) == {20, 30, 80} and set(found.job) == {"=work", "retired"}
    assert (found.age > 50).mean() == pytest.approx(0.32 / 0.38, abs=0.03)
    assert (found.job[found.age > 50] == "retired").mean() == pytest.approx(0.75, abs=0.04)
    assert found.equals(clinic.impute(frame, draws=4, seed=1))
    assert not found.equals(clinic.impute(frame, draws=4, seed=2))


def test_a_state_that_no_row_has_gets_a_value_of_its_kind(clinic):
    rows = [{"age": None, "ill": True, "ward": None}, {"age": None, "ill": None, "ward": None}]
    assert clinic.impute(rows).to_numpy().tolist() == [[51, True, 2], [50, False, 1]]


def test_an_impossible_row_and_a_dropped_column_stay_as_they_are(caplog):
    frame = pd.DataFrame({"tub": "yes", "either": ["no", "yes"], "lung": None, "xray": "no"})
    found = load("asia").impute(frame, drop="xray")
    assert list(found.lung.isna()) == [True, False]
    assert found.xray.equals(frame.xray)
    assert "impossible together: rows 1." in caplog.text


@pytest.mark.parametrize("draws", [0, 1.5, True, 10**9])
def test_a_bad_number_of_draws_is_refused(clinic, patients, draws):
    with pytest.raises(InputError, match="draws"):
        clinic.impute(patients, draws=draws)


def imputed(clinic, folder, source, out):
    clinic.export(folder / "network.json", overwrite=True)
    arguments = ["impute", str(folder), str(folder / source), "--out", str(folder / out)]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    return folder / out


def test_a_text_file_keeps_its_cells_as_they_are_spelt(clinic, tmp_path):
    lines = ["id,age,ill,ward,x,x", "007,61.50,TRUE,2,NA,", "008,999,TRUE,2,1.0,", "009,20,NA,,2,u"]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    lines[2:] = ["008,61.50,TRUE,2,1.0,", "009,20,False,1,2,u"]
    assert imputed(clinic, tmp_path, "in.csv", "out.csv").read_text().splitlines() == lines
    found = clinic.impute(tmp_path / "in.csv")
    assert found.iloc[1, :5].tolist() == ["008", 61.5, "TRUE", 2, 1.0]
    with pytest.raises(InputError, match="two columns called 'x'"):
        imputed(clinic, tmp_path, "in.csv", "out.parquet")


def test_decimal_commas_become_points_and_no_label_a_formula(clinic, tmp_path):
    (tmp_path / "in.csv").write_text("age;ill;job;pay\n20,5;False;;1.200\n;False;=work;1200,0\n")
    lines = imputed(clinic, tmp_path, "in.csv", "out.csv").read_text().splitlines()
    assert lines == ["age,ill,job,pay", *["20.5,False,\N{NO-BREAK SPACE}=work,1200"] * 2]


def test_parquet_and_arrow_keep_their_types(clinic, patients, tmp_path):
    patients = patients.assign(seen=pd.Timestamp("2020-01-02"), key=2**60 + 1)
    patients.to_parquet(tmp_path / "in.parquet")
    expected = clinic.impute(patients).reset_index(drop=True)
    written = pd.read_parquet(imputed(clinic, tmp_path, "in.parquet", "out.parquet"))
    for found in (written, clinic.impute(pa.Table.from_pandas(patients))):
        assert found.drop(columns="note").to_dict() == expected.drop(columns="note").to_dict()
        assert [kind.kind for kind in found.dtypes[["ward", "age", "seen"]]] == ["i", "f", "M"]
    text = pd.read_csv(imputed(clinic, tmp_path, "in.parquet", "out.csv"))
    assert text.iloc[0, [0, 1, 2, 3, 5, 6]].tolist() == [
        "a, b",
        1,
        20.5,
        False,
        "2020-01-02",
        2**60 + 1,
    ]


def test_a_row_of_totals_is_neither_filled_nor_predicted(clinic, tmp_path):
    rows = [f"p{number},{20 + number},{1 + number % 2}," for number in range(40)]
    lines = ["name,age,ward,ill", ",years,,", *rows, "Total,1580,60,"]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    found = imputed(clinic, tmp_path, "in.csv", "out.csv").read_text().splitlines()
    assert (len(found), found[2], found[-1]) == (43, "p0,20,1,False", lines[-1])
    assert list(clinic.predict(tmp_path / "in.csv", "ill").index) == list(range(1, 41))
    of_frame = clinic.predict(pd.read_csv(tmp_path / "in.csv"), "ill").prediction
    assert list(of_frame.isna()) == [True, *[False] * 40, True]


def test_a_split_column_gets_the_list_of_its_answers(caplog):
    variables = [Variable(n, ("no", "yes"), answer=Answer("by", ";", n)) for n in ("bus", "car")]
    variables.append(Variable("home", ("city", "farm", "suburb")))
    tables = {"home": np.full(3, 1 / 3), "bus": CLOSE[[1, 0, 1]], "car": CLOSE[[0, 0, 1]]}
    dag = Dag(tables, [("home", "bus"), ("home", "car")])
    trips = Network(Model({each.name: each for each in variables}, dag, tables))
    homes = ["suburb", "suburb", "city", "farm"]
    found = trips.impute(pd.DataFrame({"home": homes, "by": ["car; bus", None, None, None]}))
    assert found.by.fillna("").tolist() == ["car; bus", "car; bus", "bus", ""]
    assert "none of the answers: by" in caplog.text
    drawn = trips.impute({"home": "suburb", "by": None}, draws=50).by
    assert set(drawn.dropna()) == {"bus", "car", "bus;car"}


def test_a_pipe_is_filled_though_it_can_be_read_only_once(clinic):
    source, sink = os.pipe()
    with os.fdopen(sink, "w") as stream:
        stream.write("age,ill\n70,\n30,False\n")
    with os.fdopen(source):
        assert clinic.impute(f"/dev/fd/{source}").ill.tolist() == ["True", "False"]
