"""Small networks with measurements, and the slow, obvious ways to ask them questions."""

from itertools import product

import numpy as np
from scipy.stats import multivariate_normal

from distbn.data.table import Variable
from distbn.graph.dag import Dag
from distbn.model.local import regression_for
from distbn.model.local.stored import read_regression
from distbn.model.model import Model
from tests.model.networks import random_dag


def model_of_parts(variables, arcs, parameters):
    """`parameters` has a table, or the arrays of a regression, for each name."""
    by_name = {each.name: each for each in sorted(variables, key=lambda each: each.name)}
    dag, tables, regressions = Dag(by_name, arcs), {}, {}
    for name, parents in dag.parents.items():
        family = [by_name[each] for each in (*parents, name)]
        found = parameters(family) if callable(parameters) else parameters[name]
        if regression_for(family):
            regressions[name] = read_regression(family, found)
        else:
            tables[name] = np.array(found, float)
    return Model(by_name, dag, tables, regressions=regressions)


def measurement(name, transform=None):
    return Variable(name, (), gaussian=True, transform=transform)


def line(intercepts, slopes=(), deviations=1.0):
    return {"intercepts": intercepts, "slopes": slopes, "deviations": deviations}


def random_model(seed, discrete=3, measured=4, density=0.45, logistic=True):
    """Of d0, d1... and x0, x1..."""
    rng = np.random.default_rng(seed)
    variables = [Variable(f"d{v}", ("a", "b", "c")[: rng.integers(2, 4)]) for v in range(discrete)]
    variables += [measurement(f"x{v}") for v in range(measured)]
    arcs = random_dag(rng, [each.name for each in variables], density).arcs

    def parameters(family):
        shape = [len(each.states) for each in family]
        if not (kind := regression_for(family)):
            return rng.dirichlet(np.full(shape[-1], 2), size=shape[:-1])
        shapes = kind.shapes(family)
        found = {key: rng.normal(0, 0.8, shapes[key]) for key in ("intercepts", "slopes")}
        if family[-1].gaussian:
            return found | {"deviations": rng.uniform(0.6, 1.4, shapes["deviations"])}
        found["intercepts"][:, 0] = found["slopes"][0] = 0
        return found

    kept = [arc for arc in arcs if logistic or (arc[0][0], arc[1][0]) != ("x", "d")]
    return model_of_parts(variables, kept, parameters)


def enumerated(model, given):
    """Without logistic models: each configuration, its likelihood, and the unknown measurements'
    means and variances."""
    names = [name for name, each in model.variables.items() if each.gaussian]
    seen = [place for place, name in enumerate(names) if name in given]
    values = np.array([given[names[place]] for place in seen])
    choices = [[given[n]] if n in given else range(model.arity(n)) for n in model.tables]
    for chosen in product(*choices):
        states = dict(zip(model.tables, chosen, strict=True))
        weight = np.prod(
            [model.tables[n][tuple(states[m] for m in model.family(n))] for n in states]
        )
        mean, covariance = _normal_of(model, names, {n: np.array([s]) for n, s in states.items()})
        if seen:
            among = covariance[np.ix_(seen, seen)]
            weight *= multivariate_normal(mean[seen], among).pdf(values)
            gain = covariance[:, seen] @ np.linalg.inv(among)
            mean = mean + gain @ (values - mean[seen])
            covariance = covariance - gain @ covariance[seen]
        moments = zip(mean, covariance.diagonal(), strict=True)
        yield states, weight, dict(zip(names, moments, strict=True))


def _normal_of(model, names, states):
    slopes, (intercepts, deviations) = np.zeros((len(names),) * 2), np.zeros((2, len(names)))
    for place, name in enumerate(names):
        own = model.regressions[name]
        [group] = own.parents.groups(states, 1)
        intercepts[place], deviations[place] = own.intercepts[group], own.deviations[group]
        slopes[place, list(map(names.index, own.parents.measured))] = own.slopes[group]
    inverse = np.linalg.inv(np.eye(len(names)) - slopes)
    return inverse @ intercepts, inverse * deviations**2 @ inverse.T


def simulated(model, given, rows=200_000, seed=0):
    """By likelihood weighting: the columns, and weights whose mean is the evidence's likelihood."""
    rng, columns, weights = np.random.default_rng(seed), {}, np.ones(rows)
    for name in model.dag.topological_order:
        value = given.get(name)
        if isinstance(value, int | float):
            columns[name] = np.full(rows, value)
            weights *= np.exp(model.log_probabilities(name, columns))
            continue
        columns[name] = drawn = model.local(name).sample(columns, rows, rng)
        if isinstance(value, tuple):
            weights *= (value[0] < drawn) & (drawn < value[1])
        elif value is not None:
            weights *= value[drawn]
    return columns, weights


def weighted_mean(values, weights):
    """With its standard error."""
    mean = np.average(values, weights=weights)
    return mean, np.sqrt(((weights * (values - mean)) ** 2).sum()) / weights.sum()
