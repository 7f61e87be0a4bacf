"""Problems of every kind, and their solutions by enumeration."""

from dataclasses import replace
from itertools import combinations, permutations

import numpy as np

from distbn.extend import Score
from distbn.graph.knowledge import Knowledge
from distbn.graph.parent_sets import as_row
from distbn.registry import find_score
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.search.exact.families import ScoredSets, join
from distbn.search.problem import Problem
from tests.scoring.measured import random_columns, table_from
from tests.search.support import SCORES, is_allowed, random_knowledge, score_of, set_of
from tests.support import random_table


class Erratic(Score):
    """Positive and without a bound: no family tells anything of another."""

    def local_score(self, child, parents):
        return np.random.default_rng([child, *parents, len(parents)]).uniform(0, 9)


KINDS = [(name, None) for name in (*SCORES, Erratic)]
KINDS += [(name, [0] * 6) for name in ("bic", "aic", "bge")]
KINDS += [(name, [2, 0, 3, 0, 2, 2]) for name in ("bic", "bic-pooled")]


def varied_problem(seed):
    """Each score in turn, with chance deciding all else that could make a pruning rule unsafe."""
    rng, (name, states) = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    rows = int(rng.choice([12, 40, 200]))
    if states:
        table = table_from(random_columns(seed, states, rows, density=0.6)[0])
    else:
        table = random_table(seed, 6, rows)
    if rng.random() < 0.4:
        table = replace(table, case_weights=rng.uniform(0.2, 2, rows))
    if rng.random() < 0.4:
        table = replace(table, intervened=rng.random(table.codes.shape) < 0.2)
    knowledge = random_knowledge(seed, table.names) if rng.random() < 0.4 else Knowledge()
    if rng.random() < 0.5:
        knowledge = _with_beliefs(knowledge, table.names, rng)
    score = replace(find_score(name), penalty=rng.choice([0.01, 1, 3]), strict=rng.random() < 0.3)
    if knowledge.required:
        score = replace(score, strict=False)
    return Problem(table, score, seed, knowledge, int(rng.choice([2, 3, 15])))


def _with_beliefs(knowledge, names, rng):
    fixed = {frozenset(arc) for arc in knowledge.required}
    allowed = knowledge.allowed(names)
    beliefs = [
        (names[parent], names[child], float(rng.choice([1e-6, 0.9, 1 - 1e-9])))
        for parent, child in combinations(range(len(names)), 2)
        if allowed[child, parent] and {names[parent], names[child]} not in fixed
        if rng.random() < 0.4
    ]
    prior = {"beliefs": beliefs, "sparsity": float(rng.choice([0.01, 0.9]))}
    return Knowledge(**knowledge.model_dump() | prior)


def every_family(problem):
    """For each node, the score of each parent set that the rules allow."""
    nodes = range(problem.size)
    sets = [frozenset(some) for size in nodes for some in combinations(nodes, size)]
    scores = [
        {each: score_of(problem, node, each) for each in sets if is_allowed(problem, node, each)}
        for node in nodes
    ]
    return [{each: score for each, score in own.items() if score != IMPOSSIBLE} for own in scores]


def best_by_enumeration(scores):
    """Over all orderings, each node takes its best set among those before it."""
    best_within = [{} for _ in scores]

    def best(node, earlier):
        if earlier not in best_within[node]:
            fitting = (score for each, score in scores[node].items() if each <= earlier)
            best_within[node][earlier] = max(fitting, default=IMPOSSIBLE)
        return best_within[node][earlier]

    return max(
        sum(best(node, frozenset(order[:place])) for place, node in enumerate(order))
        for order in permutations(range(len(scores)))
    )


def random_families(seed, nodes, sets=25, scale=UNIT):
    """Larger sets score more, so that cycles are hard to avoid."""
    rng, by_node = np.random.default_rng(seed), []
    for node in range(nodes):
        others = np.delete(np.arange(nodes), node)
        drawn = (rng.choice(others, rng.integers(1, 4), replace=False) for _ in range(sets))
        parents = sorted({(), *(tuple(sorted(each)) for each in drawn)})
        scores = np.array([round(scale * len(each) * rng.uniform(5, 10)) for each in parents])
        order = np.argsort(-scores)
        by_node.append(ScoredSets(np.array(list(map(as_row, parents)))[order], scores[order]))
    return join(by_node)


def as_scores(families):
    scores = [{} for _ in range(families.nodes)]
    for child, parents, score in zip(*families[1:], strict=True):
        scores[child][set_of(parents)] = int(score)
    return scores
