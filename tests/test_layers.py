"""Imports run one way, and only `cluster` knows Ray."""

import ast
import re
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter

import pytest

from tests.support import ROOT

BELOW = {
    "distbn": {"islands", "ensemble", "cluster"},
    "islands": {"cluster"},
    "ensemble": {"cluster"},
    "cluster": {"ray"},
}
# The scripts that a cluster runs are never imported, and may call the command line.
SCRIPTS = {"cluster/submit.py"}


@cache
def imports_of(path):
    """Inside functions too."""
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return names


def imports_in(folder):
    """Each file with each module that it imports."""
    for path in sorted((ROOT / folder).rglob("*.py")):
        file = path.relative_to(ROOT).as_posix()
        yield from ((file, name) for name in imports_of(path))


def offenders(folder, barred):
    prefixes = tuple(f"{name}." for name in barred)
    return [(file, name) for file, name in imports_in(folder) if f"{name}.".startswith(prefixes)]


@pytest.mark.parametrize("package", BELOW)
def test_a_package_imports_only_those_below_it(package):
    barred = {*BELOW, "ray", "tests", "benchmarks"} - BELOW[package] - {package}
    assert [found for found in offenders(package, barred) if found[0] not in SCRIPTS] == []


@pytest.mark.parametrize("part", ["search", "scoring", "graph", "posterior", "proof"])
def test_an_algorithm_knows_nothing_of_islands_runs_or_data_frames(part):
    barred = {"islands", "ensemble", "cluster", "distbn.run", "distbn.cli", "pandas", "pgmpy"}
    assert offenders(f"distbn/{part}", barred) == []


LAYERS = ["data", "graph", "scoring", "model", "search", "proof", "em", "classify", "posterior"]
LAYERS += ["report", "run", "analysis", "api", "estimators", "campaign", "cli"]


@pytest.mark.parametrize("part", [part for part in LAYERS if (ROOT / "distbn" / part).is_dir()])
def test_a_part_of_distbn_imports_none_above_it(part):
    above = {f"distbn.{name}" for name in LAYERS[LAYERS.index(part) + 1 :]}
    assert offenders(f"distbn/{part}", above) == []


def test_an_import_is_noticed():
    assert ("cluster/session.py", "ray") in offenders("cluster", {"ray"})


def test_one_file_uses_rays_private_names():
    private = re.compile(r"\bray(\.\w+)*(\.| import )_[a-z]")
    users = [path for path in (ROOT / "cluster").glob("*.py") if private.search(path.read_text())]
    assert [path.name for path in users] == ["ray_internals.py"]


def test_no_imports_form_a_cycle():
    """Imports inside functions and those for type checkers count too."""
    imported = defaultdict(set)
    for package in BELOW:
        for file, name in imports_in(package):
            module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            is_module = (ROOT / f"{name.replace('.', '/')}.py").exists() or name in BELOW
            imported[module].add(name if is_module else name.rpartition(".")[0])
    assert "distbn.errors" in imported["distbn.registry"]
    TopologicalSorter(imported).prepare()  # raises on a cycle


def test_no_package_loads_one_above_it_by_name():
    for package in ("cluster", "islands", "ensemble"):
        for path in (ROOT / package).glob("*.py"):
            assert not re.search(r"import_module|resolve_name|__import__", path.read_text()), path


def test_a_search_sees_only_the_scorers_interface():
    interface = {"budget", "scorer", "cache", "fixed_point", "independence"}
    used = {
        name.split(".")[2]
        for file, name in offenders("distbn/search", {"distbn.scoring"})
        if file != "distbn/search/problem.py"  # which makes the scorer
    }
    assert "scorer" in used
    assert used <= interface
    sources = [path for path in (ROOT / "distbn/search").rglob("*.py") if path.name != "problem.py"]
    assert [path.name for path in sources if "arity" in path.read_text()] == []
