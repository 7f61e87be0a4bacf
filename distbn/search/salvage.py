"""A network from scored families, for a search that its budget ends before it has a good one."""

import numpy as np

from distbn.graph.parent_sets import linearise
from distbn.search.problem import Candidate, Problem


def gaining_families(problem: Problem, families: Candidate) -> Candidate:
    """Take each family that beats its node's required parents, unless better ones make a cycle."""
    network, nodes = problem.required_network, np.arange(problem.size)
    gains = families.scores - network.scores
    for node in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]:
        network.graph[node] = families.graph[node]
        if linearise(network.graph, nodes, nodes.copy()):
            network.scores[node] = families.scores[node]
        else:
            network.graph[node] = problem.rules.required[node]
    return network
