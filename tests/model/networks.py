"""Small networks for tests, and the slow, obvious way to ask them questions."""

from itertools import combinations, product

import numpy as np

from distbn.data.table import Variable
from distbn.graph.dag import Dag
from distbn.model.model import Model
from distbn.model.network import Network, model_of

AWKWARD = [
    Variable("<script>", ("(1.5, 2]", "<5", ">=5")),
    Variable("=1+1", ("=2+2", "-1", "@x", "+")),
    Variable('a"b\\', ('say "hi"', "back\\", "a;b{c}")),
    Variable("my var", ("very low", "very_low", "18-25", "26+")),
    Variable("my_var", ("None", "TRUE", "01", "1")),
    Variable("größe", ("groß", "小", "大")),
    Variable("7", ("table", "default", "variable", "probability")),
    Variable("[x|y:z]", ("a&b", "it's")),
]
"""Names and labels that have broken one tool or another."""


def random_dag(rng, names, density):
    order = map(str, rng.permutation(names))
    return Dag(names, [arc for arc in combinations(order, 2) if rng.random() < density])


def network_of(variables, dag, rng):
    by_name = {variable.name: variable for variable in variables}
    tables = {}
    for name, parents in dag.parents.items():
        *rows, states = (len(by_name[each].states) for each in (*parents, name))
        tables[name] = rng.dirichlet(np.ones(states), size=rows)
    return Network(Model(by_name, dag, tables))


def random_network(seed, size=6, density=0.4):
    rng = np.random.default_rng(seed)
    variables = [Variable(f"v{v}", ("c", "a", "b")[: rng.integers(2, 4)]) for v in range(size)]
    return network_of(variables, random_dag(rng, [each.name for each in variables], density), rng)


def awkward_network():
    """Two separate parts, a node with three parents and an isolated node."""
    a, b, c, d, e, f, g, _ = names = [variable.name for variable in AWKWARD]
    dag = Dag(names, [(a, d), (b, d), (c, d), (a, b), (d, e), (f, g)])
    return network_of(AWKWARD, dag, np.random.default_rng(0))


def joint(network):
    """The whole distribution, with an axis for each variable in name order."""
    model = model_of(network)
    names = model.dag.nodes
    result = np.ones([model.arity(name) for name in names])
    for cell in product(*map(range, result.shape)):
        state = dict(zip(names, cell, strict=True))
        for name in names:
            result[cell] *= model.tables[name][tuple(state[each] for each in model.family(name))]
    return result


def assert_same_network(found, expected, tolerance=0):
    found, expected = model_of(found), model_of(expected)
    assert found.variables == expected.variables
    assert found.dag.arcs == expected.dag.arcs
    for name, table in expected.tables.items():
        np.testing.assert_allclose(found.tables[name], table, rtol=0, atol=tolerance, strict=True)
