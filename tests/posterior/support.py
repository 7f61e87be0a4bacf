"""The exact posterior of a few variables, by listing every DAG."""

import math
from functools import cache
from itertools import combinations, product

import numpy as np

from distbn.data.read import read_table
from distbn.graph.parent_sets import as_row
from distbn.registry import find_score
from distbn.scoring.fixed_point import in_nats
from distbn.scoring.score import IndexedTable


@cache
def all_dags(nodes):
    """At [graph, child], the parents as a bit mask."""
    pairs = list(combinations(range(nodes), 2))
    marks = np.array(list(product(range(3), repeat=len(pairs))))
    graphs = np.zeros((len(marks), nodes), np.int64)
    for mark, (first, second) in zip(marks.T, pairs, strict=True):
        graphs[:, second] |= (mark == 1) << first
        graphs[:, first] |= (mark == 2) << second
    placed = np.zeros(len(graphs), np.int64)
    for _, node in product(range(nodes), repeat=2):
        placed |= (graphs[:, node] & ~placed == 0) << node
    return graphs[placed == (1 << nodes) - 1]


def members(mask):
    return tuple(node for node in range(mask.bit_length()) if mask >> node & 1)


def exact_arcs(nodes, log_weight):
    """At [parent, child], the arc's probability, from a function of a child and its parents."""
    table = np.full((nodes, 1 << nodes), -np.inf)
    for child, mask in product(range(nodes), range(1 << nodes)):
        if not mask >> child & 1:
            table[child, mask] = log_weight(child, members(mask))
    graphs = all_dags(nodes)
    logs = table[np.arange(nodes), graphs].sum(axis=1)
    weights = np.exp(logs - logs.max())
    return np.array([weights @ (graphs >> parent & 1) for parent in range(nodes)]) / weights.sum()


def scorer_of(result, frame, **reading):
    """The run's score of a family. Other tests show that the scores are right."""
    table = read_table(frame, **reading).table
    score = find_score(result.settings["score"], result.settings["ess"]).create(IndexedTable(table))
    return lambda child, parents: in_nats(score.fixed_point_score(child, as_row(parents)))


def size_term(nodes, parents):
    return -math.log(math.comb(nodes - 1, len(parents)))


def sampled_arcs(result):
    """As `exact_arcs`, with the variables in name order."""
    names, relations = sorted(result.network.variables), result.relations
    matrix = relations.pivot(index="from", columns="to", values="parent")
    return matrix.reindex(index=names, columns=names).fillna(0).to_numpy()
