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
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.scorer import Scorer, local_score, upper_bound
from distbn.search.orderings.lists import ParentLists, offer
from distbn.search.problem import Rules
from distbn.search.rng import Rng, below, uniform

ENUMERATED_FAMILIES = 25_000
"""Enough for every parent set of 12 variables, or every pair of parents of 37."""


def enumeration_depth(nodes: int) -> int:
    """The most parents for which every set of every node can be scored."""
    depth, families = 0, nodes
    while depth < nodes - 1:
        families += nodes * comb(nodes - 1, depth + 1)
        if families > ENUMERATED_FAMILIES:
            break
        depth += 1
    return depth


@allocating_kernel
def offer_small_sets(
    lists: ParentLists, scorer: Scorer, rules: Rules, node: int, depth: int, halt: Flags
) -> None:
    """Offer every set of up to `depth` optional parents, depth first."""
    parents, nodes = rules.required[node].copy(), len(rules.required)
    depth = min(depth, rules.max_parents - size_of(parents))
    added, to_beat = np.zeros(WIDTH, np.int64), np.zeros(WIDTH, np.int64)
    to_beat[0] = local_score(scorer, node, parents)
    level = other = 0
    while not halt[0] and (level > 0 or (other < nodes and depth > 0)):
        if level == depth or other == nodes:
            level -= 1
            other = added[level]
            drop_parent(parents, other)
        elif rules.optional[node, other]:
            add_parent(parents, other)
            bound = upper_bound(scorer, node, parents)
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
def perturb(parents: ParentSet, lists: ParentLists, rules: Rules, node: int, rng: Rng) -> None:
    """Drop a third of `parents` and add a random one, often a neighbour in the lists."""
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
def _add_allowed(parents: ParentSet, donated: ParentSet, rules: Rules, node: int, but: int) -> None:
    for other in donated[: size_of(donated)]:
        allowed = rules.optional[node, other] and size_of(parents) < rules.max_parents
        if allowed and other != but and not contains(parents, other):
            add_parent(parents, other)


@allocating_kernel
def offer_reversal(
    lists: ParentLists, scorer: Scorer, rules: Rules, graph: ParentSets, parent: int, child: int
) -> None:
    """Offer each end of an arc the other's parents, which it needs if the arc is reversed.

    If one variable is nearly a copy of the other, the same large parent set suits both, but adding
    one parent at a time would not find it for the second.
    """
    for node, donor in ((child, parent), (parent, child)):
        parents = rules.required[node].copy()
        if node == parent and rules.optional[node, child] and size_of(parents) < rules.max_parents:
            add_parent(parents, child)
        for source in (donor, node):
            _add_allowed(parents, graph[source], rules, node, parent)
            offer(lists, node, parents, local_score(scorer, node, parents))
