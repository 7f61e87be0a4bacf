"""Add to the parent-set lists the neighbours of the sets that the ordering has chosen."""

from distbn.graph.parent_sets import NONE, add_parent, copy_set, drop_parent, size_of
from distbn.jit import Flags, kernel, subkernel
from distbn.scoring.scorer import Scorer, local_score
from distbn.search.orderings.extensions import Extensions, best_extensions
from distbn.search.orderings.lists import ParentLists, offer
from distbn.search.orderings.ordering import Ordering, choose_parents
from distbn.search.problem import Rules

MOST_LATE_PARENTS = 4
"""Parents that come after the node are listed too: they show where moving it would gain."""


@subkernel
def _offer_extensions(
    ordering: Ordering, lists: ParentLists, extensions: Extensions, slot: int, node: int, floor: int
) -> None:
    """Offer the best extension that fits the ordering, and a few better ones that do not."""
    for rank, other in enumerate(extensions.added[slot]):
        if other == NONE:
            return
        score, fits = extensions.scores[slot, rank], ordering.place[other] < ordering.place[node]
        to_beat = floor if fits else ordering.scores[node] + ordering.swap_gain[node, other]
        if score > to_beat and (fits or rank < MOST_LATE_PARENTS):
            copy_set(extensions.base, extensions.extended)
            add_parent(extensions.extended, other)
            ordering.stale[node] |= offer(lists, node, extensions.extended, score)
        if fits:
            return


@kernel
def grow_lists(
    ordering: Ordering,
    lists: ParentLists,
    extensions: Extensions,
    scorer: Scorer,
    rules: Rules,
    halt: Flags,
) -> None:
    """Try each node's chosen set with a parent added, dropped or exchanged."""
    for node in ordering.order:
        if ordering.stale[node]:
            choose_parents(ordering, lists, node)
        chosen, base = ordering.graph[node], extensions.base
        # The last iteration drops NONE, which leaves the chosen set whole.
        for dropped in chosen[: size_of(chosen) + 1]:
            if halt[0]:
                return
            copy_set(chosen, base)
            floor = ordering.scores[node]
            if dropped != NONE:
                if not rules.optional[node, dropped]:
                    continue
                drop_parent(base, dropped)
                floor += ordering.swap_gain[node, dropped]
                score = local_score(scorer, node, base)
                if score > floor:
                    ordering.stale[node] |= offer(lists, node, base, score)
            if size_of(base) < rules.max_parents:
                slot = best_extensions(extensions, scorer, rules, node, base)
                _offer_extensions(ordering, lists, extensions, slot, node, floor)
