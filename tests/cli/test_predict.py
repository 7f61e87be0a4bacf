import pandas as pd
import pytest

from distbn.model.load import load
from tests.model.networks import awkward_network
from tests.support import call_distbn, run_distbn


def test_a_file_is_predicted_row_by_row_without_pgmpy(tmp_path):
    (tmp_path / "rows.csv").write_text("smoke;xray\nyes;yes\n;\nno;blurred\n-;yes\n")
    done = run_distbn(
        *("predict", "asia", "rows.csv", "--target", "lung", "--out", "out.csv", "--na", "-"),
        cwd=tmp_path,
        PYTHONPROFILEIMPORTTIME="1",
    )
    assert "'blurred' never seen" in done.stderr
    assert "pandas" in done.stderr and "pgmpy" not in done.stderr
    found = pd.read_csv(tmp_path / "out.csv")
    assert list(found) == ["prediction", "P(yes)", "P(no)"]
    assert list(found.prediction) == ["yes", "no", "no", "no"]
    rows = [{"smoke": "yes", "xray": "yes"}, {}, {"smoke": "no"}, {"xray": "yes"}]
    expected = [load("asia").query("lung", given)["yes"] for given in rows]
    assert list(found["P(yes)"]) == pytest.approx(expected)


def test_a_predicted_label_is_never_a_formula(tmp_path):
    network = awkward_network()
    network.export(tmp_path / "network.json")
    network.sample(200).to_parquet(tmp_path / "rows.parquet")
    call_distbn(
        "predict", ".", "rows.parquet", "--target", "=1+1", "--out", "out.csv", cwd=tmp_path
    )
    assert set(pd.read_csv(tmp_path / "out.csv").prediction) == {"'=2+2", "'@x", "-1", "+"}


@pytest.mark.parametrize(
    ("out", "message"), [(["old.csv"], "already exists"), (["rows.csv", "--overwrite"], "the data")]
)
def test_no_file_is_lost(out, message, tmp_path):
    for name in ["rows.csv", "old.csv"]:
        (tmp_path / name).write_text("smoke\nyes\n")
    done = call_distbn("predict", "asia", "rows.csv", "--target=lung", "--out", *out, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert (tmp_path / out[0]).read_text() == "smoke\nyes\n"
