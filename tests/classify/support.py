"""Problems for the tests of classifiers, and the naive versions of their kernels."""

from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from distbn.classify.problem import Classification
from distbn.registry import find_classifier, find_score
from distbn.search.configuration import configure
from distbn.search.rng import make_rng
from tests.support import random_table

GO = np.zeros(1, bool)


def balance_scale():
    """Siegler's weights and distances: the class is the side that goes down."""
    frame = pd.DataFrame(product(range(1, 6), repeat=4), columns=list("abcd"))
    return frame.assign(side=np.sign(frame.a * frame.b - frame.c * frame.d))


def iris():
    return load_iris(as_frame=True).frame


def classification(table=None, target="v000", folds=10, seed=0, **rules):
    table = table or random_table(3)
    return Classification(table, find_score("mdl"), seed, **rules, target=target, folds=folds)


def started(problem, algorithm, seed=0, **settings):
    (algorithm,) = configure([find_classifier(algorithm)], settings, None)
    return algorithm.start(problem, make_rng(np.random.SeedSequence(seed)))


def finished(search):
    while not search.finished:
        search.step(GO)
    return search


def refitted_posteriors(table, parents, target, folds):
    """Each row's joint probability with each class, in exact fractions, from the other folds.

    It refits every table of the network for each fold, with ½ added to every count.
    """
    rows, arity = table.codes.T.astype(int), table.arity.tolist()
    observed = np.ones(table.codes.shape, bool) if table.intervened is None else ~table.intervened
    joints = {}
    for fold in set(folds.tolist()):
        training = table.weights * (folds != fold) * observed
        for number in np.flatnonzero(folds == fold):
            row, joints[number] = rows[number].copy(), []
            for state in range(arity[target]):
                row[target], joint = state, Fraction(1)
                for node, given in enumerate(parents):
                    alike = training[node] * (rows[:, given] == row[given]).all(axis=1)
                    count = Fraction(alike[rows[:, node] == row[node]].sum())
                    if observed[node, number]:
                        joint *= (2 * count + 1) / (2 * Fraction(alike.sum()) + arity[node])
                joints[number].append(joint)
    return [joints[number] for number in range(len(rows))]


def refitted_errors(table, parents, target, folds):
    joints = refitted_posteriors(table, parents, target, folds)
    predictions = [row.index(max(row)) for row in joints]
    return held_out_weights(table, target) @ (table.codes[target] != predictions)


def held_out_weights(table, target):
    return table.weights * (1 if table.intervened is None else ~table.intervened[target])


def parent_lists(graph):
    return [row[row >= 0].tolist() for row in graph]
