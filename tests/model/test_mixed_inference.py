import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import expit

from distbn.data.table import BLANK, Variable
from distbn.data.transform import NormalScores
from distbn.model.inference import (
    Span,
    Summary,
    complete_table,
    describe,
    infer,
    infer_rows,
    most_probable,
    predict_measurement,
)
from distbn.model.inference.mixed import questions, solver
from distbn.model.network import Network
from distbn.model.sampling import sample_table
from tests.model.mixed_networks import (
    enumerated,
    line,
    measurement,
    model_of_parts,
    random_model,
    simulated,
    weighted_mean,
)

YES_NO = ("no", "yes")


def figures(model, target, given, seed=0, **wanted):
    found, errors, _ = describe(model, target, given, Summary(**wanted), {}, seed)
    return found[0], errors[0]


def some_values(model, seed, count, without=()):
    rng, (columns, _) = np.random.default_rng(seed), simulated(model, {}, 1, seed)
    names = rng.permutation([name for name in model.variables if name not in without])[:count]
    return {str(name): columns[name][0].item() for name in names}


def with_blanks(table, share, seed=0):
    blank = np.random.default_rng(seed).random(table.codes.shape) < share
    numbers = {
        n: np.where(blank[table.names.index(n)], np.nan, v) for n, v in table.numbers.items()
    }
    return replace(table, codes=np.where(blank, BLANK, table.codes).astype("u1"), numbers=numbers)


def given_in(table, row):
    return {
        name: float(table.numbers[name][row]) if name in table.numbers else int(code)
        for name, code in zip(table.names, table.codes[:, row], strict=True)
        if code != BLANK
    }


@pytest.mark.parametrize("seed", range(12))
def test_a_conditional_gaussian_network_is_solved_exactly(seed):
    model = random_model(seed, 4, 4, logistic=False)
    given = some_values(model, seed, seed % 6, ["x0", "d0"])
    states, weights, moments = zip(*enumerated(model, given), strict=True)
    weights, (means, variances) = weights / np.sum(weights), np.array([m["x0"] for m in moments]).T
    found, errors = figures(model, "x0", given, levels=[0.1], spans=[Span(0, 1)])
    parts, mean = stats.norm(means, variances**0.5), weights @ means
    assert found[:2] == pytest.approx([mean, (weights @ (variances + (means - mean) ** 2)) ** 0.5])
    assert weights @ parts.cdf(found[2]) == pytest.approx(0.1)
    assert found[3] == pytest.approx(weights @ (parts.cdf(1) - parts.cdf(0)))
    answer = infer(model, ["d0"], given)
    assert answer.probabilities == pytest.approx(np.bincount([s["d0"] for s in states], weights))
    assert answer.exact
    assert not errors.any()
    best, place = most_probable(model, given), weights.argmax()
    expected = states[place] | {name: mean for name, (mean, _) in moments[place].items()}
    assert best.states == pytest.approx({n: v for n, v in expected.items() if n not in given})
    assert best.probability == pytest.approx(weights[place])


