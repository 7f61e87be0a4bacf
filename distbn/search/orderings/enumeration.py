"""Find parent sets that no chain of single improvements leads to, by trying all small ones.

If C is A xor B, neither A nor B alone says anything about C.
"""

from math import comb

import numpy as np

from distbn.graph.parent_sets import NONE, WIDTH, add_parent, drop_parent, size_of
from distbn.jit import Flags, Ints, allocating_kernel, subkernel
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.scorer import Scorer, fits, local_score, score_extensions, upper_bound
from distbn.search.orderings.lists import ParentLists, offer
from distbn.search.problem import Problem, Rules

ENUMERATED_FAMILIES = 25_000
"""Enough for every parent set of 12 variables, or every three parents of 20."""
SWEPT_CELLS = 25_000_000_000
"""Of the table, summed over the sweeps for interactions: a second or two."""
CELLS_PER_CALL = 100_000
SWEEPS_PER_NODE = 40
"""Allowed on a table of any length, since a search makes as many anyway."""
GROUPS = 3


def enumerate_sets(lists: ParentLists, problem: Problem, nodes: Ints, halt: Flags) -> None:
    """Do the part of the enumeration that falls to `nodes`."""
    scorer, rules, size = problem.scorer, problem.rules, problem.size
    depth, order = enumeration_depth(size), interaction_order(size, problem.data.size)
    with problem.budget.preparation(halt):
        for node in nodes:
            if depth >= min(3, size - 1):
                offer_small_sets(lists, scorer, rules, node, depth, halt)
            elif order > 2:
                for others in _allowed_partners(node, rules):
                    offer_interactions(lists, scorer, rules, node, others, order > 3, halt)


def enumeration_depth(nodes: int) -> int:
    """The most parents for which every set of every node can be scored."""
    depth, families = 0, nodes
    while depth < nodes - 1:
        families += nodes * comb(nodes - 1, depth + 1)
        if families > ENUMERATED_FAMILIES:
            break
        depth += 1
    return depth


def interaction_order(nodes: int, rows: float) -> int:
    """The most variables, up to four, among which every interaction can be looked for."""
    affordable = max(SWEPT_CELLS // (nodes * rows + CELLS_PER_CALL), SWEEPS_PER_NODE * nodes)
    return 2 + (comb(nodes, 2) <= affordable) + (comb(nodes, 3) * 4 / 9 <= affordable)


def partners_of(node: int, nodes: int) -> tuple[Ints, Ints]:
    """The later nodes of its own group, and the nodes of the next group.

    Any two nodes are partners one way round, and among any four, one has two partners of one kind
    (Turán's construction). An interaction shows whichever of its variables is taken as the child.
    """
    return np.arange(node + GROUPS, nodes, GROUPS), np.arange((node + 1) % GROUPS, nodes, GROUPS)


def _allowed_partners(node: int, rules: Rules) -> tuple[Ints, ...]:
    """If a parent may not be its child, the interaction cannot be left to that parent to find."""
    as_parent, as_child = rules.optional[node], rules.optional[:, node]
    if (as_parent & ~as_child).any():
        return (np.flatnonzero(as_parent),)
    return partners_of(node, len(as_parent))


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


@subkernel
def _most_improved(scores: Ints, alone: Ints, floor: int) -> int:
    """Not the best of `scores`: a parent that is strong alone would hide an interaction."""
    best, most = NONE, 0
    for other in range(len(scores)):
        to_beat = max(alone[other], floor)
        if scores[other] > to_beat + most:
            best, most = other, scores[other] - to_beat
    return best


@allocating_kernel
def offer_interactions(
    lists: ParentLists,
    scorer: Scorer,
    rules: Rules,
    node: int,
    others: Ints,
    in_pairs: bool,
    halt: Flags,
) -> None:
    """Offer each of `others`, or each pair too, with the parent that gains most by them."""
    swept, alone = np.zeros(len(rules.required), np.int64), np.zeros(len(rules.required), np.int64)
    if size_of(rules.required[node]) + 2 > rules.max_parents:
        return
    floor = local_score(scorer, node, rules.required[node])
    score_extensions(scorer, node, rules.required[node], rules.optional[node], floor, alone)
    for first in range(len(others)):
        for second in range(first, len(others) if in_pairs else first + 1):
            allowed = rules.optional[node, others[first]] and rules.optional[node, others[second]]
            parents = rules.required[node].copy()
            if (
                halt[0]
                or not allowed
                or size_of(parents) + (second > first) + 2 > rules.max_parents
            ):
                continue
            add_parent(parents, others[first])
            if second > first:
                add_parent(parents, others[second])
            if fits(scorer, node, parents):
                score_extensions(scorer, node, parents, rules.optional[node], floor, swept)
                best = _most_improved(swept, alone, floor)
                if best != NONE:
                    add_parent(parents, best)
                    offer(lists, node, parents, swept[best])
