"""Kernels, and their disk cache on a miniature package with copies of the modules that compile."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numba import types

from distbn.compiler import KNOWN_PLATFORM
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
compiled = "translation" in vars(shifted) or shifted.load().call.stats.cache_misses
print(answer, "compiled" if compiled else "loaded")
"""
ELSEWHERE = "import distbn.compiler; distbn.compiler.KNOWN_PLATFORM = False\n"

own_loader = pytest.mark.skipif(not KNOWN_PLATFORM, reason="Numba's own cache is used here")
either_way = pytest.mark.parametrize("platform", ["", ELSEWHERE], ids=["here", "elsewhere"])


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


@either_way
@pytest.mark.slow
def test_of_processes_that_start_together_one_compiles_until_a_callee_changes(package, platform):
    processes = [launch(package, script=platform + MAIN) for _ in range(3)]
    [(output, notices), *others] = sorted(process.communicate() for process in processes)
    assert (output, notices.count("Compiling")) == ("101 compiled\n", 1)
    assert others == [("101 loaded\n", "")] * 2
    (package / "callee.py").write_text(CALLEE.format(2))
    assert launch(package, script=platform + MAIN).communicate()[0] == "102 compiled\n"


@either_way
@pytest.mark.slow
def test_without_a_place_for_the_cache_it_compiles_and_says_how_to_keep_it(package, platform):
    output, notices = launch(package, "distbn/jit.py/not-a-folder", platform + MAIN).communicate()
    assert output == "101 compiled\n"
    assert "Set NUMBA_CACHE_DIR" in notices


@own_loader
@pytest.mark.slow
def test_a_damaged_file_is_compiled_again_even_where_no_lock_can_be_had(package):
    launch(package).communicate()
    [file] = package.parent.glob("cache/distbn/*.kernels")
    file.write_bytes(file.read_bytes()[:-200] + bytes(200))
    file.with_suffix(".lock").unlink(missing_ok=True)
    file.with_suffix(".lock").mkdir()
    assert launch(package).communicate()[0] == "101 compiled\n"
    assert launch(package).communicate()[0] == "101 loaded\n"


def test_code_is_compiled_again_for_another_processor_or_after_an_edit_to_any_import(package):
    (package / "callee.py").write_text("from distbn.deeper import VALUE" + CALLEE.format("VALUE"))
    (package / "deeper.py").write_text("from distbn import deepest\nVALUE = deepest.VALUE")
    (package / "deepest.py").write_text("VALUE = 1")
    # The edit comes while the first process runs, which must not keep old code under the new name.
    edit = "import distbn.caller; open('distbn/deepest.py', 'w').write('VALUE = 2')"
    assert launch(package, script=edit + MAIN).communicate()[0] == "101 compiled\n"
    assert launch(package).communicate()[0] == "102 compiled\n"
    assert launch(package, NUMBA_CPU_NAME="generic").communicate()[0] == "102 compiled\n"


@own_loader
def test_a_subkernel_is_compiled_into_its_callers_and_not_on_its_own(package):
    (package / "callee.py").write_text(CALLEE.format(1).replace("kernel", "subkernel"))
    launch(package, script="import distbn.caller, distbn.jit; distbn.jit.load_kernels()").wait()
    [file] = package.parent.glob("cache/distbn/*.kernels")
    assert file.name.startswith("distbn-caller-")
    assert launch(package).communicate() == ("101 loaded\n", "")


@either_way
def test_a_loaded_kernel_returns_arrays_and_raises_errors(package, platform):
    (package / "caller.py").write_text(COUNTING)
    script = platform + "from distbn.caller import count; print(count(3)); count(-1)"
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


holds_gil = types.ExternalFunction("PyGILState_Check", types.int32())


@subkernel
def runs_alone() -> bool:
    return holds_gil() != 0


def test_other_threads_run_while_a_kernel_does():
    assert not runs_alone()


LARGE = np.zeros(1_000_000, np.int64)


@subkernel
def large_item(index: int) -> int:
    return LARGE[index]


@own_loader
def test_a_kernel_may_not_hold_an_address_of_this_process():
    with pytest.raises(TypeError, match="global array"):
        large_item(0)
