"""What holds for every registered algorithm, with and without +refine."""

from itertools import permutations

import numpy as np
import pytest

import distbn
from distbn import jit
from distbn.data.table import Table, Variable
from distbn.extend import AlgorithmContract
from distbn.registry import ALGORITHMS, find_algorithms, find_score
from distbn.search.problem import Problem
from distbn.search.rng import make_rng
from tests.support import as_frame, random_table

NAMES = [*ALGORITHMS, *(f"{name}+refine" for name in ALGORITHMS if name != "order-ga")]
TABLE = random_table(seed=3, variables=9, rows=400)

pytestmark = pytest.mark.parametrize("name", NAMES)


class TestContract(AlgorithmContract):
    @pytest.fixture(autouse=True)
    def _algorithm(self, name):
        self.algorithm = name


def test_python_calls_no_subkernel_which_a_first_run_would_compile_on_the_clock(name, monkeypatch):
    called, call = set(), jit.Kernel.__call__
    monkeypatch.setattr(jit.Kernel, "__call__", lambda *given: called.add(given[0]) or call(*given))
    distbn.learn(as_frame(TABLE), algorithm=name, generations=2, workers=1)
    assert called
    assert not [each.__name__ for each in called if each not in jit._preloaded]


def test_required_arcs_outnumber_a_methods_own_caps(name):
    required = [(parent, "v000") for parent in TABLE.names[1:7]]
    settings = {"parent_cap": 2} if "parent_cap" in settings_of(name) else {}
    result = distbn.learn(
        as_frame(TABLE),
        algorithm=name,
        generations=2,
        knowledge={"required": required},
        set=settings,
    )
    assert set(required) <= set(result.network.arcs)


@pytest.mark.parametrize("varied", [0, 1, 2])
def test_tables_with_little_or_nothing_to_learn(name, varied):
    frame = as_frame(random_table(seed=1, variables=3, rows=40))
    frame.iloc[:, varied:] = "same"
    result = distbn.learn(frame, algorithm=name, generations=3, score="bic")
    assert result.network.variables == list(frame)
    assert result.score == distbn.score(result.network, frame)
    assert all(set(arc) <= set(frame.columns[:varied]) for arc in result.network.arcs)


def test_a_tie_does_not_follow_the_order_of_the_columns(name):
    """A -> B and B -> A score alike, and benchmark files list causes first."""
    codes = np.tile(np.repeat(np.uint8([0, 1]), 30), (2, 1))
    table = Table((Variable("a", ("0", "1")), Variable("b", ("0", "1"))), codes)
    found = []
    for seed in range(24):
        problem = Problem(table, find_score("bic"), seed)
        search = find_algorithms(name)[0].start(problem, make_rng(np.random.SeedSequence(seed)))
        search.step(np.zeros(1, bool))
        found += problem.dag_of(search.best.graph).arcs
    assert min(found.count(arc) for arc in permutations("ab")) >= 5


def settings_of(name):
    return find_algorithms(name)[0].load().settings_type.model_fields
