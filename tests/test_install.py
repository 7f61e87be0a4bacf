"""Installed outside the checkout, distbn runs the main job on Ray.

Nothing is downloaded: the new environment borrows this one's dependencies. It borrows compiled
kernels too, all but one small module's, which it must compile.
"""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pandas as pd
import pytest
from platformdirs import user_cache_dir

import distbn
from distbn.shadowing import SIBLINGS
from tests.cluster.support import copy_checkout, plant
from tests.support import slow

PACKAGES = ["distbn", "islands", "ensemble", "cluster"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"]


@pytest.fixture
def home(tmp_path):
    """Holds a copy of the source, as it is now, and of its kernels."""
    copy_checkout(tmp_path / "source")
    distbn.learn(distbn.load("asia").sample(100), generations=1)
    cache = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir(), "distbn")
    left_out = shutil.ignore_patterns("distbn-search-rng-*", "*.lock")
    shutil.copytree(cache, tmp_path / "kernels" / "distbn", ignore=left_out)
    return tmp_path


def run(home, *command):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(home / "kernels"), "PYTHONPATH": ""}
    done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def wheel(home):
    run(home, sys.executable, "-m", "pip", "wheel", *OFFLINE, "./source")
    return next(home.glob("distbn-*.whl"))


def git_url(home):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Source"]):
        run(home, "git", "-C", "source", *identity, *step)
    return f"git+{(home / 'source').as_uri()}"


def install(home, requirement):
    """Returns the new environment's folders of programs and of packages."""
    venv.create(home / "env", clear=True, symlinks=True)
    programs, packages = home / "env" / "bin", next(home.glob("env/lib/*/site-packages"))
    # The .pth files in a folder named here are not read, so the checkout stays out of sight.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    pip = programs / "python", "-m", "pip"
    run(home, *pip, "install", *OFFLINE, "--ignore-installed", "--no-compile", requirement)
    return programs, packages


def files_in(folder):
    paths = [path for name in PACKAGES for path in (folder / name).rglob("*") if path.is_file()]
    return {path.relative_to(folder) for path in paths if path.suffix != ".pyc"}


@pytest.mark.parametrize("origin", [wheel, slow(git_url)])
def test_the_installed_command_learns_alarm_on_ray(home, origin):
    programs, packages = install(home, origin(home))
    assert files_in(packages) == files_in(home / "source")
    where = run(home, programs / "python", "-c", "import distbn; print(distbn.__file__)").stdout
    assert Path(where.strip()).is_relative_to(packages)

    data, out = home / "alarm.csv", home / "run"
    plant(home, *SIBLINGS)
    distbn.load("alarm").sample(2000).to_csv(data, index=False)
    done = run(home, programs / "distbn", "learn", data, "--out", out, "--workers=2", "--json")
    assert "Compiling" in done.stderr
    assert json.loads(done.stdout)["score"] >= distbn.score("alarm", data)
    history = pd.read_parquet(out / "history.parquet")
    assert history.pid.nunique() == 2
    assert history.immigrants.sum() > 0
