import math
from itertools import combinations

import numpy as np
import pytest

from distbn.data.table import BLANK, Variable
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.inference import (
    class_probabilities,
    complete_rows,
    infer,
    infer_draws,
    infer_rows,
    large,
    most_probable,
    relevant_tables,
    rows,
    single,
    threads,
)
from distbn.model.inference.buckets import network_tables
from distbn.model.inference.kernels import find_order
from distbn.model.inference.particles import pooled
from distbn.model.inference.triangulation import make_graph
from distbn.model.load import load
from distbn.model.model import Model
from distbn.model.network import Network, model_of
from distbn.model.sampling import sample_table
from tests.model.networks import joint, network_of, random_dag, random_network

SEEDS = range(25)


def random_model(seed, size=6):
    """Some have zeros in their tables, and some a variable with one state."""
    rng = np.random.default_rng(seed)
    variables = [Variable(f"v{v}", ("c", "a", "b")[: rng.integers(2, 4)]) for v in range(size)]
    if seed % 3 == 0:
        variables[1] = Variable("v1", ("only",))
    dag = random_dag(rng, [each.name for each in variables], rng.uniform(0.2, 0.7))
    model = model_of(network_of(variables, dag, rng))
    for table in model.tables.values():
        table[table < 0.2 * (seed % 2)] = 0
        table /= table.sum(axis=-1, keepdims=True)
    return model, rng


def weighted(model, given):
    """The whole distribution times the evidence."""
    whole = joint(Network(model))
    for axis, name in enumerate(model.dag.nodes):
        if name in given:
            value = given[name]
            vector = value if np.ndim(value) else np.eye(model.arity(name))[value]
            whole = np.moveaxis(np.moveaxis(whole, axis, -1) * vector, -1, axis)
    return whole


def by_enumeration(model, targets, given):
    names = model.dag.nodes
    part = np.einsum(weighted(model, given), range(len(names)), [*map(names.index, targets)])
    with np.errstate(invalid="ignore"):
        return part / part.sum()


def random_question(model, rng):
    targets = rng.choice(model.dag.nodes, rng.integers(1, 3), replace=False).tolist()
    given = {}
    for name in model.dag.nodes:
        if (kind := rng.random()) < 0.2:
            given[name] = rng.random(model.arity(name)).round(1)
        elif kind < 0.5 and name not in targets:
            given[name] = int(rng.integers(model.arity(name)))
    return targets, given


def random_rows(model, rng, count, hidden=()):
    arity = [model.arity(name) for name in model.dag.nodes]
    codes = rng.integers(arity, size=(count, len(arity)), dtype=np.uint8)
    codes[(rng.random(codes.shape) < rng.random((count, 1))) | np.isin(model.dag.nodes, hidden)] = (
        BLANK
    )
    return codes


def given_in(model, row):
    return {name: int(s) for name, s in zip(model.dag.nodes, row, strict=True) if s != BLANK}


@pytest.fixture(params=["quick", "large"])
def any_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(single, "SMALL_CELLS", 0)
        monkeypatch.setattr(rows, "ROW_CELLS", 3)


@pytest.fixture
def sampled(monkeypatch):
    """Every question is sampled, with mini-buckets that are as small as can be."""
    monkeypatch.setattr(single, "SMALL_CELLS", 0)
    monkeypatch.setattr(rows, "ROW_CELLS", 0)
    monkeypatch.setattr(large, "EXACT_WORK", -1)
    monkeypatch.setattr(large, "PROPOSAL_WORK", 1)
    monkeypatch.setattr(large, "PARTICLES", 128)
    monkeypatch.setattr(large, "MOST_POPULATIONS", 32)


def test_a_question_agrees_with_enumeration(any_size):
    impossible = 0
    for seed in range(60):
        model, rng = random_model(seed)
        targets, given = random_question(model, rng)
        answer, expected = infer(model, targets, given), by_enumeration(model, targets, given)
        assert answer.exact
        np.testing.assert_allclose(answer.probabilities, expected, strict=True)
        impossible += np.isnan(expected).all()
    assert impossible > 3


def test_each_draw_of_the_relevant_tables_is_answered(any_size):
    for seed in range(0, 20, 2):
        model, rng = random_model(seed)
        targets, given = random_question(model, rng)
        draws = {
            name: rng.dirichlet(np.ones(table.shape[-1]), (3, *table.shape[:-1]))
            for name, table in model.tables.items()
        }
        relevant = {name: draws[name] for name in relevant_tables(model, targets, given)}
        for draw, found in enumerate(infer_draws(model, targets, given, relevant).probabilities):
            drawn = Model(model.variables, model.dag, {n: t[draw] for n, t in draws.items()})
            np.testing.assert_allclose(found, by_enumeration(drawn, targets, given))


