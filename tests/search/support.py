"""Small problems, and parent sets as Python has them."""

from itertools import permutations

import numpy as np

from distbn.data.read import read_table
from distbn.graph.knowledge import Knowledge
from distbn.graph.parent_sets import NONE, as_row
from distbn.registry import find_score
from distbn.scoring.scorer import local_score
from distbn.search.problem import Problem
from tests.support import as_frame, random_table

SCORES = ["bic", "aic", "bdeu", "k2", "qnml", "bds", "fnml", "ebic", "perks"]
GO = np.zeros(1, bool)


def as_read(table):
    """The table as `learn` would read it: without the states that no row shows."""
    return read_table(as_frame(table)).table


def set_of(row):
    return frozenset(row[row != NONE].tolist())


def score_of(problem, node, parents):
    return local_score(problem.scorer, node, as_row(parents))


def random_knowledge(seed, names):
    """Satisfiable with two parents each, and unrelated to what the data prefers."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(names).tolist()
    required = [(order[0], order[2]), (order[2], order[-1]), (order[1], order[-1])]
    others = [arc for arc in permutations(order, 2) if arc not in required]
    forbidden = [arc for arc in others if rng.random() < 0.2]
    return Knowledge(required=required, forbidden=forbidden, tiers=[order[:2], order[-2:]])


def random_problem(seed, variables=7):
    """Under any score. Every other one has knowledge and a parent limit."""
    table = random_table(seed, variables, rows=200, states=(2, 3))
    limits = (random_knowledge(seed, table.names), 2 + seed % 4 // 2) if seed % 2 else ()
    return Problem(table, find_score(SCORES[seed % len(SCORES)]), seed, *limits)


def is_allowed(problem, node, parents):
    required = set_of(problem.rules.required[node])
    optional = all(problem.rules.optional[node, parent] for parent in parents - required)
    return required <= parents and optional and len(parents) <= problem.max_parents


def is_acyclic(sets):
    """Peel off the nodes that have no parents left."""
    left = set(range(len(sets)))
    while roots := {node for node in left if not sets[node] & left}:
        left -= roots
    return not left


def random_candidate(problem, rng):
    """A network that obeys the rules, and is otherwise arbitrary."""
    sets = [set_of(row) for row in problem.rules.required]
    for parent, child in rng.integers(problem.size, size=(3 * problem.size, 2)).tolist():
        wider = [*sets[:child], sets[child] | {parent}, *sets[child + 1 :]]
        if is_allowed(problem, child, wider[child]) and is_acyclic(wider):
            sets = wider
    return problem.candidate(np.array([as_row(parents) for parents in sets]))


def arc_neighbours(problem, graph):
    """Every legal network one move away, by (parent, child, reverse), with its score."""
    found = {}
    for parent, child in permutations(range(problem.size), 2):
        for reverse in (False, True) if parent in graph[child] else (False,):
            sets = [set_of(row) for row in graph]
            sets[child] ^= {parent}
            sets[parent] |= {child} if reverse else set()
            if is_acyclic(sets) and all(is_allowed(problem, v, sets[v]) for v in (parent, child)):
                scores = [score_of(problem, *family) for family in enumerate(sets)]
                found[parent, child, reverse] = sum(scores)
    return found
