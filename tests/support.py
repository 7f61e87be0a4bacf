"""Helpers for tests in every folder."""

import io
import logging
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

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


def call_distbn(*arguments, cwd="."):
    """The same in this process, which spares a second of imports."""
    from distbn import cli

    words, log = ["distbn", *map(str, arguments)], logging.getLogger("distbn")
    with ExitStack() as stack:  # which undoes what `main` sets for a whole process
        stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        stack.callback(log.setLevel, log.level)
        stack.enter_context(patch.multiple(log, handlers=[], propagate=log.propagate))
        stack.enter_context(patch.object(cli, "_spare_short_runs"))
        stack.enter_context(patch.object(sys, "argv", words))
        stack.enter_context(chdir(cwd))
        stdout = stack.enter_context(redirect_stdout(io.StringIO()))
        stderr = stack.enter_context(redirect_stderr(io.StringIO()))
        with pytest.raises(SystemExit) as ended:
            cli.main()
    return subprocess.CompletedProcess(
        words, ended.value.code, stdout.getvalue(), stderr.getvalue()
    )


def as_frame(table):
    columns = zip(table.variables, table.codes, strict=True)
    return pd.DataFrame({each.name: np.array(each.states)[codes] for each, codes in columns})
