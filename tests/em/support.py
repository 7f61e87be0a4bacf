"""Small networks, tables with blanks, and the slow ways to compute what EM needs."""

import itertools
import math
from dataclasses import replace

import numpy as np

from distbn.data.table import BLANK, Variable
from distbn.graph.dag import Dag
from distbn.model.model import Model
from distbn.model.sampling import sample_table


def random_model(seed, variables=6, density=0.5):
    rng = np.random.default_rng(seed)
    names = [f"v{number:02}" for number in rng.permutation(variables)]
    dag = Dag(names, [arc for arc in itertools.combinations(names, 2) if rng.random() < density])
    states = {name: int(rng.integers(2, 4)) for name in dag.nodes}
    tables = {
        name: rng.dirichlet(np.full(size, 0.7), [states[each] for each in dag.parents[name]])
        for name, size in states.items()
    }
    return Model(
        {name: Variable(name, tuple("abc"[:n])) for name, n in states.items()}, dag, tables
    )


def blanked(model, rows, rate, seed=0):
    table = sample_table(model, rows, seed)
    blank = np.random.default_rng([seed, 1]).random(table.codes.shape) < rate
    return replace(table, codes=np.where(blank, BLANK, table.codes).astype(np.uint8))


def joint_probabilities(model, table, row):
    """Of every completion of the row. What an experiment set is given, or else uniform."""
    choices = [
        range(len(variable.states)) if code == BLANK else [int(code)]
        for variable, code in zip(table.variables, table.codes[:, row], strict=True)
    ]
    natural = [
        name
        for place, name in enumerate(table.names)
        if table.intervened is None or not table.intervened[place, row]
    ]

    chance_of_settings = 1 / math.prod(
        len(each) for name, each in zip(table.names, choices, strict=True) if name not in natural
    )

    def probability(codes):
        state = dict(zip(table.names, codes, strict=True))
        return chance_of_settings * math.prod(
            model.tables[v][tuple(map(state.get, model.family(v)))] for v in natural
        )

    return {codes: probability(codes) for codes in itertools.product(*choices)}


def log_likelihood(model, table):
    return sum(
        weight * math.log(sum(joint_probabilities(model, table, row).values()))
        for row, weight in enumerate(table.weights)
    )


def expected_counts(model, table):
    counts = {name: np.zeros_like(each) for name, each in model.tables.items()}
    for row, weight in enumerate(table.weights):
        joint = joint_probabilities(model, table, row)
        for codes, probability in joint.items():
            state = dict(zip(table.names, codes, strict=True))
            for place, name in enumerate(table.names):
                if table.intervened is None or not table.intervened[place, row]:
                    cell = tuple(map(state.get, model.family(name)))
                    counts[name][cell] += weight * probability / sum(joint.values())
    return counts
