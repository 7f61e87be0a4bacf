"""The kernels' disk cache, on a miniature package with a real copy of `jit.py`."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

CALLEE = """
from distbn.jit import kernel

@kernel
def offset() -> int:
    return {}
"""
CALLER = """
from distbn.callee import offset
from distbn.jit import Ints, kernel

@kernel
def shifted(values: Ints) -> int:
    return values[0] + offset()
"""
MAIN = """
import numpy
from distbn.caller import shifted
print(shifted(numpy.array([100])), "loaded" if shifted.stats.cache_hits else "compiled")
"""


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "distbn"
    package.mkdir()
    shutil.copy(ROOT / "distbn" / "jit.py", package)
    for name, source in [("__init__", ""), ("callee", CALLEE.format(1)), ("caller", CALLER)]:
        (package / f"{name}.py").write_text(source)
    return package


def launch(package, cache="cache"):
    return subprocess.Popen(
        [sys.executable, "-B", "-c", MAIN],
        cwd=package.parent,
        env=os.environ | {"NUMBA_CACHE_DIR": str(package.parent / cache)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_a_kernel_is_compiled_once_and_again_when_its_callee_in_another_file_changes(package):
    output, notices = launch(package).communicate()
    assert (output, notices.count("Compiling")) == ("101 compiled\n", 1)
    assert launch(package).communicate() == ("101 loaded\n", "")
    (package / "callee.py").write_text(CALLEE.format(2))
    assert launch(package).communicate()[0] == "102 compiled\n"


def test_of_processes_that_start_together_only_one_compiles(package):
    processes = [launch(package) for _ in range(3)]
    outputs = sorted(process.communicate()[0] for process in processes)
    assert outputs == ["101 compiled\n", "101 loaded\n", "101 loaded\n"]


def test_without_a_place_for_the_cache_it_compiles_and_says_how_to_keep_the_result(package):
    output, notices = launch(package, cache="distbn/jit.py/not-a-folder").communicate()
    assert output == "101 compiled\n"
    assert "Set NUMBA_CACHE_DIR" in notices


def test_a_change_in_a_module_without_kernels_compiles_its_users_again(package):
    (package / "callee.py").write_text("from distbn.deeper import VALUE" + CALLEE.format("VALUE"))
    (package / "deeper.py").write_text("from distbn import deepest\nVALUE = deepest.VALUE")
    for value in (1, 2):
        (package / "deepest.py").write_text(f"VALUE = {value}")
        assert launch(package).communicate()[0] == f"10{value} compiled\n"
