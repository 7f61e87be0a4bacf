"""Helpers for tests in every folder."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from distbn.contracts import random_table as random_table

ROOT = Path(__file__).parent.parent


def slow(*values):
    """A case of a parametrized test that only `make test-all` runs."""
    return pytest.param(*values, marks=pytest.mark.slow)


def reference_file(name):
    """A public data file kept beside the checkout. The test is skipped without it."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"no reference file {name}")
    return path


def run_distbn(*arguments, cwd=None, **environment):
    """Run the installed command in a process of its own."""
    return subprocess.run(
        [Path(sys.executable).with_name("distbn"), *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | environment,
        timeout=300,
    )


def as_frame(table):
    columns = zip(table.variables, table.codes, strict=True)
    return pd.DataFrame({each.name: np.array(each.states)[codes] for each, codes in columns})
