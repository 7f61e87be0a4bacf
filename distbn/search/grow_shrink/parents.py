"""Improve one node's parents by adding and dropping single ones, under a cache of fixed size."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE, ParentSet, add_parent, contains, drop_parent, size_of
from distbn.jit import Floats, Ints, inline_kernel, subkernel
from distbn.scoring.budget import spend
from distbn.scoring.cache import FamilyKeys, claim, make_keys, slot_for
from distbn.scoring.scorer import Scorer, estimate_gains, local_score
from distbn.search.problem import Rules

MOST_SLOTS = 1 << 18
STEPS_PER_SLOT = 16


class Steps(NamedTuple):
    """For some families, the nodes that seem worth adding or dropping, whatever the ordering.

    They are written round and round `others` and `gains`, over the oldest.
    """

    keys: FamilyKeys
    starts: Ints  # by slot, in steps written before
    lengths: Ints
    written: Ints  # one number
    others: Annotated[NDArray[np.int16], types.int16[::1]]
    gains: Annotated[NDArray[np.float32], types.float32[::1]]
    estimates: Floats  # scratch


class Chooser(NamedTuple):
    """All that it takes to choose parents."""

    scorer: Scorer
    rules: Rules
    steps: Steps


class Span(NamedTuple):
    start: int
    end: int


def make_steps(nodes: int, width: int, most_slots: int = MOST_SLOTS) -> Steps:
    keys = make_keys(min(most_slots, 64 * nodes**2), width)
    slots = len(keys.node)
    room = 1 << max(slots * STEPS_PER_SLOT - 1, 2 * nodes).bit_length()
    return Steps(
        keys=keys,
        starts=np.zeros(slots, np.int64),
        lengths=np.zeros(slots, np.int64),
        written=np.zeros(1, np.int64),
        others=np.zeros(room + nodes, np.int16),  # so that no family's steps wrap round
        gains=np.zeros(room + nodes, np.float32),
        estimates=np.zeros(nodes),
    )


@subkernel
def known_steps(chooser: Chooser, node: int, parents: ParentSet) -> Span:
    """As `find_steps`, for a family whose steps the search has paid for before."""
    scorer, rules, steps = chooser
    estimates, optional = steps.estimates, rules.optional[node]
    slot, room = slot_for(steps.keys, node, parents), len(steps.others) - len(estimates)
    if claim(steps.keys, slot, node, parents) or steps.written[0] - steps.starts[slot] > room:
        estimate_gains(scorer, node, parents, optional, estimates)
        start = end = steps.written[0] & (room - 1)
        for other in range(len(estimates)):
            if estimates[other] > 0 and optional[other]:
                steps.others[end], steps.gains[end] = other, min(estimates[other], 1e30)
                end += 1
        steps.starts[slot], steps.lengths[slot] = steps.written[0], end - start
        steps.written[0] += end - start
    start = steps.starts[slot] & (room - 1)
    return Span(start, start + steps.lengths[slot])


@inline_kernel
def find_steps(chooser: Chooser, node: int, parents: ParentSet) -> Span:
    """Where the family's steps are, until the next call. Each estimate is an evaluation."""
    if spend(chooser.scorer.evaluations, chooser.rules.choices[node]):
        return known_steps(chooser, node, parents)
    return Span(0, 0)


@inline_kernel
def _best_step(steps: Steps, span: Span, ceiling: float, place: Ints, node: int) -> int:
    """Among those that gain less than `ceiling`, with a node that comes before `node`."""
    best, most, limit = NONE, 0.0, place[node]
    for step in range(span.start, span.end):
        if most < steps.gains[step] < ceiling and place[steps.others[step]] < limit:
            best, most = step, steps.gains[step]
    return best


@subkernel
def _try_step(chooser: Chooser, node: int, parents: ParentSet, other: int, score: int) -> int:
    """Add or drop `other` if that beats `score`. Returns the score of `parents` after that."""
    if contains(parents, other):
        drop_parent(parents, other)
        changed = local_score(chooser.scorer, node, parents)
        if changed > score:
            return changed
        add_parent(parents, other)
    elif size_of(parents) < chooser.rules.max_parents:
        add_parent(parents, other)
        changed = local_score(chooser.scorer, node, parents)
        if changed > score:
            return changed
        drop_parent(parents, other)
    return score


@subkernel
def grow_and_shrink(chooser: Chooser, place: Ints, node: int, parents: ParentSet) -> int:
    """Take the most promising step until none gains, and return the score.

    Parents come from the nodes with a lower `place`. If the budget refuses even the first score,
    they stay as they are, and the score is IMPOSSIBLE.
    """
    score, steps = local_score(chooser.scorer, node, parents), chooser.steps
    span, ceiling = find_steps(chooser, node, parents), math.inf
    while True:
        step = _best_step(steps, span, ceiling, place, node)
        if step == NONE:
            return score
        after, ceiling = (
            _try_step(chooser, node, parents, steps.others[step], score),
            steps.gains[step],
        )
        if after > score:
            score, span, ceiling = after, find_steps(chooser, node, parents), math.inf
