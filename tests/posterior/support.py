"""The exact posterior of a few variables, by listing or summing every DAG."""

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


def log_weights(nodes, log_weight):
    """At [child, parents], from a function of a child and its parents."""
    table = np.full((nodes, 1 << nodes), -np.inf)
    for child, mask in product(range(nodes), range(1 << nodes)):
        if not mask >> child & 1:
            table[child, mask] = log_weight(child, members(mask))
    return table


def probabilities(nodes, log_weight):
    """Of `all_dags`."""
    logs = log_weights(nodes, log_weight)[np.arange(nodes), all_dags(nodes)].sum(axis=1)
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


def as_matrices(graphs):
    """At [graph, parent, child]."""
    return graphs[:, None, :] >> np.arange(graphs.shape[1])[:, None] & 1 == 1


def exact_arcs(nodes, log_weight):
    """At [parent, child], the arc's probability."""
    return np.tensordot(probabilities(nodes, log_weight), as_matrices(all_dags(nodes)), 1)


@cache
def compelled_arcs(nodes):
    """Of `all_dags`: the arcs that all graphs with its skeleton and v-structures have."""
    arcs = as_matrices(all_dags(nodes))
    joined = arcs | arcs.swapaxes(1, 2)
    apart = ~joined & ~np.eye(nodes, dtype=bool)
    colliders = arcs[:, :, None, :] & arcs[:, None, :, :] & apart[..., None]
    keys = np.hstack([each.reshape(len(arcs), -1) for each in (joined, colliders)])
    classes = np.unique(np.packbits(keys, axis=1), axis=0, return_inverse=True)[1]
    shared = np.ones_like(arcs)
    np.logical_and.at(shared, classes, arcs)
    return shared[classes]


def exact_shares(nodes, log_weight):
    """At [kind, from, to]: that the pair is joined, joined this way, and joined undetermined."""
    chances, arcs = probabilities(nodes, log_weight), as_matrices(all_dags(nodes))
    directed, compelled = (np.tensordot(chances, each, 1) for each in (arcs, compelled_arcs(nodes)))
    joined = directed + directed.T
    return np.array([joined, compelled, joined - compelled - compelled.T])


def summed_arcs(nodes, log_weight):
    """As `exact_arcs`, for up to a dozen nodes: one less the share of the DAGs without the arc.

    The DAGs on a set are summed by inclusion and exclusion over their leaves (Tian and He 2009).
    """
    logs = log_weights(nodes, log_weight).astype(np.longdouble)
    sets, everyone = np.arange(1 << nodes), np.arange(nodes)
    # The last axis is the barred arc, parent × nodes + child. Barring 0 -> 0 bars nothing.
    within = np.exp(logs - logs.max(axis=1, keepdims=True))[..., None].repeat(nodes**2, axis=2)
    for parent, child in product(everyone, repeat=2):
        within[child, sets >> parent & 1 == 1, parent * nodes + child] = 0
    for node in everyone:
        having = sets[sets >> node & 1 == 1]
        within[:, having] += within[:, having ^ 1 << node]
    totals = np.zeros_like(within[0])
    totals[0] = 1
    for placed in sets[:-1]:
        grown, terms = np.array([placed]), -totals[None, placed]
        for leaf in everyone[placed >> everyone & 1 == 0]:
            grown = np.append(grown, grown | 1 << leaf)
            terms = np.vstack([terms, -terms * within[leaf, placed]])
        totals[grown[1:]] += terms[1:]
    return (1 - totals[-1] / totals[-1, 0]).reshape(nodes, nodes).astype(float)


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


def default_log_weight(result, frame, **reading):
    score, power = scorer_of(result, frame, **reading), result.settings["size_prior"]
    nodes = len(result.network.variables)
    return lambda child, parents: score(child, parents) + power * size_term(nodes, parents)


def sampled_shares(strengths, names):
    """As `exact_shares`, from the rows of strengths.csv."""
    shares, place = np.zeros((3, len(names), len(names))), sorted(names).index
    for first, second, strength, forward, backward, undetermined in strengths[
        ["from", "to", "strength", "forward", "backward", "undetermined"]
    ].values:
        shares[:, place(first), place(second)] = strength * np.array([1, forward, undetermined])
        shares[:, place(second), place(first)] = strength * np.array([1, backward, undetermined])
    return shares