def test_rows_agree_with_enumeration_and_ignore_what_they_did_not_read(any_size):
    for seed in SEEDS:
        model, rng = random_model(seed)
        targets, _ = random_question(model, rng)
        codes = random_rows(model, rng, 6, targets)
        found = infer_rows(model, targets, codes)
        assert not found.errors.any()
        for row, probabilities, read in zip(codes, found.probabilities, found.read, strict=True):
            expected = by_enumeration(model, targets, given_in(model, row))
            if not np.isnan(expected).any():
                np.testing.assert_allclose(probabilities, expected)
                for unread in np.flatnonzero((row != BLANK) & ~read)[:1]:
                    fewer = given_in(model, np.where(np.arange(len(row)) == unread, BLANK, row))
                    np.testing.assert_allclose(by_enumeration(model, targets, fewer), expected)


@pytest.mark.parametrize("exact", [True, False])
def test_the_most_probable_explanation_agrees_with_enumeration(exact, request):
    if not exact:
        request.getfixturevalue("sampled")
    for seed in SEEDS:
        model, rng = random_model(seed)
        _, given = random_question(model, rng)
        found, whole = most_probable(model, given), weighted(model, given)
        assert found.exact == exact
        if not whole.any():
            assert math.isnan(found.probability)
            continue
        assert whole[*((given | found.states)[n] for n in model.dag.nodes)] == pytest.approx(
            whole.max()
        )
        assert found.probability == pytest.approx(whole.max() / whole.sum(), 1e-9 if exact else 0.1)


def test_rows_are_completed_with_their_likeliest_states(any_size):
    for seed in SEEDS:
        model, rng = random_model(seed)
        codes = random_rows(model, rng, 4)
        found = complete_rows(model, model.dag.nodes, codes)
        for row, (filled,) in zip(codes, found.codes, strict=True):
            assert (filled == row)[row != BLANK].all()
            if best := weighted(model, given_in(model, row)).max():
                assert joint(Network(model))[*filled] == pytest.approx(best)


def test_rows_are_completed_with_draws_from_their_distribution(any_size):
    model = model_of(random_network(3, size=4, density=0.9))
    codes = np.array([[BLANK, BLANK, 0, BLANK]] * 2, np.uint8)
    first, second = complete_rows(model, model.dag.nodes, codes, draws=1500).codes
    whole, shares = weighted(model, {"v2": 0}), np.zeros(joint(Network(model)).shape)
    np.add.at(shares, tuple(np.concatenate([first, second]).T), 1 / 3000)
    np.testing.assert_allclose(shares, whole / whole.sum(), atol=0.03)
    assert (first != second).any()


def test_no_answer_depends_on_the_blocks_or_the_other_rows(monkeypatch):
    model, rng = random_model(2, size=12)
    codes = random_rows(model, rng, 40, ["v0"])
    whole = infer_rows(model, ["v0"], codes).probabilities
    drawn = complete_rows(model, model.dag.nodes, codes, draws=2, seed=1).codes
    monkeypatch.setattr(rows, "BLOCK_CELLS", 80)
    assert (infer_rows(model, ["v0"], codes[::-1].copy()).probabilities[::-1] == whole).all()
    assert (complete_rows(model, model.dag.nodes, codes, draws=2, seed=1).codes == drawn).all()
    assert (complete_rows(model, model.dag.nodes, codes, draws=2, seed=2).codes != drawn).any()


def test_sampled_answers_lie_within_their_errors_at_the_stated_rate(sampled):
    distances = []
    for seed in range(100):
        model, rng = random_model(seed)
        targets, given = random_question(model, rng)
        answer, expected = infer(model, targets, given, seed), by_enumeration(model, targets, given)
        if np.isnan(expected).all():
            assert np.isnan(answer.probabilities).all() or (answer.errors == 0.5).all()
            continue
        assert not answer.exact and np.isfinite(answer.probabilities).all()
        if 0.01 < expected.flat[0] < 0.99:
            distances.append((answer.probabilities - expected).flat[0] / answer.errors.flat[0])
    assert len(distances) > 50
    assert 0.75 < np.sqrt(np.mean(np.square(distances))) < 1.25


def test_sampled_draws_of_the_tables_lie_within_their_errors(request):
    model, rng = random_model(4)
    draws = {
        name: rng.dirichlet(np.full(table.shape[-1], 5), (20, *table.shape[:-1]))
        for name, table in list(model.tables.items())[1:]
    }
    question = model, ["v2", "v0"], {"v5": 0, "v3": np.linspace(0.2, 1, model.arity("v3"))}, draws
    exact = infer_draws(*question).probabilities
    request.getfixturevalue("sampled")
    found = infer_draws(*question)
    assert (abs(found.probabilities - exact) < 2 * found.errors).mean() > 0.9
    assert found.errors.mean() < exact.std(axis=0).mean() / 3


def test_evidence_that_no_particle_meets_is_not_known_rather_than_impossible():
    found = pooled(np.zeros((4, 2)), np.full(4, -np.inf), size=10)
    assert (list(found.probabilities), list(found.errors)) == ([0.5, 0.5], [0.5, 0.5])


