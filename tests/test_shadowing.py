"""A user's own `cluster.py`, `ensemble.py` or `islands.py`, beside the data."""

import subprocess
import sys

import pandas as pd
import pytest

from distbn.shadowing import SIBLINGS
from tests.cluster.support import copy_checkout, plant
from tests.support import as_frame, random_table


@pytest.fixture
def folder(tmp_path):
    as_frame(random_table(seed=4)).to_csv(tmp_path / "data.csv", index=False)
    return tmp_path


def python(*arguments, cwd):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)


def test_python_dash_m_and_its_ray_workers_do_not_see_them(folder):
    """test_install.py shows that of the installed command."""
    plant(folder, *SIBLINGS)
    done = python("-m", "distbn", "learn", "data.csv", "--out", "run", "--workers", "2", cwd=folder)
    assert done.returncode == 0, done.stderr
    assert pd.read_parquet(folder / "run" / "history.parquet").pid.nunique() == 2


def test_python_dash_m_runs_a_checkout_beside_an_installed_copy(folder):
    copy_checkout(folder)
    done = python("-m", "distbn", "sample", "asia", "--rows", "5", "--out", "a.csv", cwd=folder)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", SIBLINGS)
def test_the_users_own_script_is_told_which_file_is_in_the_way(folder, name):
    plant(folder, name)
    (folder / "analysis.py").write_text("import distbn\ndistbn.learn('data.csv')")
    error = python("analysis.py", cwd=folder).stderr.splitlines()[-1]
    assert f"{folder / name}.py hides distbn's package '{name}'. Rename" in error


def test_a_folder_of_results_with_such_a_name_is_in_nobodys_way(folder):
    for name in SIBLINGS:
        (folder / name).mkdir()
    (folder / "analysis.py").write_text("import distbn\nprint(distbn.learn('data.csv'))")
    done = python("analysis.py", cwd=folder)
    assert done.stdout.startswith("<Result with bic"), done.stderr
