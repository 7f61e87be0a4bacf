"""Offer parent sets that lie more than one step from those of a network."""

from distbn.graph.parent_sets import (
    NONE,
    ParentSet,
    ParentSets,
    add_parent,
    contains,
    copy_set,
    drop_parent,
    size_of,
)
from distbn.jit import Flags, Ints, kernel, subkernel
from distbn.scoring.scorer import Scorer, fits, local_score
from distbn.search.orderings.extensions import Extensions, best_extensions
from distbn.search.orderings.lists import ParentLists, offer
from distbn.search.problem import Rules
from distbn.search.rng import Rng, below, uniform

REVERSAL_RATE, RANDOM_STEP_RATE = 0.5, 0.25


@subkernel
def _add_if_allowed(parents: ParentSet, rules: Rules, node: int, other: int) -> None:
    has_room = size_of(parents) < rules.max_parents
    if has_room and rules.optional[node, other] and not contains(parents, other):
        add_parent(parents, other)


@subkernel
def _offer_reversal(
    lists: ParentLists,
    scorer: Scorer,
    rules: Rules,
    graph: ParentSets,
    parent: int,
    child: int,
    parents: ParentSet,
) -> None:
    """Offer each end of an arc the other's parents, which it needs if the arc is reversed.

    If one variable is nearly a copy of the other, the same large parent set suits both, but adding
    one parent at a time would not find it for the second.
    """
    for node, donor in ((child, parent), (parent, child)):
        copy_set(rules.required[node], parents)
        _add_if_allowed(parents, rules, node, child)
        for source in (donor, node):
            for other in graph[source, : size_of(graph[source])]:
                if other != parent:
                    _add_if_allowed(parents, rules, node, other)
            offer(lists, node, parents, local_score(scorer, node, parents))


@subkernel
def _offer_other_causes(
    lists: ParentLists, extensions: Extensions, scorer: Scorer, rules: Rules, node: int, child: int
) -> None:
    """Give a node its child as a parent, then the best parents that say nothing of it alone.

    The child's other causes are such parents: they tell about the node once the child is known.
    """
    parents, informative = extensions.base, extensions.informative
    copy_set(rules.required[node], parents)
    if size_of(parents) >= rules.max_parents:
        return
    informative[:] = False
    for other in extensions.added[best_extensions(extensions, scorer, rules, node, parents)]:
        if other == NONE:
            break
        informative[other] = True
    _add_if_allowed(parents, rules, node, child)
    while size_of(parents) < rules.max_parents and fits(scorer, node, parents):
        slot, rank = best_extensions(extensions, scorer, rules, node, parents), 0
        while extensions.added[slot, rank] != NONE and informative[extensions.added[slot, rank]]:
            rank += 1
        if extensions.added[slot, rank] == NONE:
            return
        add_parent(parents, extensions.added[slot, rank])
        offer(lists, node, parents, extensions.scores[slot, rank])


@subkernel
def _perturb(parents: ParentSet, rules: Rules, node: int, others: Ints, rng: Rng) -> None:
    """Drop a third of `parents`, and add one of `others`."""
    for slot in range(size_of(parents) - 1, NONE, -1):
        if rules.optional[node, parents[slot]] and uniform(rng) < 1 / 3:
            drop_parent(parents, parents[slot])
    _add_if_allowed(parents, rules, node, others[below(rng, len(others))])


@kernel
def offer_distant_sets(
    lists: ParentLists,
    extensions: Extensions,
    scorer: Scorer,
    rules: Rules,
    graph: ParentSets,
    nodes: Ints,
    rng: Rng,
    halt: Flags,
) -> None:
    """For some of `nodes`, reverse an arc, or take a random step and then the best next one."""
    parents = extensions.base
    for node in nodes:
        if halt[0]:
            return
        parent = graph[node, below(rng, size_of(graph[node]))]
        if parent != NONE and uniform(rng) < REVERSAL_RATE:
            _offer_reversal(lists, scorer, rules, graph, parent, node, parents)
            _offer_other_causes(lists, extensions, scorer, rules, parent, node)
        if uniform(rng) < RANDOM_STEP_RATE:
            copy_set(graph[node], parents)
            _perturb(parents, rules, node, nodes, rng)
            if size_of(parents) < rules.max_parents and fits(scorer, node, parents):
                slot = best_extensions(extensions, scorer, rules, node, parents)
                if extensions.added[slot, 0] != NONE:
                    add_parent(parents, extensions.added[slot, 0])
                    offer(lists, node, parents, extensions.scores[slot, 0])