def test_a_sampled_row_is_answered_as_it_would_be_alone(sampled):
    model, rng = random_model(2)
    codes = random_rows(model, rng, 4, ["v0"])
    codes[2] = BLANK
    found, alone = infer_rows(model, ["v0"], codes, 5), infer(model, ["v0"], {}, 5)
    assert found.errors[2].all()
    assert (found.probabilities[2] == alone.probabilities).all()
    assert (infer(model, ["v0"], {}, 6).probabilities != alone.probabilities).any()


def test_each_variable_in_the_order_had_the_least_fill():
    for model in [model_of(random_network(seed, size=25, density=0.15)) for seed in range(5)]:
        tables, graph, names = network_tables(model), make_graph(25), model.dag.nodes
        cells = find_order(tables, graph, np.ones(25, bool), np.zeros(25, bool), 25, math.inf)
        families = [set(model.family(name)) for name in names]
        for name in (names[place] for place in tables.order):
            fills = {each: fill_of(each, families, model.arity) for each in set().union(*families)}
            assert fills[name] == min(fills.values())
            families.append(neighbours_of(name, families))
            families = [family - {name} for family in families]
            cells -= math.prod(map(model.arity, families[-1]))
        assert cells == 0
        assert not graph.joined.any()


def neighbours_of(name, families):
    return set().union(*(family for family in families if name in family)) - {name}


def fill_of(name, families, arity):
    pairs = combinations(neighbours_of(name, families), 2)
    return sum(arity(a) * arity(b) for a, b in pairs if b not in neighbours_of(a, families))


def test_a_long_job_keeps_its_order_and_shows_progress(monkeypatch, caplog):
    monkeypatch.setattr(threads, "SECONDS_BETWEEN_LINES", 0)
    caplog.set_level("INFO", "distbn")
    assert threads.in_threads(abs, range(-4, 0), "4 rows") == [4, 3, 2, 1]
    assert "Solved 50% of 4 rows." in caplog.text


def test_agrees_with_pgmpy_on_alarm():
    from pgmpy.inference import VariableElimination

    alarm, rng = load("alarm"), np.random.default_rng(0)
    table = sample_table(model_of(alarm), 10, seed=0)
    codes = np.where(rng.random(table.codes.shape) < 0.6, BLANK, table.codes).astype(np.uint8)
    found = class_probabilities(model_of(alarm), type(table)(table.variables, codes), "VENTLUNG")
    peer = VariableElimination(alarm.to_pgmpy())
    for row, probabilities in zip(codes.T, found, strict=True):
        states = given_in(model_of(alarm), row)
        given = {name: alarm.states(name)[s] for name, s in states.items() if name != "VENTLUNG"}
        expected = peer.query(["VENTLUNG"], given, show_progress=False).values
        np.testing.assert_allclose(probabilities, expected)


def test_thousands_of_observations_do_not_underflow():
    # A thousand children speak for one class, then a thousand as strongly for the other.
    children = [f"x{number:04}" for number in range(2000)]
    dag = Dag(["class", *children], [("class", child) for child in children])
    tables = {child: np.array([[0.99, 0.01], [0.01, 0.99]]) for child in children}
    variables = {name: Variable(name, ("a", "b")) for name in dag.nodes}
    model = Model(variables, dag, tables | {"class": np.array([0.3, 0.7])})
    row = np.array([[BLANK, *[0] * 1000, *[1] * 1000]], np.uint8)
    np.testing.assert_allclose(infer_rows(model, ["class"], row).probabilities, [[0.3, 0.7]])
    found = infer(model, ["class"], given_in(model, row[0]))
    np.testing.assert_allclose(found.probabilities, [0.3, 0.7])


def test_a_row_far_past_exact_inference_is_sampled_and_spoils_no_other(monkeypatch):
    # Each pair of 40 causes has an effect. Observing the effects ties all the causes together, but
    # here as a product of a term for each, so the answer is known.
    monkeypatch.setattr(large, "PROPOSAL_WORK", 100_000)
    monkeypatch.setattr(large, "MOST_ORDERS", 3)
    monkeypatch.setattr(large, "PARTICLES", 256)
    causes = [f"c{number:02}" for number in range(40)]
    arcs = [(cause, a + b) for a in causes for b in causes if a < b for cause in (a, b)]
    dag = Dag({name for arc in arcs for name in arc}, arcs)
    term = np.outer([0.5, 0.51], [0.5, 0.51])
    tables = {name: np.stack([term, 1 - term], axis=-1) for name in dag.nodes}
    tables |= {name: np.array([0.5, 0.5]) for name in causes}
    model = Model({name: Variable(name, ("a", "b")) for name in dag.nodes}, dag, tables)
    blank = [np.isin(dag.nodes, names) for names in (causes[:3], causes)]
    found = infer_rows(model, ["c00"], np.where(blank, BLANK, 0).astype(np.uint8))
    expected = 1 / (1 + 1.02**39)
    assert (found.probabilities[0, 0], found.errors[0, 0]) == (pytest.approx(expected), 0)
    assert abs(found.probabilities[1, 0] - expected) < 3 * found.errors[1, 0] < 0.02
    with pytest.raises(InputError, match="more than 50,000,000 probabilities"):
        infer(model, causes, {})
