"""Kernels, and their disk cache on a miniature package with copies of the modules that compile."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from distbn.jit import Ints, subkernel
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
COUNTING = """
import numpy
from distbn.jit import Ints, allocating_kernel

@allocating_kernel
def count(size: int) -> Ints:
    return numpy.zeros(size, numpy.int64)
"""
MAIN = """
import numpy
from distbn.caller import shifted
answer = shifted(numpy.array([100]))
print(answer, "compiled" if "translation" in vars(shifted) else "loaded")
"""


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "distbn"
    package.mkdir()
    for name in ("jit.py", "compiler.py"):
        shutil.copy(ROOT / "distbn" / name, package)
    for name, source in [("__init__", ""), ("callee", CALLEE.format(1)), ("caller", CALLER)]:
        (package / f"{name}.py").write_text(source)
    return package


def launch(package, cache="cache", script=MAIN, **variables):
    return subprocess.Popen(
        [sys.executable, "-B", "-c", script],
        cwd=package.parent,
        env=os.environ | {"NUMBA_CACHE_DIR": str(package.parent / cache)} | variables,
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


def test_a_damaged_file_is_compiled_again(package):
    launch(package).communicate()
    [file] = package.parent.glob("cache/distbn/*.kernels")
    file.write_bytes(file.read_bytes()[:-200] + bytes(200))
    assert launch(package).communicate()[0] == "101 compiled\n"
    assert launch(package).communicate()[0] == "101 loaded\n"


def test_code_for_another_processor_is_not_loaded(package):
    launch(package).communicate()
    assert launch(package, NUMBA_CPU_NAME="generic").communicate()[0] == "101 compiled\n"


def test_a_subkernel_is_compiled_into_its_callers_and_not_on_its_own(package):
    (package / "callee.py").write_text(CALLEE.format(1).replace("kernel", "subkernel"))
    launch(package, script="import distbn.caller, distbn.jit; distbn.jit.load_kernels()").wait()
    [file] = package.parent.glob("cache/distbn/*.kernels")
    assert file.name.startswith("distbn.caller-")
    assert launch(package).communicate() == ("101 loaded\n", "")


def test_a_loaded_kernel_returns_arrays_and_raises_errors(package):
    (package / "caller.py").write_text(COUNTING)
    script = "from distbn.caller import count; print(count(3)); count(-1)"
    for compiles in (True, False):
        output, errors = launch(package, script=script).communicate()
        assert (output, "Compiling" in errors) == ("[0 0 0]\n", compiles)
        assert errors.endswith("ValueError: negative dimensions not allowed\n")


@subkernel
def item(values: Ints, index: int) -> int:
    return values[index]


@pytest.mark.parametrize("values", [np.zeros(4), np.arange(8)[::2], np.zeros((2, 2), int), [1]])
def test_arguments_of_other_types_are_refused(values):
    assert item(np.arange(4), index=np.int16(-1)) == 3
    with pytest.raises(TypeError, match="No matching definition"):
        item(values, 0)


LARGE = np.zeros(1_000_000, np.int64)


@subkernel
def large_item(index: int) -> int:
    return LARGE[index]


def test_a_kernel_may_not_hold_an_address_of_this_process():
    with pytest.raises(TypeError, match="global array"):
        large_item(0)
