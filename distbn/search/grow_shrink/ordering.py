"""An ordering in which no node gains by adding or dropping one parent, and moves within it.

As in BOSS (Andrews and others 2023) and FLOP (Wienöbst, Henckel and Weichwald 2025), a node moves
by passing one neighbour after another, and both go on from the parents that they had. Most passes
change nothing, which `links` tells without asking for a score.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import (
    ParentSet,
    ParentSets,
    add_parent,
    contains,
    copy_set,
    drop_parent,
    no_parents,
    same_set,
    size_of,
)
from distbn.jit import Flags, Ints, inline_kernel, kernel, subkernel
from distbn.scoring.budget import reinstate, spend, waive
from distbn.scoring.scorer import fits, known_score
from distbn.search.grow_shrink.parents import Chooser, grow_and_shrink, known_steps
from distbn.search.orderings.places import best_place, drawn_place
from distbn.search.rng import Rng, below

UNRELATED, WANTED, PARENT = range(3)
JOINT_DRAWS = 6


class Ordering(NamedTuple):
    order: Ints
    place: Ints  # twice the index in `order`, so that a moving node fits between two others
    graph: ParentSets
    scores: Ints
    links: Annotated[NDArray[np.int8], types.int8[:, ::1]]  # [node, other]: what it is to the node
    unsettled: Flags  # the members of the families that have changed
    gains: Ints  # scratch: of the moving node, at each index
    own: ParentSet  # scratch: its parents
    passed: ParentSet  # scratch: those of the node that it passes


def make_ordering(nodes: int, width: int) -> Ordering:
    return Ordering(
        order=np.arange(nodes),
        place=2 * np.arange(nodes),
        graph=no_parents(nodes, width=width),
        scores=np.zeros(nodes, np.int64),
        links=np.zeros((nodes, nodes), np.int8),
        unsettled=np.zeros(nodes, np.bool_),
        gains=np.zeros(nodes, np.int64),
        own=no_parents(width=width),
        passed=no_parents(width=width),
    )


@subkernel
def _link(ordering: Ordering, chooser: Chooser, node: int, parents: ParentSet) -> None:
    links, span = ordering.links[node], known_steps(chooser, node, parents)
    for other in range(len(links)):
        links[other] = UNRELATED
    for other in chooser.steps.others[span.start : span.end]:
        links[other] = WANTED
    for parent in parents[: size_of(parents)]:
        links[parent] = PARENT


@inline_kernel
def _unsettle(ordering: Ordering, node: int) -> None:
    ordering.unsettled[node] = True
    for parent in ordering.graph[node, : size_of(ordering.graph[node])]:
        ordering.unsettled[parent] = True


@subkernel
def _adopt(ordering: Ordering, chooser: Chooser, node: int, parents: ParentSet, score: int) -> None:
    if not same_set(parents, ordering.graph[node]):
        _unsettle(ordering, node)
        copy_set(parents, ordering.graph[node])
        _unsettle(ordering, node)
    ordering.scores[node] = score
    _link(ordering, chooser, node, parents)


@kernel
def arrange(ordering: Ordering, chooser: Chooser) -> None:
    """Start from `order` and `graph`, which must agree. Every node then needs `fit_parents`."""
    for index, node in enumerate(ordering.order):
        ordering.place[node], ordering.unsettled[node] = 2 * index, False
        ordering.scores[node] = known_score(chooser.scorer, node, ordering.graph[node])


@kernel
def fit_parents(ordering: Ordering, chooser: Chooser, nodes: Ints, halt: Flags) -> None:
    for node in nodes:
        if not halt[0]:
            copy_set(ordering.graph[node], ordering.own)
            score = grow_and_shrink(chooser, ordering.place, node, ordering.own)
            score = max(score, ordering.scores[node])  # if it was refused
            _adopt(ordering, chooser, node, ordering.own, score)


@kernel
def begin_greedy_order(ordering: Ordering, chooser: Chooser, halt: Flags) -> None:
    """No node has a place yet, or more than its required parents."""
    place, gains, nodes = ordering.place, ordering.gains, len(ordering.order)
    for node in range(nodes):
        copy_set(chooser.rules.required[node], ordering.graph[node])
        place[node], gains[node] = nodes, 0
        ordering.scores[node] = known_score(chooser.scorer, node, ordering.graph[node])
        if not halt[0] and spend(chooser.scorer.evaluations, chooser.rules.choices[node]):
            _link(ordering, chooser, node, ordering.graph[node])


@kernel
def order_greedily(ordering: Ordering, chooser: Chooser, indices: Ints, halt: Flags) -> None:
    """After each of `indices` in `order`, put the node that the earlier explain best.

    Neighbours then come close together, where a random ordering would hide weak, long paths.
    `gains` has what each node's parents add to its `scores`.
    """
    order, place, gains, nodes = ordering.order, ordering.place, ordering.gains, len(ordering.order)
    for index in indices:
        place[order[index]], best = index, index + 1
        for later in range(index + 1, nodes):
            node = order[later]
            if ordering.links[node, order[index]] == WANTED and not halt[0]:
                score = grow_and_shrink(chooser, place, node, ordering.graph[node])
                gains[node] = max(score - ordering.scores[node], gains[node])  # if it was refused
                _link(ordering, chooser, node, ordering.graph[node])
            if gains[node] > gains[order[best]]:
                best = later
        order[index + 1], order[best] = order[best], order[index + 1]


@inline_kernel
def _after_passing(
    ordering: Ordering, chooser: Chooser, node: int, parents: ParentSet, other: int
) -> int:
    """The score of `node`, whose `parents` are mended, now that `other` is on its other side."""
    if ordering.links[node, other] == PARENT:
        drop_parent(parents, other)
    return grow_and_shrink(chooser, ordering.place, node, parents)


@subkernel
def _walk(ordering: Ordering, chooser: Chooser, node: int, end: int, slack: int, keep: bool) -> int:
    """Pass the nodes up to the index `end`, and fill `gains`. Returns the last index reached.

    It stops at a required arc, or once it has lost `slack`. Without `keep`, nothing changes.
    """
    order, links, own, passed = ordering.order, ordering.links, ordering.own, ordering.passed
    here = index = ordering.place[node] // 2
    step, score, for_others, changed = 1 if end > here else -1, ordering.scores[node], 0, False
    mine, theirs = (WANTED, PARENT) if step > 0 else (PARENT, WANTED)
    copy_set(ordering.graph[node], own)
    while index != end and score - ordering.scores[node] + for_others >= -slack:
        other = order[index + step]
        parent, child = (node, other) if step > 0 else (other, node)
        if links[child, parent] == PARENT and not chooser.rules.optional[child, parent]:
            break
        index += step
        ordering.place[node] = 2 * index + step
        if links[other, node] == theirs:
            copy_set(ordering.graph[other], passed)
            after = _after_passing(ordering, chooser, other, passed, node)
            for_others += after - ordering.scores[other]
            if keep:
                _adopt(ordering, chooser, other, passed, after)
        if links[node, other] == mine:
            score, changed = _after_passing(ordering, chooser, node, own, other), True
            _link(ordering, chooser, node, own)
        ordering.gains[index] = score - ordering.scores[node] + for_others
    ordering.place[node] = 2 * here
    if changed and keep:
        _adopt(ordering, chooser, node, own, score)
    elif changed:
        _link(ordering, chooser, node, ordering.graph[node])
    return index


@subkernel
def _move(ordering: Ordering, chooser: Chooser, node: int, target: int, slack: int) -> None:
    """This walk repeats a part of the one that found `target`, so it is paid for."""
    here, order = ordering.place[node] // 2, ordering.order
    balance = waive(chooser.scorer.evaluations)
    _walk(ordering, chooser, node, target, slack, True)
    reinstate(chooser.scorer.evaluations, balance)
    step = 1 if target > here else -1
    for index in range(here, target, step):
        order[index] = order[index + step]
        ordering.place[order[index]] = 2 * index
    order[target], ordering.place[node] = node, 2 * target


@kernel
def move_nodes(
    ordering: Ordering,
    chooser: Chooser,
    nodes: Ints,
    temperature: float,
    slack: int,
    rng: Rng,
    halt: Flags,
) -> None:
    """Move each of `nodes` to a place drawn by its gain: at zero, to its best place."""
    for node in nodes:
        if halt[0]:
            return
        ordering.gains[ordering.place[node] // 2] = 0
        first = _walk(ordering, chooser, node, 0, slack, False)
        last = _walk(ordering, chooser, node, len(ordering.order) - 1, slack, False)
        if halt[0]:  # the gains may rest on scores that were refused
            return
        if temperature > 0:
            target = drawn_place(ordering.gains, first, last, temperature, rng)
        else:
            target = best_place(ordering.gains, first, last, rng)
        _move(ordering, chooser, node, target, slack)


@kernel
def exchange_parents(ordering: Ordering, chooser: Chooser, nodes: Ints, halt: Flags) -> None:
    """Drop each parent in turn and go on from there, which may find a better one in its place."""
    own, before = ordering.own, ordering.passed
    for node in nodes:
        copy_set(ordering.graph[node], before)
        for parent in before[: size_of(before)]:
            optional = chooser.rules.optional[node, parent]
            if optional and ordering.links[node, parent] == PARENT and not halt[0]:
                copy_set(ordering.graph[node], own)
                drop_parent(own, parent)
                place, ordering.place[parent] = ordering.place[parent], 2 * len(ordering.order)
                grow_and_shrink(chooser, ordering.place, node, own)
                ordering.place[parent] = place
                score = grow_and_shrink(chooser, ordering.place, node, own)
                if score > ordering.scores[node]:
                    _adopt(ordering, chooser, node, own, score)


@kernel
def try_joint_parents(
    ordering: Ordering, chooser: Chooser, nodes: Ints, rng: Rng, halt: Flags
) -> None:
    """Give each of `nodes` a few of the others at once: some parents gain only together."""
    own, rules = ordering.own, chooser.rules
    for node in nodes:
        copy_set(ordering.graph[node], own)
        for _ in range(JOINT_DRAWS):
            other = nodes[below(rng, len(nodes))]
            allowed = rules.optional[node, other] and size_of(own) < rules.max_parents
            if (
                allowed
                and ordering.place[other] < ordering.place[node]
                and not contains(own, other)
            ):
                add_parent(own, other)
        if fits(chooser.scorer, node, own) and not halt[0]:
            score = grow_and_shrink(chooser, ordering.place, node, own)
            if score > ordering.scores[node]:
                _adopt(ordering, chooser, node, own, score)
