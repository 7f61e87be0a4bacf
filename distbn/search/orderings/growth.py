"""Add to the parent-set lists the neighbours of the sets that the ordering has chosen."""

from distbn.graph.parent_sets import NONE, ParentSet, add_parent, copy_set, drop_parent, size_of
from distbn.jit import Flags, Ints, kernel, subkernel
from distbn.scoring.scorer import Scorer
from distbn.search.orderings.extensions import Extensions, best_extensions
from distbn.search.orderings.lists import ParentLists, offer
from distbn.search.orderings.ordering import Ordering, choose_parents, entry_if_swapped
from distbn.search.problem import Rules

MOST_LATE_PARENTS = 2
"""Parents that come after the node are listed too: they show where moving it would gain."""


@subkernel
def _offer_and_choose(
    ordering: Ordering, lists: ParentLists, node: int, parents: ParentSet, score: int
) -> None:
    if offer(lists, node, parents, score):
        choose_parents(ordering, lists, node)


@subkernel
def _score_if_swapped(ordering: Ordering, lists: ParentLists, node: int, other: int) -> int:
    return lists.scores[node, entry_if_swapped(ordering, lists, node, other)]


@subkernel
def _offer_extensions(
    ordering: Ordering, lists: ParentLists, extensions: Extensions, slot: int, node: int, but: int
) -> None:
    """Offer the best extension that fits the ordering, and a few better ones that do not.

    Each must be the node's best set in this ordering, or in one with a single swap.
    """
    for rank, other in enumerate(extensions.added[slot]):
        if other == NONE:
            return
        score, fits = extensions.scores[slot, rank], ordering.place[other] < ordering.place[node]
        if other != but and (fits or rank < MOST_LATE_PARENTS):
            swapped = but if fits else other
            if swapped == NONE or score > _score_if_swapped(ordering, lists, node, swapped):
                copy_set(extensions.base, extensions.extended)
                add_parent(extensions.extended, other)
                _offer_and_choose(ordering, lists, node, extensions.extended, score)
            if fits:
                return


@kernel
def grow_lists(
    ordering: Ordering,
    lists: ParentLists,
    extensions: Extensions,
    scorer: Scorer,
    rules: Rules,
    nodes: Ints,
    halt: Flags,
) -> None:
    """Try the chosen set of each of `nodes` with a parent added, dropped or exchanged."""
    chosen, base = extensions.chosen, extensions.base
    for node in nodes:
        copy_set(lists.sets[node, ordering.chosen[node]], chosen)
        # The last iteration drops NONE, which leaves the chosen set whole.
        for dropped in chosen[: size_of(chosen) + 1]:
            if halt[0]:
                return
            copy_set(chosen, base)
            if dropped != NONE:
                if not rules.optional[node, dropped]:
                    continue
                drop_parent(base, dropped)
            if size_of(base) < rules.max_parents:
                slot = best_extensions(extensions, scorer, rules, node, base)
                score = extensions.base_scores[slot]
                if dropped != NONE and score > _score_if_swapped(ordering, lists, node, dropped):
                    _offer_and_choose(ordering, lists, node, base, score)
                _offer_extensions(ordering, lists, extensions, slot, node, dropped)
