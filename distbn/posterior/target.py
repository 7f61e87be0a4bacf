"""The distribution that is sampled: a score, times a prior on how many parents a node has."""

import math
from typing import NamedTuple

import numpy as np

from distbn.graph.parent_sets import ParentSet, ParentSets, size_of
from distbn.jit import FlagMatrix, Ints, hot_kernel, kernel
from distbn.scoring.fixed_point import IMPOSSIBLE, fixed
from distbn.scoring.scorer import Scorer, local_score, score_extensions
from distbn.search.problem import Problem, Rules


class Target(NamedTuple):
    scorer: Scorer
    rules: Rules
    counted: FlagMatrix  # [child, parent]: the arcs that the prior on sizes counts
    size_terms: Ints


def make_target(problem: Problem, size_prior: float) -> Target:
    """k parents have the prior C(n − 1, k) ** −size_prior.

    An arc that is required, or has a belief, has its own prior and is not among the k.
    """
    node = {name: place for place, name in enumerate(problem.table.names)}
    counted, others = problem.rules.optional.copy(), problem.size - 1
    for parent, child, _ in problem.knowledge.beliefs:
        if parent in node and child in node:
            counted[node[child], node[parent]] = False
    sets = [math.log(max(math.comb(others, size), 1)) for size in range(problem.width + 1)]
    return Target(problem.scorer, problem.rules, counted, fixed(-size_prior * np.array(sets)))


@hot_kernel
def counted_parents(target: Target, node: int, parents: ParentSet) -> int:
    count = 0
    for slot in range(size_of(parents)):
        count += target.counted[node, parents[slot]]
    return count


@hot_kernel
def family_score(target: Target, node: int, parents: ParentSet) -> int:
    """With the prior, or IMPOSSIBLE."""
    score = local_score(target.scorer, node, parents)
    if score == IMPOSSIBLE:
        return score
    return score + target.size_terms[counted_parents(target, node, parents)]


@kernel
def score_families(target: Target, graph: ParentSets, scores: Ints) -> None:
    for node in range(len(graph)):
        scores[node] = family_score(target, node, graph[node])


@kernel
def score_additions(
    target: Target, node: int, parents: ParentSet, floor: int, scores: Ints
) -> None:
    """The `family_score` with each further parent. One up to `floor` may be IMPOSSIBLE instead."""
    size, count = size_of(parents), counted_parents(target, node, parents)
    if size >= target.rules.max_parents:
        scores[:] = IMPOSSIBLE
        return
    lowered = floor - max(target.size_terms[count], target.size_terms[count + 1])
    score_extensions(target.scorer, node, parents, target.rules.optional[node], lowered, scores)
    for slot in range(size):
        scores[parents[slot]] = IMPOSSIBLE
    for other in range(len(scores)):
        if scores[other] != IMPOSSIBLE:
            scores[other] += target.size_terms[count + target.counted[node, other]]
