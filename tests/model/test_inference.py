import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model import inference
from distbn.model.inference import posterior
from distbn.model.load import load
from distbn.model.model import Model
from distbn.model.network import model_of
from distbn.model.sampling import sample_table
from tests.model.networks import joint, network_of, random_network


def by_enumeration(network, targets, evidence):
    names, whole = network.variables, joint(network)
    for row in zip(*(evidence[name] for name in names), strict=True):
        part = whole[tuple(slice(None) if s < 0 else slice(s, s + 1) for s in row)]
        marginal = np.einsum(part, range(len(names)), [names.index(name) for name in targets])
        with np.errstate(invalid="ignore"):
            yield marginal / marginal.sum()


def random_question(network, rng, rows):
    targets = [str(name) for name in rng.choice(network.variables, rng.integers(1, 3), False)]
    blanks = rng.random()
    evidence = {}
    for name in network.variables:
        states = rng.integers(len(network.states(name)), size=rows, dtype=np.int16)
        evidence[name] = np.where((rng.random(rows) < blanks) | (name in targets), -1, states)
    return targets, evidence


@pytest.mark.parametrize("cells_per_step", [0, 100, 10**9])
@given(seed=st.integers(0, 2**32))
def test_agrees_with_enumeration_however_rows_are_grouped(cells_per_step, seed):
    network = random_network(seed)
    targets, evidence = random_question(network, np.random.default_rng(seed), rows=30)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inference, "_CELLS_PER_STEP", cells_per_step)
        patch.setattr(inference, "_BATCH_CELLS", 1000)
        found = posterior(model_of(network), targets, evidence)
    np.testing.assert_allclose(found, list(by_enumeration(network, targets, evidence)))


@given(st.integers(0, 2**32))
def test_impossible_rows_are_nan_and_spoil_no_others(seed):
    network = random_network(seed)
    for table in model_of(network).tables.values():
        table[table < 0.15] = 0
        table /= table.sum(axis=-1, keepdims=True)
    targets, evidence = random_question(network, np.random.default_rng(seed), rows=30)
    expected = np.array(list(by_enumeration(network, targets, evidence)))
    np.testing.assert_allclose(posterior(model_of(network), targets, evidence, True), expected)
    possible = ~np.isnan(expected)
    unchecked = posterior(model_of(network), targets, evidence)
    np.testing.assert_allclose(unchecked[possible], expected[possible])


def test_agrees_with_pgmpy_on_alarm():
    from pgmpy.inference import VariableElimination

    alarm, rng = load("alarm"), np.random.default_rng(0)
    table = sample_table(model_of(alarm), 10, seed=0)
    codes = np.where(rng.random(table.codes.shape) < 0.6, -1, table.codes.astype(np.int16))
    evidence = dict(zip(table.names, codes, strict=True)) | {"VENTLUNG": np.full(10, -1)}
    peer = VariableElimination(alarm.to_pgmpy())
    for row, found in enumerate(posterior(model_of(alarm), ["VENTLUNG"], evidence)):
        given = {n: alarm.states(n)[each[row]] for n, each in evidence.items() if each[row] >= 0}
        expected = peer.query(["VENTLUNG"], given, show_progress=False).values
        np.testing.assert_allclose(found, expected)


def test_thousands_of_observations_do_not_underflow():
    # A thousand children speak for one class, then a thousand as strongly for the other.
    children = [f"x{number:04}" for number in range(2000)]
    dag = Dag(["class", *children], [("class", child) for child in children])
    tables = {child: np.array([[0.99, 0.01], [0.01, 0.99]]) for child in children}
    variables = {name: Variable(name, ("a", "b")) for name in dag.nodes}
    model = Model(variables, dag, tables | {"class": np.array([0.3, 0.7])})
    evidence = {child: np.array([place // 1000]) for place, child in enumerate(children)}
    found = posterior(model, ["class"], evidence | {"class": np.array([-1])})
    np.testing.assert_allclose(found, [[0.3, 0.7]])


def test_only_an_inference_that_cannot_fit_is_refused():
    # Each pair of 30 causes has an effect. Observing the effects ties all the causes together.
    causes = [f"c{number:02}" for number in range(30)]
    arcs = [(cause, a + b) for a in causes for b in causes if a < b for cause in (a, b)]
    dag = Dag({name for arc in arcs for name in arc}, arcs)
    variables = [Variable(name, ("no", "yes")) for name in dag.nodes]
    model = model_of(network_of(variables, dag, np.random.default_rng(0)))

    def evidence(*unobserved):
        return {name: np.array([-(name in row) for row in unobserved]) for name in dag.nodes}

    few_at_a_time = [["c00", *causes[start : start + 3]] for start in range(0, 30, 3)]
    assert posterior(model, ["c00"], evidence(*few_at_a_time)).sum() == pytest.approx(10)
    with pytest.raises(InputError, match="for c00 in row 2 needs a table of more than 50,000,000"):
        posterior(model, ["c00"], evidence(["c00"], causes))
