"""The parents that improve a given parent set most, under a cache of fixed size."""

from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE, ParentSet, no_parents
from distbn.jit import IntMatrix, Ints, kernel, subkernel
from distbn.scoring.cache import FamilyKeys, claim, make_keys, slot_for
from distbn.scoring.scorer import Scorer, local_score, score_extensions
from distbn.search.problem import Rules

MOST_KEPT = 48
MOST_SLOTS = 1 << 17


class Extensions(NamedTuple):
    keys: FamilyKeys
    added: Annotated[NDArray[np.int16], types.int16[:, ::1]]  # [slot, rank], ended by NONE
    scores: IntMatrix
    swept: Ints  # scratch: the score with each further parent
    base: ParentSet  # scratch, for callers that build sets to extend
    extended: ParentSet


def make_extensions(nodes: int) -> Extensions:
    keys = make_keys(min(MOST_SLOTS, 1024 * nodes))
    shape = len(keys.node), min(nodes, MOST_KEPT) + 1
    return Extensions(
        keys=keys,
        added=np.zeros(shape, np.int16),
        scores=np.zeros(shape, np.int64),
        swept=np.zeros(nodes, np.int64),
        base=no_parents(),
        extended=no_parents(),
    )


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


@kernel
def best_extensions(
    extensions: Extensions, scorer: Scorer, rules: Rules, node: int, base: ParentSet
) -> int:
    """Returns the slot that lists, best first, the parents worth adding to `base`."""
    floor = local_score(scorer, node, base)
    slot = slot_for(extensions.keys, node, base)
    if claim(extensions.keys, slot, node, base):
        score_extensions(scorer, node, base, rules.optional[node], floor, extensions.swept)
        _keep_best(extensions, slot, floor)
    else:
        scorer.evaluations[0] += len(extensions.swept) - 1  # a count must not depend on a cache
    return slot
