"""Helpers for tests in every folder."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from distbn.data.table import Table, Variable

ROOT = Path(__file__).parent.parent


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


def random_table(seed, variables=8, rows=300, states=(2, 4), parents=3):
    """A sample from a random network whose causal order is not its name order."""
    rng = np.random.default_rng(seed)
    arity = rng.integers(states[0], states[1] + 1, variables)
    codes = np.zeros((variables, rows), np.uint8)
    order = rng.permutation(variables)
    for place, child in enumerate(order):
        chosen = rng.choice(order[:place], min(place, rng.integers(parents + 1)), replace=False)
        table = rng.dirichlet(np.full(arity[child], 0.4), size=tuple(arity[chosen]))
        bounds = table.cumsum(axis=-1)[tuple(codes[chosen])]
        codes[child] = (rng.random((rows, 1)) > bounds[..., :-1]).sum(axis=-1)
    labels = [tuple(f"s{state:03}" for state in range(count)) for count in arity]
    return Table(tuple(Variable(f"v{v:03}", labels[v]) for v in range(variables)), codes)


def as_frame(table):
    columns = zip(table.variables, table.codes, strict=True)
    return pd.DataFrame({each.name: np.array(each.states)[codes] for each, codes in columns})
