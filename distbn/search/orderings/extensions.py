"""The parents that improve a given parent set most, under a cache of fixed size.

A sweep over all further parents is the search's main cost, so islands pass their sweeps on. That
only fills a cache: it changes no result.
"""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE, ParentSet, ParentSets, no_parents
from distbn.jit import Flags, IntMatrix, Ints, kernel, subkernel
from distbn.scoring.budget import affords, spend
from distbn.scoring.cache import FamilyKeys, claim, make_keys, slot_for
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.scorer import Scorer, local_score, score_extensions
from distbn.search.problem import Rules, choices_left

MOST_KEPT = 31
MOST_SLOTS = 1 << 18


class Extensions(NamedTuple):
    keys: FamilyKeys
    base_scores: Ints
    added: Annotated[NDArray[np.int16], types.int16[:, ::1]]  # [slot, rank], ended by NONE
    scores: IntMatrix
    new: Flags  # the slots that were filled since `take_sweeps`
    swept: Ints  # scratch: the score with each further parent
    chosen: ParentSet  # scratch, for callers that build sets to extend
    base: ParentSet
    extended: ParentSet
    informative: Flags


class Sweeps(NamedTuple):
    """Some entries of the cache."""

    nodes: Ints
    bases: ParentSets
    base_scores: Ints
    added: NDArray[np.int16]
    scores: IntMatrix


def make_extensions(nodes: int) -> Extensions:
    keys = make_keys(min(MOST_SLOTS, 64 * nodes**2))
    slots, ranks = len(keys.node) + 1, min(nodes, MOST_KEPT) + 1
    extensions = Extensions(
        keys=keys,
        base_scores=np.zeros(slots, np.int64),
        added=np.zeros((slots, ranks), np.int16),
        scores=np.zeros((slots, ranks), np.int64),
        new=np.zeros(slots, np.bool_),
        swept=np.zeros(nodes, np.int64),
        chosen=no_parents(),
        base=no_parents(),
        extended=no_parents(),
        informative=np.zeros(nodes, np.bool_),
    )
    # The slot after the cache's last is the answer to a sweep that the budget refuses.
    extensions.base_scores[-1], extensions.added[-1] = IMPOSSIBLE, NONE
    return extensions


def take_sweeps(extensions: Extensions) -> Sweeps:
    """Those that this process has computed since the last call."""
    keys = extensions.keys
    slots = np.flatnonzero(extensions.new[: keys.used[0]])
    extensions.new[slots] = False
    values = (array[slots] for array in _values(extensions))
    return Sweeps(keys.node[slots] - 1, keys.parents[slots], *values)


def store_sweeps(extensions: Extensions, sweeps: Sweeps) -> None:
    slots = np.full(len(sweeps.nodes), NONE)
    # Arrays that came through Ray are read-only, which kernels do not take.
    _claim_slots(extensions.keys, sweeps.nodes.copy(), sweeps.bases.copy(), slots)
    latest = np.flatnonzero(slots != NONE)[::-1]
    slots, first = np.unique(slots[latest], return_index=True)
    fields: Sequence[NDArray[Any]] = sweeps[2:]
    for array, values in zip(_values(extensions), fields, strict=True):
        array[slots] = values[latest[first]]


def _values(extensions: Extensions) -> tuple[NDArray[Any], ...]:
    return extensions.base_scores, extensions.added, extensions.scores


@kernel
def _claim_slots(keys: FamilyKeys, nodes: Ints, bases: ParentSets, slots: Ints) -> None:
    """Note the slot of each family that was not there. A later one may take it over."""
    for each, node in enumerate(nodes):
        slot = slot_for(keys, node, bases[each])
        if claim(keys, slot, node, bases[each]):
            slots[each] = slot


@subkernel
def _keep_best(extensions: Extensions, slot: int, floor: int) -> None:
    added, scores, kept = extensions.added[slot], extensions.scores[slot], 0
    for other in range(len(extensions.swept)):
        score, rank = extensions.swept[other], kept
        if score > floor:
            while rank > 0 and scores[rank - 1] < score:
                added[rank], scores[rank] = added[rank - 1], scores[rank - 1]
                rank -= 1
            added[rank], scores[rank] = other, score
            kept = min(kept + 1, len(added) - 1)
    added[kept] = NONE


@subkernel
def best_extensions(
    extensions: Extensions, scorer: Scorer, rules: Rules, node: int, base: ParentSet
) -> int:
    """Returns the slot with the score of `base` and, best first, the parents worth adding."""
    cost = 1 + choices_left(rules, node, base)
    if not affords(scorer.evaluations, cost):
        return len(extensions.keys.node)
    slot = slot_for(extensions.keys, node, base)
    if claim(extensions.keys, slot, node, base):
        floor = extensions.base_scores[slot] = local_score(scorer, node, base)
        score_extensions(scorer, node, base, rules.optional[node], floor, extensions.swept)
        _keep_best(extensions, slot, floor)
        extensions.new[slot] = True
    else:
        spend(scorer.evaluations, cost)  # a count must not depend on a cache
    return slot