def test_a_linear_network_agrees_with_pgmpy():
    import pandas as pd

    model = random_model(1, 0, 8)
    given = some_values(model, 1, 4)
    names, means, covariance = Network(model).to_pgmpy().predict_probability(pd.DataFrame([given]))
    for name, mean, variance in zip(names, means[0], covariance.diagonal(), strict=True):
        assert figures(model, name, given)[0] == pytest.approx([mean, variance**0.5], abs=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_logistic_models_ranges_and_likelihoods_agree_with_simulation(seed):
    model = random_model(seed, 4, 4)
    given = some_values(model, seed, seed % 4, ["x0", "d0", "x1", "d1"])
    if seed % 2:
        given |= {"x1": Span(0.2, math.inf), "d1": np.linspace(0.1, 1, model.arity("d1"))}
    columns, weights = simulated(model, given, 60_000)
    answer, (found, errors) = infer(model, ["d0"], given), figures(model, "x0", given)
    for values, ours, error in [
        (columns["d0"] == 1, answer.probabilities[1], answer.errors[1]),
        (columns["x0"], found[0], errors[0]),
    ]:
        expected, noise = weighted_mean(values, weights)
        assert abs(ours - expected) < 4 * math.hypot(noise, error)
        assert error < 0.01


def test_the_stated_error_holds_where_configurations_are_sampled(monkeypatch):
    models = [random_model(seed, 9, 6, 0.3, logistic=False) for seed in range(30)]
    asked = [
        (m, "x0", {f"x{v}": simulated(m, {}, 1)[0][f"x{v}"][0] for v in (1, 2, 3)}) for m in models
    ]
    exact = np.array([figures(*each)[0] for each in asked])
    monkeypatch.setattr(questions, "FOR_ONE", solver.Budget(4, 32, (16,), 1))
    found, errors = np.array([figures(*each) for each in asked]).swapaxes(0, 1)
    misses = ((found - exact)[errors > 0] / errors[errors > 0]) ** 2
    assert len(misses) > 40
    assert 0.2 < misses.mean() < 1.6


def test_many_observed_measurements_do_not_hamper_a_logistic_outcome():
    """Weighting draws of the cause by 200 precise readings would leave one that counts."""
    readings = [f"r{number:03}" for number in range(200)]
    variables = [*map(measurement, ["cause", *readings]), Variable("ill", YES_NO)]
    parameters = dict.fromkeys(readings, line(0, 1, 0.01))
    parameters |= {"cause": line(0), "ill": {"intercepts": [0, -4000], "slopes": [0, 1000]}}
    model = model_of_parts(variables, [("cause", name) for name in (*readings, "ill")], parameters)
    precision = 1 + 200 / 0.01**2
    cause = stats.norm(4.001 * (precision - 1) / precision, precision**-0.5)
    expected = integrate.quad(lambda x: cause.pdf(x) * expit(1000 * x - 4000), 3.99, 4.01)[0]
    answer = infer(model, ["ill"], dict.fromkeys(readings, 4.001))
    assert abs(answer.probabilities[1] - expected) < 3 * answer.errors[1] < 3e-4


def test_a_long_discrete_chain_is_summed_out_exactly():
    names = [f"d{number:02}" for number in range(40)]
    step = np.array([[0.99, 0.01], [0.02, 0.98]])
    parameters = dict.fromkeys(names, step) | {"d00": [1, 0], "x": line([0, 10], (), [1, 1])}
    variables = [*(Variable(name, YES_NO) for name in names), measurement("x")]
    model = model_of_parts(variables, zip(names, [*names[1:], "x"], strict=True), parameters)
    found, errors = figures(model, "x", {})
    assert found[0] == pytest.approx(10 * np.linalg.matrix_power(step, 39)[0, 1])
    assert not errors.any()


def test_scales_far_apart_and_near_copies_keep_their_digits():
    parameters = {"a": line(0, (), 1e-9), "b": line(5e9, 1e18, 1e3), "c": line(-5, 1e-9, 1e-6)}
    model = model_of_parts(map(measurement, "abc"), [("a", "b"), ("b", "c")], parameters)
    found, _ = figures(model, "a", {"c": 2.0})
    assert found == pytest.approx([2e-9, 2**0.5 * 1e-15], rel=1e-8, abs=0)


@pytest.mark.parametrize("span", [(1, 2), (-math.inf, -0.5), (50, math.inf), (-9, -8.999)])
def test_a_range_gives_a_truncated_normal_even_far_out(span):
    model = model_of_parts(map(measurement, "ab"), [("a", "b")], {"a": line(0), "b": line(1, 2)})
    cut = stats.truncnorm(*span)
    found, errors = figures(model, "b", {"a": Span(*span)})
    assert (abs(found - [1 + 2 * cut.mean(), math.hypot(1, 2 * cut.std())]) < 4 * errors).all()
    assert errors.max() < 0.002
    own, errors = figures(model, "a", {"a": Span(*span)}, levels=[0.1, 0.9])
    assert (abs(own[2:] - cut.ppf([0.1, 0.9])) < 4 * errors[2:]).all()


def test_moments_under_a_transform_are_those_of_the_values():
    transform = NormalScores.of(np.random.default_rng(0).lognormal(size=300))
    model = model_of_parts([measurement("a", transform)], [], {"a": line(1.5, (), 0.8)})
    values = transform.to_values(stats.norm(1.5, 0.8).ppf((np.arange(200_000) + 0.5) / 200_000))
    found, _ = figures(model, "a", {}, transform=transform, levels=[0.5])
    assert found == pytest.approx([values.mean(), values.std(), np.median(values)], rel=1e-4)


def test_a_discrete_question_goes_to_the_tables(monkeypatch):
    variables = [measurement("x"), *(Variable(name, YES_NO) for name in "ab")]
    parameters = {"x": line(0), "a": {"intercepts": [0, 1], "slopes": [0, 1]}}
    parameters["b"] = [[0.9, 0.1], [0.3, 0.7]]
    model = model_of_parts(variables, [("x", "a"), ("a", "b")], parameters)
    monkeypatch.delattr(questions, "Solver")
    assert infer(model, ["b"], {"a": 1, "x": 0.5}).probabilities == pytest.approx([0.3, 0.7])
    rows = np.array([[0, np.nan, 1.5], [1, np.nan, np.nan]])
    assert infer_rows(model, ["b"], rows).probabilities[:, 1] == pytest.approx([0.1, 0.7])


def test_rows_get_the_answers_of_single_questions_whatever_the_other_rows():
    model = random_model(3, 4, 4)
    rows = complete_table(model, sample_table(model, 8, 0), 1).values[:, 0]
    rows[np.random.default_rng(0).random(rows.shape) < 0.4] = rows[:, 0] = np.nan
    found = infer_rows(model, ["d0"], rows)
    assert found.errors.any()
    np.testing.assert_array_equal(infer_rows(model, ["d0"], rows[3:])[0], found.probabilities[3:])
    for row, ours, errors in zip(rows, found.probabilities, found.errors, strict=True):
        pairs = zip(model.dag.nodes, row.tolist(), strict=True)
        given = {n: int(v) if n[0] == "d" else v for n, v in pairs if not math.isnan(v)}
        assert (abs(infer(model, ["d0"], given)[0] - ours) <= 5 * errors + 1e-12).all()


def test_blanks_are_drawn_from_their_distribution_with_the_rows_likelihood():
    model = random_model(5, 3, 4, 0.6, logistic=False)
    table = with_blanks(sample_table(model, 10, 0), 0.5).select(model.dag.nodes[::-1])
    filled, predicted = complete_table(model, table, 4_000), predict_measurement(model, table, "x0")
    for row in range(table.rows):
        given = given_in(table, row)
        _, weights, moments = zip(*enumerated(model, given), strict=True)
        assert filled.log_likelihoods[row] == pytest.approx(math.log(sum(weights)))
        for name in table.numbers:
            drawn = filled.values[row, :, table.names.index(name)]
            means, variances = np.array([each[name] for each in moments]).T
            mean = np.average(means, weights=weights)
            variance = np.average(variances + (means - mean) ** 2, weights=weights)
            assert abs(drawn.mean() - mean) <= 4 * drawn.std() / 4_000**0.5 + 1e-9
            assert drawn.var() == pytest.approx(variance, rel=0.15, abs=1e-9)
        value = given.pop("x0", math.nan)
        _, weights, moments = zip(*enumerated(model, given), strict=True)
        means, variances = np.array([each["x0"] for each in moments]).T
        parts, shares = stats.norm(means, variances**0.5), weights / np.sum(weights)
        expected = shares @ means, np.log(shares @ parts.pdf(value)), shares @ parts.cdf(value)
        found = predicted.means[row], predicted.log_densities[row], predicted.levels[row]
        assert found == pytest.approx(expected, nan_ok=True)


def test_blanks_beside_logistic_models_are_drawn_as_simulation_has_them():
    model = random_model(3, 4, 4, 0.6)
    table = with_blanks(sample_table(model, 4, 1), 0.6)
    filled = complete_table(model, table.take(np.arange(4).repeat(600)), 1)
    assert not filled.exact.all()
    values, logs = filled.values.reshape(4, 600, -1), filled.log_likelihoods.reshape(4, -1)
    for row in range(4):
        columns, weights = simulated(model, given_in(table, row), 60_000)
        assert np.exp(logs[row]).mean() == pytest.approx(weights.mean(), rel=0.06)
        for name, drawn in zip(table.names, values[row].T, strict=True):
            mean, noise = weighted_mean(columns[name], weights)
            assert abs(drawn.mean() - mean) <= 4 * math.hypot(noise, drawn.std() / 600**0.5) + 0.01


def test_a_value_that_was_set_says_nothing_of_its_parents():
    model = model_of_parts(map(measurement, "ab"), [("a", "b")], {"a": line(0), "b": line(0, 1)})
    table = sample_table(model, 2, 0)
    table = replace(table, numbers={"a": np.full(2, np.nan), "b": np.full(2, 4.0)})
    filled = complete_table(
        model, replace(table, intervened=np.eye(2, dtype=bool) & [[0], [1]] > 0), None
    )
    assert filled.values[:, 0, 0] == pytest.approx([2, 0])
    assert filled.log_likelihoods == pytest.approx([stats.norm(0, 2**0.5).logpdf(4), 0])
