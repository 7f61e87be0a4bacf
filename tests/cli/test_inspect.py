import json

from distbn.data.read import read_table
from tests.data.tables import survey, written
from tests.support import call_distbn, run_distbn


def test_each_column_gets_a_line(tmp_path):
    frame = survey().assign(id=range(120), **{"[bold]\x1b[31m": "x"})
    result = call_distbn("inspect", written(tmp_path, frame.to_csv(index=False)))
    assert (result.returncode, result.stderr) == (0, "")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "Binned (quantile): age, income." in lines
    assert f"score categorical {frame.score.isna().sum()} 4: 1, 2, 10, missing" in lines
    assert "id set aside 0 (identifier)" in lines
    assert r"[bold]\x1b[31m constant 0 1: x" in lines
    assert list(tmp_path.iterdir()) == [tmp_path / "data.csv"]


def test_flags_do_what_the_keywords_do(tmp_path):
    path = written(tmp_path, survey().to_csv(index=False, header=False))
    flags = ["--no-header", "--drop", "V2", "--drop", "V4", "--bins", "3", "--missing", "drop"]
    shown = json.loads(call_distbn("inspect", path, "--json", *flags).stdout)
    table = read_table(path, no_header=True, drop="V2,V4", bins=3, missing="drop").table
    assert shown["fingerprint"] == table.fingerprint()
    assert len(shown["variables"]["V1"]["cuts"]) == 2


def test_bad_input_exits_with_2(tmp_path):
    result = run_distbn("inspect", written(tmp_path, ""))
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == f"Error: {tmp_path / 'data.csv'} is empty.\n"
