"""Good parent sets that no chain would reach one parent at a time."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from distbn.graph.parent_sets import ParentSet, add_parent, copy_set, size_of
from distbn.jit import Flags, Floats, Ints, kernel
from distbn.posterior.target import Target, family_score, score_additions
from distbn.scoring.fixed_point import IMPOSSIBLE


def best_subsets(target: Target, node: int, others: Ints) -> Iterator[tuple[list[int], float]]:
    """The best further parents among `others`, for each choice of those that may be parents.

    With each comes the share of the orderings of the node and `others` in which it is the best.
    """
    required, best = target.rules.required[node], np.arange(1 << len(others))
    scores = np.zeros_like(best)
    _score_subsets(target, node, others, required.copy(), scores)
    for bit in range(len(others)):
        without, both = best.reshape(-1, 2, 1 << bit).swapaxes(0, 1)
        np.copyto(both, without, where=scores[without] >= scores[both])
    shares = np.bincount(best, _shares_of_orderings(len(others)))
    for subset in np.flatnonzero(shares).tolist():
        chosen = [other for bit, other in enumerate(others.tolist()) if subset >> bit & 1]
        yield chosen, shares[subset]


def best_pairs(target: Target, node: int, parents: ParentSet, tried: int) -> list[tuple[int, int]]:
    """Two further parents that do better together than the first alone, as a parity's do.

    The first is among the `tried` that are best alone. Those that help alone are passed over: they
    are mostly the node's descendants, and would be the best second for every first.
    """
    scores = np.zeros(len(target.counted), np.int64)
    score_additions(target, node, parents, IMPOSSIBLE // 2, scores)
    weak = (scores != IMPOSSIBLE) & (scores <= family_score(target, node, parents))
    ranked = np.argsort(-scores, kind="stable")
    firsts = ranked[weak[ranked]][:tried]
    seconds = np.zeros_like(firsts)
    _find_seconds(target, node, parents, firsts, weak, parents.copy(), scores, seconds)
    return [pair for pair in zip(firsts.tolist(), seconds.tolist(), strict=True) if pair[1] >= 0]


@cache
def _shares_of_orderings(others: int) -> Floats:
    """In which just each subset comes before the node."""
    counts = [math.comb(others, subset.bit_count()) for subset in range(1 << others)]
    return 1 / (others + 1) / np.array(counts)


@kernel
def _score_subsets(
    target: Target, node: int, others: Ints, parents: ParentSet, scores: Ints
) -> None:
    for subset in range(len(scores)):
        copy_set(target.rules.required[node], parents)
        room = target.rules.max_parents - size_of(parents)
        for bit in range(len(others)):
            if subset >> bit & 1:
                room -= 1
                if room >= 0:
                    add_parent(parents, others[bit])
        scores[subset] = family_score(target, node, parents) if room >= 0 else IMPOSSIBLE


@kernel
def _find_seconds(
    target: Target,
    node: int,
    parents: ParentSet,
    firsts: Ints,
    weak: Flags,
    more: ParentSet,
    scores: Ints,
    seconds: Ints,
) -> None:
    for place in range(len(firsts)):
        copy_set(parents, more)
        add_parent(more, firsts[place])
        best, seconds[place] = family_score(target, node, more), -1
        score_additions(target, node, more, best, scores)
        for other in range(len(scores)):
            if weak[other] and scores[other] > best:
                best, seconds[place] = scores[other], other
