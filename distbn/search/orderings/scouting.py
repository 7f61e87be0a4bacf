"""Find parent sets that no chain of single improvements leads to.

If C is A xor B, neither A nor B alone says anything about C.
"""

from math import comb

import numpy as np

from distbn.graph.parent_sets import (
    NONE,
    WIDTH,
    ParentSet,
    ParentSets,
    add_parent,
    contains,
    drop_parent,
    size_of,
)
from distbn.jit import Flags, allocating_kernel, kernel, subkernel
from distbn.scoring.counting import configurations_of
from distbn.scoring.formulas import IMPOSSIBLE, penalty
from distbn.scoring.scorer import Scorer, local_score
from distbn.search.chance import Rng, below, uniform
from distbn.search.orderings.lists import ParentLists, offer
from distbn.search.problem import Rules

SURVEYED_FAMILIES = 25_000
"""Enough for every parent set of 12 variables, or every pair of parents of 37."""


def survey_depth(nodes: int) -> int:
    """The most parents for which every set of every node can be scored."""
    depth, families = 0, nodes
    while depth < nodes - 1:
        families += nodes * comb(nodes - 1, depth + 1)
        if families > SURVEYED_FAMILIES:
            break
        depth += 1
    return depth


@allocating_kernel
def survey(
    lists: ParentLists, scorer: Scorer, rules: Rules, node: int, depth: int, halt: Flags
) -> None:
    """Offer every set of up to `depth` optional parents, depth first."""
    parents, arity = rules.required[node].copy(), scorer.columns.arity
    depth = min(depth, rules.max_parents - size_of(parents))
    added, to_beat = np.zeros(WIDTH, np.int64), np.zeros(WIDTH, np.int64)
    to_beat[0] = local_score(scorer, node, parents)
    level = other = 0
    while not halt[0] and (level > 0 or (other < len(arity) and depth > 0)):
        if level == depth or other == len(arity):
            level -= 1
            other = added[level]
            drop_parent(parents, other)
        elif rules.optional[node, other]:
            add_parent(parents, other)
            # No fit is better than perfect, so the penalty alone bounds this set and its supersets.
            bound = -penalty(scorer.formula, configurations_of(arity, parents), arity[node])
            score = local_score(scorer, node, parents) if bound > to_beat[level] else IMPOSSIBLE
            if score > to_beat[level]:
                offer(lists, node, parents, score)
            if score == IMPOSSIBLE:
                drop_parent(parents, other)
            else:
                added[level], to_beat[level + 1] = other, max(score, to_beat[level])
                level += 1
        other += 1


@kernel
def stray(parents: ParentSet, lists: ParentLists, rules: Rules, node: int, rng: Rng) -> None:
    """Drop a third of `parents` and add one at random, if possible one that the lists know."""
    for slot in range(size_of(parents) - 1, NONE, -1):
        if rules.optional[node, parents[slot]] and uniform(rng) < 1 / 3:
            drop_parent(parents, parents[slot])
    nodes = len(lists.length)
    other = below(rng, nodes)
    for _ in range(nodes if uniform(rng) < 0.5 else 0):
        if lists.mentions[other, node] or lists.mentions[node, other]:
            break
        other = below(rng, nodes)
    has_room = size_of(parents) < rules.max_parents
    if has_room and rules.optional[node, other] and not contains(parents, other):
        add_parent(parents, other)


@subkernel
def _inherit(parents: ParentSet, bequest: ParentSet, rules: Rules, node: int, but: int) -> None:
    for other in bequest[: size_of(bequest)]:
        allowed = rules.optional[node, other] and size_of(parents) < rules.max_parents
        if allowed and other != but and not contains(parents, other):
            add_parent(parents, other)


@allocating_kernel
def offer_reversal(
    lists: ParentLists, scorer: Scorer, rules: Rules, graph: ParentSets, parent: int, child: int
) -> None:
    """Offer what the two ends of an arc need if it turns round: each other's parents.

    Where one is nearly a copy of the other, a large set fits either, but reaches the second by no
    small step.
    """
    for node, donor in ((child, parent), (parent, child)):
        parents = rules.required[node].copy()
        if node == parent and rules.optional[node, child] and size_of(parents) < rules.max_parents:
            add_parent(parents, child)
        for source in (donor, node):
            _inherit(parents, graph[source], rules, node, parent)
            offer(lists, node, parents, local_score(scorer, node, parents))
